local nf = require "nearfield"
local support = require "support"

--- The points above `sea`, joined to those within `reach`.
local islands = nf.hierarchy {
  { "near", reach = 1, function(at) return nf.aggregate(at.field, nf.near.radius(at.reach)) end },
  { "land", sea = 0, function(at) return nf.classify(at.near:subgraph(at.field.features.height:gt(at.sea))) end },
}

local function line_of(heights, step)
  return islands:run(nf.field(nf.sequence(#heights) * (step or 1), { height = heights }))
end

--- A model function that gives these rows in turn.
local function in_turn(rows)
  local count = 0
  return function()
    count = count + 1
    return rows[count]
  end
end

describe("nf.stability", function()
  it("gives the binomial law of independent islands, from a kriging posterior", function()
    -- Each site is alone, with prior variance 1 and noise 1: its posterior has half the datum, and variance ½.
    local x, y = nf.sequence(4) * 10, nf.array { 2, 0.6, -0.4, 6 }
    local model = nf.krige(x, y, { kernel = "gaussian", lengths = 0.1, variance = 1, noise = 1, mean = 0 })
    local found = nf.stability(line_of(y / 2, 10), { model = model, draws = 3000 })
    local dry, law = nf.normal.cdf(y / math.sqrt(2)), { [0] = 1, 0, 0, 0, 0 }
    for _, chance in ipairs(dry) do
      for count = 4, 0, -1 do law[count] = law[count] * (1 - chance) + (law[count - 1] or 0) * chance end
    end
    for _, row in found.distribution:rows() do support.close(law[row.count], row.probability, 0.035) end
    support.close(1, found.distribution:column("probability"):sum())
    support.close({ dry[1], dry[2], 1 - dry[3], dry[4] }, found.stability, 0.035)
    support.close({ dry[1], dry[2], dry[4] }, found.survival, 0.035)
    assert.equal(3, found.count)
  end)

  it("follows a structure through a split, a merger and a loss", function()
    local run = line_of { 1, 1, 1, 1, 1, -1, 1, 1 }
    local found = nf.stability(run, { draws = 4, model = in_turn {
      { 1, 1, 1, 1, 1, -1, 1, 1 }, { 1, -1, 1, 1, 1, -1, 1, 1 }, { 1, 1, 1, 1, 1, 1, 1, 1 }, nf.full(-1, 8) } })
    assert.same({ 2, 3, 1, 0 }, found.counts:totable())
    support.close({ 0.5, 0.5, 0.75, 0.75, 0.75, 0.75, 0.5, 0.5 }, found.stability)
    support.close({ 0.75, 0.5 }, found.survival)
    support.contains(tostring(found), "2 in the run")
    support.contains(found:plot():svg(), "stability")
    assert.same({ "x", "stability", "structure" }, found:frame():names())
  end)

  it("takes the models of an interpolated field, and grows surer with more data", function()
    local hollows = nf.hierarchy { { "hollows", function(at)
      return nf.classify(nf.aggregate(at.field, nf.near.grid(1)):subgraph(at.field.features.value:lt(-1)))
    end } }
    local function study(count)
      local x = nf.sobol(count, 2)
      local field = nf.interpolate(x, (x * 4 * math.pi):cos():sum("rows"), { grid = 13, low = { 0, 0 }, high = { 1, 1 },
        kernel = "gaussian", lengths = 0.15, variance = 2 })
      return nf.stability(hollows:run(field), { draws = 30 })
    end
    local few, many = study(12), study(150)
    assert.same({ 4 }, many.distribution:column("count"):totable())
    assert.is_true(few.counts:std() > 0.5 and few.stability:mean() < 0.95 and many.survival:min() == 1)
  end)

  it("feeds flows from a model of each component, or of a potential", function()
    local points = nf.grid { nf.linspace(-1, 1, 7), nf.linspace(-1, 1, 7) }
    local flows = nf.flows(points, -points)
    local u, v = nf.krige(points, -points:column(1)), nf.krige(points, -points:column(2))
    local bowl = nf.krige(points, points:norm("rows") ^ 2)
    for _, given in ipairs { { model = { u, v } },
      { model = bowl, feature = function(values, field) return { flow = -nf.gradient(field, values) } end } } do
      given.draws = 5
      local found = nf.stability(flows, given)
      assert.same({ "classes", { 1, 1, 1, 1, 1 } }, { found.level, found.counts:totable() })
    end
    support.fails(function() nf.stability(flows, { model = bowl }) end, "has 2 components, but a draw gives it 1")
  end)

  it("names what is wrong", function()
    local run = line_of { 1, -1 }
    support.fails(function() nf.stability(islands) end, "nf.stability", "must be a run of a hierarchy")
    support.fails(function() nf.stability(run) end, 'give the option "model"')
    support.fails(function() nf.stability(run, { level = "near" }) end, "does not hold classes")
    support.fails(function() nf.stability(run, { model = in_turn {}, feature = "hieght" }) end, "height")
    support.fails(function() nf.stability(run, { model = in_turn {} }) end, "a draw of the field")
  end)
end)

describe("nf.sensitivity", function()
  -- Bands across x, of a given width; `unused` changes nothing.
  local bands = nf.hierarchy { { "bands", width = 8, unused = 0, function(at)
    return nf.classes(at.field, (at.field.points:column(1) // at.width + 1):astype("integer"))
  end } }
  local run = bands:run(nf.grid { nf.sequence(0, 15), nf.sequence(0, 3) })
  local quick = { draws = 30, warmup = 30, chains = 2 }

  it("finds short lengths across narrow bands, and long ones along them", function()
    local found = nf.sensitivity(run, { over = { width = { 16, 8, 2 }, unused = { 0, 1 } }, classifier = quick })
    assert.equal(6, #found)
    local whole, wide, narrow = found:where { width = 16 }[1], found:where { width = 8 }[1], found:where { width = 2 }
    assert.same({ 1, 0, math.huge }, { whole.count, whole.rho_x, whole.length_x })
    assert.same({ 2, 8 }, { wide.count, narrow[1].count })
    assert.equal(narrow[1].rho_x, narrow[2].rho_x)
    assert.is_true(narrow[1].rho_x > 1.5 * wide.rho_x and narrow[1].rho_x > 5 * narrow[1].rho_y)
    assert.is_true(wide.rho_x_low < wide.rho_x and wide.rho_x < wide.rho_x_high)
    support.contains(table.concat(found.notes), "6 settings divide the points in 3 ways")
  end)

  it("gives what the classifier gives, with any number of jobs, and keeps its fits in a study", function()
    local folder <close> = support.folder()
    local given = { over = { width = { 8, 4 } }, classifier = { method = "laplace" },
      study = folder:file("fits.study") }
    local direct = nf.gpclassify(run.field.points, run:labels(), { method = "laplace" })
    for jobs = 1, 2 do
      given.jobs = jobs
      local found = nf.sensitivity(run, given)
      support.close({ direct.rho[1], direct.lengths[2] }, { found[1].rho_x, found[1].length_y }, { relative = 1e-12 })
      assert.equal(jobs == 2, table.concat(found.notes):find("2 runs came from") ~= nil)
    end
  end)

  it("names what is wrong", function()
    support.fails(function() nf.sensitivity(run, { over = { widht = { 1 } } }) end, 'did you mean "width"')
    support.fails(function() nf.sensitivity(run, { over = { width = { 8 } }, classifier = { drws = 1 } }) end,
      '"draws"')
    support.fails(function() nf.sensitivity(run,
      { over = { width = { 8 } }, classifier = { lengths = { 1, 2, 3 } } }) end,
      "nf.sensitivity", "each of the 2 columns")
  end)
end)

describe("nf.variation", function()
  local run = line_of { 1, -1, 1 }
  local signs = { { 1, 0, 0 }, { -1, 0, 0 } }

  it("gives the exact shares of a polynomial", function()
    -- With h, s and r each ±1, the terms of 3h + 2s + hr + 4sr are orthogonal.
    local found = nf.variation(run, { over = { sea = { -1, 1 }, reach = { 1, 3 } }, model = in_turn(signs), draws = 2,
      measure = function(at)
        local h, s, r = at.field.features.height[1], at.parameters.sea, at.parameters.reach - 2
        return 7 + 3 * h + 2 * s + h * r + 4 * s * r
      end })
    support.close({ 7, 30, 17 / 30 }, { found.mean, found.variance, found.interactions })
    support.close({ data = 9 / 30, sea = 4 / 30, reach = 0 }, found.alone)
    support.close({ data = 10 / 30, sea = 20 / 30, reach = 17 / 30 }, found.total)
    support.contains(tostring(found), "30.0%")
    support.contains(found:plot():svg(), "with interactions")
  end)

  it("counts structures by default, and blames only what changes them", function()
    local same = function() return { 1, -1, 1 } end
    local found = nf.variation(run, { over = { sea = { 0, 0.5 }, reach = { 1, 2 } }, model = same, draws = 2 })
    support.close({ data = 0, sea = 0, reach = 1 }, found.total)
    found = nf.variation(run, { over = { sea = { 0, 0.5 } }, model = in_turn(signs), draws = 2 })
    support.close({ data = 1, sea = 0 }, found.total)
    found = nf.variation(run, { over = { sea = { 0, 0.5 } }, model = same, draws = 2 })
    support.contains(found.notes[1], "no variation to split")
  end)
end)

describe("nf.multilayer", function()
  -- Ten blocks of five points; the blocks alternate between two kinds.
  local x = nf.sequence(0, 49)
  local block, random = x // 5 + 1, nf.random(1)
  local blocks = nf.hierarchy { { "blocks", function(at) return nf.classes(at.field, block) end } }
  local run = blocks:run(nf.field(x))
  local smooth, steps = (x / 3):sin(), random:normal(10):take(block)
  local noise = 0.05 * random:normal(50)
  local function fit(values, given)
    given = given or {}
    given.draws, given.warmup, given.chains = 30, 30, 2
    return nf.multilayer(run, values, given)
  end

  it("gives the importance to the level that made the values", function()
    assert.is_true(fit(smooth + noise).importance.field > 0.95)
    assert.is_true(fit(steps + noise).importance.blocks > 0.9)
    local both = fit(smooth + steps + noise)
    local truth = steps:var() / (steps:var() + smooth:var())
    assert.is_true(both.shares[2].low < truth and truth < both.shares[2].high)
    support.close(1, both.importance.field + both.importance.blocks)
    support.contains(tostring(both), "Multi-layer model of 2 levels on 50 points")
    support.contains(both:plot():svg(), "blocks")
  end)

  it("multiplies position by a feature, and predicts where values are unknown", function()
    local kind = (block % 2):astype("number")
    local values = kind * 2 + noise
    local hidden = block:eq(4):choose(0 / 0, values)
    local found = nf.multilayer(blocks:run(nf.field(x, { kind = kind })), hidden,
      { levels = { { "field" }, { "blocks", "kind" } }, draws = 30, warmup = 30, chains = 2 })
    assert.same({ "field position", "blocks position", "blocks kind" }, found.inputs:names())
    support.close(kind * 2, found:predict(), 0.15)
    assert.is_true(found.importance.blocks > 0.9)
  end)

  it("takes every level of a flow analysis, with points that are on no curve", function()
    local points = nf.functions.pocket:grid(6)
    local heights = nf.functions.pocket(points)
    local flows = nf.flow_hierarchy:run(nf.field(points, { flow = -nf.gradient(points, heights), height = heights }))
    local found = nf.multilayer(flows, "height", { draws = 8, warmup = 10, chains = 2 })
    assert.same({ "field", "classes", "curves", "basins", "bundles" }, found.levels)
    assert.is_true(flows:labels("curves"):eq(0):any())
    local members = flows.classes:members(1)
    support.close(flows.field.features.flow:take(members):mean("columns"),
      found.inputs:matrix { "classes flow 1", "classes flow 2" }[members[1]])
    assert.is_false(found.inputs:has("field height"))
  end)

  it("takes labels too", function()
    local found = fit((block % 2):eq(0))
    assert.is_true(found.importance.blocks > 0.5)
    assert.same(((block % 2):eq(0):astype("integer") + 1):totable(), found:predict():argmax("rows"):totable())
  end)

  it("names what is wrong", function()
    support.fails(function() fit { 1, 2 } end, "nf.multilayer", "each of the field's 50 objects")
    support.fails(function() fit(smooth, { levels = { "blocks", "blocks" } }) end, "named twice")
    support.fails(function() fit(smooth, { levels = { "block" } }) end, 'did you mean "blocks"')
  end)
end)
