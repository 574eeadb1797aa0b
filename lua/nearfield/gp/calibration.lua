--- How far a model's intervals must be stretched, going by its leave-one-out errors.
local arrays = require "nearfield.data.array"
local nf = require "nearfield"

local calibration = {}

-- The parameters were fitted to the sites that are left out, which flatters the errors: by a constant factor, plus
-- a cost for each parameter per site. Both were set on the functions of the accuracy study and as many others.
local EXACT_WIDENING, EXACT_COST, NOISY_WIDENING, NOISY_COST = 1.05, 3, 1.15, 0.2
local TAIL_POWER = 0.25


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
  local flattery = model.noise > 0 and NOISY_WIDENING + NOISY_COST * estimated / count
    or EXACT_WIDENING + EXACT_COST * (estimated + 1) / count
  -- Heavy tails mean that the function is rougher in places than one kernel allows.
  local kurtosis = ((scores * scores):norm() ^ 2 + 9) / (count + 3) / square ^ 2
  return math.sqrt(square) * flattery * math.min(math.max(kurtosis / 3, 1), 8) ^ TAIL_POWER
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
