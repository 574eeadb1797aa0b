--- The two-sample test: prepares the samples, measures a statistic against its null, and allows for noise.
local nf = require "nearfield"
local options = require "nearfield.options"
local samples = require "nearfield.twosample.samples"
local significance = require "nearfield.twosample.significance"
local statistics = require "nearfield.twosample.statistics"
local smearing = require "nearfield.twosample.smearing"
local summary = require "nearfield.summary"

local test = {}

test.SCHEMA = options.schema("nf.twosample", samples.OPTIONS, { significance.PERMUTATIONS, statistics.OPTION },
  smearing.OPTIONS)

---@class nearfield.TwoSample: nearfield.Significance
---@field scores nearfield.Array one for each trial row; high where the trial sample is the denser
---@field statistic string
---@field k integer
---@field columns (string|integer)[] those compared
---@field sizes { benchmark: integer, trial: integer } the points tested
---@field noise? string the models, in words
---@field without_noise? nearfield.Significance of the samples as they were measured
---@field package samples nearfield.Samples
---@field package point_scores nearfield.Array one for each tested trial point
local Test = { __name = "nearfield.twosample" }
Test.__index = Test

--- Where the trial sample is denser than the benchmark, strongest first.
---@param given? table
---@return nearfield.Regions
function Test:regions(given)
  return require("nearfield.twosample.regions").find(self.samples, self.point_scores, given)
end

--- The null with the observed value, and the samples coloured by score with their regions.
---@param path? string a PNG, SVG or PDF file to save it in
---@param given? table
---@return any figure
function Test:plot(path, given)
  return require("nearfield.twosample.pictures").draw(self, self.samples, path, given)
end

--- The summary without its notes.
---@return string
function Test:describe()
  local facts = significance.facts(self)
  table.insert(facts, 1, { "columns", table.concat(self.columns, ", ") })
  if self.without_noise then
    facts[#facts][1] = "with noise"
    table.insert(facts, 2, { "noise", self.noise })
    table.insert(facts, { "without noise", significance.describe(self.without_noise) })
  end
  return summary.text(("Two-sample test of %d trial points against %d benchmark points, k = %d")
    :format(self.sizes.trial, self.sizes.benchmark, self.k), facts)
end

function Test:__tostring()
  return summary.text(self:describe(), nil, self.notes)
end

---@param pair nearfield.Samples
---@param statistic nearfield.Statistic
---@return nearfield.Significance, nearfield.Measurement
local function measure(pair, statistic)
  local measured = statistic.permute(pair.who, pair.benchmark.scaled, pair.trial.scaled, pair.settings)
  return significance.count(measured.ts, measured.null, statistic.tail, measured.tolerance), measured
end

--- The result with the largest p, with no other measure of significance above the least among them.
---@param candidates nearfield.Significance[]
---@return table
local function least_significant(candidates)
  local least, mildest = candidates[1], candidates[1]
  for _, other in ipairs(candidates) do
    if math.abs(other.standardized) < math.abs(mildest.standardized) then mildest = other end
    if other.p > least.p or other.p == least.p and other == mildest then least = other end
  end
  local result = {}
  for name, value in pairs(least) do result[name] = value end
  result.standardized = math.abs(mildest.standardized) * (least.standardized < 0 and -1 or 1)
  result.extrapolated_p = mildest.extrapolated_p
  return result
end

--- Makes the samples' noise alike, and widens the null by what noise does to the statistic.
---@param pair nearfield.Samples
---@param statistic nearfield.Statistic
---@param noise nearfield.Smearing
---@return table, nearfield.Measurement
local function measure_with_noise(pair, statistic, noise)
  noise:bind(pair)
  local plain, measured = measure(pair, statistic)
  local candidates = { plain }
  if noise:equalize() then
    table.insert(pair.notes, "smeared each sample with the other's noise, since their noise differs; "
      .. "the result without noise counts that difference too")
    candidates[2], measured = measure(pair, statistic)
  end
  local changes = noise:changes(statistic)
  local widened = measured.null + changes:take((nf.sequence(#measured.null) - 1) % #changes + 1)
  table.insert(candidates, significance.count(measured.ts, widened, statistic.tail, measured.tolerance))
  local result = least_significant(candidates)
  result.noise, result.without_noise = noise:describe(), plain
  return result, measured
end

--- Tests whether two samples come from one law.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return nearfield.TwoSample
function test.twosample(benchmark, trial, given)
  local who, settings = test.SCHEMA.who, test.SCHEMA:check(given)
  local noise = settings.noise and smearing.new(who, settings.noise, { benchmark = benchmark, trial = trial })
  if noise then benchmark, trial = noise:features("benchmark"), noise:features("trial") end
  local pair = samples.read(who, benchmark, trial, settings):clean():rescale()
  local result, measured = (noise and measure_with_noise or measure)(pair, statistics[settings.statistic], noise)
  ---@cast result table
  result.samples, result.point_scores = pair, statistics.standardize(measured.log_ratios)
  result.scores = pair:for_each_row(result.point_scores)
  result.statistic, result.k, result.columns = settings.statistic, settings.k, pair:columns()
  result.sizes = { benchmark = #pair.benchmark.points, trial = #pair.trial.points }
  result.notes = table.move(result.notes, 1, #result.notes, #pair.notes + 1, pair.notes)
  return setmetatable(result, Test)
end

return test
