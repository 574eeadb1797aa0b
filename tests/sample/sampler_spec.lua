local cases = require "sample.cases"
local nf = require "nearfield"
local support = require "support"

local SQUARE, bowl, drive = cases.SQUARE, cases.bowl, cases.drive

local function distinct(runs, names)
  return #runs:matrix(names):unique()
end

describe("nf.sampler", function()
  it("asks within the ranges until the budget is used, each time with a reason", function()
    local sampler = nf.sampler { over = SQUARE, budget = 12 }
    local found = drive(sampler, bowl)
    assert.equal(12, #found.runs)
    assert.is_true(found.runs:matrix { "x", "y" }:abs():max() <= 1)
    support.contains(found.runs:row(1).why, "first design, 1 of 6")
    support.contains(found.runs:row(12).why, "least sure")
    assert.same({ nil, "the budget of 12 runs is used" }, { sampler:ask() })
    support.contains(found, "12 runs over x, y")
    support.contains(sampler, "finished")
  end)

  it("picks alike for a seed on any number of threads, and otherwise for another", function()
    local function picks(seed)
      return drive({ over = SQUARE, budget = 12, seed = seed, goal = nf.goal.minimum() }, bowl).runs:matrix { "x", "y" }
    end
    local first = support.with_threads(1, function() return picks(3) end)
    assert.is_true(first:equals(support.with_threads(2, function() return picks(3) end)))
    assert.is_false(first:equals(picks(4)))
  end)

  it("keeps runs in flight apart", function()
    for _, goal in ipairs { nf.goal.fill(), nf.goal.variance(), nf.goal.level(0.5), nf.goal.minimum() } do
      local sampler, points = nf.sampler { over = SQUARE, goal = goal, budget = 20 }, {}
      for _ = 1, 8 do
        local p = sampler:ask()
        sampler:tell(p, math.sin(4 * p.x) + math.cos(3 * p.y))
      end
      for i = 1, 5 do
        local p = sampler:ask()
        points[i] = { p.x, p.y }
      end
      assert.is_true(select(2, nf.knn(points, { k = 1 })):min() > 0.02, goal.name)
    end
  end)

  it("takes a rounded setting as the answer, and frees a withdrawn one", function()
    local sampler = nf.sampler { over = SQUARE, budget = 2 }
    local first, second = sampler:ask(), sampler:ask()
    sampler:tell({ x = first.x + 0.004, y = first.y }, 1)
    assert.is_nil((sampler:ask()))
    sampler:withdraw(second)
    assert.same(second, (sampler:ask()))
    support.contains(sampler:result().runs:row(1).why, "first design")
    support.fails(function() sampler:withdraw(first) end, "not in flight")
  end)

  it("starts from earlier results, which cost no budget", function()
    local points = nf.sobol(16, 2) * 2 - 1
    local earlier = nf.frame { X = points:column(1), y = points:column(2), loss = (points - 0.3):norm("rows") ^ 2 }
      :append(nf.frame { { X = 5, y = 0, loss = -9 }, { X = 0.9, y = -0.9, loss = 0 / 0 } })
    local found = drive({ over = SQUARE, earlier = earlier, goal = nf.goal.minimum(), budget = 3 },
      function(p) return { loss = (p.x - 0.3) ^ 2 + (p.y - 0.3) ^ 2 } end)
    assert.same({ 21, 1 }, { #found.runs, found.runs.failed })
    support.contains(found.runs:row(19).why, "improve")
    support.contains(found, "leaves out 1 run outside the ranges")
    support.close({ 0.3, 0.3 }, found.minimum.at, 0.03)
    assert.equal(found.minimum.value, found.runs:row(found.minimum.run).loss)
  end)

  it("takes its own runs back as earlier ones, failures too", function()
    local runs = drive({ over = SQUARE, budget = 12 }, function(p) return p.x < 0.5 and bowl(p) or nil end).runs
    local sampler = nf.sampler { over = SQUARE }
    sampler:tell(runs)
    assert.is_true(runs.failed > 0)
    assert.same({ 12, runs.failed }, { #sampler:result().runs, sampler:result().runs.failed })
  end)

  it("gives a model in the user's units, with coordinates in alphabetical order", function()
    local found = drive({ over = { z = nf.range(100, 300), a = nf.range(0, 1e-3), fixed = "text" }, budget = 15 },
      function(p) return p.z / 100 + math.sin(2000 * p.a) end)
    assert.same({ "a", "z" }, found.model.names)
    support.close({ 1.5 + math.sin(1) }, found.model:predict { { 5e-4, 150 } }, 0.01)
    assert.equal("text", found.runs:row(3).fixed)
  end)

  it("samples log, integer and list axes, and models them by their values", function()
    local function f(p) return math.log(p.rate, 10) + p.n / 4 + (p.mode == "fast" and 2 or 0) + p.size / 8 end
    local found = drive({ budget = 30, over = { rate = nf.logrange(1e-6, 1), n = nf.integers(1, 9),
      mode = { "fast", "slow" }, size = { 8, 1, 4, 2 } } }, f)
    assert.equal("integer", found.runs:type("n"))
    assert.is_true(found.runs:column("rate"):lt(1e-3):sum() >= 10)
    local at = { mode = "fast", n = 4, rate = 1e-4, size = 2 }
    for _, query in ipairs { at, { at }, nf.frame { at }, { { "fast", 4, 1e-4, 2 } } } do
      support.close({ f(at) }, found.model:predict(query), 0.05)
    end
    support.close(1e4 / math.log(10), found.model:gradient(at):get(1, 3), { relative = 0.05 })
    support.fails(function() found.model:predict { { "odd", 4, 1, 2 } } end, '"odd" is not among')
    support.fails(function() found.model:predict { { "fast", 4, 0, 2 } } end, '"rate" is on a log scale')
    support.fails(function() found.model:paths() end, "found.model.kriging")
    support.close({ 2, 5, 0.01, 4 }, found.model:copy():add({ "slow", 5, 0.01, 4 }, -0.25).x[31])
    local folder <close> = support.folder()
    found.model:save(folder:file("m.json"))
    support.close({ f(at) }, nf.load(folder:file("m.json")):predict(at), 0.05)
  end)

  it("runs each of a few settings once, and then stops", function()
    for _, goal in ipairs { nf.goal.fill(), nf.goal.variance(), nf.goal.level(3), nf.goal.minimum() } do
      local found = drive({ over = { a = nf.integers(1, 4), b = { 1, 2, 5 } }, budget = 50, goal = goal },
        function(p) return p.a * p.b end)
      assert.same({ 12, 12, "every setting has been run" },
        { #found.runs, distinct(found.runs, { "a", "b" }), found.stopped })
    end
  end)

  it("goes on when every run gives the same", function()
    for _, goal in ipairs { nf.goal.variance(), nf.goal.level(1), nf.goal.minimum() } do
      local found = drive({ over = SQUARE, budget = 14, goal = goal }, function() return 7 end)
      assert.equal(14, distinct(found.runs, { "x", "y" }))
      support.close({ 7 }, found.model:predict { { 0, 0 } })
      support.contains(found, "every good run gave 7")
    end
  end)

  it("learns to keep out of where runs fail", function()
    for _, goal in ipairs { nf.goal.fill(), nf.goal.variance(), nf.goal.level(-0.6), nf.goal.minimum() } do
      local found = drive({ over = { x = nf.range(0, 1), y = nf.range(0, 1) }, budget = 40, goal = goal },
        function(p) return p.x <= 0.7 and (p.y - 0.4) ^ 2 - p.x or nil end)
      local late = found.runs:slice(21, 40):column("x")
      assert.is_true(late:gt(0.7):sum() <= 4 and late:max() < 0.85, goal.name)
      if found.minimum then support.close(-0.7, found.minimum.value, 0.03) end
      if found.region then
        assert.same({ true, false }, found.region:contains { { 0.63, 0.4 }, { 0.9, 0.4 } }:totable())
      end
    end
  end)

  it("is not put off by failures that strike at random", function()
    local random = nf.random(5)
    local found = drive({ over = SQUARE, budget = 35, goal = nf.goal.minimum() },
      function(p) return random:uniform() > 0.25 and bowl(p) or nil end)
    assert.is_true(found.runs.failed >= 5)
    support.close({ 0.3, -0.2 }, found.minimum.at, 0.02)
  end)

  it("uses a symmetry to halve the runs", function()
    local function f(p) return math.sin(3 * p.x) * math.sin(3 * p.y) + p.x * p.y end
    local function miss(symmetry, budget)
      local points = nf.sobol(200, 2) * 2 - 1
      local x, y = points:column(1), points:column(2)
      local model = drive({ over = SQUARE, budget = budget, symmetry = symmetry }, f).model
      return (model:predict(points) - (3 * x):sin() * (3 * y):sin() - x * y):norm()
    end
    local plain, swapped = miss(nil, 24), miss({ "x", "y" }, 24)
    assert.is_true(swapped < plain / 2)
    assert.is_true(miss({ { "x", "y" }, function(p) return { x = -p.x, y = -p.y } end }, 24) < swapped)
    local few = drive({ over = { a = { 1, 2, 3 }, b = { 1, 2, 3 }, c = { 1, 2, 3 } }, budget = 27,
      symmetry = { "a", "b", "c" } }, function(p) return p.a * p.b * p.c end)
    assert.equal(10, #few.runs)
  end)

  it("prefers cheap runs, whether the cost is declared or learnt, and stops at the spend", function()
    local function price(p) return math.exp(3 * p.x) end
    local function f(p) return { value = math.sin(5 * p.x) * math.cos(4 * p.y), hours = price(p) } end
    local plain = drive({ over = SQUARE, budget = 30 }, f).runs:column("hours"):sum()
    for _, cost in ipairs { price, "hours" } do
      local found = drive({ over = SQUARE, budget = 30, cost = cost }, f)
      support.close(found.runs:column("hours"):sum(), found.spent, 1e-9)
      assert.is_true(found.spent < 0.7 * plain)
    end
    local hours = drive({ over = SQUARE, cost = "hours", spend = 40 }, f).runs:column("hours")
    assert.is_true(hours:sum() >= 40 and hours:slice(1, -2):sum() < 40)
  end)

  it("weighs each run by its known error", function()
    local sampler = nf.sampler { over = { x = nf.range(0, 1) }, error = "sd" }
    for i = 0, 10 do sampler:tell({ x = i / 10 }, { y = i == 5 and 30 or i / 10, sd = i == 5 and 100 or 0.01 }) end
    support.close({ 0.5 }, sampler:result().model:predict { 0.5 }, 0.02)
  end)

  it("takes a bound as a bound", function()
    local function model_with(bound)
      local sampler = nf.sampler { over = { x = nf.range(0, 1) },
        output = function(run) return run.value or { below = run.limit } end }
      for i = 0, 6 do sampler:tell({ x = i / 10 }, -i + 0.1 * math.sin(i)) end
      sampler:tell({ x = 1 }, { limit = bound })
      support.contains(sampler:result(), "1 run gave only a bound")
      return sampler:result().model:predict { 1 }[1]
    end
    assert.is_true(model_with(0) < -7)
    assert.is_true(model_with(-14) < -14)
  end)

  it("estimates on a share of many runs, and still passes through all", function()
    local points = nf.sobol(230, 2) * 2 - 1
    local values = (9 * points:column(1)):sin() * (7 * points:column(2)):cos()
    local sampler = nf.sampler { over = SQUARE, noise = "none",
      earlier = nf.frame { x = points:column(1), y = points:column(2), value = values } }
    support.close(values, sampler:result().model:predict(points), 1e-3)
  end)

  it("names what is wrong", function()
    local function fails(given, ...)
      given.over = given.over or SQUARE
      support.fails(function() drive(given, function() return { a = 1, b = 2 } end) end, "nf.sampler", ...)
    end
    fails({ over = { x = 1 } }, "parameters that vary")
    fails({ goal = nf.goal.minimum }, '"goal" must be a goal')
    fails({}, "outputs a, b", '"output"')
    fails({ output = "aa" }, 'did you mean "a"')
    fails({ output = "a", cost = "hours" }, '"cost" names "hours"')
    fails({ output = "a", cost = function() return 0 end }, "cost of a run must be above 0")
    fails({ output = function() return { under = 1 } end }, "below = number")
    fails({ spend = 3 }, 'needs the option "cost"')
    fails({ symmetry = { "x", "z" } }, '"z"')
    fails({ symmetry = function(p) return { x = p.x * 0.999 } end }, "more than 120 images")
    fails({ surrogate = { kernal = "matern52" } }, 'did you mean "kernel"')
    fails({ earlier = { { x = 0, value = 1 } } }, '"y"')
    support.fails(function() nf.sampler { over = SQUARE }:tell({ x = 0 }, 1) end, 'lacks the parameter "y"')
    support.fails(function() nf.sampler { over = SQUARE }:tell { x = 0, y = 0 } end, "the result must be")
  end)
end)
