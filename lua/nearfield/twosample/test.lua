--- The two-sample test: prepares the samples, measures a statistic against its null, and allows for noise.
local collections = require "nearfield.collections"
local counting = require "nearfield.twosample.counting"
local nf = require "nearfield"
local options = require "nearfield.options"
local samples = require "nearfield.twosample.samples"
local significance = require "nearfield.twosample.significance"
local statistics = require "nearfield.twosample.statistics"
local smearing = require "nearfield.twosample.smearing"
local summary = require "nearfield.summary"

local test = {}

test.SCHEMA = options.schema("nf.twosample", samples.OPTIONS, { statistics.OPTION }, counting.OPTIONS,
  smearing.OPTIONS)

-- A TS this many sd below the null deserves a word.
local TOO_ALIKE = -4

---@class nearfield.TwoSample: nearfield.Significance
---@field scores nearfield.Array one for each trial row; high where the trial sample is the denser
---@field statistic string
---@field parts? table[] the statistics of a combination, strongest first
---@field seen_by? string the name of the first of them
---@field k integer
---@field columns (string|integer)[] those compared
---@field sizes { benchmark: integer, trial: integer } the points tested
---@field noise? string the models, in words
---@field without_noise? nearfield.Significance of the samples as they were measured
---@field package samples nearfield.Samples
---@field package smearing? nearfield.Smearing
local Test = { __name = "nearfield.twosample" }
Test.__index = Test

--- The regions with a significant excess of trial rows, strongest first, and then those with a deficit.
---@param given? table
---@return nearfield.Regions
function Test:regions(given)
  return require("nearfield.twosample.regions").find(self.samples, self.smearing, given)
end

--- The trial rows as they were given, with two more columns: `score`, and `region`, which is 0 outside them all.
---@param regions? nearfield.Regions by default, `test:regions()`
---@return nearfield.Frame
function Test:scored(regions)
  if regions ~= nil then
    options.argument("test:scored", regions, { "the regions", "regions|list", each = "region" })
  end
  local input, labels = self.samples.trial.input, nf.sequence(#self.scores) * 0
  for i, region in ipairs(regions or self:regions()) do labels:put(region.rows, i) end
  local is_flat = not options.class_of(input) and type(input[1]) == "number"
  local frame = options.class_of(input) == "frame" and input or nf.frame(is_flat and nf.array(input) or input)
  for _, column in ipairs { { "score", self.scores }, { "region", labels } } do
    local name = column[1]
    while frame:has(name) do name = name .. "_" end
    frame = frame:with { [name] = column[2] }
  end
  return frame
end

--- The null with the observed value, and the samples coloured by score with their regions.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? table
---@return any figure
function Test:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.twosample.pictures").draw, self, path, given)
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
  if self.statistic ~= "kl" then table.insert(facts, 2, { "statistic", self.statistic }) end
  local text = summary.text(("Two-sample test of %d trial points against %d benchmark points, k = %d")
    :format(self.sizes.trial, self.sizes.benchmark, self.k), facts)
  return self.parts and text .. "\n" .. statistics.describe(self.parts) or text
end

function Test:__tostring()
  return summary.text(self:describe(), nil, self.notes)
end

--- Measures the samples as they now are, and counts the permutations.
---@param pair nearfield.Samples
---@param noise? nearfield.Smearing also count against the null that this widens
---@return nearfield.twosample.Measurement measurement closed, but with its fields
---@return nearfield.Significance plain, nearfield.Significance? widened
local function measure(pair, noise)
  local settings = pair.settings
  local measurement <close> = statistics.prepare(pair.who, pair.benchmark.scaled, pair.trial.scaled, settings,
    pair:about())
  local counter = counting.new(measurement, settings.stop_after, noise and noise:changes(measurement))
  local total = counting.total(settings, measurement.tail)
  if settings.jobs or settings.study or settings.executor then
    require("nearfield.twosample.split").run(pair, counter, total)
  else
    counter:run(1, total)
  end
  return measurement, counter:results()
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
  local result = collections.merged(least)
  result.standardized = math.abs(mildest.standardized) * (least.standardized < 0 and -1 or 1)
  result.extrapolated_p = mildest.extrapolated_p
  return result
end

--- Makes the samples' noise alike, and widens the null by what noise does to the statistic.
---@param pair nearfield.Samples
---@param noise nearfield.Smearing
---@return nearfield.twosample.Measurement measurement, table result
local function measure_with_noise(pair, noise)
  noise:bind(pair)
  local as_measured = noise:differs() and select(2, measure(pair))
  if as_measured then
    noise:equalize()
    table.insert(pair.notes, "smeared each sample with the other's noise, since their noise differs; "
      .. "the result without noise counts that difference too")
  end
  local measurement, plain, widened = measure(pair, noise)
  local result = least_significant { plain, widened, as_measured or nil }
  result.noise, result.without_noise = noise:describe(), as_measured or plain
  return measurement, result
end

--- Tests samples that are prepared.
---@param pair nearfield.Samples
---@param noise? nearfield.Smearing
---@return nearfield.TwoSample
function test.run(pair, noise)
  local measurement, result = (noise and measure_with_noise or measure)(pair, noise)
  ---@cast result table
  result.samples, result.scores = pair, pair:for_each_row(statistics.standardize(measurement.log_ratios))
  result.statistic, result.parts, result.seen_by = measurement.name, measurement.parts, measurement.seen_by
  result.k, result.columns, result.smearing = pair.settings.k, pair:columns(), noise
  result.sizes = { benchmark = #pair.benchmark.points, trial = #pair.trial.points }
  local notes = collections.union(pair.notes, measurement.notes, result.notes)
  if measurement.name == "kl" and result.standardized < TOO_ALIKE and result.p < 0.05 then
    table.insert(notes, "TS is far below its null: the trial sample may be the wider one, or the samples may share "
      .. "events that were saved with different digits")
  end
  result.notes = notes
  return setmetatable(result, Test)
end

--- Reads and prepares the samples of a test.
---@param who string
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param settings table checked options
---@return nearfield.Samples, nearfield.Smearing?
function test.prepare(who, benchmark, trial, settings)
  local noise = settings.noise and smearing.new(who, settings.noise)
  return samples.read(who, benchmark, trial, settings, noise and noise:error_columns()):prepare(), noise
end

--- Tests whether two samples come from one law.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param given? table
---@return nearfield.TwoSample
function test.twosample(benchmark, trial, given)
  local who, settings = test.SCHEMA.who, test.SCHEMA:check(given)
  counting.settle(who, settings)
  return test.run(test.prepare(who, benchmark, trial, settings))
end

require("nearfield.methods").guard("test", Test)

return test
