local nf = require "nearfield"
local support = require "support"

--- The k-th least distance from a point to some rows, by brute force.
local function reach(point, rows, k, skipped)
  return (rows - point):norm("rows"):sort()[skipped and k + 1 or k]
end

local function brute_ts(b, t, k)
  local sum, dimension = 0, select(2, t:shape())
  for i = 1, #t do sum = sum + math.log(reach(t:row(i), b, k) / reach(t:row(i), t, k, true)) end
  return dimension * sum / #t + math.log(#b / (#t - 1))
end

local function notes_of(result)
  return table.concat(result.notes, "\n")
end

describe("the statistic", function()
  it("has the values worked by hand, and is not clamped", function()
    support.close(0.466238960372816, nf.ts({ 0, 4, 10 }, { 1, 2, 7 }, { k = 1, scale = "none" }))
    support.close(-1.897119984885881, nf.ts({ 1, 11, 21 }, { 0, 10, 20 }, { k = 1, scale = "none" }))
  end)

  it("equals brute force, unscaled and with pooled standard scaling", function()
    support.property(10, function(seed)
      local random, dimension, k = nf.random(seed), math.random(5), math.random(6)
      local b, t = random:normal(math.random(7, 80), dimension), 3 * random:uniform(math.random(7, 80), dimension)
      local sd = nf.stack { b, t }:std("columns")
      support.close(brute_ts(b, t, k), nf.ts(b, t, { k = k, scale = "none" }), 1e-11)
      support.close(brute_ts(b / sd, t / sd, k), nf.twosample(b, t, { k = k, permutations = 9 }).ts, 1e-11)
    end)
  end)

  it("converges on the divergence of two Gaussians", function()
    local random = nf.random(1)
    support.close(0.25, nf.ts(random:normal(20000, 2), random:normal(20000, 2) + 0.5), 0.03)
  end)
end)

describe("the steps", function()
  local random = nf.random(2)
  local b, t = random:normal(300, 2), random:normal(200, 2) + 0.3

  it("compose to the test", function()
    local test = nf.twosample(b, t, { permutations = 199, seed = 4 })
    local null = nf.null(b, t, { permutations = 199, seed = 4 })
    support.close(test.null, null, 0)
    support.close(test.scores, nf.scores(b, t))
    support.close(test.p, nf.significance(nf.ts(b, t), null).p)
    support.close(test.ts, nf.density_ratio(b, t):log():mean())
    support.close({ 0, 1 }, { test.scores:mean(), test.scores:std() })
  end)

  it("estimate densities and their ratio", function()
    support.close({ 1 / 4, 1 / 4, 1 / 8 }, nf.density({ 0, 1, 3 }, { k = 1 }))
    local ring = nf.density({ 0, 0 / 0, 1, 3 }, { k = 1, period = 4, missing = "drop" })
    support.close({ 1 / 4, 1 / 4, 1 / 4 }, ring:take { 1, 3, 4 })
    assert.is_true(ring:isnan()[2])
    local queries = random:normal(5, 2)
    support.close(nf.density(t, { queries = queries }) / nf.density(b, { queries = queries }),
      nf.density_ratio(b, t, { queries = queries, scale = "none" }))
  end)

  it("count p as twice the smaller tail, with ties", function()
    local null = nf.sequence(99)
    support.close(2 * 4 / 100, nf.significance(97, null).p)
    support.close(2 * 3 / 100, nf.significance(2 - 1e-14, null).p)
    support.close(98 / 100, nf.significance(97, null, { tail = "lower" }).p)
    support.close({ 1, 0 }, { nf.significance(50, null).p, nf.significance(50, null).z })
    support.close(1.959963984540054, nf.significance(200, nf.sequence(39)).z)
  end)

  it("permute any statistic, as an exact enumeration does", function()
    local result = nf.permute({ 1, 2, 3 }, { 4, 5, 6 }, function(x, y) return y:mean() - x:mean() end,
      { permutations = 3000, tail = "upper" })
    support.close(3, result.ts)
    support.close(1 / 20, result.p, 0.015)
    local named = nf.permute({ x = { 1, 2, 3 } }, { x = { 7, 9 } }, function(_, y) return y:column("x"):sum() end,
      { permutations = 5 })
    assert.equal(16, named.ts)
    support.fails(function() nf.permute(b, t, function() return 0 / 0 end) end, "must return a finite number")
  end)
end)

