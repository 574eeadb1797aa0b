--- Both sensitivities at once: an analysis of variance over draws of the field and settings of the parameters.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local fields = require "nearfield.sample.hierarchy.fields"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local progress = require "nearfield.progress"
local runs = require "nearfield.sample.hierarchy.runs"
local summary = require "nearfield.summary"

local SCHEMA = options.schema("nf.variation", {
  runs.OVER, runs.LEVEL,
  { "measure", "function", help = "function(run), whose variation is split (default: the count of structures)" },
}, fields.options(50))

local DATA, MOST_RUNS = "data", 1e8

---@class nearfield.Variation
---@field sources string[] "data", and then the parameters
---@field alone table<string, number> by source: the share of the variance that it explains by itself
---@field total table<string, number> the same, with its interactions
---@field interactions number the share that no source explains by itself
---@field mean number
---@field variance number
---@field settings nearfield.Frame
---@field values nearfield.Array the measure: a row for each setting, and a column for each draw
---@field notes string[]
local Variation = { __name = "nearfield.variation" }
Variation.__index = Variation

--- The shares, a row for each source.
---@return nearfield.Frame
function Variation:frame()
  local rows = {}
  for k, source in ipairs(self.sources) do
    rows[k] = { source = source, alone = self.alone[source], total = self.total[source] }
  end
  return frames.frame(rows, { "source", "alone", "total" })
end

function Variation:__tostring()
  local function percent(share) return ("%.1f%%"):format(100 * share) end
  local rows = { { "source", "alone", "with interactions" } }
  for k, source in ipairs(self.sources) do
    rows[k + 1] = { source, percent(self.alone[source]), percent(self.total[source]) }
  end
  rows[#rows + 1] = { "interactions", percent(self.interactions) }
  local settings, draws = self.values:shape()
  return summary.text(("Variation over %s and %d draws of the field: mean %.4g, sd %.4g\n%s"):format(
    summary.count(settings, "setting"), draws, self.mean, math.sqrt(self.variance), summary.table(rows)), nil,
    self.notes)
end

--- Each source's shares, as bars.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any figure
function Variation:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.sample.hierarchy.pictures").variation(self), path)
end

--- The mean square of the values about the means of their groups of rows.
---@param values nearfield.Array
---@param groups nearfield.Array
---@return number
local function within(values, groups)
  return ((values - values:reduce(groups, "mean"):take(groups)) ^ 2):mean()
end

--- Fills the shares. On a full grid, Sobol's indices are exact sums.
---@param self nearfield.Variation
---@param names string[]
local function split(self, names)
  local values, whole = self.values, arrays.full(1, #self.values):astype("integer")
  local by_setting, by_draw = values:mean("rows"), values:mean("columns")
  self.mean = values:mean()
  self.variance = ((values - self.mean) ^ 2):mean()
  local is_constant = values:min() == values:max()
  local function record(source, alone, total)
    self.alone[source], self.total[source] = is_constant and 0.0 or math.max(alone, 0) / self.variance,
      is_constant and 0.0 or total / self.variance
    self.interactions = self.interactions - self.alone[source]
  end
  record(DATA, ((by_draw - self.mean) ^ 2):mean(), ((values - by_setting:as_column()) ^ 2):mean())
  for _, name in ipairs(names) do
    local others = self.settings:drop { name }:names()
    record(name, within(by_setting, whole) - within(by_setting, self.settings:group(name).labels),
      within(values, others[1] and self.settings:group(others).labels or whole))
  end
  self.interactions = is_constant and 0.0 or math.max(self.interactions, 0)
  if is_constant then
    table.insert(self.notes, "the measure is the same in every run, so there is no variation to split")
  end
end

---@param who string
---@param run nearfield.HierarchyRun
---@param settings table
---@return fun(run: nearfield.HierarchyRun): number
local function measure_of(who, run, settings)
  if settings.measure then
    if settings.level then errors.raise(who, 'give "level" or "measure", not both') end
    return function(own) return options.argument(who, settings.measure(own), { 'what "measure" returns', "number" }) end
  end
  local level = runs.level(who, run, settings.level)
  return function(own) return runs.count(own:labels(level)) end
end

--- Splits the variation of a hierarchy's result between the uncertainty of its field and each of its parameters.
---@param run nearfield.HierarchyRun
---@param given table
---@return nearfield.Variation
local function variation(run, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  runs.check(who, run)
  if type(settings.over[1]) == "table" then
    errors.raise(who, '"over" must give the values of each parameter, by name')
  end
  if settings.over[DATA] then errors.raise(who, 'a parameter cannot be named "%s"', DATA) end
  local measure, tried, names = measure_of(who, run, settings), runs.settings(who, run, settings.over)
  if #tried * settings.draws > MOST_RUNS then
    errors.raise(who, "settings times draws must be at most %.0f", MOST_RUNS)
  end
  local values, last = arrays.zeros(#tried, settings.draws), runs.lazy(run)
  local bar <close> = progress.progress("runs", #tried * settings.draws)
  for draw, field in fields.each(who, run.field, settings) do
    last = last:rerun { field = field }
    for i, setting in ipairs(tried) do
      last = last:rerun(setting)
      values:set(i, draw, measure(last))
      bar:step()
    end
  end
  local self = setmetatable({ sources = { DATA, table.unpack(names) }, alone = {}, total = {}, interactions = 1.0,
    settings = frames.frame(tried, names), values = values, notes = { table.unpack(run.notes) } }, Variation)
  split(self, names)
  return self
end

require("nearfield.methods").guard("variation", Variation)

return { variation = variation }
