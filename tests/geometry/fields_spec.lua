local nf = require "nearfield"
local support = require "support"

local function square(lines)
  return nf.grid { nf.linspace(-1, 1, lines), nf.linspace(-1, 1, lines) }
end

describe("nf.gradient", function()
  it("takes central differences on a grid, and one-sided ones at its rim and holes", function()
    support.close({ { 1 }, { 2 }, { 4 }, { 5 } }, nf.gradient({ 0, 1, 2, 3 }, { 0, 1, 4, 9 }):totable())
    local x = nf.grid { { 0, 1, 3, 7, 8 }, nf.linspace(0, 1, 6), { 5, 6, 7 } }
    x = x:take(nf.random(1):permutation(#x))
    local inner = (x:gt(x:min("columns")) & x:lt(x:max("columns"))):all("rows")
    support.close((2 * x):take(inner), nf.gradient(x, (x * x):sum("rows")):take(inner))
    local holed = square(21):take(square(21):norm("rows"):gt(0.35))
    support.close(nf.zeros(#holed, 2) + { 3, -2 }, (nf.gradient(holed, (holed * { 3, -2 }):sum("rows"))))
  end)

  it("wraps around a periodic axis, whether or not its first line is repeated", function()
    for _, last in ipairs { 350, 360 } do
      local x = nf.grid { nf.sequence(0, last, 10), { 0, 1 } }
      local angles = x:column(1) * math.pi / 180
      local slopes = nf.gradient(x, angles:sin(), { period = { 360, 0 } }):column(1)
      support.close(angles:cos() * math.sin(math.pi / 18) / 10, slopes)
    end
  end)

  it("is exact for a quadratic at scattered points, in any units", function()
    for dimension = 1, 6 do
      local x = nf.random(dimension):normal(300, dimension)
      local units = 100 ^ nf.sequence(dimension)
      local sums = x:sum("rows")
      support.close(2 * x + 2 * sums:as_column(), nf.gradient(x * units, (x * x):sum("rows") + sums ^ 2) * units, 1e-5)
    end
    local x = nf.random(1):uniform(4000, 2)
    local slopes = nf.gradient(x, (x:column(1) * 2 * math.pi):sin(), { period = 1 }):column(1)
    support.close((x:column(1) * 2 * math.pi):cos() * 2 * math.pi, slopes, 0.1)
  end)

  it("gives no NaN where the points leave it open, and NaN for dropped rows", function()
    local line = nf.random(1):uniform(30):as_column() * { 1, 2 }
    support.close(nf.full(3, 30), (nf.gradient(line, line:sum("rows")) * { 1, 2 }):sum("rows"), 1e-6)
    local slopes, notes = nf.gradient({ { 0, 5 }, { 1, 5 }, { 2, 5 } }, { 0, 2, 4 })
    assert.same({ { 2, 0 }, { 2, 0 }, { 2, 0 } }, slopes:totable())
    support.contains(notes[1], "3 slopes")
    assert.same({ { 0, 0 } }, nf.gradient({ { 1, 2 } }, { 3 }):totable())
    support.close({ { 1 }, { 1 }, { 0 / 0 }, { 2 }, { 2 } },
      nf.gradient({ 1, 2, 3, 4, 5 }, { 1, 2, 0 / 0, 4, 6 }, { missing = "drop" }):totable())
  end)
end)

describe("nf.contours", function()
  it("traces circles, with the higher values on the left", function()
    for _, x in ipairs { square(101), nf.random(1):uniform(10000, 2) * 2 - 1 } do
      local curves = nf.contours(x, -x:norm("rows"), { levels = { -0.8, -0.5, -1.2 } })
      assert.same({ -1.2, -1.2, -1.2, -1.2, -0.8, -0.5 }, curves.features.level:totable())
      assert.same({ false, false, false, false, true, true }, curves.features.closed:totable())
      support.close({ 1.6 * math.pi, math.pi }, curves.features.length:slice(5, 6), 0.01)
      local vertices = curves:vertices()
      local errors = curves.features.level:take(vertices.features.curve) + vertices.points:norm("rows")
      assert.is_true(errors:abs():max() < 0.002)
      local turns = (vertices.points:columns { 2, 1 } * { -1, 1 } * vertices.features.tangent):sum("rows")
      assert.is_true(turns:take(vertices.features.curve:ge(5)):gt(0):all())
    end
  end)

  it("crosses each side that straddles the level exactly once", function()
    support.property(5, function(seed)
      local field = nf.field(square(15):take(nf.random(seed):permutation(225)), { v = nf.random(seed):normal(225) })
      local graph = nf.aggregate(field, nf.near.grid())
      local straddling = (graph:from("v"):ge(0.2) & graph:to("v"):lt(0.2)):sum()
      local vertices = nf.contours(field, "v", { levels = 0.2 }):vertices().points
      assert.same({ straddling, straddling }, { #vertices, #vertices:unique() })
    end)
  end)

  it("closes around a periodic axis, and ends at a hole", function()
    local x = nf.grid { nf.sequence(0, 350, 10), nf.sequence(0, 10) }
    local ring = nf.contours(x, x:column(2), { levels = 4.5, period = { 360, 0 } })
    assert.same({ 1, true }, { #ring, ring[1].closed })
    assert.near(360, ring[1].length, 1e-9)
    local holed = x:take(x:column(1):ne(100) | x:column(2):ne(5))
    local cut = nf.contours(holed, holed:column(2), { levels = 4.5, period = { 360, 0 } })
    assert.same({ 1, false }, { #cut, cut[1].closed })
    assert.near(340, cut[1].length, 1e-9)
  end)

  it("chooses round levels, and takes flat fields and exact ties", function()
    local x = square(11)
    support.close({ -0.5, 0, 0.5 }, nf.contours(x, x:column(1), { count = 5 }).features.level)
    assert.equal(0, #nf.contours(x, nf.zeros(#x)))
    assert.equal(0, #nf.contours(x, -x:norm("rows"), { levels = 0 }))
    assert.equal(0, #nf.contours({ { 0, 0 }, { 1, 1 }, { 2.3, 2.3 } }, { 1, 2, 3 }))
    assert.is_nil(nf.contours(x, (x * 5):round():abs():sum("rows"), { levels = 2 }).features.curvature:find_nonfinite())
    support.fails(function() nf.contours({ 1, 2 }, { 1, 2 }) end, "nf.contours", "2 columns")
  end)
end)
