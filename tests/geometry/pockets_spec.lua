local nf = require "nearfield"
local support = require "support"

local functions = nf.functions

local function scattered(f, count, seed)
  return f:scale(nf.random(seed):uniform(count, f.dimension))
end

local function count(f, x, given)
  return #nf.pockets(x, f(x), given)
end

local function bowl(x)
  return ((x - 0.1) ^ 2):sum("rows")
end

local function assert_found(f, found, within)
  assert.equal(#f.minima, #found)
  for _, minimum in ipairs(f.minima) do
    local nearest = math.huge
    for _, pocket in ipairs(found) do nearest = math.min(nearest, (nf.array(pocket.at) - minimum.at):norm()) end
    assert.is_true(nearest <= within, f.name)
  end
end

-- The least rise from an object that leads to a lower one, by flooding from it.
local function rise_from(graph, values, start)
  local reached, shore, level = { [start] = true }, { start }, values[start]
  while #shore > 0 do
    table.sort(shore, function(a, b) return values[a] > values[b] end)
    local at = table.remove(shore)
    level = math.max(level, values[at])
    if values[at] < values[start] or values[at] == values[start] and at < start then return level - values[start] end
    for _, other in ipairs(graph:neighbors(at)) do
      if not reached[other] then reached[other], shore[#shore + 1] = true, other end
    end
  end
  return math.huge
end

describe("nf.pockets", function()
  it("finds 2^n pockets of the pocket function, with the orthants as basins", function()
    for dimension, lines in pairs { [2] = 21, [3] = 13, [4] = 9, [5] = 9 } do
      local f = functions.pocket:with { dimension = dimension }
      local x = f:grid(lines)
      local found = nf.pockets(x, f(x))
      assert_found(f, found, 1e-12)
      for i, pocket in ipairs(found) do
        assert.near(f.minima[i].value, pocket.value, 1e-12)
        assert.same(x:row(pocket.index):totable(), pocket.at)
        assert.is_true(found.labels:take((x - pocket.at):norm("rows"):lt(0.2)):eq(i):all())
      end
    end
    local f = functions.pocket:with { dimension = 3 }
    local x = scattered(f, 5000, 1)
    assert_found(f, nf.pockets(x, f(x)), 0.2)
  end)

  it("has the persistence that flooding gives, ties included", function()
    support.property(6, function(seed)
      local source = nf.random(seed)
      local graph = nf.aggregate(source:uniform(120, 2), nf.near.radius(0.12))
      local values = seed % 2 == 0 and source:normal(120) or source:integers(0, 5, 120)
      for _, least in ipairs { 0, 1 } do
        local expected, actual = {}, {}
        for i = 1, 120 do
          local rise = rise_from(graph, values, i)
          expected[i] = rise > 0 and rise >= least and rise or nil
        end
        local found = nf.pockets(graph, values, { persistence = least })
        for i, pocket in ipairs(found) do
          actual[pocket.index] = pocket.persistence
          assert.equal(pocket.value, values:take(found.labels:eq(i)):min())
        end
        assert.same(expected, actual)
        assert.equal(#found, #nf.classify(graph, graph:difference(found.labels):eq(0)))
      end
    end)
  end)

  it("keeps every pocket of a clean field, however shallow", function()
    for _, name in ipairs { "himmelblau", "camel", "branin", "wells" } do
      local f = functions[name]
      for _, x in ipairs { f:grid(41), scattered(f, 3000, 7) } do
        assert_found(f, nf.pockets(x, f(x)), 0.04 * (f.high[1] - f.low[1]))
      end
    end
    local function faint(x) return -(-30 * ((x + 0.4) ^ 2):sum("rows")):exp() - 1e-5 * (-30 * bowl(x - 0.5)):exp() end
    assert.equal(2, count(faint, functions.pocket:grid(41)))
    assert.equal(121, count(functions.ackley, functions.pocket:grid(111) * 5.5))
  end)

  it("invents none in a bowl, on a slope or along a curved valley", function()
    support.property(4, function(seed)
      for dimension = 1, 5 do
        assert.equal(1, count(bowl, scattered(functions.pocket:with { dimension = dimension }, 800, seed)))
      end
      local function narrow(x) return bowl(x) + 50 * x:sum("rows") ^ 2 end
      assert.equal(1, count(narrow, scattered(functions.pocket:with { dimension = 4 }, 3000, seed)))
      local clustered = nf.random(seed):normal(600, 2) * 0.05 + nf.random(seed):integers(-1, 1, 600, 2)
      assert.equal(1, count(bowl, clustered))
      local function slope(x) return x:column(1) + x:column(2) / 20 end
      assert.equal(1, count(slope, scattered(functions.pocket, 900, seed)))
      assert.equal(1, count(functions.rosenbrock, scattered(functions.rosenbrock, 1000 * seed, seed)))
      assert.equal(1, count(functions.rosenbrock, functions.rosenbrock:grid(20 * seed + 1)))
    end)
    assert.equal(1, count(bowl, nf.grid { { -3, -2, -1, 0, 2, 5 }, { -2, 0, 1, 2, 3, 7 } }))
    assert.equal(1, count(bowl, nf.array { -2, -1, 0, 1, 3, 5 }:as_column()))
    local disc = functions.pocket:grid(61)
    disc = disc:take(disc:norm("rows"):lt(1))
    assert.equal(1, count(function(x) return x:column(1) + x:column(2) / 3 end, disc))
  end)

  it("sees through noise, even or not", function()
    support.property(3, function(seed)
      for _, x in ipairs { functions.pocket:grid(81), scattered(functions.pocket, 5000, seed) } do
        local clean, noise = functions.pocket(x), nf.random(seed + 10):normal(#x)
        assert.is_true(#nf.pockets(x, clean + 0.04 * noise, { persistence = 0 }) > 30)
        assert_found(functions.pocket, nf.pockets(x, clean + 0.04 * noise), 0.2)
        assert.equal(4, #nf.pockets(x, clean + 0.04 * noise, { noise = 0.04 }))
        assert.is_true(#nf.pockets(x, clean + x:column(1):gt(0.2):choose(0.05, 0) * noise) <= 8)
        assert.is_true(#nf.pockets(x, noise) <= 2)
      end
    end)
  end)

  it("leaves few of the many pits that noise with long tails digs", function()
    local x = functions.pocket:grid(200)
    support.property(3, function(seed)
      local noise = nf.random(seed):normal(#x)
      local values = functions.pocket(x) + 0.008 * noise * noise:abs()
      local found = #nf.pockets(x, values)
      assert.is_true(found >= 4 and found <= 6)
      assert.is_true(#nf.pockets(x, values, { noise = 0.008 * math.sqrt(3) }) > found)
    end)
  end)

  it("keeps the pockets of a sparse sample that a spline confirms", function()
    local function wells(x) return (x ^ 4 - 16 * x ^ 2 + 5 * x):sum("rows") end
    local found = 0
    for seed = 1, 5 do
      assert.equal(8, count(wells, nf.random(seed):uniform(1000, 3) * 10 - 5))
      local camel = count(functions.camel, scattered(functions.camel, 300, seed))
      assert.is_true(camel <= 6)
      found = found + camel
    end
    assert.is_true(found >= 27)
  end)

  it("takes runs that were repeated at each place", function()
    local x = scattered(functions.pocket, 400, 1):take(nf.sequence(4000) % 400 + 1)
    assert.equal(4, count(functions.pocket, x))
    assert.equal(4, #nf.pockets(x, functions.pocket(x) + 0.02 * nf.random(2):normal(#x)))
  end)

  it("sees through rounding, low counts and outliers", function()
    local x, random = functions.pocket:grid(100), nf.random(1)
    local peak = (-8 * bowl(x)):exp()
    assert.equal(1, #nf.pockets(x, -(10 * peak + 0.15 * random:normal(#x)):round()))
    assert.equal(1, count(function(at) return functions.rosenbrock(at):round() end, functions.rosenbrock:grid(101)))
    local counts = (30 * peak):totable()
    for i, mean in ipairs(counts) do counts[i] = -random:poisson(mean) end
    assert.is_true(#nf.pockets(x, counts) <= 10)
    local spoiled = bowl(x) - random:uniform(#x):lt(0.02):choose(0.1, 0) * random:uniform(#x)
    assert.is_true(#nf.pockets(x, spoiled, { persistence = 0 }) > 100 and #nf.pockets(x, spoiled) <= 12)
    -- Wide pools of a field with two values are no accident of rounding.
    assert.equal(16, #nf.pockets(x, -(x * 2 * math.pi):sin():abs():min("rows"):gt(0.5):astype("number")))
  end)

  it("gives one pocket for a flat floor", function()
    for _, x in ipairs { functions.pocket:grid(30), scattered(functions.pocket, 900, 1) } do
      assert.equal(1, #nf.pockets(x, bowl(x):maximum(0.3)))
      assert.equal(1, #nf.pockets(x, nf.zeros(#x), { persistence = 0 }))
      assert.equal(1, #nf.pockets(x, x:column(1):sin() ^ 2 + x:column(1):cos() ^ 2))
      assert.equal(1, #nf.pockets(x, (bowl(x) * 5):floor()))
    end
    assert.equal(1, #nf.pockets({ { 1, 2 } }, { 3 }))
    assert.equal(1, #nf.pockets({ { 1, 2 }, { 1, 2 }, { 1, 2 } }, { 3, 1, 2 }))
    assert.equal(3, #nf.pockets({ 1, 2, 3, 4, 5, 6, 7 }, { 3, 1, 4, 2, 5, 0, 6 }, { persistence = 0.5 }))
  end)

  it("does not depend on units, row order or threads", function()
    local x = scattered(functions.himmelblau, 9000, 2)
    local values = functions.himmelblau(x)
    local labels = nf.pockets(x, values).labels
    assert.is_true(labels:equals(nf.pockets(x * { 2 ^ -30, 2 ^ 20 }, values * 2 ^ -40).labels))
    assert.is_true(labels:equals(support.with_threads(1, function() return nf.pockets(x, values).labels end)))
    local order = nf.random(1):permutation(#x)
    assert.is_true(labels:take(order):equals(nf.pockets(x:take(order), values:take(order)).labels))
  end)

  it("follows periodic axes, holes and frames", function()
    local x = nf.grid { nf.sequence(0, 350, 10), nf.sequence(-5, 5) }
    local values = -(x:column(1) * math.pi / 180):cos() + x:column(2) ^ 2 / 50
    assert.equal(2, #nf.pockets(x, values))
    assert.equal(1, #nf.pockets(x, values, { period = { 360, 0 } }))
    values[3] = 0 / 0
    local frame = nf.frame { lon = x:column(1), lat = x:column(2), p = values }
    support.fails(function() nf.pockets(frame, "p") end, "nf.pockets", "row 3")
    local found = nf.pockets(frame, "p", { period = { lon = 360 }, missing = "drop" })
    assert.same({ 1, 0, 5 * 36 + 1, #x }, { #found, found.labels[3], found[1].index, #found.labels })
    support.contains(tostring(found), "1 pocket")
    assert.equal(-1, found:frame():column("value")[1])
    support.fails(function() nf.pockets(x, { 1, 2 }) end, "nf.pockets", "396 rows")
  end)

  it("serves as a classifier, and on a prepared landscape", function()
    local x = functions.pocket:grid(21)
    local field = nf.field(x, { height = functions.pocket(x) })
    local graph = nf.aggregate(field, nf.near.grid(1.5))
    assert.is_true(nf.classify(graph, nf.by.persistence("height")).labels:equals(nf.pockets(field, "height").labels))
    assert.equal(1, #nf.classify(graph, nf.by.persistence("height", 5)))
    local half = nf.classify(graph:subgraph(x:column(1):gt(0)), nf.by.persistence("height"))
    assert.same({ 2, 210 }, { #half, half:sizes():sum() })
    x = scattered(functions.wells, 2000, 1)
    local landscape = nf.landscape(x)
    for seed = 1, 3 do
      local f = functions.wells:with { seed = seed }
      assert_found(f, landscape:pockets(f(x), { noise = 0 }), 0.1)
    end
  end)
end)

describe("peaks", function()
  it("are the pockets of the field turned over, with the field's own values", function()
    local points = functions.himmelblau:grid(41)
    local values = functions.himmelblau(points) + nf.random(1):normal(#points)
    local field = nf.field(nf.frame(points):with { T = -values }, "T")
    local low, high = nf.pockets(points, values), nf.pockets(field, "T", { peaks = true })
    assert.equal(4, #high)
    assert.is_true(high.labels:equals(low.labels))
    for i, peak in ipairs(high) do
      assert.same({ low[i].at, -low[i].value, low[i].persistence }, { peak.at, peak.value, peak.persistence })
    end
    support.contains(tostring(high), "4 peaks, highest first")
  end)
end)
