--- A goal from a score that the user writes.
local errors = require "nearfield.errors"
local goals = require "nearfield.sample.goal"
local options = require "nearfield.options"

local score = {}

local WHO = "nf.goal.score"

--- Runs where a function of the model's mean and standard deviation is greatest.
--- It gets a vector of each, and a table with a vector for each parameter, and returns a vector.
---@param rate fun(mean: nearfield.Array, sd: nearfield.Array, p: table<string, nearfield.Array>): nearfield.Array
---@return nearfield.Goal
function score.score(rate)
  options.argument(WHO, rate, { "the score", "function" })
  local function propose(view)
    local point, best = view:best(function(points)
      local mean, variance = view.believer:predict(points)
      local at, parameters = view.domain:to_user(points), {}
      for j, name in ipairs(view.domain.names) do parameters[name] = at:column(j) end
      local scores = rate(mean, variance:sqrt(), parameters)
      if type(scores) == "table" and not options.class_of(scores) then
        scores = require("nearfield.data.array").array(scores)
      end
      if options.class_of(scores) ~= "array" or scores:is_matrix() or #scores ~= #points then
        errors.raise(WHO, "the score must return a vector with a value for each point, not %s", errors.describe(scores))
      end
      return scores:astype("number")
    end)
    return point, ("the score is greatest here: %.4g"):format(best)
  end
  return goals.define { name = "a score", propose = propose }
end

return score
