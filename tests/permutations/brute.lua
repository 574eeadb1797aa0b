--- The two-sample statistic from its definition, with no tree and no lists.
local nf = require "nearfield"

local brute = {}

local function distances_from(point, points, period)
  local steps = points - point
  if period then
    local turns = (steps / period:eq(0):choose(math.huge, period)):round()
    steps = steps - turns * period
  end
  local longest = steps:abs():max("rows"):maximum(1e-320)
  return (steps / longest:as_column()):norm("rows") * longest
end

--- The distance from each query to the point of the given rank.
function brute.reach(points, queries, rank, period)
  local reach = {}
  for i = 1, #queries do reach[i] = distances_from(queries:row(i), points, period):sort()[rank] end
  return nf.array(reach)
end

function brute.statistic(benchmark, trial, k, period)
  local ratios = brute.reach(benchmark, trial, k, period):log() - brute.reach(trial, trial, k + 1, period):log()
  local _, dimension = trial:shape()
  return dimension * ratios:mean() + math.log(#benchmark / (#trial - 1)), ratios
end

--- A function from a mask of trial rows to TS. It sorts all pairs once, so it suits many masks.
function brute.relabeler(points, k, period)
  local _, dimension = points:shape()
  local orders, distances = {}, {}
  for i = 1, #points do
    local row = distances_from(points:row(i), points, period)
    orders[i], distances[i] = row:order():totable(), row:totable()
  end
  local function reach(i, labels, wanted)
    local found = 0
    for _, j in ipairs(orders[i]) do
      if j ~= i and labels[j] == wanted then found = found + 1 end
      if found == k then return distances[i][j] end
    end
  end
  return function(is_trial)
    local labels, sum, trials = is_trial:totable(), 0, 0
    for i, label in ipairs(labels) do
      if label then
        sum, trials = sum + math.log(reach(i, labels, false)) - math.log(reach(i, labels, true)), trials + 1
      end
    end
    return dimension * sum / trials + math.log((#labels - trials) / (trials - 1))
  end
end

--- For each point, all rows from the nearest, which is itself, to the farthest.
function brute.neighbors(points, period)
  local orders = {}
  for i = 1, #points do orders[i] = distances_from(points:row(i), points, period):order() end
  return nf.beside(orders):transpose()
end

--- The scores of an excess and of a deficit in a ball, for the trial counts from 0 to its size.
function brute.ball_scores(count, trial_size, size)
  local function choose(n, k)
    local ways = k <= n and 1.0 or 0.0
    for i = 1, k do ways = ways * (n + 1 - i) / i end
    return ways
  end
  local chances = nf.zeros(size + 1)
  for t = 0, size do
    chances[t + 1] = choose(trial_size, t) * choose(count - trial_size, size - t) / choose(count, size)
  end
  local backwards = nf.sequence(size + 1, 1, -1)
  return -(chances[backwards]:cumsum()[backwards] * count / size):log(), -(chances:cumsum() * count / size):log()
end

--- A function from a mask of trial rows to the squared MMD of a Gaussian kernel, or for sd 0 the energy distance.
function brute.discrepancy(points, sd, period)
  local squares = 0
  for axis = 1, select(2, points:shape()) do
    local steps, turn = points:column(axis):as_column() - points:column(axis), period and period[axis] or 0
    if turn > 0 then steps = (steps * (math.pi / turn)):sin() * (turn / math.pi) end
    squares = steps * steps + squares
  end
  local kernel = sd > 0 and (squares / (-2 * sd ^ 2)):exp() or -squares:sqrt()
  return function(is_trial)
    local weights = is_trial:choose(1 / is_trial:sum(), -1 / (~is_trial):sum())
    return (kernel:dot(weights) * weights):sum()
  end
end

function brute.gaussians(benchmark_size, trial_size, dimension, seed)
  local random = nf.random(seed or 1)
  return random:normal(benchmark_size, dimension), random:normal(trial_size, dimension) + 0.2
end

--- Settings for the native calls.
function brute.settings(k, more)
  local settings = { name = "nf.test", k = k }
  for key, value in pairs(more or {}) do settings[key] = value end
  return settings
end

return brute
