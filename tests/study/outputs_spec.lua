local journal = require "nearfield.study.journal"
local json = require "nearfield.io.json"
local outputs = require "nearfield.study.outputs"
local support = require "support"

local function read(text)
  local result = outputs.from_text(text, "the output")
  return result.status, result.outputs and json.decode(result.outputs), result.reason
end

describe("a program's output", function()
  it("is the last line, or JSON over several", function()
    for text, expected in pairs {
      ["log\n+2.5e-1  \n\n"] = { value = 0.25 },
      ["\u{FEFF}7\r\n"] = { value = 7 },
      ["10%\r100%\r.5"] = { value = 0.5 },
      ["9007199254740993"] = { value = 9007199254740993 },
      ['noise\n{"a": 1, "tag": "NaN", "error": null}'] = { a = 1, tag = "NaN" },
      ['{\n "fit": {"ok": true},\n "at": [\n1,\n2]\n}\n'] = { fit_ok = true, at_1 = 1, at_2 = 2 },
    } do
      assert.same({ "ok", expected }, { read(text) })
    end
  end)

  it("is not finite in any spelling", function()
    for _, text in ipairs { "nan", "-NaN", "nan(ind)", "inf", "-Infinity", "1e999", '{"a": NaN}', "[-inf]" } do
      assert.equal("nan", (read(text)), text)
    end
    assert.same({ "nan", { s = 'a "NaN" \\' }, 'output "y" is NaN' }, { read('{"s": "a \\"NaN\\" \\\\", "y": NaN}') })
  end)

  it("is never guessed from part of a line", function()
    for _, text in ipairs { "1 2", "1,5", "x = 3", "0x10", "1e", "3\ndone", '{"a": 1', "1\0", "--1",
      '{"a_b":1,"a":{"b":2}}' } do
      assert.equal("invalid", (read(text)), text)
    end
  end)

  it("keeps every digit of random numbers", function()
    support.property(300, function()
      local value = (math.random() - 0.5) * 10.0 ^ math.random(-300, 300)
      assert.equal(value, select(2, read(("junk\n%.17g\n"):format(value))).value)
    end)
  end)

  it("gives a status that can be stored, whatever the bytes", function()
    local pieces = {
      "{", "}", "[", "]", '"', '"a":', '"b":', ",", "\\", "\\u0000", "\n", "\r", " ", "\0", "\255", "é", "1", "-", ".",
      "e", "99999999999999999999", "NaN", "null", "true", "%", "%s", ("["):rep(3000),
    }
    local seen = {}
    support.property(3000, function()
      local chosen = { "{", '"a":', "1", ",", '"b":', "[", "1", "]", "}" }
      for _ = 1, math.random(4) do
        chosen[math.random(#chosen)] = math.random(3) > 1 and pieces[math.random(#pieces)] or ""
      end
      local status, values, reason = read(table.concat(chosen))
      seen[status] = true
      assert(status == "ok" and next(values) or utf8.len(reason) and #reason < 400)
      for _, value in pairs(values or {}) do assert(type(value) ~= "number" or value - value == 0) end
    end)
    assert.is_true(seen.ok and seen.nan and seen.invalid)
  end)
end)

describe("a journal", function()
  it("gives only whole results, wherever it is cut or damaged", function()
    local first = journal.encode { id = 1, attempt = 1, status = "ok", outputs = '{"value":1}' }
    local bytes = first .. journal.encode { id = 2, attempt = 1, status = "failed", reason = "why" }
    for at = 1, #bytes do
      local damaged = bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1) .. bytes:sub(at + 1)
      for _, text in ipairs { bytes:sub(1, at - 1), damaged } do
        assert.equal(at > #first and #first or 0, journal.decode(text, {}))
      end
    end
  end)
end)