describe("nf.twosample", function()
  local random = nf.random(3)
  local b, t = random:normal(400, 2), random:normal(400, 2) + { 0.6, 0 }

  it("depends on the seed, and not on the threads", function()
    local function null(threads, seed)
      return support.with_threads(threads, function() return nf.twosample(b, t, { seed = seed }).null end)
    end
    assert.is_true(null(1, 1):equals(null(2, 1)))
    assert.is_false(null(1, 1):equals(null(1, 2)))
  end)

  it("ignores a column's unit and origin", function()
    local plain = nf.twosample(b, t)
    for _, factor in ipairs { 1e4, 1e-200, 1e200 } do
      local scaled = nf.twosample(b * { 1, factor }, t * { 1, factor })
      support.close({ plain.ts, plain.p }, { scaled.ts, scaled.p }, 1e-10)
    end
    support.close(plain.ts, nf.ts(b + { 1e7, 0 }, t + { 1e7, 0 }), 1e-6)
  end)

  it("leaves out a constant column", function()
    local test = nf.twosample(nf.beside { b, nf.full(7, 400) }, nf.beside { t, nf.full(7, 400) })
    support.close(nf.ts(b, t), test.ts)
    support.contains(notes_of(test), "constant column 3")
    support.fails(function() nf.ts(nf.zeros(9), nf.zeros(9)) end, "nothing can be compared")
  end)

  it("flags p at its floor, which is never 0", function()
    local test = nf.twosample(b, t + 100)
    support.close(2 / 1001, test.p)
    assert.is_true(test.at_floor)
    support.contains(test, "p ≤ 0.002")
  end)

  it("matches columns by name, and leaves out text and event numbers", function()
    local first = nf.frame(b, { names = { "x", "y" } }):with { Event = nf.sequence(400), kind = "mc" }
    local second = nf.frame(t:columns { 2, 1 }, { names = { "y", "x" } }):with { run_number = 165617 }
    local test = nf.twosample(first, second)
    support.close(nf.ts(b, t), test.ts)
    assert.same({ "x", "y" }, test.columns)
    support.contains(notes_of(test), "identifier columns Event, run_number")
    assert.same({ "Event" }, nf.twosample(first, first:with { Event = nf.sequence(400) + 0.5 },
      { columns = "Event" }).columns)
  end)

  it("keeps a score for each row when some are dropped", function()
    local holed = t:copy()
    holed:set(3, 2, 0 / 0)
    support.fails(function() nf.twosample(b, holed) end, "row 3")
    local scores = nf.twosample(b, holed, { missing = "drop" }).scores
    assert.same({ 400, { 3 } }, { #scores, scores:isnan():find():totable() })
  end)

  it("is exact at very unequal sizes, either way round", function()
    local large, small = random:normal(10000, 2), random:normal(20, 2)
    support.close(brute_ts(large, small, 5), nf.twosample(large, small, { scale = "none", permutations = 20 }).ts)
    support.close(nf.ts(small, large), nf.twosample(small, large, { permutations = 20 }).ts)
  end)

  it("names what is wrong", function()
    support.fails(function() nf.twosample(b, t:slice(1, 5)) end, "k = 5 needs at least 6 rows in the trial sample")
    support.fails(function() nf.twosample(b, t:column(1)) end, "must have 2 columns")
    support.fails(function() nf.twosample(b, t, { permutation = 9 }) end, 'did you mean "permutations"')
  end)
end)

describe("the scalings", function()
  local random = nf.random(4)
  local b, t = random:normal(300, 3), random:normal(200, 3) + 0.4

  it("robust divides by the interquartile range", function()
    local pooled = nf.stack { b, t }
    local range = pooled:quantile(0.75, "columns") - pooled:quantile(0.25, "columns")
    support.close(brute_ts(b / range, t / range, 5), nf.ts(b, t, { scale = "robust" }), 1e-11)
  end)

  it("rank ignores any rising map of a column", function()
    support.close(nf.ts(b, t, { scale = "rank" }), nf.ts((5 * b):exp(), (5 * t):exp(), { scale = "rank" }))
  end)

  it("whiten ignores any linear map, and a column that others determine", function()
    local plain, map = nf.ts(b, t, { scale = "whiten" }), random:normal(3, 4)
    local test = nf.twosample(b:dot(map), t:dot(map), { scale = "whiten" })
    support.close(plain, test.ts, 1e-8)
    support.contains(notes_of(test), "left out 1 direction")
  end)

  it("do not depend on where a periodic column is cut", function()
    local function turned(x, angle)
      return nf.beside { x:columns { 1, 2 }, (x:column(3) + angle) % 4 }
    end
    for _, scale in ipairs { "standard", "robust", "rank", "whiten", "none" } do
      local settings = { period = { 0, 0, 4 }, scale = scale }
      support.close(nf.ts(turned(b, 2), turned(t, 2), settings), nf.ts(turned(b, 0), turned(t, 0), settings), 1e-9)
    end
    support.close(math.log(0.2 / 2) / 2 + math.log(0.8 / 2) / 2 + math.log(2),
      nf.ts({ 3.9, 2.9 }, { 0.1, 2.1 }, { k = 1, period = 4, scale = "none" }))
  end)
end)
