local nf = require "nearfield"
local support = require "support"

local RULES = { "delaunay", "gabriel", "relative", "spanning" }

local function edges(points, rule, given)
  return nf.aggregate(nf.field(points, {}, given), nf.near[rule]()):edges():totable()
end

local function squares(points, period)
  local all = {}
  for i = 1, #points do
    local steps = (points - points:row(i)):abs()
    if period then steps = steps:minimum(period - steps) end
    all[i] = (steps * steps):sum("rows"):totable()
  end
  return all
end

local function unblocked(points, rule, period)
  local d, found = squares(points, period), {}
  for i = 1, #d do
    for j = i + 1, #d do
      local a, b, edge, is_open = d[i], d[j], d[i][j], true
      for k = 1, #d do
        if a[k] < edge and b[k] < edge and (rule == "relative" or a[k] + b[k] <= edge) then
          is_open = false
          break
        end
      end
      if is_open then found[#found + 1] = { i, j } end
    end
  end
  return found
end

local function sorted(pairs)
  return nf.array(pairs):sort():astype("integer"):totable()
end

-- Prim's method, under the order of length and then of rows.
local function prim(d)
  local best, found, joined = {}, {}, 1
  for j = 2, #d do best[j] = { math.huge, 0, 0 } end
  local function before(a, b)
    if a[1] ~= b[1] then return a[1] < b[1] end
    return a[2] < b[2] or a[2] == b[2] and a[3] < b[3]
  end
  while next(best) do
    local chosen
    for j, known in pairs(best) do
      local edge = d[joined][j] <= known[1] and { d[joined][j], math.min(joined, j), math.max(joined, j) }
      if edge and before(edge, known) then best[j] = edge end
      if not chosen or before(best[j], best[chosen]) then chosen = j end
    end
    found[#found + 1], joined = { best[chosen][2], best[chosen][3] }, chosen
    best[chosen] = nil
  end
  return sorted(found)
end

-- The edges of every simplex whose sphere is empty.
local function empty_spheres(points)
  local count, dimension = points:shape()
  local lifts, pairs = (points * points):sum("rows"), {}
  local rows = nf.beside { points, nf.full(1, count) }
  local function extend(chosen)
    if #chosen <= dimension then
      for i = (chosen[#chosen] or 0) + 1, count do extend(table.move(chosen, 1, #chosen, 1, { [#chosen + 1] = i })) end
    elseif (lifts - rows:dot(rows:take(chosen):solve(lifts:take(chosen)))):min() > -1e-9 then
      for i = 1, #chosen do
        for j = i + 1, #chosen do pairs[#pairs + 1] = { chosen[i], chosen[j] } end
      end
    end
  end
  extend {}
  return nf.array(pairs):unique():astype("integer"):totable()
end

local function tied(seed, count, dimension, size)
  local points = nf.random(seed):integers(0, size, count, dimension)
  return points:take((select(2, points:groups()))):astype("number")
end

local function rotated(points, angle)
  return points:dot(nf.array { { math.cos(angle), math.sin(angle) }, { -math.sin(angle), math.cos(angle) } })
end

describe("proximity graphs", function()
  it("give Delaunay's empty spheres in 2 to 5 dimensions", function()
    support.property(2, function(seed)
      for dimension, count in pairs { [2] = 20, [3] = 14, [4] = 11, [5] = 10 } do
        local points = nf.random(seed):normal(count, dimension)
        assert.same(empty_spheres(points), edges(points, "delaunay"))
      end
    end)
  end)

  it("match the definitions of Gabriel and of relative neighbours, with and without ties", function()
    for _, dimension in ipairs { 1, 2, 3, 6, 12 } do
      local clusters = nf.random(dimension):normal(260, dimension) + (nf.sequence(260) % 3 * 8):as_column()
      for _, points in ipairs { clusters, tied(dimension, 260, dimension, math.ceil(400 ^ (1 / dimension))) } do
        for _, rule in ipairs { "gabriel", "relative" } do
          local expected = unblocked(points, rule)
          support.each_level(function() assert.is_true(nf.array(expected):equals(nf.array(edges(points, rule)))) end)
        end
        assert.same(prim(squares(points)), edges(points, "spanning"))
      end
    end
  end)

  it("are nested, on many points and any number of threads", function()
    for dimension = 2, 4 do
      local count = 60000 // dimension ^ 3 | 0
      for _, points in ipairs { nf.random(1):normal(count, dimension) ^ 3,
        tied(1, count, dimension, 240 // dimension ^ 2) } do
        local outer
        for _, rule in ipairs(RULES) do
          local graph = nf.aggregate(points, nf.near[rule]())
          assert.equal(1, #nf.classify(graph))
          assert.is_true(graph:edges():equals(support.with_threads(1, function()
            return nf.aggregate(points, nf.near[rule]()):edges()
          end)))
          if outer then assert.equal(#outer, #nf.stack { outer, graph:edges() }:unique()) end
          outer = graph:edges()
        end
        assert.equal(#points - 1, #outer)
      end
    end
  end)

  it("triangulate the plane with the edges that Euler's formula asks for", function()
    local points = nf.random(3):normal(20000, 2) * nf.random(4):normal(20000, 1):exp() ^ 4
    local hull = nf.redescribe(nf.classes(points, nf.full(1, #points)), nf.shape.hull)
    assert.equal(3 * #points - 3 - #hull:corners(1), #edges(points, "delaunay"))
    local square = nf.random(1):uniform(500, 2)
    for _, far in ipairs { 1e12, 1e15 } do
      assert.is_true(#edges(nf.stack { square, { { far, far } } }, "delaunay") > 1470)
    end
    local angles = nf.sequence(500) * (2 * math.pi / 500)
    assert.equal(2 * 500 - 3, #edges(nf.beside { angles:cos(), angles:sin() }, "delaunay"))
  end)

  it("keep a grid whole at any offset, scale or angle", function()
    local grid = nf.grid { nf.sequence(5), nf.sequence(5) }
    for _, points in ipairs { grid + 1e7, grid * 0.1 + 1e7, grid * 1e-300, grid * 1e300, rotated(grid, 0.3),
      rotated(grid, 1) + 1000, nf.beside { grid, nf.full(7, 25) }, nf.beside { grid * 0.1, grid:column(1) * 0.3 } } do
      for rule, count in pairs { delaunay = 56, gabriel = 40, relative = 40, spanning = 24 } do
        assert.equal(count, #edges(points, rule), rule)
      end
    end
    local cube = nf.aggregate(nf.grid { nf.sequence(6), nf.sequence(6), nf.sequence(6) }, nf.near.delaunay())
    assert.equal(2 * 3 * 5 * 36, cube:length():eq(1):sum())
    assert.equal(2 * 3 * 25 * 6, (cube:length() - math.sqrt(2)):abs():lt(1e-9):sum())
  end)

  it("give the path along a line, and take 0, 1 or 2 points", function()
    local along = nf.array { 3, 1, 4, 2, 5 }
    for _, rule in ipairs(RULES) do
      for _, points in ipairs { along, along:as_column() * { 0.1, 0.3 } + 0.7,
        along:as_column() * { 1, 0, 1 / 3, 2 } } do
        assert.same({ { 1, 3 }, { 1, 4 }, { 2, 4 }, { 3, 5 } }, edges(points, rule))
      end
      assert.same({}, edges({}, rule))
      assert.same({}, edges({ { 1, 2 } }, rule))
      assert.same({ { 1, 2 } }, edges({ { 1, 2, 3 }, { 4, 5, 7 } }, rule))
      assert.equal(1, #nf.classify(nf.aggregate(nf.beside { 2 ^ -nf.linspace(0, 1000, 1001), nf.zeros(1001) },
        nf.near[rule]())))
    end
  end)

  it("keep repeated points in the graph", function()
    for _, rule in ipairs(RULES) do
      assert.same({ { 1, 2 }, { 1, 3 } }, edges({ { 1, 1 }, { 1, 1 }, { 1, 1 } }, rule))
      local graph = nf.aggregate((nf.sequence(30000) % 3):as_column() * { 1, 2 }, nf.near[rule]())
      assert.equal(29999, #graph:edges())
      support.contains(graph.notes[1], "29997 repeated points")
    end
  end)

  it("wrap around periodic axes", function()
    local points = nf.random(5):uniform(200, 2)
    assert.same(unblocked(points, "gabriel", 1), edges(points, "gabriel", { period = 1 }))
    assert.same(unblocked(points, "relative", 1), edges(points, "relative", { period = 1 }))
    assert.same(prim(squares(points, 1)), edges(points, "spanning", { period = 1 }))
    assert.equal(600, #edges(points, "delaunay", { period = 1 }))
    assert.equal(3 * 36, #edges(nf.grid { nf.sequence(6), nf.sequence(6) }, "delaunay", { period = 6 }))
  end)

  it("span in other metrics, and refuse what cannot be done", function()
    local points, d = tied(2, 200, 3, 30), {}
    for i = 1, #points do d[i] = (points - points:row(i)):abs():sum("rows"):totable() end
    assert.same(prim(d), edges(points, "spanning", { metric = "manhattan" }))
    support.fails(function() edges(points, "gabriel", { metric = "maximum" }) end, "nf.near.gabriel", "Euclidean")
    support.fails(function() edges(nf.random(1):normal(2000, 10), "delaunay") end, "use nf.near.gabriel")
  end)
end)

describe("Ctrl-C", function()
  it("stops Qhull", function()
    local ran = support.execute { "timeout", "-s", "KILL", "20", support.program, "-e", [[
      local nf = require "nearfield"
      local points = nf.random(1):uniform(80000, 5)
      io.popen("sleep 0.3; kill -INT $PPID")
      nf.aggregate(points, nf.near.delaunay())]] }
    assert.same({ 130, "nearfield: interrupted\n" }, { ran.status, ran.stderr })
  end)
end)
