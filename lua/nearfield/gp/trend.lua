--- The basis functions of a trend: products of at most two standardised columns.
local arrays = require "nearfield.data.array"

local trend = {}

trend.DEGREES = { constant = 0, linear = 1, quadratic = 2 }

---@class nearfield.Trend
---@field pairs integer[][] the two columns of each basis function, 0 for none
---@field monomials? nearfield.Array the same for the engine; nil under a known mean
---@field centers nearfield.Array
---@field scales nearfield.Array
---@field offset number the known mean, or a value near the data that is taken off to keep digits

---@param recipe nearfield.KrigingRecipe
---@return integer[][]
local function list_pairs(recipe)
  if recipe.mean then return {} end
  local list, dimension, degree = { { 0, 0 } }, recipe.columns.dimension, trend.DEGREES[recipe.trend]
  for i = degree > 0 and 1 or dimension + 1, dimension + recipe.columns.extra do list[#list + 1] = { i, 0 } end
  for i = 1, degree > 1 and dimension or 0 do
    for j = i, dimension do list[#list + 1] = { i, j } end
  end
  return list
end

---@param recipe nearfield.KrigingRecipe
---@param observed nearfield.Observations
---@return nearfield.Trend
function trend.new(recipe, observed)
  local list, low, high = list_pairs(recipe), observed.x:min("columns"), observed.x:max("columns")
  local half = (high - low) / 2
  local y = observed.y
  return { pairs = list, monomials = list[1] and (arrays.array(list) - 1):astype("integer"), centers = low + half,
    scales = half:gt(0):choose(half, 1.0), offset = recipe.mean or y:min() == y:max() and y[1] or y:mean() }
end

--- The values less their least-squares trend.
---@param basis nearfield.Trend
---@param x nearfield.Array
---@param values nearfield.Array
---@return nearfield.Array
function trend.residuals(basis, x, values)
  if #basis.pairs <= 1 then return values end
  local standard, columns = arrays.beside { arrays.full(1.0, #x), (x - basis.centers) / basis.scales }, {}
  for k, pair in ipairs(basis.pairs) do columns[k] = standard:column(pair[1] + 1) * standard:column(pair[2] + 1) end
  local design = arrays.beside(columns)
  return values - design:dot(design:solve(values))
end

--- The coefficients of the plain products of the user's columns, from those of the basis functions.
---@param basis nearfield.Trend
---@param coefficients nearfield.Array
---@return number[]
function trend.in_user_units(basis, coefficients)
  local beta, place = { basis.offset }, { [0] = 1 }
  for k, pair in ipairs(basis.pairs) do
    beta[k] = beta[k] or 0.0
    if pair[1] > 0 and pair[2] == 0 then place[pair[1]] = k end
  end
  for k, pair in ipairs(basis.pairs) do
    local i, j, size = pair[1], pair[2], coefficients[k] / (basis.scales[pair[1]] or 1) / (basis.scales[pair[2]] or 1)
    beta[k] = beta[k] + size
    if j > 0 then
      beta[place[i]] = beta[place[i]] - size * basis.centers[j]
      beta[place[j]] = beta[place[j]] - size * basis.centers[i]
      beta[1] = beta[1] + size * basis.centers[i] * basis.centers[j]
    elseif i > 0 then
      beta[1] = beta[1] - size * basis.centers[i]
    end
  end
  return beta
end

return trend
