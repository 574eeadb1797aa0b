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
