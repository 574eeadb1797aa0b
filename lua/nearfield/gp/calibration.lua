--- How far a model's intervals must be stretched, going by its leave-one-out errors.
local arrays = require "nearfield.data.array"
local nf = require "nearfield"
local sites = require "nearfield.gp.sites"
local state = require "nearfield.gp.state"

local calibration = {}

-- The parameters were fitted to the sites that are left out, which flatters the errors: by a constant factor, plus
-- a cost for each parameter per site. Both were set on the functions of the accuracy study and as many others.
local EXACT_WIDENING, EXACT_COST, NOISY_WIDENING, NOISY_COST = 1.05, 3, 1.15, 0.2
local TAIL_POWER, LEFT_OUT_LINES = 0.25, 8

--- The leave-one-out errors in their own standard deviations, where those are finite.
---@param model nearfield.Kriging
---@return nearfield.Array
function calibration.scores(model)
  local own, left = model.state, model.left_out
  local scores = (own.sites.values + own.process.offset - left.mean) / left.variance:sqrt()
  return scores:take(scores:isfinite())
end

--- On a grid, the rest of a site's lines give it away, and say nothing of what lies between the lines.
--- So whole lines are left out instead.
---@param model nearfield.Kriging
---@return nearfield.Array? scores, integer? lines in all
local function line_scores(model)
  local who, own, scores, count = "model:interval", model.state, {}, 0
  local lines = model.noise == 0 and not own.sites.known_noise and sites.grid_lines(own.sites, model.dimension)
  if not lines then return nil end
  for column = 1, model.dimension do
    local places = lines[column] or {}
    count = count + #places
    for line = 2, #places - 1, math.max(1, (#places * model.dimension) // LEFT_OUT_LINES) do
      local is_out = own.sites.points:column(column):eq(places[line])
      local others = state.new(who, sites.subset(own.sites, ~is_out), own.parameters, own.neighbors)
      local found = others:predictor(who)(own.sites.points:take(is_out), { variance = true })
      scores[#scores + 1] = (own.sites.values:take(is_out) + own.process.offset - found.mean) / found.variance:sqrt()
    end
  end
  scores = arrays.stack(scores)
  return scores:take(scores:isfinite()), count
end

--- The factor on the predicted standard deviation. It is 1 unless the variance was estimated.
---@param model nearfield.Kriging
---@return number
function calibration.factor(model)
  if model.recipe.terms[1].variance or model.report.is_flat then return 1.0 end
  local scores, lines = line_scores(model)
  scores = scores or calibration.scores(model)
  if #scores == 0 then return 1.0 end
  local squares, count, estimated = scores * scores, lines or #scores, model.report.estimated
  -- Three imagined normal scores steady the moments.
  local square = (squares:mean() * count + 3) / (count + 3)
  -- Heavy tails mean that the function is rougher in places than one kernel allows.
  local kurtosis = ((squares * squares):mean() * count + 9) / (count + 3) / square ^ 2
  -- A grid holds more evidence than its lines, and less than its sites.
  local evidence = math.sqrt(count * #model.state.sites.values)
  local flattery = model.noise > 0 and NOISY_WIDENING + NOISY_COST * estimated / evidence
    or EXACT_WIDENING + EXACT_COST * (estimated + 1) / evidence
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
