--- Outputs that span decades hide their small values from a model, so their long tail is drawn in by a logarithm.
local arrays = require "nearfield.data.array"

local taming = {}

-- The quantiles of the values at which the logarithm may set in, and the log-likelihood that it must gain.
local KNEES, PRICE = { 0.75, 0.25 }, 5

--- A scale that rises with the values, and has slope 1 at their short end. Nil stands for the values' own.
---@class nearfield.OutputScale
---@field sign integer 1 if the long tail is the upper one
---@field least number the short end, times the sign
---@field knee number the distance from there at which the logarithm sets in

---@param scale nearfield.OutputScale
---@param values nearfield.Array
---@return nearfield.Array
local function logs(scale, values)
  return (1 + (values * scale.sign - scale.least) / scale.knee):log()
end

---@param scale? nearfield.OutputScale
---@param values nearfield.Array
---@return nearfield.Array
function taming.apply(scale, values)
  return scale and (scale.least + scale.knee * logs(scale, values)) * scale.sign or values
end

--- The derivative of `taming.restore`.
---@param scale? nearfield.OutputScale
---@param tamed nearfield.Array
---@return nearfield.Array
function taming.slope(scale, tamed)
  return scale and ((tamed * scale.sign - scale.least) / scale.knee):exp() or arrays.full(1.0, #tamed)
end

--- The inverse of `taming.apply`.
---@param scale? nearfield.OutputScale
---@param tamed nearfield.Array
---@return nearfield.Array
function taming.restore(scale, tamed)
  return scale and (scale.least - scale.knee + scale.knee * taming.slope(scale, tamed)) * scale.sign or tamed
end

--- A model on the likeliest scale.
---@param view nearfield.SampleView
---@param sign integer 1 if the long tail is the upper one
---@param level? number a value that the scale must hold too
---@return nearfield.Kriging model
---@return nearfield.OutputScale? scale
function taming.fit(view, sign, level)
  local best, measured, chosen = view:fit(), assert(view.measured), nil
  if measured.noise or measured.sides:ne(0):any() or type(view.sampler.settings.noise) == "number" then return best end
  local least = math.min((view.y * sign):min(), level and level * sign or math.huge)
  local heights, highest = view.y * sign - least, best.loglik + PRICE
  -- With its knee at the least value, the scale is the plain logarithm.
  for _, knee in ipairs { heights:quantile(KNEES[1]), heights:quantile(KNEES[2]), level and least } do
    if knee > 1e-100 * heights:max() then
      local scale = { sign = sign, least = least, knee = knee }
      local model = view:fit(nil, taming.apply(scale, view.y))
      local likelihood = model.loglik - logs(scale, view.y):sum()
      if likelihood > highest then best, chosen, highest = model, scale, likelihood end
    end
  end
  return best, chosen
end

return taming
