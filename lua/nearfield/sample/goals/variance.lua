--- The goal of a model that is accurate everywhere.
local goals = require "nearfield.sample.goal"
local options = require "nearfield.options"
local cube = require "nearfield.study.cube"
local summary = require "nearfield.summary"

local variance = {}

local CHECKED_POINTS, STEADY_RUNS, USUAL_SHARE = 2048, 3, 0.02

local SCHEMA = options.schema("nf.goal.variance", {
  { "tolerance", "number", above = 0, help = "settled below this standard deviation (default: 2% of the values')" },
})

--- The largest standard deviation of the model where runs succeed.
---@param view nearfield.SampleView
---@return number
local function largest_sd(view)
  local points = view.domain:snap(cube.sobol(CHECKED_POINTS, view.dimension))
  local _, variances = view.model:predict(points)
  return math.sqrt(view:is_safe(points):choose(variances, 0.0):max()) * view.model.calibration
end

--- Runs where the model's variance is largest.
---@param given? { tolerance: number? }
---@return nearfield.Goal
function variance.variance(given)
  local settings = SCHEMA:check(given)
  return goals.define {
    name = "an accurate model",
    propose = function(view)
      local point, most = view:best(function(points) return (select(2, view.believer:predict(points))) end)
      return point, ("the model is least sure here: sd %.3g"):format(math.sqrt(most))
    end,
    settled = function(view)
      local tolerance = settings.tolerance or USUAL_SHARE * view.y:std()
      for back = 0, STEADY_RUNS - 1 do
        local earlier = view:earlier(back)
        if not earlier or largest_sd(earlier) > tolerance then return nil end
      end
      return ("the model's sd is below %.3g everywhere"):format(tolerance)
    end,
    report = function(view, found)
      found.largest_sd = largest_sd(view)
      return { { "largest sd", summary.value(found.largest_sd) },
        { "leave-one-out error", summary.value(view.model.loo_rmse) } }
    end,
  }
end

return variance
