--- The steps of the test, each on its own. They prepare the samples exactly as nf.twosample does.
local native = require "nearfield.native.twosample"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local samples = require "nearfield.twosample.samples"
local significance = require "nearfield.twosample.significance"
local statistics = require "nearfield.twosample.statistics"

local steps = {}

local TS = options.schema("nf.ts", samples.OPTIONS)
local SCORES = options.schema("nf.scores", samples.OPTIONS)
local NULL = options.schema("nf.null", samples.OPTIONS, { significance.PERMUTATIONS })
local RATIO = options.schema("nf.density_ratio", samples.OPTIONS, {
  { "queries", "array|frame|table", help = "where to estimate the ratio (default: at each trial row)" },
})

---@param schema nearfield.Schema
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given table?
---@return nearfield.Samples
local function prepare(schema, benchmark, trial, given)
  return samples.read(schema.who, benchmark, trial, schema:check(given)):prepare()
end

---@param pair nearfield.Samples
---@return nearfield.native.twosample.Settings
local function search_of(pair)
  return { name = pair.who, k = pair.settings.k, period = pair.scaled_periods }
end

--- TS of prepared samples, and log(r_B / r_T) at each trial point.
---@param pair nearfield.Samples
---@return number ts, nearfield.Array log_ratios
function steps.observe(pair)
  return native.statistic(pair.benchmark.scaled, pair.trial.scaled, search_of(pair))
end

--- The statistic alone: an estimate of KL(trial ‖ benchmark).
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return number
function steps.ts(benchmark, trial, given)
  return (steps.observe(prepare(TS, benchmark, trial, given)))
end

--- The statistic for each permutation of the pooled rows.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return nearfield.Array
function steps.null(benchmark, trial, given)
  local pair = prepare(NULL, benchmark, trial, given)
  pair.settings.statistic = "kl"
  local measurement <close> = statistics.prepare(pair.who, pair.benchmark.scaled, pair.trial.scaled, pair.settings,
    { period = pair.scaled_periods })
  return measurement:null(1, pair.settings.permutations)
end

--- log(r_B / r_T) at each trial row, standardized over the trial sample.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return nearfield.Array
function steps.scores(benchmark, trial, given)
  local pair = prepare(SCORES, benchmark, trial, given)
  return pair:for_each_row(statistics.standardize(select(2, steps.observe(pair))))
end

--- The trial sample's density over the benchmark's, at each trial row or at each query.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return nearfield.Array
function steps.density_ratio(benchmark, trial, given)
  local pair = prepare(RATIO, benchmark, trial, given)
  local settings, b, t = pair.settings, pair.benchmark.scaled, pair.trial.scaled
  local columns = { names = pair.names, dimension = pair.width }
  local queries = settings.queries
    and pair.scale((points.like(settings.queries, columns, pair.who, { columns = settings.columns })))
  local to_benchmark, to_trial = native.distances(b, t, search_of(pair), queries)
  local ratio = (to_benchmark / to_trial) ^ select(2, t:shape()) * (#b / (queries and #t or #t - 1))
  return queries and ratio or pair:for_each_row(ratio)
end

return steps
