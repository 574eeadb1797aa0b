--- Outputs that span decades hide their small values from a model, so their long tail is drawn in by a logarithm.

local taming = {}

-- The quantiles of the values at which the logarithm may set in, and the log-likelihood that it must gain.
local KNEES, PRICE = { 0.75, 0.25 }, 5

--- A model on the likeliest scale. Every scale rises with the values, and has slope 1 at their short end.
---@param view nearfield.SampleView
---@param sign integer 1 if the long tail is the upper one
---@param level? number a value that the scale must hold too
---@return nearfield.Kriging model
---@return fun(values: nearfield.Array): nearfield.Array rescale
function taming.fit(view, sign, level)
  local best, measured = view:fit(), assert(view.measured)
  local function rescale(values) return values end
  if measured.noise or measured.sides:ne(0):any() or type(view.sampler.settings.noise) == "number" then
    return best, rescale
  end
  local least = math.min((view.y * sign):min(), level and level * sign or math.huge)
  local heights, highest = view.y * sign - least, best.loglik + PRICE
  -- With its knee at the least value, the scale is the plain logarithm.
  for _, knee in ipairs { heights:quantile(KNEES[1]), heights:quantile(KNEES[2]), level and least } do
    if knee > 1e-100 * heights:max() then
      local function logs(values) return (1 + (values * sign - least) / knee):log() end
      local function scale(values) return (least + knee * logs(values)) * sign end
      local model = view:fit(nil, scale(view.y))
      local likelihood = model.loglik - logs(view.y):sum()
      if likelihood > highest then best, rescale, highest = model, scale, likelihood end
    end
  end
  return best, rescale
end

return taming
