local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

local function from_bits(bits) return (string.unpack("d", string.pack("i8", bits))) end

local function significant_digits(text)
  return (text:match("^[^e]*"):gsub("%D", ""):gsub("^0+", ""):gsub("0+$", ""))
end

local function doubles()
  local list = { 0.1 + 0.2, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e22, 1e23, 2 ^ 53 + 2 }
  for power = -60, 70 do
    for _, factor in ipairs { 1, 1 + 2 ^ -52, 1 - 2 ^ -53 } do list[#list + 1] = 2 ^ power * factor end
  end
  math.randomseed(1)
  for _ = 1, 3000 do
    list[#list + 1] = from_bits(math.random(0, 0x7FEFFFFFFFFFFFFF))
    list[#list + 1] = from_bits(math.random(0x3D00000000000000, 0x4380000000000000))
    list[#list + 1] = tonumber(("%de%d"):format(math.random(10 ^ math.random(15) // 1), math.random(-25, 9)))
  end
  return list
end

describe("numbers as text", function()
  it("are the shortest digits that the C library reads back", function()
    for _, value in ipairs(doubles()) do
      local text = json.number(value)
      local digits = significant_digits(text)
      local shorter = #digits > 1 and tonumber(("%." .. #digits - 2 .. "e"):format(value))
      local nearest = ("%." .. #digits - 1 .. "e"):format(value)
      if tonumber(text) ~= value or shorter == value
        or tonumber(nearest) == value and significant_digits(nearest) ~= digits then
        error(("%a became %s"):format(value, text))
      end
    end
    assert.same({ "2", "2.0", "-0.0", "0.001", "1e-05", "1e+22" },
      { json.number(2), json.number(2.0), json.number(-0.0), json.number(1e-3), json.number(1e-5), json.number(1e22) })
  end)

  it("are read as the C library reads them", function()
    local half = "1.00000000000000011102230246251565404236316680908203125"
    local texts = { "9007199254740993.0", "4503599627370496.5", "4503599627370497.5", half,
      half .. ("0"):rep(900) .. "1", "1e400", "1e-400", "0e99999999999", ".5", "5.", "2.4703282292062328e-324",
      "0." .. ("0"):rep(400) .. "1e400", ("0"):rep(30) .. ".0" }
    for _, value in ipairs(doubles()) do
      texts[#texts + 1] = ("%." .. math.random(0, 21) .. "e"):format(-value)
      texts[#texts + 1] = value < 1e20 and ("%." .. math.random(24) .. "f"):format(value) or nil
    end
    local folder <close> = support.folder()
    local read = nf.read(folder:write("a.csv", "x\n" .. table.concat(texts, "\n"))):column("x")
    for i, text in ipairs(texts) do
      if read[i] ~= tonumber(text) then error(("%s became %a"):format(text, read[i])) end
    end
  end)

  it("keep every bit in each format", function()
    local folder <close> = support.folder()
    local frame = nf.frame { x = doubles() }
    frame = frame:with { n = nf.sequence(#frame) + (math.maxinteger - #frame), y = -0.0 }
    for _, name in ipairs { "a.csv", "a.tsv", "a.npy", "a.json" } do
      nf.write(folder:file(name), frame)
      local read = nf.read(folder:file(name))
      for _, column in ipairs(frame:names()) do
        assert.is_true(frame:column(column):tobytes() == read:column(column):tobytes(), name .. " " .. column)
      end
    end
  end)

  it("do not depend on the locale", function()
    local folder <close> = support.folder()
    support.execute { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder:file "de_DE" }
    local run = support.run({ "-e", [[local nf = require "nearfield"
      assert(os.setlocale "de_DE" and ("%.1f"):format(3 / 2) == "1,5")
      for _, name in ipairs { "a.csv", "a.json" } do
        nf.write(name, nf.frame { x = { 3 / 2, 3 * 2 ^ -100 } })
        nf.write("-", nf.read(name))
      end]] }, { folder = folder, env = { LOCPATH = folder.path } })
    assert.equal(("x\n1.5\n2.3665827156630354e-30\n"):rep(2), run.stdout, run.stderr)
  end)
end)
