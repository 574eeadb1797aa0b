--- Sensitivity to input: draws of the field, pushed through a hierarchy.
local arrays = require "nearfield.data.array"
local export = require "nearfield.graph.export"
local fields = require "nearfield.sample.hierarchy.fields"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local progress = require "nearfield.progress"
local runs = require "nearfield.sample.hierarchy.runs"
local summary = require "nearfield.summary"

local SCHEMA = options.schema("nf.stability", { runs.LEVEL }, fields.options(200))
local SURE = 0.9

---@class nearfield.Stability
---@field level string
---@field field nearfield.Objects
---@field labels nearfield.Array each point's structure in the run itself, or 0
---@field count integer of those structures
---@field counts nearfield.Array of the structures in each draw
---@field distribution nearfield.Frame each `count` that occurred, and its `probability`
---@field stability nearfield.Array for each point, the share of draws in which it stays with its structure
---@field survival nearfield.Array for each structure, the share of draws in which it is found again
---@field notes string[]
local Stability = { __name = "nearfield.stability" }
Stability.__index = Stability

--- For each row, the greatest of the values in its group.
---@param values nearfield.Array
---@param groups nearfield.Array from 0
---@return nearfield.Array
local function greatest(values, groups)
  return values:reduce(groups + 1, "max"):take(groups + 1)
end

--- For each row, how many rows have its label.
---@param labels nearfield.Array from 0
---@return nearfield.Array
local function sizes_of(labels)
  return labels:reduce(labels + 1, "count"):take(labels + 1)
end

--- Two structures are counterparts if each overlaps the other more than any third, by Jaccard's index.
---@param own nearfield.Array
---@param drawn nearfield.Array
---@return nearfield.Array stays whether each point is in the counterpart of its structure, or in none both times
---@return nearfield.Array overlap of the two structures that it is in
local function compare(own, drawn)
  local pairs_of = (own * (drawn:max() + 1) + drawn):groups()
  local shared, is_inside = sizes_of(pairs_of), own:gt(0) & drawn:gt(0)
  local overlap = is_inside:choose(shared / (sizes_of(own) + sizes_of(drawn) - shared), 0)
  local untied = overlap * (1 - pairs_of * 2 ^ -48)
  return is_inside & untied:eq(greatest(untied, own)) & untied:eq(greatest(untied, drawn)) | (own + drawn):eq(0),
    overlap
end

---@param counts nearfield.Array
---@return nearfield.Frame
local function distribution_of(counts)
  local groups, firsts = counts:groups()
  local order = counts:take(firsts):order()
  return frames.frame(arrays.beside { counts:take(firsts), counts:reduce(groups, "count") / #counts }:take(order),
    { "count", "probability" })
end

function Stability:__tostring()
  local shown, likeliest = {}, self.distribution:sort("probability", { descending = true })
  for _, row in likeliest:slice(1, math.min(#likeliest, 6)):sort("count"):rows() do
    shown[#shown + 1] = ("%.0f (%.0f%%)"):format(row.count, 100 * row.probability)
  end
  return summary.text(('Stability of the level "%s" over %d draws of the field'):format(self.level, #self.counts), {
    { "structures", ("%d in the run; %.3g ± %.2g in the draws"):format(self.count, self.counts:mean(),
      self.counts:std()) },
    { "likeliest numbers", table.concat(shown, ", ") },
    { "sure structures", ("%d are found again in at least %.0f%% of the draws"):format(self.survival:ge(SURE):sum(),
      100 * SURE) },
    { "stable points", ("%d of %d stay with their structure as often"):format(self.stability:ge(SURE):sum(),
      #self.stability) },
  }, self.notes)
end

--- The points, each with its structure and its stability.
---@return nearfield.Frame
function Stability:frame()
  return frames.frame(self.field.points, export.axis_names(self.field)):with { structure = self.labels,
    stability = self.stability }
end

--- The distribution of the number of structures, and a map of the points' stability.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any panels
function Stability:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.sample.hierarchy.pictures").stability(self), path)
end

--- Pushes draws of a run's field through its hierarchy, for the number of structures and each point's stability.
---@param run nearfield.HierarchyRun
---@param given? table
---@return nearfield.Stability
local function stability(run, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  runs.check(who, run)
  local level, lazy = runs.level(who, run, settings.level), runs.lazy(run)
  local labels, counts = lazy:labels(level), {}
  local stayed, survived = arrays.zeros(#labels), arrays.zeros(math.floor(labels:max()))
  local bar <close> = progress.progress("draws", settings.draws)
  for k, field in fields.each(who, run.field, settings) do
    local drawn = lazy:rerun { field = field }:labels(level)
    local stays, overlap = compare(labels, drawn)
    counts[k], stayed = runs.count(drawn), stayed + stays
    if #survived > 0 then survived = survived + overlap:reduce(labels, "max", #survived):gt(0.5) end
    bar:step()
  end
  counts = arrays.array(counts):astype("integer")
  return setmetatable({ level = level, field = run.field, labels = labels, count = runs.count(labels), counts = counts,
    distribution = distribution_of(counts), stability = stayed / #counts, survival = survived / #counts,
    notes = { table.unpack(run.notes) } }, Stability)
end

require("nearfield.methods").guard("stability", Stability)

return { stability = stability }
