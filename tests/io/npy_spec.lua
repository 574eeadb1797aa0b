local nf = require "nearfield"
local support = require "support"

describe(".npy", function()
  local folder
  setup(function() folder = support.folder() end)
  teardown(function() folder:remove() end)
  local function read(types, order, shape, bytes, options)
    local header = ("{'descr': %s, 'fortran_order': %s, 'shape': (%s), }\n"):format(types, order, shape)
    return nf.read(folder:write("a.npy", "\x93NUMPY\1\0" .. string.pack("<s2", header) .. bytes), options)
  end

  it("reads each type, byte order and memory order", function()
    local letters = { f8 = "d", f4 = "f", i8 = "i8", i4 = "i4", i2 = "i2", i1 = "i1", u1 = "I1", u8 = "I8" }
    for code, letter in pairs(letters) do
      for _, order in ipairs { "<", ">" } do
        local format, types = order .. letter:rep(6), "'" .. order .. code .. "'"
        local expected = { { 1, 2, 3 }, { 4, 5, 6 } }
        assert.same(expected, read(types, "False", "2, 3", format:pack(1, 2, 3, 4, 5, 6)):totable())
        assert.same(expected, read(types, "True", "2, 3", format:pack(1, 4, 2, 5, 3, 6)):totable())
      end
    end
    assert.same({ 1.5, -2 ^ -24 }, read("'<f2'", "False", "2,", ("<I2I2"):pack(0x3E00, 0x8001)):totable())
    assert.same({ { 6, 4 } },
      read("'|u1'", "False", "2, 3", "\1\2\3\4\5\6", { rows = { 2, 2 }, columns = { 3, 1 } }):totable())
  end)

  it("reads records with padding and text", function()
    local bytes = ("<fxxI4I4c2"):pack(0.5, 0xB5, 0, "g")
    assert.same({ { pt = 0.5, name = "µ", class = "g" } },
      read("[('pt', '<f4'), ('', '|V2'), ('name', '<U2'), ('class', '|S2')]", "False", "1,", bytes):totable())
  end)

  it("writes the bytes that NumPy writes", function()
    nf.write(folder:file "b.npy", { { 1, 2 } })
    local header = "{'descr': '<f8', 'fortran_order': False, 'shape': (1, 2), }"
    assert.equal("\x93NUMPY\1\0v\0" .. header .. (" "):rep(58) .. "\n" .. ("<dd"):pack(1, 2), folder:read "b.npy")
    local frame = nf.frame { ["it's µ"] = { true }, n = { 3 } }
    nf.write(folder:file "b.npy", frame)
    assert.same(frame:totable(), nf.read(folder:file "b.npy"):totable())
    support.fails(function() nf.write(folder:file "b.npy", { t = { "a" } }) end, 'column "t" is text')
  end)

  it("names the cause when it cannot read a file", function()
    support.fails(function() read("'<f8'", "False", "2,", "12345678") end, "a.npy", "cut off: 8 of 16 bytes")
    support.fails(function() read("'|u1'", "False", "1,", "12") end, "1 bytes follow")
    support.fails(function() read("'|O'", "False", "1,", "1") end, "pickled")
    support.fails(function() read("'<c16'", "False", "1,", "1") end, "<c16")
    support.fails(function() read("'|u1'", "False", "1, 1, 1", "1") end, "3 dimensions")
    support.fails(function() read("[('p', '<f4', (3,))]", "False", "1,", "1") end, "hold arrays")
    support.fails(function() read("'<u8'", "False", "1,", ("\255"):rep(8)) end, "above the largest integer")
    support.fails(function() nf.read(folder:write("a.npy", "\x93NUMPY\1\0v\0{'d")) end, "cut off")
  end)
end)
