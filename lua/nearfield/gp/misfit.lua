--- Ways in which the likeliest fit can be wrong, and the tests that expose them.
local layouts = require "nearfield.gp.layout"
local neighborhoods = require "nearfield.gp.neighborhoods"
local problem = require "nearfield.gp.problem"
local state = require "nearfield.gp.state"

local misfit = {}

local NEIGHBORS, PROBES = 30, 32
-- A quarter of all normal errors lie within this many standard deviations.
local NEAR, NEAR_SHARE = 0.3186, 0.25
local LEAST_EXCESS, MOST_ERROR_RATIO, MOST_VARIANCE_RATIO = 4, 0.95, 2

--- The sizes of the leave-one-out errors at a peak.
---@param stage nearfield.Stage
---@param peak nearfield.Peak
---@return nearfield.Array
function misfit.misses(stage, peak)
  local who, all = stage.context.who, stage.sites
  local mean = state.new(who, all, problem.parameters(peak), stage.conditioning and NEIGHBORS):leave_one_out(who)
  return (mean - all.trend.offset - all.values):abs()
end

--- Whether the noise of one peak is only its misfit at a jump or a kink. No predictor comes nearer to noisy values
--- than the noise lets it, so the exact peak must do that far too often. It must also miss by less on average, which
--- it does not if the noise is real but uneven.
---@param stage nearfield.Stage
---@param noisy nearfield.Peak
---@param exact nearfield.Peak
---@return boolean
function misfit.refutes_noise(stage, noisy, exact)
  local misses = misfit.misses(stage, exact)
  local share = misses:lt(NEAR * math.sqrt(problem.parameters(noisy).noise)):mean()
  return share - NEAR_SHARE > LEAST_EXCESS * math.sqrt(NEAR_SHARE * (1 - NEAR_SHARE) / #misses)
    and misses:mean() < MOST_ERROR_RATIO * misfit.misses(stage, noisy):mean()
end

--- Whether a model is less sure between its sites than the spread of their values. On a coarse grid, very long
--- lengths and a huge variance can fit the lines and swing wildly between them.
---@param who string
---@param own nearfield.KrigingState
---@return boolean
function misfit.swings(who, own)
  local points, values = own.sites.points, own.sites.values
  local most = MOST_VARIANCE_RATIO * (values * values):mean()
  if layouts.total_variance(own.parameters.terms) < 10 * most or most == 0 then return false end
  local count = math.min(PROBES, #points // 2)
  local rows = neighborhoods.order(#points, 1)
  local between = 0.59 * points:take(rows:slice(1, count)) + 0.41 * points:take(rows:slice(count + 1, 2 * count))
  return own:predictor(who)(between, { variance = true }).variance:mean() > most
end

return misfit
