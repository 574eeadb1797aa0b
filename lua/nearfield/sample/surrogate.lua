--- Kriging of what the runs measured: values, known errors, and bounds.
local arrays = require "nearfield.data.array"
local krige = require "nearfield.gp.krige"
local normal = require("nearfield.data.random").normal

local surrogates = {}

-- Past this many sites, parameters are estimated only each time that the sites have grown by a share.
local ALWAYS_ESTIMATED, GROWTH = 200, 1.1
-- A bound that takes less than this share off the variance tells nothing.
local LEAST_NARROWING = 1e-3

--- What a run says of the output. With a `side`, the output lies below (-1) or above (1) the value.
---@class nearfield.Measurement
---@field value number
---@field error? number a standard deviation
---@field side? integer

---@class nearfield.Measured
---@field x nearfield.Array|nearfield.Frame
---@field y nearfield.Array
---@field noise? nearfield.Array variances
---@field sides nearfield.Array 0 for a value

--- The density of the standard normal law.
---@param z nearfield.Array
---@return nearfield.Array
function surrogates.density(z)
  return (z * z * -0.5):exp() / math.sqrt(2 * math.pi)
end

--- Adds the noisy value that leaves the mean and variance at a point as a bound there would.
---@param model nearfield.Kriging
---@param point nearfield.Array|nearfield.Frame one row
---@param bound number
---@param side integer
local function add_bound(model, point, bound, side)
  local mean, variance = model:predict(point)
  local sd = math.sqrt(variance[1])
  if sd == 0 then return end
  local z = math.max(side * (mean[1] - bound) / sd, -30)
  local shift = surrogates.density(arrays.array { z })[1] / normal.cdf(z)
  local narrowing = shift * (shift + z)
  if narrowing < LEAST_NARROWING then return end
  model:add(point, { mean[1] + side * sd * shift / narrowing }, { noise = variance[1] * (1 / narrowing - 1) })
end

---@param who string
---@param measured nearfield.Measured
---@param rows nearfield.Array
---@param given table
---@return nearfield.Kriging
local function fit_rows(who, measured, rows, given)
  local settings, count = krige.schema:check(given, who), #rows
  if count > ALWAYS_ESTIMATED then
    count = math.floor(ALWAYS_ESTIMATED * GROWTH ^ math.floor(math.log(count / ALWAYS_ESTIMATED, GROWTH)))
  end
  local first = rows:slice(1, count)
  settings.noise = measured.noise and measured.noise:take(first) or settings.noise
  local model = krige.fit(who, measured.x:take(first), measured.y:take(first), settings)
  if count == #rows then return model end
  local rest = rows:slice(count + 1, #rows)
  local noise = measured.noise and measured.noise:take(rest)
  return model:add(measured.x:take(rest), measured.y:take(rest), { noise = noise })
end

--- Values set the parameters, and bounds are then taken in one by one. Until values vary, bounds stand in for them.
---@param who string
---@param measured nearfield.Measured
---@param given table options of `nf.krige`
---@return nearfield.Kriging
function surrogates.fit(who, measured, given)
  local is_value = measured.sides:eq(0)
  local values = measured.y:take(is_value)
  if #values < 3 or values:min() == values:max() then
    return fit_rows(who, measured, arrays.sequence(#measured.y), given)
  end
  local model = fit_rows(who, measured, is_value:find(), given)
  for _, row in ipairs((~is_value):find()) do
    add_bound(model, measured.x:slice(row, row), measured.y[row], measured.sides[row])
  end
  return model
end

--- The variance of the error that one more run would have.
---@param model nearfield.Kriging
---@return number
function surrogates.noise(model)
  return model.noise + (model.observed.noise and model.observed.noise:quantile(0.25) or 0)
end

--- A copy of a model that has been told its own mean at some points.
---@param model nearfield.Kriging
---@param points nearfield.Array
---@return nearfield.Kriging
function surrogates.believing(model, points)
  local noise = model.observed.noise and surrogates.noise(model) - model.noise
  return model:copy():add(points, (model:predict(points, { variance = false })), { noise = noise })
end

return surrogates
