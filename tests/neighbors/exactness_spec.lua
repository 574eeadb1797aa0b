local nf = require "nearfield"
local support = require "support"

local METRICS = { "euclidean", "euclidean", "euclidean", "manhattan", "maximum" }

local function pick(list)
  return list[math.random(#list)]
end

local function clusters(random, n, d, spread)
  return random:normal(8, d)[random:integers(1, 8, n)] + spread * random:normal(n, d)
end

local SHAPES = {
  gaussian = function(random, n, d) return random:normal(n, d) end,
  clusters = function(random, n, d) return clusters(random, n, d, 0.02) end,
  ["needle-sharp clusters"] = function(random, n, d) return clusters(random, n, d, 1e-11) end,
  ["ties on a lattice"] = function(random, n, d) return random:integers(0, 4, n, d) * 0.5 end,
  ["rounded values"] = function(random, n, d) return (random:normal(n, d) * 10):round() / 10 end,
  copies = function(random, n, d) return random:normal(n, d)[random:integers(1, n // 20, n)] end,
  ["a far offset"] = function(random, n, d) return random:normal(n, d) + 1e12 end,
  ["heavy tails"] = function(random, n, d) return (random:normal(n, d) / random:normal(n, d)) ^ 3 end,
  ["sizes from 1e-100 to 1e100"] = function(random, n, d)
    return random:normal(n, d) * (10 ^ (random:uniform(n) * 200 - 100)):as_column()
  end,
  ["unequal columns"] = function(random, n, d) return random:normal(n, d) * 10 ^ (random:normal(d) * 4) end,
  ["two values in each column"] = function(random, n, d) return random:integers(0, 1, n, d) * 1.0 end,
  ["a few points far from the rest"] = function(random, n, d)
    return random:normal(n, d) + (random:uniform(n):lt(0.2) * random:normal(n) * 1e8):as_column()
  end,
  ["queries far from the points"] = function(random, n, d)
    return random:normal(n, d) + (nf.sequence(n):gt(n - 150) * 1e7):as_column()
  end,
  ["a line"] = function(random, n, d) return random:normal(n, 1):dot(random:normal(1, d)) end,
}

-- The distances from one point to all, column by column, in the order of operations that the manual gives.
local function distances_from(point, columns, metric, periods)
  local total = 0
  for j, column in ipairs(columns) do
    local step = (column - point[j]):abs()
    if periods and periods[j] > 0 then step = step:minimum(periods[j] - step) end
    if metric == "euclidean" then step = step * step end
    total = metric == "maximum" and step:maximum(total) or total + step
  end
  return metric == "euclidean" and total:sqrt() or total
end

-- Periods that hold the points in [-period / 2, period / 2], so that brute force needs no wrapping.
local function periods_around(all)
  local periods = (all:abs():max("columns") * 2):totable()
  for j = 2, #periods do periods[j] = pick { periods[j], 0 } end
  return periods
end

local function draw_problem(shape, seed)
  local n, d = pick { 2, 63, 65, 200, 700, 3000, 3000 }, pick { 1, 2, 2, 3, 4, 5, 8, 17, 40 }
  local all = shape(nf.random(seed), n + 150, d)
  local problem = { points = all:slice(1, n), metric = pick(METRICS), columns = {} }
  problem.queries = seed % 2 == 0 and all:slice(n + 1, n + pick { 1, 150 }) or nil
  problem.period = math.random(4) == 1 and periods_around(all) or nil
  problem.k = math.min(pick { 1, 2, 5, 15, 32, 48, 140, 300 }, problem.queries and n or n - 1)
  for j = 1, d do problem.columns[j] = problem.points:column(j) end
  return problem
end

local function brute_force(problem, query)
  local point = (problem.queries or problem.points):row(query)
  local distance = distances_from(point, problem.columns, problem.metric, problem.period)
  if not problem.queries then distance[query] = math.huge end
  return distance
end

local function assert_equal_arrays(expected, actual)
  if not expected:equals(actual) then support.close(expected, actual, 0) end
end

local function search(problem, radius)
  local index <close> = nf.index(problem.points, { metric = problem.metric, period = problem.period })
  local rows, distance = index:knn { k = problem.k, queries = problem.queries }
  local within = index:radius { radius = radius, queries = problem.queries }
  return { rows, distance, within.index, within.distance, within.counts }, within
end

local function check_problem(problem)
  local radius = brute_force(problem, 1):sort()[math.min(problem.k, 20)]
  if radius > 0 and #problem.points > 700 then
    -- A radius that suits an outlier would pair all the other points.
    radius = select(2, nf.knn(problem.points, { k = 3, metric = problem.metric })):column(3):sort()[100]
  end
  local found, within = search(problem, radius)
  for _ = 1, 12 do
    local query = math.random(#found[1])
    local distance = brute_force(problem, query)
    local nearest = distance:order():slice(1, problem.k)
    assert_equal_arrays(nearest, found[1]:row(query))
    assert_equal_arrays(distance[nearest], found[2]:row(query))
    local inside = distance:le(radius * (1 + 1e-9)):find()
    local rows, distances = within:neighbors(query)
    assert_equal_arrays(inside, rows)
    assert_equal_arrays(distance[inside], distances)
  end
  support.each_level(function()
    local again = support.with_threads(math.random(3), function() return (search(problem, radius)) end)
    for i, part in ipairs(found) do assert_equal_arrays(part, again[i]) end
  end)
end

describe("searches equal brute force to the last bit, on every level and thread count, with", function()
  for name, shape in pairs(SHAPES) do
    it(name, function()
      support.property(12, function(seed)
        math.randomseed(seed, #name)
        check_problem(draw_problem(shape, seed))
      end)
    end)
  end
end)

describe("scaling the points by a power of two", function()
  it("keeps their neighbours, even where squares overflow or underflow", function()
    for _, d in ipairs { 2, 9 } do
      local points = nf.random(d):normal(500, d)
      local rows, distance = nf.knn(points, { k = 7 })
      support.each_level(function()
        for _, factor in ipairs { 2 ^ -900, 2 ^ -520, 2 ^ -70, 2 ^ 70, 2 ^ 520, 2 ^ 1000 } do
          local scaled_rows, scaled_distance = nf.knn(points * factor, { k = 7 })
          assert_equal_arrays(rows, scaled_rows)
          assert_equal_arrays(distance * factor, scaled_distance)
        end
      end)
    end
  end)
end)
