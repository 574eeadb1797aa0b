--- Two samples on their way from the user's rows to the points that are tested, and the way back.
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local scaling = require "nearfield.twosample.scaling"
local summary = require "nearfield.summary"
local ties = require "nearfield.twosample.ties"

local samples = {}

samples.SIDES = { "benchmark", "trial" }

--- The options of every function that measures distances between two samples.
---@type nearfield.Option[]
samples.OPTIONS = {
  { "k", "integer", default = 5, min = 1, help = "which neighbour's distance estimates the density" },
  scaling.OPTION, points.COLUMNS, points.MISSING, ties.OPTION, options.SEED,
}

---@class nearfield.Sample
---@field label string
---@field size integer the user's rows
---@field given nearfield.Array those that are finite
---@field rows? nearfield.Array the user's number of each given row; nil if none was dropped
---@field points nearfield.Array what is tested, in the data's units
---@field chosen? nearfield.Array the given row behind each point; nil if all are tested
---@field scaled nearfield.Array

---@class nearfield.Samples
---@field who string
---@field settings table
---@field benchmark nearfield.Sample
---@field trial nearfield.Sample
---@field names? string[]
---@field width integer how many columns were read
---@field varying integer[] the columns that count
---@field scale nearfield.Scaler
---@field notes string[]
local Samples = {}
Samples.__index = Samples

--- Reads two samples with the same columns.
---@param who string
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param settings table checked options
---@return nearfield.Samples
function samples.read(who, benchmark, trial, settings)
  local labels = { "the benchmark", "the trial sample" }
  local b, t, about_b, about_t = points.pair(benchmark, trial, who, settings, labels)
  local self = setmetatable({ who = who, settings = settings, names = about_b.names or about_t.names,
    width = about_b.dimension, notes = {} }, Samples)
  for i, about in ipairs { about_b, about_t } do
    local given = i == 1 and b or t
    self[samples.SIDES[i]] = { label = labels[i], size = about.rows, given = given, points = given,
      rows = about.kept }
    table.move(about.notes, 1, #about.notes, #self.notes + 1, self.notes)
  end
  return self
end

--- Leaves out constant columns, merges copies and jitters rounded values.
---@return nearfield.Samples
function Samples:clean()
  local b, t = self.benchmark, self.trial
  local pooled = nf.stack { b.given, t.given }
  local width = self.width
  self.varying = scaling.varying_columns(self.who, pooled, self.names, self.notes)
  local rows, offsets = ties.resolve(#self.varying < width and pooled:columns(self.varying) or pooled,
    self.settings, self.notes)
  if not rows then return self end
  pooled = pooled:take(rows)
  if offsets then
    local columns = {}
    for j = 1, width do columns[j] = pooled:column(j) end
    for i, j in ipairs(self.varying) do columns[j] = columns[j] + offsets:column(i) end
    pooled = nf.beside(columns)
  end
  local is_trial = rows:gt(#b.given)
  b.points, b.chosen = pooled[~is_trial], rows[~is_trial]
  t.points, t.chosen = pooled[is_trial], rows[is_trial] - #b.given
  return self
end

--- Checks that there are enough points for k, and scales them.
---@return nearfield.Samples
function Samples:rescale()
  local b, t, k = self.benchmark, self.trial, self.settings.k
  for i, sample in ipairs { b, t } do
    if #sample.points < k + i - 1 then
      errors.raise(self.who, "k = %d needs at least %s in %s, which has %d%s", k, summary.count(k + i - 1, "row"),
        sample.label, #sample.points, #sample.points < #sample.given and " once copies are merged" or "")
    end
  end
  self.scale = scaling.fit(self.settings.scale, b.points, t.points, self.varying)
  b.scaled, t.scaled = self.scale(b.points), self.scale(t.points)
  return self
end

--- The names of the columns that count, or their numbers if they have none.
---@return (string|integer)[]
function Samples:columns()
  local columns = {}
  for i, j in ipairs(self.varying) do columns[i] = self.names and self.names[j] or j end
  return columns
end

--- The position of a column that is given by name or number.
---@param column any
---@param who? string
---@return integer
function Samples:position(column, who)
  who = who or self.who
  local name = type(column) == "string" and self.names and frames.find(who, self.names, column, "those compared")
  for j = 1, self.width do
    if column == j or name and name == self.names[j] then return j end
  end
  return errors.raise(who, "no column %s: those compared are numbered 1 to %d", errors.describe(column), self.width)
end

--- For each given trial row, the tested point that stands for it: itself, or else the nearest.
---@return nearfield.Array
function Samples:stand_ins()
  local trial = self.trial
  if not trial.chosen then return nf.sequence(#trial.given) end
  if not trial.stand_ins then
    trial.stand_ins = nf.zeros(#trial.given):astype("integer")
    trial.stand_ins:put(trial.chosen, nf.sequence(#trial.chosen))
    local others = trial.stand_ins:eq(0):find()
    if #others > 0 then
      local nearest = nf.knn(trial.scaled, { k = 1, queries = self.scale(trial.given:take(others)) })
      trial.stand_ins:put(others, nearest:column(1))
    end
  end
  return trial.stand_ins
end

--- Turns one value for each tested trial point into one for each of the user's rows, NaN for those dropped.
---@param values nearfield.Array
---@return nearfield.Array
function Samples:for_each_row(values)
  local trial = self.trial
  if trial.chosen then values = values:take(self:stand_ins()) end
  if not trial.rows then return values end
  local all = nf.full(0 / 0, trial.size)
  all:put(trial.rows, values)
  return all
end

return samples
