local brute = require "graph.brute"
local nf = require "nearfield"
local support = require "support"

describe("a hierarchy", function()
  local calls
  local function counted(name, step)
    return function(at)
      calls[name] = (calls[name] or 0) + 1
      return step(at)
    end
  end
  local hierarchy = nf.hierarchy {
    { "near", radius = 1, counted("near", function(at) return nf.aggregate(at.field, nf.near.radius(at.radius)) end) },
    { "level", step = 2, counted("level", function(at)
      return at.near:below(at.near:difference("h"):abs(), at.step)
    end) },
    { "runs", counted("runs", function(at) return nf.redescribe(nf.classify(at.level, { min_size = 2 })) end) },
    { "sets", reach = 3, function(at) return nf.classify(nf.aggregate(at.runs, nf.near.radius(at.reach))) end },
  }
  local field = nf.field({ 1, 2, 3, 4, 5, 9, 10, 20 }, { h = { 0, 1, 2, 9, 9, 0, 0, 0 } })
  before_each(function() calls = {} end)

  it("runs its levels, and gives each point's class at each", function()
    local run = hierarchy:run(field)
    assert.same({ 1, 1, 1, 2, 2, 3, 3, 0 }, run:labels("runs"):totable())
    assert.same({ 1, 1, 1, 1, 1, 2, 2, 0 }, run:labels():totable())
    assert.equal(2, #hierarchy:run(field, { step = 10 }).runs)
    support.contains(run, "3 groups in 1-D")
    support.contains(hierarchy, "step = 2")
  end)

  it("repeats only the levels that a change reaches", function()
    local first = hierarchy:run(field)
    assert.equal(1, #first:rerun { reach = 9 }.sets)
    assert.same({ near = 1, level = 1, runs = 1 }, calls)
    assert.equal(2, #first:rerun { step = 10 }:rerun { reach = 1 }.runs)
    assert.same({ near = 1, level = 2, runs = 2 }, calls)
    local flat = first:rerun { field = field:with { h = nf.zeros(8) } }
    assert.same({ 2, 3 }, { #flat.runs, #first.runs })
    assert.equal(first.near.links, flat.near.links)
  end)

  it("leaves levels for later on request", function()
    local run = hierarchy:run(field, nil, { only = "level" }):rerun { radius = 4 }
    assert.same({ near = 2, level = 2 }, calls)
    assert.equal(3, #run.runs)
  end)

  it("takes other steps, defaults and levels, and stays as it was", function()
    local other = hierarchy:with {
      reach = 1, level = function(at) return at.near end,
      { "count", extra = 10, function(at) return #at.sets + at.extra end },
    }
    assert.equal(12, other:run(field).count)
    assert.equal(3, #hierarchy:run(field).runs)
    local points, flow = brute.pocket_flow()
    local uphill = nf.flow_hierarchy:with { aligned = function(at) return at.neighbors:along(-flow, at.theta) end,
      score = function(at) return at.aligned:alignment(-flow) - at.d * at.aligned:steps() end }
    assert.same(nf.flows(points, -flow).classes.labels:totable(), uphill:run(points):labels("classes"):totable())
  end)

  it("says which step kept two objects apart", function()
    local run = hierarchy:run(field)
    local why = run:why(3, 4, "runs")
    assert.is_false(why.joined)
    support.contains(why, "level (step = 2): 3 → 4 has the value 7, which is not below 2")
    assert.same({ 3, 4 }, run:why(1, 5, "runs").link)
    support.contains(run:why(5, 6, "runs"), "near (radius = 1): 5 → 6 is not among the links of radius 1")
    support.contains(run:why(5, 6), "sets (reach = 3): 2 → 3 is not among the links of radius 3")
    support.contains(run:why(1, 8), "point 8 is in no class")
  end)

  it("says what joined two objects", function()
    local run = hierarchy:run(field)
    assert.same({ 1, 2, 3 }, run:why(1, 3).path:totable())
    assert.is_true(run:why(1, 5).joined)
    support.contains(run:why(1, 5), "they lie in group 1 and group 2")
    assert.is_true(nf.why(run.sets, 1, 2, run.runs).joined)
  end)

  it("explains any pair through any operations", function()
    support.property(10, function(seed)
      local points = nf.field(nf.random(seed):uniform(14, 2))
      local a, b = brute.random_graph(points, 0.3), brute.random_graph(points, 0.5)
      local graph = a:best_in(a:length()):reverse():intersection(b):union(a:mutual():without(b))
        :subgraph(function(i) return i > 1 end):symmetrize():filter(function(i, j) return i + j ~= 15 end)
      local classes = nf.classify(graph)
      for j = 1, 14 do
        local why = nf.why(classes, 7, j)
        assert.equal(classes.labels[7] == classes.labels[j], why.joined)
        assert.truthy(why.reasons[1])
        for k = 2, why.joined and #why.path or 0 do assert.truthy(graph:link(why.path[k - 1], why.path[k])) end
      end
    end)
  end)

  it("quotes the scores of a lost choice in a flow", function()
    local found = nf.flows(brute.pocket_flow())
    local close = nf.ambiguities(found.classes)
    local i = close.features.margin:argmin()
    support.contains(found:why(i, close[i].runner_up, "classes"), ("and %d → %d won with"):format(i, close[i].best))
    support.contains(found:why(10, 11, "curves"), "aligned (theta = 0.8): 10 → 11 has the cosine 0.69")
  end)

  it("names what is wrong", function()
    local function run(step) return nf.hierarchy { { "a", size = 1, step } }:run { 1 } end
    support.fails(function() hierarchy:run(field, { raduis = 2 }) end, 'did you mean "radius"')
    support.fails(function() hierarchy:with { levle = print } end, 'did you mean "level"')
    support.fails(function() hierarchy:run(field):labels("near") end, '"near" does not hold classes')
    support.fails(function() run(function(at) return at.sise end) end, 'level "a"', 'did you mean "size"')
    support.fails(function() run(function(at) return at.a end) end, "depends on itself")
    support.fails(function() run(function() end) end, "returned nothing")
    support.fails(function() nf.hierarchy { { "why", print } } end, '"why" is taken')
    support.fails(function() nf.hierarchy { { "a", print }, { "a", print } } end, "two levels")
  end)
end)
