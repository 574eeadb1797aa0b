--- Two samples on their way from the user's rows to the points that are tested, and the way back.
local columns = require "nearfield.twosample.columns"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local nf = require "nearfield"
local options = require "nearfield.options"
local periodic = require "nearfield.twosample.periodic"
local points = require "nearfield.data.points"
local scaling = require "nearfield.twosample.scaling"
local space = require "nearfield.neighbors.space"
local summary = require "nearfield.summary"
local ties = require "nearfield.twosample.ties"
local weights = require "nearfield.twosample.weights"

local samples = {}

samples.SIDES = { "benchmark", "trial" }
local LABELS = { "the benchmark", "the trial sample" }

--- The options of every function that measures distances between two samples.
---@type nearfield.Option[]
samples.OPTIONS = {
  { "k", "integer", default = 5, min = 1, help = "which neighbour's distance estimates the density" },
  scaling.OPTION, points.COLUMNS, space.PERIOD, weights.OPTION, points.MISSING, ties.OPTION, options.SEED,
}

---@class nearfield.Sample
---@field label string
---@field input any as the user gave it
---@field size integer the user's rows
---@field given nearfield.Array those that are finite
---@field rows? nearfield.Array the user's number of each given row; nil if none was dropped
---@field weights? nearfield.Array one for each given row
---@field points nearfield.Array what is tested, in the data's units
---@field chosen? nearfield.Array the given row behind each point, 0 for one from the other sample; nil for all
---@field scaled nearfield.Array

---@class nearfield.Samples
---@field who string
---@field settings table
---@field benchmark nearfield.Sample
---@field trial nearfield.Sample
---@field names? string[]
---@field width integer how many columns were read
---@field varying integer[] the columns that count
---@field periods? nearfield.Array of the columns that were read
---@field is_mixed? boolean rows of negative weight have changed sides
---@field scale nearfield.Scaler
---@field scaled_periods? nearfield.Array
---@field notes string[]
local Samples = {}
Samples.__index = Samples

