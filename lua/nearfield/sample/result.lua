--- What adaptive sampling found.
local results = require "nearfield.study.results"
local summary = require "nearfield.summary"
local views = require "nearfield.sample.view"

local result = {}

--- The goal adds fields of its own.
---@class nearfield.Found
---@field runs nearfield.Runs
---@field model? nearfield.Kriging|nearfield.ScaledModel in the user's units; fitted when first read
---@field names string[] of the coordinates
---@field stopped? string why no more runs were chosen
---@field settled boolean
---@field spent? number
---@field study? string
---@field notes string[]
---@field view nearfield.SampleView
---@field facts string[][]
---@field [string] any
local Found = {}

local metatable = { __name = "nearfield.found" }

function metatable.__index(found, key)
  if key ~= "model" or not found.view.measured then return Found[key] end
  found.model = require("nearfield.sample.user_model").new(found.view)
  return found.model
end

function metatable.__tostring(found)
  local title = ("Sampling for %s: %s over %s"):format(found.view.sampler.goal.name, summary.count(#found.runs, "run"),
    table.concat(found.names, ", "))
  return summary.text(title, found.facts, found.notes)
end

--- The runs, so that `nf.write` takes the result.
---@return nearfield.Frame
function Found:frame()
  return self.runs
end

--- A picture of the model, the runs and the goal's answer, saved if a path is given.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any panels
function Found:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.sample.pictures").plot(self), path)
end

---@param sampler nearfield.Sampler
---@return nearfield.Runs, string[] notes
local function runs_of(sampler)
  local runs, bounds = table.move(sampler.outside, 1, #sampler.outside, 1, {}), 0
  for _, trial in ipairs(sampler.trials) do
    runs[#runs + 1], bounds = trial.run, bounds + (trial.measurement and trial.measurement.side and 1 or 0)
  end
  local frame = results.frame(runs, sampler.settings.cost == "seconds" and { "seconds" } or nil)
  local notes = table.move(frame.notes, 1, #frame.notes, 1, {})
  if sampler.outside[1] then
    notes[#notes + 1] = ("the model leaves out %s outside the ranges"):format(summary.count(#sampler.outside, "run"))
  end
  notes[#notes + 1] = bounds > 0 and summary.count(bounds, "run") .. " gave only a bound" or nil
  return frame, notes
end

---@param sampler nearfield.Sampler
---@return nearfield.Found
function result.new(sampler)
  local view, goal = views.new(sampler, #sampler.trials, {}), sampler.goal
  local runs, notes = runs_of(sampler)
  local found = setmetatable({ runs = runs, notes = notes, names = sampler.domain.names, view = view, facts = {},
    stopped = sampler.stopped, settled = sampler:settled() ~= nil, spent = sampler.settings.cost and sampler.spent,
  }, metatable)
  if view.measured and not view.varies and #view.y > 1 then
    notes[#notes + 1] = ("every good run gave %s, so the runs only fill space"):format(summary.value(view.y[1]))
  end
  local facts = view.measured and goal.report and goal.report(view, found) or {}
  facts[#facts + 1] = found.spent and { "cost", summary.value(found.spent) }
  facts[#facts + 1] = found.stopped and { "stopped", found.stopped }
  found.facts = facts
  return found
end

require("nearfield.methods").guard("found", Found)

return result
