local nf = require "nearfield"
local support = require "support"

local NAN = 0 / 0

describe("nf.knn", function()
  it("keeps every digit at a large offset", function()
    local _, distance = nf.knn({ 1e9, 1e9 + 1, 1e9 + 3 }, { k = 1 })
    assert.same({ { 1 }, { 1 }, { 2 } }, distance:totable())
  end)

  it("never returns the point itself, and gives ties to the lowest row", function()
    assert.same({ 2, 1, 1, 1 }, nf.knn({ 2, 2, 2, 9 }, { k = 1 }):column(1):totable())
  end)

  it("finds a point itself when it is a query", function()
    local index, distance = nf.knn({ 0, 4, 10 }, { k = 3, queries = { 4 } })
    assert.same({ { { 2, 1, 3 } }, { { 0, 4, 6 } } }, { index:totable(), distance:totable() })
  end)

  it("measures in each metric", function()
    for metric, expected in pairs { euclidean = 5, manhattan = 7, maximum = 4 } do
      assert.equal(expected, select(2, nf.knn({ { 0, 0 }, { 3, -4 } }, { k = 1, metric = metric })):get(1, 1))
    end
  end)

  it("goes the short way round a periodic axis, from any turn", function()
    for _, turns in ipairs { 0, 5, -40 } do
      local index, distance = nf.knn({ 3.1 + turns * 2 * math.pi, -3.1, 2 }, { k = 1, period = 2 * math.pi })
      assert.same({ 2, 1, 1 }, index:column(1):totable())
      support.close({ 0.0831853, 0.0831853, 1.1 }, distance:column(1), 1e-7)
    end
  end)

  it("matches columns and periods by name", function()
    local events = nf.frame { eta = { 0, 0, 1 }, phi = { 1, 359, 1 }, tag = { "a", "b", "c" } }
    local queries = nf.frame { phi = { 719.5 }, eta = { 0 }, extra = { 7 } }
    local index, distance, notes = nf.knn(events, { k = 2, queries = queries, period = { phi = 360 } })
    assert.same({ { { 2, 1 } }, { { 0.5, 1.5 } } }, { index:totable(), distance:totable() })
    support.contains(notes[1], "tag")
  end)

  it("explains a period that does not fit the columns", function()
    local function search(period) return function() nf.index({ { 0, 0 } }, { period = period }) end end
    support.fails(search { 1 }, "each of the 2 columns")
    support.fails(search { 1, -1 }, "the period of column 2")
    support.fails(search { phi = 1 }, '"phi"', "no names")
  end)

  it("copes with 300,000 rows of three values, and with equal rows", function()
    local index, distance = nf.knn(nf.sequence(300000) % 3, { k = 3 })
    assert.same({ { 4, 7, 10 }, { 3, 6, 9 } }, { index:row(1):totable(), index:row(300000):totable() })
    assert.equal(0, distance:max())
    assert.same({ 1, 3, 4 }, nf.knn(nf.zeros(100000, 3), { k = 3 }):row(2):totable())
  end)

  it("copes with a thousand halvings", function()
    local x = 2 ^ -nf.sequence(1000)
    support.each_level(function()
      local index, distance = nf.knn(x, { k = 1 })
      assert.is_true(index:column(1):slice(1, 999):equals(nf.sequence(2, 1000)))
      assert.is_true(distance:column(1):slice(1, 999):equals(x:slice(2, 1000)))
    end)
  end)

  it("takes no queries at all", function()
    assert.same({ 0, 2 }, { nf.knn({ 1, 2, 3 }, { k = 2, queries = {} }):shape() })
  end)

  it("refuses a k that is out of range", function()
    support.fails(function() nf.knn({ 1, 2, 3 }, { k = 3 }) end, "nf.knn", "k is 3", "only 2 other points")
    support.fails(function() nf.knn({ 1, 2, 3 }, { k = 1 << 50, queries = { 0 } }) end, "only 3 points")
    support.fails(function() nf.knn({ 1, 2, 3 }, { k = 0 }) end, '"k" must be at least 1')
  end)

  it("refuses unknown options, queries of another width, and values whose distances overflow", function()
    support.fails(function() nf.knn({ 1, 2 }, { querys = { 1 } }) end, "queries")
    support.fails(function() nf.knn({ 1, 2 }, { k = 1, queries = { { 1, 2 } } }) end, "must have 1 column")
    support.fails(function() nf.knn({ 1, 1e308 }, { k = 1 }) end, "row 2, column 1", "overflow")
  end)

  it("names the file, row and column of a value that is not finite", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/events.csv"
    nf.write(path, nf.frame { x = { 1, 2, 3 }, y = { 1, math.huge, 3 } })
    support.fails(function() nf.knn(nf.read(path), { k = 1 }) end, "events.csv", "row 2", '"y"')
  end)

  it("drops such rows on request, counts them, and keeps the numbering of the input", function()
    local index, distance, notes = nf.knn({ 0, NAN, 5, math.huge, 6 }, { k = 1, missing = "drop" })
    assert.same({ 3, 0, 5, 0, 3 }, index:column(1):totable())
    support.close({ 5, NAN, 1, NAN, 1 }, distance:column(1))
    support.contains(notes[1], "dropped 2 rows")
  end)
end)

