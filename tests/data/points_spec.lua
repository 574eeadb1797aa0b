local nf = require "nearfield"
local points = require "nearfield.data.points"
local support = require "support"

describe("points", function()
  it("come from arrays, frames and lists", function()
    local list = { { 1, 2 } }
    for _, value in ipairs { list, nf.array(list), { a = { 1 }, b = { 2 }, t = { "x" } }, { { a = 1, b = 2 } } } do
      assert.same({ { 1, 2 } }, points.from(value, "test"):totable())
    end
    assert.same({ { 1 }, { 2 } }, points.from({ 1, 2 }, "test"):totable())
    assert.same({ { 2 } }, points.from({ { 1, 2 } }, "test", { columns = { 2 } }):totable())
    assert.same({ 1, 2 }, points.values({ y = { 1, 2 } }, "test"):totable())
    support.fails(function() points.from({}, "nf.knn") end, "nf.knn", "no rows")
    support.fails(function() points.from({ { 1, 2 }, { 3 } }, "nf.knn") end, "nf.knn", "row 2")
    support.fails(function() points.from({ t = { "x" } }, "nf.knn") end, "no column of numbers")
  end)

  it("name the file, row and column of a bad value, or drop and count such rows", function()
    local folder <close> = support.folder()
    for cell, fault in pairs { NaN = "missing", [""] = "missing", ["-inf"] = "infinite", oops = '"oops"' } do
      local frame = nf.read(folder:write("a.csv", "x,y\n1,2\n\n3,4\n5," .. cell .. "\n7,8\n"))
      support.fails(function() points.from(frame, "test") end, "row 3", "a.csv, line 5", 'column "y"', fault)
      support.fails(function() points.from(frame:slice(2), "test") end, "row 2", "a.csv, line 5")
      local matrix, about = points.from(frame, "test", { missing = "drop" })
      assert.same({ { { 1, 2 }, { 3, 4 }, { 7, 8 } }, { 1, 2, 4 } }, { matrix:totable(), about.kept:totable() })
      support.contains(about.notes[1], "dropped 1 row")
    end
    nf.write(folder:file "a.npy", { { 1, 2 }, { 3, 1 / 0 } })
    support.fails(function() points.from(nf.read(folder:file "a.npy"), "test") end, "row 2", "a.npy", "column 2")
  end)

  it("match the columns of queries and of a second sample", function()
    local first = nf.frame { x = { 1 }, y = { 2 } }
    local _, about = points.from(first, "test")
    assert.same({ { 3, 4 } }, points.like({ Y = { 4 }, X = { 3 }, A = { 0 } }, about, "test"):totable())
    assert.same({ 0, 2 }, { points.like({}, about, "test"):shape() })
    support.fails(function() points.like({ 1, 2 }, about, "test") end, "must have 2 columns", "{ { x, y } }")
    support.fails(function() points.pair(first, first:with { z = 1 }, "test") end, "only the second sample has z")
    local a, b = points.pair({ { 5, 6 } }, first, "test", { columns = { 2 } })
    assert.same({ { { 6 } }, { { 2 } } }, { a:totable(), b:totable() })
  end)
end)
