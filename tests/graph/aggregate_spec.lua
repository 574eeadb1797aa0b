local brute = require "graph.brute"
local nf = require "nearfield"
local support = require "support"

local function random_space(seed)
  local dimension, periods = math.random(4), {}
  for axis = 1, dimension do periods[axis] = math.random(3) == 1 and 1 or 0 end
  local metric = ({ "euclidean", "manhattan", "maximum" })[seed % 3 + 1]
  local points = nf.random(seed):uniform(math.random(8, 60), dimension)
  local x = points:totable()
  return nf.field(points, nil, { period = periods, metric = metric }),
    function(i, j) return brute.distance(x[i], x[j], periods, metric) end
end

describe("nf.field", function()
  it("takes features as arrays, lists, masks and columns of a frame", function()
    local frame = nf.frame { lon = { 0, 90, 180 }, u = { 1, 2, 3 }, v = { 4, 5, 6 } }
    local field = nf.field(frame, { flow = { "u", "v" }, wet = { true, false, true } }, { period = { lon = 360 } })
    assert.same({ "lon" }, field.names)
    assert.same({ at = { 90 }, flow = { 2, 5 }, wet = false }, field[2])
    assert.is_nil(field[4])
    support.contains(field, "flow, wet")
  end)

  it("keeps its values when the caller's arrays change", function()
    local points, height = nf.array { { 0 }, { 1 } }, nf.array { 5, 6 }
    local field = nf.field(points, { height = height })
    points:set(1, 1, 9)
    height[1] = 9
    assert.same({ at = { 0 }, height = 5 }, field[1])
  end)

  it("names a NaN, or drops its row", function()
    local points, features = { 1, 2, 0 / 0, 4, 5 }, { h = { 1, 0 / 0, 3, 4, 5 } }
    support.fails(function() nf.field({ 1, 2, 3, 4, 5 }, features) end, "row 2", 'feature "h"')
    local field = nf.field(points, features, { missing = "drop" })
    assert.same({ 1, 4, 5 }, field.rows:totable())
    assert.same({ 1, 4, 5 }, field.features.h:totable())
    assert.equal(2, #field.notes)
  end)

  it("refuses features that do not fit", function()
    support.fails(function() nf.field({ 1, 2 }, { h = { 1 } }) end, 'feature "h" must have 2 rows')
    support.fails(function() nf.field({ 1, 2 }, { period = 3 }) end, 'feature "period"', "options come third")
    support.fails(function() nf.field({ 1, 2 }, { flow = { 1, 2 } }):feature("flwo") end, 'did you mean "flow"')
  end)

  it("finds grids that are rounded, stretched or thin, and no grid in rounded scatter", function()
    local rounded = (brute.square(30, 0, 1) * 1e4):round() / 1e4
    assert.equal(30, nf.field(rounded):grid().axes[2].lines)
    assert.equal(5, nf.field(nf.grid { { 1, 2, 4, 8, 16 }, { 0, 1, 2 } }):grid().axes[1].lines)
    local square = brute.square(60, -1, 1)
    assert.truthy(nf.field(square[(square:norm("rows") - 0.9):abs():lt(0.04)]):grid())
    assert.is_nil(nf.field((nf.random(1):uniform(500, 2) * 100):round() / 100):grid())
    assert.is_nil(nf.field(nf.random(1):uniform(500, 2)):grid())
  end)
end)

describe("nf.aggregate", function()
  it("links within a radius as brute force does, in any metric and period", function()
    support.property(30, function(seed)
      local field, distance = random_space(seed)
      local radius = math.random() * 0.6
      local graph = nf.aggregate(field, nf.near.radius(radius))
      assert.same(brute.lists(#field, function(i, j) return distance(i, j) <= radius end), brute.lists_of(graph))
      support.close(graph:column(distance), graph:length())
    end)
  end)

  it("links the k nearest as brute force does, in each mode", function()
    support.property(15, function(seed)
      local field, distance = random_space(seed)
      local k, reach = math.random(6), {}
      for i = 1, #field do
        local all = {}
        for j = 1, #field do all[j] = distance(i, j) end
        table.sort(all)
        reach[i] = all[k + 1]
      end
      local function chose(i, j) return distance(i, j) <= reach[i] end
      for mode, linked in pairs {
        plain = chose,
        mutual = function(i, j) return chose(i, j) and chose(j, i) end,
        symmetric = function(i, j) return chose(i, j) or chose(j, i) end,
      } do
        assert.same(brute.lists(#field, linked), brute.lists_of(nf.aggregate(field, nf.near.k(k, { mode = mode }))))
      end
    end)
  end)

  it("links shuffled grids with holes and periodic axes as brute force does", function()
    support.property(40, function(seed)
      local dimension, axes, cycles, steps = seed % 3 + 1, {}, {}, {}
      for axis = 1, dimension do
        axes[axis], steps[axis] = nf.sequence(math.random(4, ({ 40, 10, 5 })[dimension])), 0.1 + math.random()
        cycles[axis] = math.random(2) == 1 and #axes[axis] or 0
      end
      local cells = nf.grid(axes)
      if seed % 2 == 0 then cells = cells[nf.random(seed):permutation(#cells, #cells - #cells // 8)] end
      local field = nf.field(cells * steps + 1000, nil, { period = nf.array(cycles) * steps })
      local radius, x = ({ 1, math.sqrt(2), 1.5, math.sqrt(3), 2, 3 })[math.random(6)], cells:totable()
      local graph = nf.aggregate(field, nf.near.grid(radius))
      assert.same(brute.lists(#x, function(i, j) return brute.distance(x[i], x[j], cycles) <= radius + 1e-9 end),
        brute.lists_of(graph))
      support.close(graph:column(function(i, j) return brute.distance(x[i], x[j], cycles) end), graph:steps())
    end)
  end)

  it("gives the centre of a cube 6, 18 and 26 neighbours", function()
    local cube = nf.grid { { 0, 0.1, 0.2 }, { 0, 0.1, 0.2 }, { 0, 0.1, 0.2 } }
    for squared, count in ipairs { 6, 18, 26 } do
      assert.equal(count, #nf.aggregate(cube, nf.near.grid(math.sqrt(squared))):neighbors(14))
      assert.equal(count, #nf.aggregate(cube, nf.near.radius(0.1 * math.sqrt(squared))):neighbors(14))
    end
  end)

  it("takes the spacing of scattered points as their step, and says so", function()
    local graph = nf.aggregate(nf.random(1):uniform(2000, 2) * 1e-5, nf.near.grid(1.5))
    support.close(8, graph:degrees():mean(), 1)
    support.contains(graph.notes[1], "not on a grid")
  end)

  it("keeps three points at one place, and takes 0 or 1 points", function()
    local points = { { 1, 1 }, { 1, 1 }, { 1, 1 }, { 2, 1 } }
    for _, rule in ipairs { nf.near.radius(0), nf.near.k(2), nf.near.grid(0.5) } do
      local graph = nf.aggregate(points, rule)
      assert.same({ { 2, 3 }, { 1, 3 }, { 1, 2 } }, { table.unpack(brute.lists_of(graph), 1, 3) })
      assert.is_nil(graph:direction():find_nonfinite())
    end
    for _, rule in ipairs { nf.near.radius(1), nf.near.grid(), function() return true end } do
      assert.equal(0, #nf.redescribe(nf.classify(nf.aggregate({}, rule)), nf.shape.curve))
      assert.equal(1, #nf.redescribe(nf.classify(nf.aggregate({ { 1, 2 } }, rule)), nf.shape.curve))
    end
  end)

  it("links by a predicate, over all pairs or within a rule", function()
    local field, distance = random_space(3)
    local function divides(i, j) return j % i == 0 end
    assert.same(brute.lists(#field, divides), brute.lists_of(nf.aggregate(field, divides)))
    assert.same(brute.lists(#field, function(i, j) return divides(i, j) and distance(i, j) <= 0.4 end),
      brute.lists_of(nf.aggregate(field, nf.near.where(divides, { within = nf.near.radius(0.4) }))))
  end)

  it("links higher objects whose parts are linked", function()
    support.property(10, function(seed)
      local field = nf.field(nf.random(seed):uniform(40, 2))
      local labels = nf.random(seed):integers(0, 9, 40)
      local groups = nf.redescribe(nf.classes(field, labels))
      local directed = brute.random_graph(field, 0.02)
      for _, graph in ipairs { directed, directed:symmetrize() } do
        assert.same(brute.lists(#groups, function(a, b)
          return (graph:from(groups.labels):eq(a) & graph:to(groups.labels):eq(b)):any()
        end), brute.lists_of(nf.aggregate(groups, nf.near.parts(graph))))
      end
    end)
  end)

  it("finds the parts' graph by default, or makes it from a rule", function()
    local graph = nf.aggregate({ 1, 2, 3, 4, 6 }, nf.near.radius(1))
    local groups = nf.redescribe(nf.classify(graph, function(i, j) return i + j ~= 5 end))
    assert.same({ { 1, 2 } }, nf.aggregate(groups, nf.near.parts()):edges():totable())
    assert.same({ { 1, 2 }, { 2, 3 } }, nf.aggregate(groups, nf.near.parts(nf.near.radius(2))):edges():totable())
  end)

  it("shares links between fields that differ only in features", function()
    local field = nf.field(brute.square(4))
    local first = nf.aggregate(field, nf.near.radius(1))
    assert.equal(first.links, nf.aggregate(field:with { h = nf.zeros(16) }, nf.near.radius(1)).links)
    assert.equal(0, nf.aggregate(field, nf.near.radius(1 - 1e-6)).link_count)
  end)

  it("names what is wrong", function()
    support.fails(function() nf.aggregate({ 1, 2 }, 1.5) end, "nf.aggregate", "nf.near.radius")
    support.fails(function() nf.aggregate({ 1, 2 }, nf.near.k(2)) end, "below the number of objects, 2")
    support.fails(function() nf.aggregate({ 1, 2 }, nf.near.grid) end, "write nf.near.grid(…)")
    support.fails(function() nf.near.radius(-1) end, "at least 0")
    support.fails(function() nf.aggregate({ 1, 2 }, function() return 0 end) end, "true or false, not number")
    support.fails(function() nf.aggregate(nf.sequence(40000), function() end) end, '"within"')
    support.fails(function() nf.aggregate({ 1, 2 }, nf.near.parts()) end, "lowest level")
    support.fails(function() nf.graph({ 1, 2 }, { { 1, 3 } }) end, "nf.graph", "at most 2")
  end)
end)
