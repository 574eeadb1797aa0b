--- One benchmark against many trial samples, with a correction for their number.
local collections = require "nearfield.collections"
local counting = require "nearfield.twosample.counting"
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local progress = require("nearfield.progress").progress
local significance = require "nearfield.twosample.significance"
local steps = require "nearfield.twosample.steps"
local summary = require "nearfield.summary"
local test = require "nearfield.twosample.test"

local many = {}

local SCHEMA = options.schema("nf.twosamples", test.SCHEMA.options, {
  { "correction", "string", default = "holm", choices = { "holm", "fdr" },
    help = "control the chance of any false alarm, or their expected share (Benjamini and Hochberg)" },
  { "reuse", "boolean", default = true, help = "clear unremarkable samples against the null of an earlier one" },
})
many.SCHEMA = SCHEMA

-- A borrowed null may clear a sample whose p is above this. Every smaller p comes from the sample's own test.
local UNREMARKABLE = 0.1
-- The permutations that each further sample adds by default, so that the corrected floor stays at 0.02. Most
-- samples then need far fewer, and stop early.
local PERMUTATIONS_EACH, STOP_AFTER = 100, 200
local MOST_BARS = 20

---@class nearfield.TrialResult
---@field name string|integer
---@field size integer its tested points
---@field ts number
---@field p number on its own
---@field corrected_p number
---@field z number from the corrected p
---@field standardized number
---@field at_floor boolean
---@field test? nearfield.TwoSample nil if a borrowed null cleared it

---@class nearfield.TwoSamples
---@field [integer] nearfield.TrialResult in the order given, or of their names
---@field p number the least corrected p, which tests whether any sample differs
---@field z number
---@field correction string
---@field notes string[]
local TwoSamples = { __name = "nearfield.twosamples" }
TwoSamples.__index = TwoSamples

many.FIELDS = { "name", "size", "ts", "standardized", "p", "corrected_p", "z", "at_floor" }

--- A row for each trial sample.
---@return nearfield.Frame
function TwoSamples:frame()
  local columns = {}
  for _, field in ipairs(many.FIELDS) do
    columns[field] = {}
    for i, result in ipairs(self) do columns[field][i] = result[field] end
  end
  return nf.frame(columns):select(many.FIELDS)
end

