local brute = require "graph.brute"
local nf = require "nearfield"
local support = require "support"

describe("nf.flows", function()
  local points, flow = brute.pocket_flow()

  it("gives the known class counts on the pocket function", function()
    for theta, count in pairs { [0.7] = 4, [0.8] = 4, [0.85] = 4, [0.9] = 36, [0.95] = 131 } do
      assert.equal(count, #nf.flows(points, flow, { radius = 1.5, theta = theta, d = 0.03 }).classes)
    end
    assert.equal(72, #nf.flows(points, flow, { radius = 1, theta = 0.7 }).classes)
    assert.equal(302, #nf.flows(points, flow, { radius = 1, theta = 0.95 }).classes)
    local found = nf.flows(points, flow)
    support.close(nf.grid { { -0.5, 0.5 }, { -0.5, 0.5 } }:sort(), points[found.classes.features.sink]:sort())
    assert.equal(4, #found.bundles)
  end)

  it("follows the definition on random fields", function()
    support.property(6, function(seed)
      local grid = seed % 2 == 0 and brute.square(8) or nf.grid { { 1, 2, 3, 4 }, { 1, 2, 3, 4 }, { 1, 2, 3, 4 } }
      local v, successor, scores, predecessor = nf.random(seed):normal(grid:shape()), {}, {}, {}
      for p = 1, #grid do
        for q = 1, #grid do
          local length, cosine = (grid[q] - grid[p]):norm(), brute.cosine(v[p] + v[q], grid[q] - grid[p])
          if length <= 2 and cosine > 0.6 and cosine - 0.1 * length > (scores[p] or -1) then
            successor[p], scores[p] = q, cosine - 0.1 * length
          end
        end
      end
      for p, q in pairs(successor) do
        if scores[p] > (scores[predecessor[q]] or -1) then predecessor[q] = p end
      end
      local found = nf.flows(grid * 0.01, v, { radius = 2, theta = 0.6, d = 0.1 })
      assert.same(brute.components(#grid, function(p, q) return successor[p] == q end), found.classes.labels:totable())
      assert.same(brute.lists(#grid, function(p, q) return predecessor[q] == p end), brute.lists_of(found.chains))
      for c = 1, #found.curves do
        local path = found.curves:path(c)
        assert.equal(found.curves.features.size[c], #path)
        for k = 2, #path do assert.equal(path[k - 1], predecessor[path[k]]) end
      end
    end)
  end)

  it("does not depend on the order of the rows", function()
    local order = nf.random(1):permutation(#points)
    local plain, shuffled = nf.flows(points, flow), nf.flows(points[order], flow[order])
    for _, level in ipairs { "classes", "curves", "bundles" } do
      assert.same(plain:labels(level)[order]:groups():totable(), shuffled:labels(level):groups():totable())
    end
  end)

  it("bundles parallel curves, and keeps opposed ones apart", function()
    local square = brute.square(12)
    local shear = nf.beside { square:column(2):gt(6):choose(1, -1), nf.zeros(144) }
    for _, period in ipairs { 0, 12 } do
      local found = nf.flows(square, shear, { period = { period, 0 } })
      assert.same({ 12, 12 }, { #found.classes, #found.curves })
      assert.equal(period > 0, found.curves.features.closed:all())
      assert.same({ 6, 6 }, found.bundles.features.size:totable())
    end
  end)

  it("gives no NaN for zero vectors, or on a grid with holes", function()
    local still = nf.flows(points, flow * 0)
    assert.same({ 441, 0, 0 }, { #still.classes, #still.curves, #still.bundles })
    local holed = flow:copy()
    holed[points:norm("rows"):lt(0.25)] = 0 / 0
    local found = nf.flows(points, holed, { missing = "drop" })
    assert.equal(4, #found.classes)
    support.contains(found.field, "21×21, with holes")
    support.contains(found.notes[1], "dropped 21 rows")
    for _, feature in pairs(found.curves.features) do assert.is_nil(feature:find_nonfinite()) end
  end)

  it("finds the sinks of scattered points, and of a line", function()
    local scattered = nf.random(1):uniform(3000, 2) * 2 - 1
    local found = nf.flows(scattered, scattered:sign() * 0.5 - scattered, { radius = 3, theta = 0.5 })
    assert.is_true((scattered[found.classes.features.sink]:abs() - 0.5):abs():max() < 0.1)
    assert.same({ 1, 1, 1, 2, 2 }, nf.flows({ 1, 2, 3, 4, 5 }, { 2, 1, -3, 3, 1 }).classes.labels:totable())
  end)

  it("measures angles in grid steps where cells are long", function()
    assert.same({}, nf.flows(points * { 2, 1 }, flow).notes)
    local plain = nf.flows(points, flow, { theta = 0.9 }).classes
    for _, units in ipairs { { 64, 1 }, { 2 ^ -30, 2 ^ 10 } } do
      local found = nf.flows(points * units, flow * units, { theta = 0.9 })
      assert.equal(#plain, #found.classes)
      support.contains(found.notes[1], "grid steps")
    end
    local layer = nf.grid { nf.linspace(0, 1, 30), (nf.linspace(-6, 0, 40)):exp() }
    assert.equal(1, #nf.flows(layer, layer[435]:copy() - layer).basins)
  end)

  it("reaches far enough among scattered points to make few false sinks", function()
    local x = nf.random(1):uniform(2000, 2) * 2 - 1
    local found = nf.flows(x, x:sign() * 0.5 - x)
    assert.equal(4, #found.basins)
    assert.is_true(#found.classes <= 30)
  end)

  it("tells a stretched grid from one with a wall", function()
    local sweep = nf.grid { { 1, 2, 3, 5, 10 }, { 1, 2, 3, 4 } }
    assert.equal(31, #nf.aggregate(sweep, nf.near.grid()):edges())
    assert.equal(4, #nf.aggregate({ 1, 2, 3, 5, 10 }, nf.near.grid()):edges())
    local whole = nf.classify(nf.aggregate(sweep, nf.near.grid()))
    assert.near(12 * 4, nf.redescribe(whole, nf.shape.region).features.area[1], 1e-12)
    assert.equal(2, #nf.classify(nf.aggregate(nf.grid { { 1, 2, 3, 7, 8 }, { 1, 2, 3 } }, nf.near.grid())))
  end)

  it("names what is wrong", function()
    support.fails(function() nf.flows(points, flow:column(1)) end, "nf.flows", "2 components")
    support.fails(function() nf.flows(points, flow:slice(2)) end, "nf.flows", "441 rows")
    support.fails(function() nf.flows(points, flow, { thetta = 1 }) end, 'did you mean "theta"')
  end)

  it("draws every level", function()
    local found = nf.flows(points, flow, { period = { 2.1, 0 } })
    local boxes = nf.redescribe(found.classes, nf.shape.box)
    local layers = {
      arrows = found.field:plot { arrows = "flow" },
      segments = found.neighbors:plot { values = found.neighbors:length() },
      points = found.classes:plot(), lines = boxes:plot { values = "size" },
    }
    for kind, layer in pairs(layers) do assert.equal(kind, layer.kind) end
    assert.same({ 441, found.neighbors.link_count // 2, 5 * #boxes },
      { layers.arrows.count, layers.segments.count, layers.lines.count })
    local empty = nf.flows({ 1, 2 }, { 0, 0 })
    support.contains(nf.plot.figure { layers.arrows, layers.segments, layers.points, layers.lines, found.forward:plot(),
      found.curves:plot { classes = found.bundles.labels }, empty.curves:plot(), empty.forward:plot() }:svg(), "<svg")
  end)
end)

describe("nf.ambiguities", function()
  it("gives the margin over the runner-up, for any link or for one into another class", function()
    support.property(10, function(seed)
      local graph, has = brute.random_graph(nf.random(seed):uniform(30, 2), 0.1)
      local function score(i, j) return math.sin(i * 12.9898 + j * 78.233) end
      local classes = nf.classify(graph, nf.by.sink(score))
      for found, counts in pairs {
        [nf.ambiguities(graph, score)] = function() return true end,
        [nf.ambiguities(graph:reverse():best_in(function(j, i) return score(i, j) end))] = function() return true end,
        [nf.ambiguities(classes)] = function(i, j) return classes.labels[i] ~= classes.labels[j] end,
      } do
        for i, object in ipairs(found) do
          local best, second, margin = classes.graph:neighbors(i)[1] or 0, 0, math.huge
          for j in pairs(has[i]) do
            if j ~= best and counts(i, j) and score(i, best) - score(i, j) < margin then
              second, margin = j, score(i, best) - score(i, j)
            end
          end
          assert.same({ best, second, margin }, { object.best, object.runner_up, object.margin })
        end
      end
    end)
  end)

  it("needs a choice", function()
    support.fails(function() nf.ambiguities(nf.aggregate({ 1, 2 }, nf.near.k(1))) end, "no choice was made")
  end)
end)

describe("the picture of values on a grid", function()
  it("shows the greatest behind each cell, and is saved if there is a path", function()
    local folder <close> = support.folder()
    local points = nf.grid { { 0, 1, 2 }, { 0, 1 }, { 5, 6 } }
    local field = nf.field(points, { T = points:dot { 1, 10, -100 } })
    local drawn = field:plot(folder:file("field.svg"), { values = "T" })
    assert.same({ { -500, -499, -498 }, { -490, -489, -488 } }, drawn.values:totable())
    support.contains(folder:read("field.svg"), "greatest T")
    assert.equal("points", field:plot { values = "T", size = 3 }.kind)
  end)
end)
