-- Damaged files give a table or a message that names the file.
local nf = require "nearfield"
local support = require "support"

local CASES = support.fuzz_cases(1000)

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
        local path = folder:write(name, support.mutate(samples[seed % #samples + 1]))
        local is_read, result = pcall(nf.read, path)
        os.remove(path)
        accepted = accepted + (is_read and 1 or 0)
        support.contains(result, is_read and " of " or name)
      end)
      assert.is_true(accepted > CASES / 200 and accepted < CASES)
    end)
  end
end)
