--- How far a model's intervals must be stretched, going by its leave-one-out errors.
local arrays = require "nearfield.data.array"
local nf = require "nearfield"

local calibration = {}


--- The leave-one-out errors in their own standard deviations, where those are finite.
---@param model nearfield.Kriging
---@return nearfield.Array
function calibration.scores(model)
  local own, left = model.state, model.left_out
  local scores = (own.sites.values + own.process.offset - left.mean) / left.variance:sqrt()
  return scores:take(scores:isfinite())
end

--- The factor on the predicted standard deviation. It is 1 unless the variance was estimated.
---@param model nearfield.Kriging
---@return number
function calibration.factor(model)
  if model.recipe.terms[1].variance or model.report.is_flat then return 1.0 end
  local scores, estimated = calibration.scores(model), model.report.estimated
  local count = #scores
  if count == 0 then return 1.0 end
  -- A few imagined scores of 1 steady the estimate.
  local square = ((scores * scores):sum() + 3) / (count + 3)
  -- The parameters were fitted to the sites that are left out, which flatters the errors.
  return math.sqrt(square) * (1 + 2.5 * (estimated + 1) / count)
end

--- Half the width of the intervals around predictions with these variances.
---@param model nearfield.Kriging
---@param variance nearfield.Array
---@param level number
---@param with_noise? boolean
---@return nearfield.Array
function calibration.half_width(model, variance, level, with_noise)
  local noise = with_noise and model.noise + (model.observed.noise or arrays.zeros(1)):mean() or 0
  return (variance * model.calibration ^ 2 + noise):sqrt() * nf.normal.quantile((1 + level) / 2)
end

return calibration