--- The results, the most unusual first.
---@param results nearfield.TwoSamples
---@return nearfield.TrialResult[]
function many.ranked(results)
  local ranked = table.move(results, 1, #results, 1, {})
  table.sort(ranked, function(a, b)
    if a.corrected_p ~= b.corrected_p then return a.corrected_p < b.corrected_p end
    return math.abs(a.standardized) > math.abs(b.standardized)
  end)
  return ranked
end

---@param results nearfield.TwoSamples
---@return nearfield.Figure
local function draw(results)
  local ranked, names, heights = many.ranked(results), {}, {}
  for i = 1, math.min(#ranked, MOST_BARS) do names[i], heights[i] = tostring(ranked[i].name), ranked[i].standardized end
  return nf.plot.figure { nf.plot.bars(names, heights), xlabel = "trial sample", ylabel = "standardized TS" }
end

--- A bar for each of the most unusual samples, in standard deviations of the null.
---@param path? string a PNG, SVG or PDF file to save it in
---@return nearfield.Figure
function TwoSamples:plot(path)
  return require("nearfield.plot.figure").saved(draw(self), path)
end

--- The summary without its notes.
---@return string
function TwoSamples:describe()
  local rows = { { "trial", "points", "TS", "standardized", "p", "corrected", "Z" } }
  for i, result in ipairs(many.ranked(self)) do
    local format = result.at_floor and "≤ %.3g" or result.test and "%.3g" or "≈ %.2g"
    rows[i + 1] = { result.name, result.size, result.ts, ("%.2f"):format(result.standardized),
      format:format(result.p), format:format(result.corrected_p), ("%.2f"):format(result.z) }
  end
  return ("%s against one benchmark, the most unusual first, corrected by %s\n%s"):format(
    summary.count(#self, "trial sample"), self.correction == "holm" and "Holm's method" or "false discovery rate",
    summary.table(rows))
end

function TwoSamples:__tostring()
  return summary.text(self:describe(), nil, self.notes)
end

--- The keys of the trial samples, in order.
---@param trials any
---@return (string|integer)[]
local function names_of(trials)
  options.argument(SCHEMA.who, trials, { "the trial samples", "table" })
  local names = {}
  for name in pairs(trials) do
    if type(name) ~= (trials[1] and "number" or "string") then
      errors.raise(SCHEMA.who, "the trial samples must be a list, or a table by name")
    end
    table.insert(names, name)
  end
  if #names == 0 then errors.raise(SCHEMA.who, "there are no trial samples") end
  table.sort(names)
  return names
end

--- Whether two sizes are so close that the null's mean differs by a small part of its sd.
---@param size integer
---@param other integer
---@return boolean
local function is_close(size, other)
  return math.abs(size - other) <= math.min(0.1 * size, 3 * math.sqrt(size))
end

--- The significance against the null of an earlier test of about the same sizes, if that clears the sample.
---@param pair nearfield.Samples
---@param lenders nearfield.TwoSample[]
---@return nearfield.Significance?
local function cleared(pair, lenders)
  for _, lender in ipairs(lenders) do
    if is_close(#pair.trial.points, lender.sizes.trial) and is_close(#pair.benchmark.points, lender.sizes.benchmark)
      and #pair.varying == #lender.columns then
      local borrowed = significance.count((steps.observe(pair)), lender.null, "both")
      return borrowed.p > UNREMARKABLE and borrowed or nil
    end
  end
end

--- Sets `corrected_p` and `z` of each result.
---@param results nearfield.TwoSamples
local function correct(results)
  local ranked, count = table.move(results, 1, #results, 1, {}), #results
  table.sort(ranked, function(a, b) return a.p < b.p end)
  local is_holm = results.correction == "holm"
  local running = is_holm and 0 or 1
  for step = 1, count do
    local rank = is_holm and step or count + 1 - step
    local result = ranked[rank]
    running = is_holm and math.max(running, (count + 1 - rank) * result.p) or math.min(running, count / rank * result.p)
    result.corrected_p = math.min(1.0, running)
    result.z = significance.z_of(result.corrected_p)
  end
  results.p, results.z = ranked[1].corrected_p, ranked[1].z
end

--- The notes of all the tests. One that every sample has stands once.
---@param remarks { name: any, notes: string[], file: string|false? }[]
---@return string[]
local function gather_notes(remarks)
  local counts, notes = {}, {}
  local function general(note, file)
    return file and note:sub(-#file) == file and note:sub(1, -#file - 1) .. "each trial sample" or note
  end
  for _, each in ipairs(remarks) do
    for _, note in ipairs(collections.union(each.notes)) do
      counts[general(note, each.file)] = (counts[general(note, each.file)] or 0) + 1
    end
  end
  for _, each in ipairs(remarks) do
    for _, note in ipairs(each.notes) do
      local common = general(note, each.file)
      notes[#notes + 1] = #remarks > 1 and counts[common] == #remarks and common or ("%s: %s"):format(each.name, note)
    end
  end
  return collections.union(notes)
end

--- Tests one benchmark against each of many trial samples, and corrects the p-values for their number.
---@param benchmark nearfield.Points
---@param trials nearfield.Points[]|table<string, nearfield.Points>
---@param given? table
---@return nearfield.TwoSamples
function many.twosamples(benchmark, trials, given)
  local settings, names = SCHEMA:check(given), names_of(trials)
  if settings.sigma then
    settings.sigma = significance.z_of(2 * nf.normal.cdf(-settings.sigma) / #names)
  elseif not settings.permutations and #names > 10 then
    settings.permutations, settings.stop_after = PERMUTATIONS_EACH * #names, settings.stop_after or STOP_AFTER
  end
  counting.settle(SCHEMA.who, settings)
  local results, lenders, remarks = setmetatable({ correction = settings.correction }, TwoSamples), {}, {}
  local can_lend, borrowers = settings.reuse and settings.statistic == "kl" and not settings.noise, 0
  local bar <close> = progress("samples", #names)
  for i, name in ipairs(names) do
    local pair, noise = test.prepare(("%s, trial %s"):format(SCHEMA.who, name), benchmark, trials[name], settings)
    local borrowed = cleared(pair, lenders)
    local own = not borrowed and test.run(pair, noise) or nil
    local found = own or borrowed --[[@as nearfield.Significance]]
    if own and can_lend and own.p > UNREMARKABLE then table.insert(lenders, own) end
    results[i] = { name = name, size = #pair.trial.points, ts = found.ts, p = found.p, at_floor = found.at_floor,
      standardized = found.standardized, corrected_p = 1, z = 0, test = own }
    borrowers = borrowers + (borrowed and 1 or 0)
    local trial = pair.trial.input
    remarks[i] = { name = name, notes = pair.notes, file = options.class_of(trial) == "frame" and trial:file() }
    bar:step()
  end
  correct(results)
  results.notes = gather_notes(remarks)
  if borrowers > 0 then
    table.insert(results.notes, ("cleared %s against the null of an earlier one; each p up to %g is from its own test")
      :format(summary.count(borrowers, "sample"), UNREMARKABLE))
  end
  return results
end

require("nearfield.methods").guard("twosamples", TwoSamples)

return many
