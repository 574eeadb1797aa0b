--- The goal of finding every pocket.
local choice = require "nearfield.sample.pockets.choice"
local finder = require "nearfield.sample.pockets.finder"
local goals = require "nearfield.sample.goal"
local lists = require "nearfield.sample.pockets.list"
local options = require "nearfield.options"
local summary = require "nearfield.summary"
local surveys = require "nearfield.sample.pockets.survey"

local SCHEMA = options.schema("nf.goal.pockets", finder.OPTIONS)

local SURE, UNLIKELY = 0.9, 0.25
-- The answer must have stood for so many runs, and for this share of all.
local STEADY_RUNS, STEADY_SHARE, LEAST_RUNS_BY_AXIS = 10, 1 / 3, 15
local MOST_ROWS = 16

--- Whether every pocket is sure and placed, and no other candidate is likely.
---@param survey nearfield.Survey
---@return boolean
local function is_sure(survey)
  for _, candidate in ipairs(survey.candidates) do
    local is_placed = candidate.probability >= SURE and math.max(table.unpack(candidate.error)) <= survey.tolerance / 2
    local is_likely = candidate.number or candidate.probability > UNLIKELY
    if candidate.counts and is_likely and not is_placed then return false end
  end
  return true
end

---@param survey nearfield.Survey
---@param earlier nearfield.Survey
---@return boolean
local function agree(survey, earlier)
  if #survey.pockets ~= #earlier.pockets then return false end
  for _, pocket in ipairs(survey.pockets) do
    local distances = finder.distances(earlier.minima, pocket.at)
    if distances:min() > survey.tolerance or not earlier.candidates[distances:argmin()].number then return false end
  end
  return true
end

---@param view nearfield.SampleView
---@param settings nearfield.PocketSettings
---@return string?
local function settled(view, settings)
  if view.count < LEAST_RUNS_BY_AXIS * view.dimension then return nil end
  local survey, steady = surveys.of(view, settings), math.max(STEADY_RUNS, math.floor(view.count * STEADY_SHARE))
  if not is_sure(survey) then return nil end
  for _, back in ipairs { STEADY_RUNS // 2, STEADY_RUNS, steady } do
    local earlier = view:earlier(back)
    if not (earlier and agree(survey, surveys.of(earlier, settings))) then return nil end
  end
  return ("%s, sure and placed, as %d runs ago"):format(summary.count(#survey.pockets, "pocket"), steady)
end

---@param view nearfield.SampleView
---@param found nearfield.Found
---@param settings nearfield.PocketSettings
---@return string[][]
local function report(view, found, settings)
  local pockets = lists.of_view(view, settings)
  local rows = { { "pockets", tostring(#pockets) } }
  for i = 1, math.min(#pockets, MOST_ROWS) do
    rows[i + 1] = { "pocket " .. i, ("%s at %s, probability %.2f"):format(summary.value(pockets[i].value),
      lists.place(pockets[i]), pockets[i].probability) }
  end
  found.pockets = pockets
  table.move(pockets.notes, 1, #pockets.notes, #found.notes + 1, found.notes)
  return rows
end

--- Finds every local minimum that is deep enough, with its probability, its place and its basin.
---@param given? { persistence: number?, tolerance: number? }
---@return nearfield.Goal
local function pockets(given)
  local settings = SCHEMA:check(given)
  return goals.define {
    name = "pockets",
    start = function() return 2 end,
    propose = function(view) return choice.pick(view, settings) end,
    settled = function(view) return settled(view, settings) end,
    report = function(view, found) return report(view, found, settings) end,
    layers = function(_, found) return { found.pockets[1] and found.pockets:plot() } end,
  }
end

return { pockets = pockets }
