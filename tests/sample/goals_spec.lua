local cases = require "sample.cases"
local nf = require "nearfield"
local support = require "support"

local SQUARE, bowl, drive = cases.SQUARE, cases.bowl, cases.drive

describe("nf.goal.fill", function()
  it("leaves smaller gaps than Sobol's points", function()
    local probes = nf.sobol(2000, 2, { seed = 9 }) * 2 - 1
    local function widest(points) return select(2, nf.knn(points, { k = 1, queries = probes })):max() end
    local runs = drive({ over = SQUARE, budget = 40, goal = nf.goal.fill() }, bowl).runs
    assert.is_true(widest(runs:matrix { "x", "y" }) < widest(nf.sobol(40, 2) * 2 - 1))
  end)
end)

describe("nf.goal.variance", function()
  it("picks the largest variance that a fine grid finds", function()
    local sampler = nf.sampler { over = { x = nf.range(0, 1), y = nf.range(0, 1) }, budget = 30 }
    for _ = 1, 12 do
      local p = sampler:ask()
      sampler:tell(p, math.sin(6 * p.x) * math.cos(5 * p.y))
    end
    local model, p = sampler:view().model, sampler:ask()
    local _, variances = model:predict(nf.grid { nf.linspace(0, 1, 101), nf.linspace(0, 1, 101) })
    assert.is_true(select(2, model:predict { { p.x, p.y } })[1] >= 0.99 * variances:max())
  end)

  it("settles once the model is as accurate as asked", function()
    local found = drive({ over = { x = nf.range(0, 6) }, goal = nf.goal.variance { tolerance = 0.01 } },
      function(p) return math.sin(2 * p.x) end)
    assert.is_true(found.settled and #found.runs < 30 and found.largest_sd <= 0.01)
    local x = nf.linspace(0, 6, 100)
    support.close((2 * x):sin(), found.model:predict(x), 0.03)
  end)
end)

describe("nf.goal.minimum", function()
  it("finds Branin's least value and settles", function()
    support.property(2, function(seed)
      local found = drive({ over = { x = nf.range(-5, 10), y = nf.range(0, 15) }, goal = nf.goal.minimum(),
        seed = seed }, nf.functions.branin)
      support.close(0.397887, found.minimum.value, 0.01)
      assert.equal(found.minimum.value, nf.functions.branin(found.minimum.at))
      assert.is_true(#found.runs < 60)
      support.contains(found.stopped, "settled")
    end)
  end)

  it("does not take a lucky run for the minimum", function()
    local random = nf.random(2)
    local found = drive({ over = SQUARE, goal = nf.goal.minimum(), budget = 40, noise = 0.01 },
      function(p) return bowl(p) + 0.1 * random:normal() end)
    assert.is_true(bowl(found.minimum.parameters) < 0.05)
    support.close(bowl(found.minimum.parameters), found.minimum.value, 3 * found.minimum.sd)
    assert.is_true(found.minimum.value > found.runs:column("value"):min())
  end)

  it("finds the floor of values that span many decades", function()
    local found = drive({ over = SQUARE, goal = nf.goal.minimum(), budget = 30 },
      function(p) return math.exp(8 * bowl(p)) end)
    support.close(1, found.minimum.value, 0.01)
  end)

  it("has a twin for the maximum", function()
    local found = drive({ over = SQUARE, goal = nf.goal.maximum(), budget = 16 }, function(p) return 2 - bowl(p) end)
    support.close({ 0.3, -0.2 }, found.maximum.at, 0.01)
    support.close(2, found.maximum.value, 1e-3)
  end)
end)

describe("nf.goal.level", function()
  local points = nf.sobol(4096, 2, { seed = 7 }) * 2 - 1
  local values = (points - { 0.3, -0.2 }):norm("rows") ^ 2

  it("certifies most of a disc and nothing outside it, on either side", function()
    for side, is_in in pairs { below = values:lt(0.25), above = values:gt(0.25) } do
      local region = drive({ over = SQUARE, goal = nf.goal.level(0.25, { side = side }), budget = 22 }, bowl).region
      local is_certified = region:contains(points)
      assert.is_false((is_certified & ~is_in):any())
      assert.is_true(is_certified:sum() > 0.95 * is_in:sum())
      assert.is_true(region:chance(points):gt(0.5):ne(is_in):mean() < 0.003)
      support.close(is_in:mean(), region.estimated_share, 0.003)
      support.close(region.share, #region:points(50) / 2500, 0.01)
      assert.is_false(region:contains { { 3, 3 } }[1])
      support.contains(region, "95% confidence")
    end
  end)

  it("holds for the whole region at once as often as it says, among the model's own draws", function()
    local random = nf.random(1)
    local found = drive({ over = SQUARE, goal = nf.goal.level(0, { confidence = 0.8 }), budget = 30, noise = 0.04 },
      function(p) return math.sin(4 * p.x) + math.cos(4 * p.y) + 0.2 * random:normal() end)
    local judged, some = found.region.judged, points:slice(1, 1200)
    local function sound_share(mask)
      local at = (some[mask] + 1) / 2
      local mean = judged.model:predict(at):as_column()
      local draws = mean + (judged.model:draw(at, { n = 500, seed = 8 }) - mean) * judged.calibration
      return draws:max("columns"):lt(judged.level):mean()
    end
    local jointly = sound_share(found.region:contains(some))
    assert.is_true(jointly >= 0.8 and jointly < 0.99)
    assert.is_true(sound_share(found.region:chance(some):ge(0.8)) < 0.2)
  end)

  it("maps an output that spans many decades", function()
    local found = drive({ over = SQUARE, goal = nf.goal.level(math.exp(-7.5)), budget = 22 },
      function(p) return math.exp(10 * bowl(p) - 10) end)
    local is_certified = found.region:contains(points)
    assert.is_true(values[is_certified]:max() < 0.25 and is_certified:sum() > 0.95 * values:lt(0.25):sum())
  end)

  it("gives a model on the region's scale, in the output's units", function()
    for _, sign in ipairs { 1, -1 } do
      local level, at, step = sign * math.exp(-7.5), nf.array { { -0.8, 0.9 } }, nf.array { { 1e-3, 0 } }
      local model = drive({ over = SQUARE, goal = nf.goal.level(level), budget = 22 },
        function(p) return sign * math.exp(10 * bowl(p) - 10) end).model
      assert.is_true((model:predict(points) * sign):lt(level * sign):ne(values:lt(0.25)):mean() < 0.005)
      local of_mean, of_variance, mean, variance = model:gradient(at)
      local means, variances = model:predict(nf.stack { at - step, at + step })
      support.close((means[2] - means[1]) / 2e-3, of_mean:get(1, 1), { relative = 0.01 })
      support.close((variances[2] - variances[1]) / 2e-3, of_variance:get(1, 1), { relative = 0.01 })
      support.close(variance[1], model:covariance(at):get(1, 1), { relative = 0.01 })
      support.close(mean[1], model:draw(at, { n = 400 }):median(), 0.3 * math.sqrt(variance[1]))
      local low, high = model:interval(at)
      assert.is_true(low[1] < mean[1] and mean[1] < high[1])
      local field = nf.interpolate(model, { at = at })
      support.close(mean[1], field.features.value[1], { relative = 1e-6 })
      local folder <close> = support.folder()
      model:save(folder:file("m.json"))
      support.close(mean[1], nf.load(folder:file("m.json")):predict(at)[1], { relative = 1e-6 })
    end
  end)

  it("certifies nothing from a handful of runs", function()
    local found = drive({ over = SQUARE, goal = nf.goal.level(9), budget = 3 }, bowl)
    assert.equal(0, found.region.share)
    support.contains(found, "too few runs")
  end)

  it("gives the probability under each kind of distribution", function()
    local laws, sample = nf.distribution, nf.random(1):normal(4000, 2) * 0.2
    for _, case in ipairs {
      { { x = laws.normal(0, 0.15), y = laws.normal(0.5, 0.1) }, nf.normal.cdf(-4) },
      { { x = laws.uniform(0, 0.8) }, 0.25 },
      { { x = laws.lognormal(math.log(0.3), 0.3) }, nf.normal.cdf(-math.log(2) / 0.3) },
      { { x = laws.quantile(function(p) return p:sqrt() end) }, 0.64 },
      { sample, sample:column(1):gt(0.6):mean() },
    } do
      local goal = nf.goal.level(math.exp(0.6), { side = "above", distribution = case[1] })
      local found = drive({ over = SQUARE, goal = goal, budget = 14 }, function(p) return math.exp(p.x) end)
      support.close(case[2], found.probability, { relative = 0.02 })
      assert.is_true(found.probability_interval[1] <= case[2] and case[2] <= found.probability_interval[2])
      assert.is_true(found.region.probability <= found.probability)
    end
  end)

  it("finds the four-branch probability and settles", function()
    local unit = nf.distribution.normal(0, 1)
    local found = drive({ over = { x = nf.range(-6, 6), y = nf.range(-6, 6) }, budget = 90, settle = true,
      goal = nf.goal.level(0, { distribution = { x = unit, y = unit }, tolerance = 0.1 }) }, nf.functions.four_branch)
    support.close(4.46e-3, found.probability, { relative = 0.05 })
    support.contains(found.stopped, "settled")
  end)

  it("notes inputs that fall outside the ranges, and refuses a wrong law before any run", function()
    local function goal(laws) return nf.goal.level(0.25, { distribution = laws }) end
    support.contains(drive({ over = SQUARE, budget = 9, goal = goal { x = nf.distribution.normal(0, 1) } }, bowl),
      "outside the ranges with probability 0.32")
    support.fails(function() nf.sampler { over = SQUARE, goal = goal { z = nf.distribution.normal(0, 1) } } end, '"z"')
    support.fails(function() nf.sampler { over = SQUARE, goal = goal { x = 3 } } end, "must be a distribution")
    support.fails(function() nf.distribution.normal(0, 0) end, "above 0")
    support.fails(function() nf.goal.level() end, "the level")
  end)
end)

describe("goals written in Lua", function()
  it("follow a score of the model and the parameters, negative or not", function()
    local goal = nf.goal.score(function(mean, _, p) return -mean - 1 - 1000 * (p.x - 0.5) ^ 2 end)
    local last = drive({ over = SQUARE, goal = goal, budget = 14 }, bowl).runs:row(14)
    support.close({ 0.5, -0.2 }, { last.x, last.y }, 0.05)
    local wrong = nf.goal.score(function() return 1 end)
    support.fails(function() drive({ over = SQUARE, budget = 9, goal = wrong }, bowl) end, "nf.goal.score", "a vector")
  end)

  it("choose their design, surrogate, picks, end and report", function()
    local goal = nf.goal.define { name = "the diagonal", surrogate = { kernel = "matern32" },
      start = function() return { { 0, 1 }, { 1, 0 } } end,
      propose = function(view) return { 0.5, 0.5 }, view.model.kernel end,
      settled = function(view) return view.count >= 4 and "enough" or nil end,
      report = function(view, found) found.count = view.count end }
    local found = drive({ over = SQUARE, goal = goal }, bowl)
    support.close({ { -1, 1 }, { 1, -1 }, { 0, 0 } }, found.runs:matrix { "x", "y" }:slice(1, 3))
    assert.same({ "matern32", 4, "settled: enough" }, { found.runs:row(3).why, found.count, found.stopped })
    support.contains(found.runs:row(4).why, "widest gap")
  end)
end)

describe("found:plot", function()
  it("draws one, two and three axes", function()
    local x, y = SQUARE.x, nf.logrange(0.1, 10)
    for _, case in ipairs { { { x = x }, nf.goal.level(0), "certified" },
      { { x = x, y = y }, nf.goal.minimum(), "failed" },
      { { x = x, y = y, z = { "a", "b" } }, nf.goal.minimum(), "run" } } do
      local found = drive({ over = case[1], goal = case[2], budget = 12 },
        function(p) return p.x < 0.7 and p.x or nil end)
      support.contains(found:plot():svg(), case[3])
    end
  end)
end)
