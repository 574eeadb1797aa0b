local brute = require "graph.brute"
local nf = require "nearfield"
local support = require "support"

local function chain(points, closed)
  local links = {}
  for i = 1, closed and #points or #points - 1 do links[i] = { i, i % #points + 1 } end
  return nf.graph(points, links, { directed = true })
end

local function circle(count, radius)
  local angle = nf.sequence(count) * (2 * math.pi / count)
  return nf.beside { angle:cos(), angle:sin() } * radius
end

describe("nf.classify", function()
  it("finds the components that flooding does", function()
    support.property(20, function(seed)
      local graph, has = brute.random_graph(nf.random(seed):uniform(40, 2), 0.03)
      local function odd(i, j) return (i + j) % 2 == 1 end
      local labels, count = brute.components(40, function(i, j) return has[i][j] end)
      assert.same(labels, nf.classify(graph).labels:totable())
      assert.equal(count, #nf.classify(graph:symmetrize()))
      labels = brute.components(40, function(i, j) return has[i][j] and odd(i, j) end)
      assert.same(labels, nf.classify(graph, odd).labels:totable())
      assert.same(labels, nf.classify(graph, ((graph:from() + graph:to()) % 2):eq(1)).labels:totable())
    end)
  end)

  it("leaves out small classes, and objects outside a subgraph", function()
    local graph = nf.aggregate({ 1, 5, 6, 7, 10, 11 }, nf.near.radius(1))
    assert.same({ 0, 1, 1, 1, 2, 2 }, nf.classify(graph, { min_size = 2 }).labels:totable())
    assert.same({ 1, 2, 0, 3, 4, 4 }, nf.classify(graph:subgraph(function(i) return i ~= 3 end)).labels:totable())
    local large = nf.classify(graph):subset { false, false, true }
    assert.same({ 5, 6 }, large[1]:totable())
    support.contains(large, "in no class  4")
  end)

  it("classifies by sink, loops included", function()
    local graph = nf.graph(nf.sequence(7), { { 1, 2 }, { 2, 3 }, { 4, 6 }, { 6, 5 }, { 5, 6 } }, { directed = true })
    local classes = nf.classify(graph, nf.by.sink(), { min_size = 2 })
    assert.same({ 1, 1, 1, 2, 2, 2, 0 }, classes.labels:totable())
    assert.same({ 3, 5 }, classes.features.sink:totable())
    assert.same({ false, true }, nf.redescribe(classes).features.cyclic:totable())
    support.fails(function() nf.classify(graph:symmetrize(), nf.by.sink()) end, "object 2 has several links")
  end)

  it("follows a score downhill", function()
    local graph = nf.aggregate(nf.field(nf.sequence(6), { h = { 2, 1, 5, 6, 0, 3 } }), nf.near.grid())
    local downhill = graph:below(graph:difference("h"), 0)
    assert.same({ 2, 5 }, nf.classify(downhill, nf.by.sink(-downhill:to("h"))).features.sink:totable())
  end)

  it("takes given labels", function()
    assert.same({ 2, 0, 1, 2 }, nf.classes({ 1, 2, 3, 4 }, { 9, 0, 4, 9 }).labels:totable())
    support.fails(function() nf.classes({ 1, 2 }, { 1, -1 }) end, "whole numbers")
  end)
end)

describe("nf.redescribe", function()
  local field = nf.field({ { 0, 0 }, { 2, 1 }, { 10, 5 }, { 1, 5 } }, { h = { 1, 2, 7, 6 } })
  local classes = nf.classes(field, { 1, 1, 2, 1 })

  it("gives centroids, boxes and reductions", function()
    assert.same({ at = { 1, 2 }, size = 3, h = 3, top = 6, x = 1 }, nf.redescribe(classes, nf.shape.centroid,
      { h = "mean", top = { "max", "h" }, x = { "median", field.points:column(1) } })[1])
    assert.same({ at = { 1, 2.5 }, size = 3, low = { 0, 0 }, high = { 2, 5 } }, nf.redescribe(classes, nf.shape.box)[1])
    support.fails(function() nf.redescribe(classes, nil, { h = "meen" }) end, 'did you mean "mean"')
  end)

  it("keeps a class in one piece across a periodic seam", function()
    local around = nf.classes(nf.field({ 350, 358, 10, 30, 180 }, nil, { period = 360 }), { 1, 1, 1, 1, 2 })
    support.close({ { 7 }, { 180 } }, nf.redescribe(around).points)
    local box = nf.redescribe(around, nf.shape.box)[1]
    support.close({ 350, 390, 10 }, { box.low[1], box.high[1], box.at[1] })
  end)

  it("takes a Lua function", function()
    local peaks = nf.redescribe(classes, function(members, c)
      local top = members[field.features.h[members]:argmax()]
      return { at = field.points[top], top = top, is_first = c == 1 }
    end)
    assert.same({ at = { 1, 5 }, top = 4, size = 3, is_first = true }, peaks[1])
    assert.same({ 3, 1 }, nf.redescribe(classes, function(members) return #members end).features.value:totable())
    support.fails(function() nf.redescribe(classes, function(_, c) return { a = c == 1 or nil } end) end,
      'no "a" for class 2')
    support.fails(function() nf.redescribe(classes, function() return { at = { 1 } } end) end, "2 coordinates")
  end)

  it("measures a circle and half of one", function()
    local ring = nf.redescribe(nf.classify(chain(circle(360, 4), true)), nf.shape.curve)[1]
    assert.is_true(ring.closed)
    support.close({ 8 * math.pi, 0.25, { 0, 0 }, ring.start },
      { ring.length, ring.curvature, ring.at, ring.finish }, 1e-3)
    local arc = nf.redescribe(nf.classify(chain(circle(360, 4):slice(90, 270))), nf.shape.curve { span = 1 })[1]
    assert.is_false(arc.closed)
    support.close({ 4 * math.pi, 0.25, { 0, 4 }, { 0, -4 }, { 0, -1 } },
      { arc.length, arc.curvature, arc.start, arc.finish, arc.direction }, 1e-3)
    support.close({ { -1, 0 }, { 1, 0 } }, { arc.start_tangent, arc.finish_tangent }, 0.01)
  end)

  it("orders shuffled points along a curve, and passes over its spurs", function()
    local points = { { 2, 0 }, { 0, 0 }, { 2, 1 }, { 4, 0 }, { 1, 0 }, { 3, 0 } }
    local curves = nf.redescribe(nf.classify(nf.aggregate(points, nf.near.radius(1))), nf.shape.curve)
    local path = curves:path(1):totable()
    assert.same(path[1] == 2 and { 2, 5, 1, 6, 4 } or { 4, 6, 1, 5, 2 }, path)
    assert.same({ 6, 4, 0 }, { curves[1].size, curves[1].length, curves[1].curvature })
    assert.same(path, curves:vertices().features.part:totable())
  end)

  it("closes a curve that goes round a periodic axis", function()
    local ring = nf.field(nf.grid { nf.sequence(0, 350, 10), { 5 } }, nil, { period = { 360, 0 } })
    local curve = nf.redescribe(nf.classify(nf.aggregate(ring, nf.near.grid())), nf.shape.curve)[1]
    assert.same({ true, 360, 0 }, { curve.closed, curve.length, curve.curvature })
  end)

  it("traces given classes along their own links only", function()
    local rows = nf.classes(nf.aggregate(nf.grid { { 1, 2, 3 }, { 1, 2 } }, nf.near.grid()), { 1, 1, 1, 2, 2, 2 })
    assert.same({ 2, 2 }, nf.redescribe(rows, nf.shape.curve).features.length:totable())
    support.fails(function() nf.redescribe(classes, nf.shape.curve) end, "come from a graph")
  end)
end)

describe("the links between levels", function()
  local field = nf.field { 0, 1, 5, 6, 50, 51, 55, 56, 200 }
  local twos = nf.redescribe(nf.classify(nf.aggregate(field, nf.near.radius(1)), { min_size = 2 }))
  local fours = nf.redescribe(nf.classify(nf.aggregate(twos, nf.near.radius(5))))
  local all = nf.classify(nf.aggregate(fours, nf.near.k(1)))

  it("lead down", function()
    assert.same({ 3, 4 }, nf.localize(fours, 2):totable())
    for _, lower in ipairs { field, field:with {}, 2, "base" } do
      assert.same({ 5, 6, 7, 8 }, nf.localize(fours, 2, lower):totable())
    end
    assert.same({ 1, 2, 7, 8 }, nf.localize(twos, { 4, 1 }):totable())
    assert.same({ 1, 2, 3, 4 }, nf.localize(all, { true }, twos):totable())
  end)

  it("lead up", function()
    assert.same({ 1, 1, 1, 1, 2, 2, 2, 2, 0 }, nf.owners(fours):totable())
    assert.same({ 1, 1, 2, 2 }, nf.owners(fours, twos):totable())
    assert.same({ 1, 1, 1, 1, 1, 1, 1, 1, 0 }, nf.owners(all):totable())
  end)

  it("name what is wrong", function()
    support.fails(function() nf.localize(fours, 3) end, "nf.localize", "at most 2")
    support.fails(function() nf.localize(fours, 1, 3) end, "down 3 levels")
    support.fails(function() nf.owners(twos, fours) end, "not among")
  end)

  it("export each level", function()
    local folder <close> = support.folder()
    local path = folder.path .. "/level.csv"
    nf.write(path, nf.redescribe(twos.classes, nf.shape.curve))
    assert.same({ 1, 6, 51, 56 }, nf.read(path):column("finish_x"):totable())
    nf.write(path, twos.classes)
    assert.same(twos.labels:totable(), nf.read(path):column("class"):totable())
    nf.write(path, all.graph)
    assert.same({ { 1, 2, 50 }, { 2, 1, 50 } }, nf.read(path):matrix():totable())
    assert.same({ "x", "x_" }, nf.field({ 1 }, { x = { 2 } }):frame():names())
  end)
end)
