local nf = require "nearfield"
local support = require "support"

describe("HDF5", function()
  it("says so when it was left out of the build", function()
    local folder <close> = support.folder()
    local path = folder:write("a.h5", "\x89HDF\r\n\26\n")
    local run = support.run { "-e", ([[local nf = require "nearfield"; require "nearfield.io.tables"
      require "nearfield.data.frame"; package.cpath = ""; nf.read %q]]):format(path) }
    support.contains(run.stderr, "this build has no HDF5")
  end)

  if not package.searchpath("nearfield.native.hdf5", package.cpath) then return end
  local folder
  setup(function()
    folder = support.folder()
    local made = support.execute({ support.prefix .. "/tests/hdf5_samples" }, { folder = folder })
    assert.equal(0, made.status, made.stderr)
  end)
  teardown(function() folder:remove() end)
  local function read(name, options) return nf.read(folder:file(name), options) end
  local counting = (nf.sequence(300000) - 1.0):reshape(100000, 3)

  it("reads plain datasets of any byte order, chunking and compression", function()
    assert.is_true(counting:equals(read "plain.h5"))
    assert.is_true(counting:equals(read("several.h5", { dataset = "swapped" })))
    assert.is_true(counting:reshape():equals(read("several.h5", { dataset = "/long" })))
    assert.same({ 0, 3 }, { read("several.h5", { dataset = "empty" }):shape() })
  end)

  it("chooses rows and columns while reading", function()
    support.property(12, function(seed)
      local first, step = math.random(60000), math.random(seed % 3 == 0 and 50000 or 3)
      local last, columns = math.random(first, 110000), seed % 4 > 0 and { 3, math.random(2) } or nil
      local got = read(seed % 2 == 0 and "plain.h5" or "several.h5",
        { dataset = seed % 2 == 1 and "swapped" or nil, rows = { first, last, step }, columns = columns })
      assert.is_true(counting:slice(first, last, step):columns(columns or { 1, 2, 3 }):equals(got))
    end)
  end)

  it("reads compound datasets, with nested parts and text", function()
    local events = read "compound.h5"
    assert.same({ "event", "pt", "p_1", "p_2", "track.hits", "good", "tag", "note" }, events:names())
    assert.same({ event = (1 << 60) + 999, pt = 499.5, p_1 = 999, p_2 = -999, ["track.hits"] = 60999,
      good = true, tag = "mu", note = "odd" }, events:row(1000))
    support.contains(events.notes[1], 'left out "jets"')
    assert.same({ { note = "even", pt = 1 }, { note = "odd", pt = 2.5 } },
      read("compound.h5", { columns = { "note", "PT" }, rows = { 3, 7, 3 } }):totable())
    support.fails(function() read("compound.h5", { columns = "jets" }) end, '"jets" is not one number')
  end)

  it("reads a group of columns", function()
    assert.same({ { n = 1, x = 0 }, { n = 2, x = 1 } }, read("several.h5", { dataset = "run", rows = 2 }):totable())
    assert.same({ "x" }, read("several.h5", { dataset = "run/", columns = "x" }):names())
    support.fails(function() read("several.h5", { dataset = "/" }) end, '"short" has 2 rows, but "long" has')
  end)

  it("names what is ambiguous or cannot be read", function()
    support.fails(function() read "several.h5" end, "several datasets", "run/x")
    support.fails(function() read("several.h5", { dataset = "swaped" }) end, 'did you mean "swapped"')
    support.fails(function() read("several.h5", { dataset = "cube" }) end, "(2, 2, 2)")
    support.fails(function() read "filtered.h5" end, "filtered.h5", "filter 1307 (squeeze)")
    folder:write("text.h5", "x,y\n1,2\n")
    support.fails(function() read "text.h5" end, "not an HDF5 file")
    for _, length in ipairs { 20, 200, 5000, -2 } do
      folder:write("cut.h5", folder:read("compound.h5"):sub(1, length))
      support.fails(function() read "cut.h5" end, "cut.h5", "cut off")
    end
  end)
end)
