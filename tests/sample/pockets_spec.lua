local cases = require "sample.cases"
local nf = require "nearfield"
local support = require "support"

local SQUARE = cases.SQUARE
local CORNERS = { { 0.5, -0.5 }, { -0.5, 0.5 }, { 0.5, 0.5 }, { -0.5, -0.5 } }

local function sample(f, given)
  given.over, given.goal = given.over or SQUARE, given.goal or nf.goal.pockets()
  return cases.drive(given, f)
end

--- One pocket within `reach` of each place along every axis, and no others.
local function assert_places(places, pockets, reach)
  assert.equal(#places, #pockets, tostring(pockets))
  for _, place in ipairs(places) do
    local near = 0
    for _, pocket in ipairs(pockets) do
      near = near + ((nf.array(pocket.at) - place):abs():max() <= reach and 1 or 0)
    end
    assert.equal(1, near, tostring(pockets))
  end
end

local function two_wells(p)
  return (p.x ^ 2 - 0.25) ^ 2 + 0.02 * p.x + 0.3 * p.y ^ 2
end

local WELLS = { { -0.51, 0 }, { 0.49, 0 } }

describe("nf.likely_pockets", function()
  local camel = nf.functions.camel
  local grid = camel:grid(14)
  local smooth = nf.krige(grid, camel(grid), { kernel = "gaussian" })
  local pockets = nf.likely_pockets(smooth)

  it("finds the camel's six minima, deepest first, with the persistence of a fine grid", function()
    local fine, places = camel:grid(201), {}
    local exact = nf.pockets(fine, camel(fine), { persistence = 0.05 })
    for i, minimum in ipairs(camel.minima) do places[i] = minimum.at end
    assert_places(places, pockets, 0.02)
    for i, pocket in ipairs(pockets) do
      assert.near(camel.minima[i].value, pocket.value, 0.01)
      assert.is_true(pocket.probability > 0.95)
      assert.near(math.min(exact[i].persistence, 100), math.min(pocket.persistence, 100), 0.05)
    end
  end)

  it("gives basins that share the domain out", function()
    local total = 0
    for i, pocket in ipairs(pockets) do
      assert.equal(i, pockets:basin { { pocket.at[1] + 0.05, pocket.at[2] - 0.05 } }[1])
      total = total + pocket.share
    end
    assert.near(1, total, 1e-12)
    assert.equal(6, #pockets:frame())
  end)

  it("leaves out pockets below the persistence, and gives their basins to deeper ones", function()
    local deep = nf.likely_pockets(smooth, { persistence = 0.5 })
    assert.equal(4, #deep)
    assert.is_true(deep:basin { { 1.6, 0.57 } }[1] > 0)
  end)

  it("states an error of the place like that of the posterior's own minima", function()
    local x = nf.linspace(-1, 1, 25)
    local model = nf.krige(x, x * x + 0.03 * nf.random(1):normal(25), { kernel = "gaussian", noise = 0.03 ^ 2 })
    local line = nf.linspace(-0.3, 0.3, 301)
    local spread = line:take(model:draw(line, { n = 400 }):argmin("columns")):std()
    local ratio = nf.likely_pockets(model)[1].error[1] / spread
    assert.is_true(ratio > 0.8 and ratio < 1.6, ratio)
  end)

  it("finds none on a flat function", function()
    assert.equal(0, #nf.likely_pockets(nf.krige(grid, nf.full(2, #grid))))
  end)

  it("refuses what is no model, and a wrong domain", function()
    assert.error_matches(function() nf.likely_pockets(grid) end, "nf.likely_pockets: the first argument")
    assert.error_matches(function() nf.likely_pockets(smooth, { low = { 0 } }) end, "2 numbers each")
  end)
end)

describe("nf.goal.pockets", function()
  it("finds the pocket function's four despite its jumps, and stops", function()
    local found = sample(nf.functions.pocket, { budget = 120, settle = true })
    assert_places(CORNERS, found.pockets, 0.1)
    assert.matches("settled: 4 pockets", found.stopped)
    assert.equal(found.pockets[1].at[1], found.pockets[1].parameters.x)
    assert.matches("probability", tostring(found))
    assert.is_table(found:plot())
  end)

  it("finds minima on walls and in corners", function()
    local found = sample(function(p) return -p.x ^ 2 + 0.1 * p.x + (p.y - 0.5 - p.x) ^ 2 / 4 end, { budget = 25 })
    assert_places({ { -1, -0.5 }, { 1, 1 } }, found.pockets, 0.1)
  end)

  it("invents nothing in noise, estimated or known", function()
    for _, noise in ipairs { "estimate", 0.01 ^ 2 } do
      local random = nf.random(3)
      local found = sample(function(p) return two_wells(p) + 0.01 * random:normal() end, { budget = 50, noise = noise })
      assert_places(WELLS, found.pockets, 0.15)
    end
  end)

  it("works in six dimensions, with `at` in alphabetical order", function()
    local over = { z = nf.range(0, 1), y = nf.range(-1, 1), x = nf.range(-1, 1), c = nf.range(0, 1), b = nf.range(0, 1),
      a = nf.range(0, 1) }
    local found = sample(function(p)
      return two_wells(p) + ((p.a - 0.2) ^ 2 + (p.b - 0.4) ^ 2 + (p.c - 0.6) ^ 2 + (p.z - 0.8) ^ 2) / 2
    end, { over = over, budget = 70 })
    assert_places({ { 0.2, 0.4, 0.6, -0.51, 0, 0.8 }, { 0.2, 0.4, 0.6, 0.49, 0, 0.8 } }, found.pockets, 0.05)
  end)

  it("works along one logarithmic axis, and on integers", function()
    local found = sample(function(p) return math.cos(math.log(p.t, 10) * math.pi) end,
      { over = { t = nf.logrange(1, 1e4) }, budget = 16 })
    assert.equal(2, #found.pockets)
    assert.near(1e4, found.pockets[1].at[1] * found.pockets[2].at[1], 1500)
    found = sample(function(p) return two_wells { x = p.n / 10, y = p.y } end,
      { over = { n = nf.integers(-10, 10), y = SQUARE.y }, budget = 30 })
    assert_places({ { -5, 0 }, { 5, 0 } }, found.pockets, 0.1)
  end)

  it("puts no pocket between the items of a list", function()
    local function f(p) return (p.x - (p.m == "a" and 0.3 or -0.4)) ^ 2 end
    local pockets = sample(f, { over = { x = SQUARE.x, m = { "a", "b" } }, budget = 16 }).pockets
    assert.equal(2, #pockets)
    for _, pocket in ipairs(pockets) do
      assert.near(0, f(pocket.parameters), 1e-3)
      assert.near(0, pocket.value, 1e-3)
    end
  end)

  it("reports no pocket where runs fail", function()
    local found = sample(function(p) return p.x < 0.1 and two_wells(p) or nil end, { budget = 35 })
    assert_places({ WELLS[1] }, found.pockets, 0.1)
  end)

  it("keeps runs in flight apart", function()
    local sampler, asked = nf.sampler { over = SQUARE, goal = nf.goal.pockets() }, {}
    for _ = 1, 14 do
      local setting = sampler:ask()
      sampler:tell(setting, nf.functions.pocket(setting))
    end
    for i = 1, 6 do
      local setting = sampler:ask()
      asked[i] = { setting.x, setting.y }
    end
    assert.is_true(select(2, nf.knn(asked, { k = 1 })):min() > 0.08)
  end)

  it("picks from the runs alone, so that a resumed loop goes on alike", function()
    local runs = sample(nf.functions.pocket, { spend = 54, cost = function() return 1 end }).runs
    local setting = nf.sampler { over = SQUARE, goal = nf.goal.pockets(), earlier = runs:slice(1, 53),
      settle = false }:ask()
    support.close({ runs:row(54).x, runs:row(54).y }, { setting.x, setting.y }, 1e-12)
  end)

  it("gives an answer for one run and for constant values", function()
    assert.equal(0, #sample(cases.bowl, { budget = 1 }).pockets)
    assert.equal(0, #sample(function() return 3 end, { budget = 15 }).pockets)
  end)

  it("judges the runs of another goal in the same way", function()
    assert_places(WELLS, nf.likely_pockets(sample(two_wells, { goal = nf.goal.fill(), budget = 40 })), 0.05)
  end)
end)
