-- Damaged files give a table or a message that names the file. NEARFIELD_FUZZ_CASES asks for a longer run.
local nf = require "nearfield"
local support = require "support"

local CASES = tonumber(os.getenv "NEARFIELD_FUZZ_CASES") or 1000
local TOKENS = { ",", ";", "\t", " ", "\n", "\r", '"', "'", "#", "\0", "\255", "\xFF\xFE", "-", ".", "e", "0", "9",
  "99999999999999999999", "1e999", "NA", "(", ")", "[", "]", "{", "}", ":", "null", "U", "S", "V", "f2", "True" }

local function mutate(text)
  for _ = 1, math.random(4) do
    local at, kind = math.random(#text + 1), math.random(6)
    local before, token = text:sub(1, at - 1), TOKENS[math.random(#TOKENS)]
    if kind == 1 then
      text = before .. token .. text:sub(at)
    elseif kind == 2 then
      text = before .. text:sub(at + math.random(20))
    elseif kind == 3 then
      text = before .. text:sub(at, at + math.random(40)):rep(math.random(3)) .. text:sub(at)
    else
      token = kind == 4 and string.char(math.random(0, 255)) or token
      text = before .. token .. text:sub(at + #token)
    end
  end
  return text
end

local function npy(types, shape, size)
  local header = ("{'descr':%s,'fortran_order':True,'shape':(%s)}"):format(types, shape)
  return "\x93NUMPY\1\0" .. string.pack("<s2", header) .. ("a\0\0\0"):rep(size // 4)
end

local SAMPLES = {
  csv = { 'Title\n# note\nx,y,name\n1.5,-2e3,"a ""b""\nc"\n\n007,NA,=1\n3,4,true\n', "a;b\r\n1,5;1.234,5\r\n2;3",
    "# u v\n 1.0D+03  2\n3 4\n", ",0,1\n0,0.5,1.5\n", "1\t2\n" },
  npy = { npy("'<f8'", "6,4", 192), npy("[('a','>i2'),('','|V2'),('t','<U2'),('s','|S4')]", "12,", 192) },
  json = { '{"x": [1, 2.5e3, null], "t": ["a\\n", "\\u00e9", "c"]}', '[{"a": 1, "b": true}, {"a": 2}]',
    "[[1, 2], [3, 4]]" },
}

describe("mutated files", function()
  for format, samples in pairs(SAMPLES) do
    it("never break the reader of " .. format, function()
      local folder <close> = support.folder()
      local accepted = 0
      support.property(CASES, function(seed)
        local name = seed .. "." .. format
        local path = folder:write(name, mutate(samples[seed % #samples + 1]))
        local is_read, result = pcall(nf.read, path)
        os.remove(path)
        accepted = accepted + (is_read and 1 or 0)
        support.contains(result, is_read and " of " or name)
      end)
      assert.is_true(accepted > CASES / 200 and accepted < CASES)
    end)
  end
end)