--- Reads two samples with the same columns.
---@param who string
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param settings table checked options
---@param aside? string[] columns that describe the rows, and are not to be compared
---@return nearfield.Samples
function samples.read(who, benchmark, trial, settings, aside)
  local self = setmetatable({ who = who, settings = settings, notes = {} }, Samples)
  local inputs, sources = { benchmark, trial }, weights.sources(who, settings.weights,
    { benchmark = benchmark, trial = trial })
  if not settings.columns then
    aside = { table.unpack(aside or {}) }
    for _, source in pairs(sources) do aside[#aside + 1] = type(source) == "string" and source or nil end
    benchmark, trial = columns.features(inputs, aside, self.notes)
  end
  local b, t, about_b, about_t = points.pair(benchmark, trial, who, settings, LABELS)
  self.names, self.width = about_b.names or about_t.names, about_b.dimension
  self.periods = space.resolve(who, settings, self.width, self.names).periods
  for i, about in ipairs { about_b, about_t } do
    local side, given = samples.SIDES[i], i == 1 and b or t
    local sample = { label = LABELS[i], input = inputs[i], size = about.rows, given = given, points = given,
      rows = about.kept }
    self[side], sample.weights = sample, sources[side] and weights.read(self, sample, sources[side])
    table.move(about.notes, 1, #about.notes, #self.notes + 1, self.notes)
  end
  return self
end

--- A column that is not compared, such as weights or errors, at a sample's given rows.
---@param sample nearfield.Sample
---@param name string
---@return nearfield.Array
function Samples:column_beside(sample, name)
  local frame = sample.input
  if options.class_of(frame) ~= "frame" then
    errors.raise(self.who, '%s must be a frame, to have the column "%s"', sample.label, name)
  end
  return points.from(sample.rows and frame:take(sample.rows) or frame, self.who, { columns = { name } },
    sample.label):column(1)
end

--- The tested points of both samples, the benchmark's first.
---@param field? "scaled"|"given" instead of the tested points in the data's units
---@return nearfield.Array
function Samples:pooled(field)
  return nf.stack { self.benchmark[field or "points"], self.trial[field or "points"] }
end

--- Leaves out constant columns, merges copies and jitters rounded values.
---@return nearfield.Samples
function Samples:clean()
  local b, t, pooled = self.benchmark, self.trial, self:pooled()
  if self.periods then pooled = periodic.wrap(pooled, self.periods, pooled:min("columns")) end
  self.varying = columns.varying(self.who, pooled, self.names, self.notes)
  local rows, offsets = ties.resolve(columns.keep(pooled, self.varying), #b.given, self.settings, self.notes)
  if not rows then return self end
  pooled = pooled:take(rows)
  if offsets then
    local moved = {}
    for j = 1, self.width do moved[j] = pooled:column(j) end
    for i, j in ipairs(self.varying) do moved[j] = moved[j] + offsets[i] end
    pooled = nf.beside(moved)
  end
  local is_trial = rows:gt(#b.given)
  b.points, b.chosen = pooled[~is_trial], rows[~is_trial]
  t.points, t.chosen = pooled[is_trial], rows[is_trial] - #b.given
  return self
end

--- Thins weighted samples to unweighted ones.
---@return nearfield.Samples
function Samples:unweight()
  local sides = { self.benchmark, self.trial }
  if not (sides[1].weights or sides[2].weights) then return self end
  local values, chosen = {}, {}
  for i, sample in ipairs(sides) do
    chosen[i] = sample.chosen or nf.sequence(#sample.given)
    values[i] = sample.weights and sample.weights:take(chosen[i]) or nf.full(1.0, #chosen[i])
    if values[i]:sum() <= 0 then errors.raise(self.who, "%s has no weight left without its copies", sample.label) end
  end
  local pooled, origins = self:pooled(), nf.stack(chosen)
  for i, rows in ipairs(weights.unweight(values[1], values[2], self.settings.seed)) do
    local sample, is_own = sides[i], i == 1 and rows:le(#chosen[1]) or rows:gt(#chosen[1])
    local own = is_own:sum()
    sample.points, sample.chosen = pooled:take(rows), is_own:choose(origins:take(rows), 0)
    if own < #chosen[i] then
      table.insert(self.notes, ("weights: kept %d of the %d rows of %s, at random in proportion to their weights")
        :format(own, #chosen[i], sample.label))
    end
    if own < #rows then
      self.is_mixed = true
      table.insert(self.notes, ("weights: %s of negative weight joined %s"):format(
        summary.count(#rows - own, "row"), sample.label))
    end
  end
  return self
end

--- Checks that there are enough points for k, and scales them.
---@return nearfield.Samples
function Samples:rescale()
  local b, t, k = self.benchmark, self.trial, self.settings.k
  for i, sample in ipairs { b, t } do
    if #sample.points < k + i - 1 then
      errors.raise(self.who, "k = %d needs at least %s in %s, which has %d%s", k, summary.count(k + i - 1, "row"),
        sample.label, #sample.points, #sample.points >= #sample.given and ""
        or sample.weights and " once thinned by its weights" or " once copies are merged")
    end
  end
  self.scale, self.scaled_periods = scaling.fit(self.settings.scale, self:pooled(), self.varying, self.periods)
  b.scaled, t.scaled = self.scale(b.points), self.scale(t.points)
  return self
end

--- Takes the samples through every step before the test.
---@return nearfield.Samples
function Samples:prepare()
  self:clean():unweight():rescale()
  local flat = #self.varying - select(2, self.trial.scaled:shape())
  if flat > 0 then
    table.insert(self.notes, ("whitening left out %s that other columns determine"):format(
      summary.count(flat, "direction")))
  end
  return self
end

--- The names of the columns that count, or their numbers if they have none.
---@return (string|integer)[]
function Samples:columns()
  local list = {}
  for i, j in ipairs(self.varying) do list[i] = self.names and self.names[j] or j end
  return list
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

--- A function that turns points back into the kind of value that the user gave: a frame, a vector or a matrix.
---@return fun(matrix: nearfield.Array): any
function Samples:restorer()
  local value, names = self.benchmark.input, self.names
  if names then return function(matrix) return nf.frame(matrix, { names = names }) end end
  local class = options.class_of(value)
  local is_flat = class == "array" and not value:is_matrix() or not class and type(value[1]) == "number"
  return function(matrix) return is_flat and matrix:column(1) or matrix end
end

--- What a statistic needs to know beside the scaled points.
---@param periods? nearfield.Array after scaling. With `b` and `t`, for other points than the tested ones.
---@param b? nearfield.Array in the data's units
---@param t? nearfield.Array
---@return { period: nearfield.Array?, split: function }
function Samples:about(periods, b, t)
  local restore, pooled = self:restorer(), nil
  b, t = b or self.benchmark.points, t or self.trial.points
  return { period = periods or self.scaled_periods, split = function(is_trial)
    pooled = pooled or nf.stack { b, t }
    return restore(pooled[~is_trial]), restore(pooled[is_trial])
  end }
end

--- For each given row of a sample, the tested point that stands for it: itself, or else the nearest.
---@param sample nearfield.Sample
---@param among nearfield.Array scaled points that hold the sample's own
---@param offset integer how many come before those
---@return nearfield.Array
function Samples:stand_ins(sample, among, offset)
  if not sample.chosen then return nf.sequence(#sample.given) + offset end
  local found, own = nf.full(0, #sample.given):astype("integer"), sample.chosen:gt(0):find()
  found:put(sample.chosen:take(own), own + offset)
  local others = found:eq(0):find()
  if #others > 0 then
    local queries = self.scale(sample.given:take(others))
    found:put(others, nf.knn(among, { k = 1, queries = queries, period = self.scaled_periods }):column(1))
  end
  return found
end

--- Turns one value for each tested trial point into one for each of the user's rows, NaN for those dropped.
---@param values nearfield.Array
---@return nearfield.Array
function Samples:for_each_row(values)
  local trial = self.trial
  if trial.chosen then values = values:take(self:stand_ins(trial, trial.scaled, 0)) end
  return points.with_dropped(values, { rows = trial.size, kept = trial.rows }, 0 / 0)
end

return samples
