--- The report of a sweep, of adaptive sampling, or of the study that either left.
local page = require "nearfield.report.page"
local reader = require "nearfield.study.reader"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"
local survey = require "nearfield.report.survey"

local tellers = {}

local MOST_NAMED = 6

---@param runs nearfield.Runs
---@return string
local function tally(runs)
  local unfinished = 0
  for _, status in ipairs(runs:column("status")) do
    unfinished = unfinished + (records.UNFINISHED[status] and 1 or 0)
  end
  local words = { ("%d of %s ended well"):format(#runs - runs.failed - unfinished, summary.count(#runs, "run")) }
  words[#words + 1] = runs.failed > 0 and runs.failed .. " failed" or nil
  words[#words + 1] = unfinished > 0 and unfinished .. " did not finish yet" or nil
  return table.concat(words, ", ")
end

--- The outputs that hold numbers: `leader` first, then those that vary.
---@param runs nearfield.Runs
---@param good nearfield.Frame
---@param leader string
---@return string[]
local function numeric_outputs(runs, good, leader)
  local names, ranks = {}, {}
  for _, name in ipairs(runs.outputs) do
    local values = survey.is_number(runs, name) and good:select { name }:complete():column(1) or {}
    if #values > 0 then
      names[#names + 1], ranks[name] = name, name == leader and 1 or values:min() < values:max() and 2 or 3
    end
  end
  table.sort(names, function(a, b) return ranks[a] < ranks[b] or ranks[a] == ranks[b] and a < b end)
  return names
end

--- The least and the greatest value of an output, and the first run that gave each.
---@param runs nearfield.Runs
---@param good nearfield.Frame
---@param output string
---@return string
local function extremes(runs, good, output)
  local known = good:complete(output)
  local values = known:column(output)
  local low, high = values:min(), values:max()
  if low == high then return ("%s is %s%s"):format(output, summary.value(low), #known > 1 and " in all" or "") end
  local function describe(value)
    local rows, words = values:eq(value):find(), {}
    for k, name in ipairs(#runs.parameters <= MOST_NAMED and runs.parameters or {}) do
      words[k] = name .. " = " .. summary.value(known:column(name)[rows[1]])
    end
    local place = #rows > 1 and ("in %d runs"):format(#rows) or words[1] and "at " .. table.concat(words, ", ")
    return summary.value(value) .. (place and " (" .. place .. ")" or "")
  end
  return ("%s ranges from %s to %s"):format(output, describe(low), describe(high))
end

---@param answer nearfield.Answer
---@return string
local function state_answer(answer)
  local words = {}
  for i = 1, math.min(#answer.facts, MOST_NAMED) do
    local label, text = table.unpack(answer.facts[i])
    if label == "stopped" or label == "cost" then break end
    -- A numbered series, such as the pockets, is left to the table.
    if label:find("^%a+ 1$") and (answer.facts[i + 1] or {})[1] == label:gsub("1$", "2") then break end
    words[i] = label == "at" and " at " .. text
      or ("%s %s: %s"):format(i > 1 and ";" or ".", i > 1 and label or label:gsub("^%l", string.upper), text)
  end
  return "Sampling for " .. answer.goal .. table.concat(words)
end

---@param report nearfield.Report
---@param runs nearfield.Runs
---@param answer? nearfield.Answer of the sampler that chose them
---@param has_pictures? boolean
local function tell(report, runs, answer, has_pictures)
  if #runs == 0 then
    report.finding = "There are no runs yet."
    return
  end
  local good, tables = runs:where({ status = "ok" } --[[@as table]]), report.tables
  local outputs = numeric_outputs(runs, good, answer and answer.output or "value")
  report.finding = answer and ("%s. %s."):format(state_answer(answer), tally(runs))
    or ("%s%s."):format(tally(runs), outputs[1] and "; " .. extremes(runs, good, outputs[1]) or "")
  local marks = answer and answer.marks or runs:has("why") and { label = "", points = {} } or nil
  if not has_pictures then survey.add_pictures(report, runs, good, outputs, marks) end
  tables[#tables + 1] = answer and answer.facts[1] and { title = "Sampling for " .. answer.goal, rows = answer.facts }
  tables[#tables + 1] = runs.parameters[1] and survey.parameters(runs, runs.parameters)
  tables[#tables + 1] = outputs[1] and survey.outputs(good, outputs)
  if runs.failed > 0 then
    local failed = runs:where(function(run) return run.status ~= "ok" and not records.UNFINISHED[run.status] end)
    tables[#tables + 1] = page.frame_table("Runs that failed", failed:drop(runs.outputs))
  end
  tables[#tables + 1] = page.frame_table("Runs", runs.failed == 0 and runs:drop { "reason" } or runs)
end

--- A study knows the files that its runs depend on.
---@param report nearfield.Report
---@param seed? integer
---@param study? string
local function add_origin(report, seed, study)
  report.origin.seed = seed
  if study then report.origin = reader.open("nf.report", study):origin() end
end

---@param report nearfield.Report
---@param runs nearfield.Runs
function tellers.sweep(report, runs)
  report.title = runs.study or "Sweep"
  tell(report, runs)
  add_origin(report, runs.study_seed, runs.study)
end

---@param report nearfield.Report
---@param found nearfield.Found
function tellers.found(report, found)
  report.title = found.study or "Adaptive sampling"
  report.pictures = found.view.measured and page.pictures(found:plot()) or {}
  tell(report, found.runs, require("nearfield.sample.answer")(found), true)
  add_origin(report, found.view.sampler.settings.seed, found.study)
end

---@param report nearfield.Report
---@param study nearfield.Study
function tellers.study(report, study)
  local runs, origin = study:runs(), study:origin()
  report.title, report.origin = ("%s: %s"):format(study.path, study.label), origin
  report.notes = origin.answer and origin.answer.notes or runs.notes
  if study.active then table.insert(report.notes, "the study was still running when this page was made") end
  tell(report, runs, origin.answer)
end

return tellers