describe("nf.radius", function()
  it("finds the shells of a cubic grid, whatever its step", function()
    for _, step in ipairs { 1, 0.1 } do
      local axis = nf.sequence(3) * step
      for square, expected in ipairs { 6, 18, 26 } do
        local found = nf.radius(nf.grid { axis, axis, axis }, { radius = math.sqrt(square) * step })
        assert.equal(expected, found.counts[14])
      end
    end
  end)

  it("lists neighbours by query and as pairs", function()
    local found = nf.radius({ 0, 9, 1, 3 }, { radius = 2 })
    local index, distance = found:neighbors(3)
    assert.same({ 4, { 1, 4 }, { 1, 2 } }, { #found, index:totable(), distance:totable() })
    assert.equal(0, #found:neighbors(2))
    local from, to = found:pairs()
    assert.same({ { 1, 3, 3, 4 }, { 3, 1, 4, 3 } }, { from:totable(), to:totable() })
    support.contains(found, "0 to 2, 1 on average")
    support.fails(function() found:neighbors(5) end, "at most 4")
  end)

  it("finds copies at radius 0, and may find nothing", function()
    assert.same({ 1, 0, 1 }, nf.radius({ 5, 6, 5 }, { radius = 0 }).counts:totable())
    local none = nf.radius({ 5 }, { radius = 1, queries = {} })
    assert.same({ 0, 0 }, { #none, #none:pairs() })
    support.contains(none, "pairs")
  end)

  it("keeps the numbering of the input when rows are dropped", function()
    local found = nf.radius({ NAN, 0, 1 }, { radius = 1, queries = { 2, NAN, 0 }, missing = "drop" })
    assert.same({ { 1, 0, 2 }, { 3, 2, 3 } }, { found.counts:totable(), found.index:totable() })
    assert.equal(2, #found.notes)
  end)

  it("refuses at once a radius whose pairs cannot fit in memory", function()
    support.fails(function() nf.radius(nf.sequence(500000), { radius = 1e9 }) end, "nf.radius", "pairs")
  end)
end)

describe("nf.index", function()
  it("keeps its own copy of the points", function()
    local points = nf.array { 0, 4, 10 }
    local index = nf.index(points)
    points[2] = 100
    assert.equal(2, index:knn { k = 1, queries = { 5 } }:get(1, 1))
    assert.equal(3, #index)
    support.contains(index, "Index of 3 points")
  end)

  it("explains a missing colon, and use after closing", function()
    local index = nf.index { 1, 2 }
    support.fails(function() index.knn { k = 1 } end, "index:knn", "colon")
    index:close()
    support.fails(function() index:radius { radius = 1 } end, "closed")
  end)
end)

describe("Ctrl-C", function()
  it("stops a search that would take minutes", function()
    local ran = support.execute { "timeout", "-s", "KILL", "30", support.program, "-e", [[
      local nf = require "nearfield"
      local index = nf.index(nf.random(1):normal(20000, 32), { metric = "manhattan" })
      local queries = nf.random(2):normal(200000, 32)
      io.popen("sleep 0.2; kill -INT $PPID")
      while true do index:knn { k = 1, queries = queries } end]] }
    assert.same({ 130, "nearfield: interrupted\n" }, { ran.status, ran.stderr })
  end)
end)
