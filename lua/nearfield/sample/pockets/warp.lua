--- Rising functions of the values. They move no minimum, and one of them often suits a Gaussian process far better.
local warps = {}

-- How far beyond the values a logarithm's pole lies, in their range: from a mild warp to a strong one.
local GAPS = { 0.3, 0.05, 0.01 }
-- In log-likelihood: what a warp must gain, and how far behind a mild one rules out the stronger ones.
local PRICE, HOPELESS = 1, 5

---@class nearfield.Warp
---@field side integer 1 flattens peaks, -1 flattens wells, and 0 does nothing
---@field gap? number
---@field apply fun(y: nearfield.Array): nearfield.Array
---@field undo fun(z: nearfield.Array): nearfield.Array

---@param y nearfield.Array
---@return nearfield.Array
local function same(y) return y end

---@type nearfield.Warp
warps.NONE = { side = 0, apply = same, undo = same }

---@param y nearfield.Array
---@param side integer
---@param gap number
---@return nearfield.Warp
local function logarithm(y, side, gap)
  local edge, offset = side > 0 and y:min() or y:max(), gap * (y:max() - y:min())
  return { side = side, gap = gap,
    apply = function(values) return ((values - edge) * side + offset):log() * side end,
    undo = function(heights) return ((heights * side):exp() - offset) * side + edge end }
end

--- The same kind of warp for other values.
---@param warp nearfield.Warp
---@param y nearfield.Array
---@return nearfield.Warp
function warps.again(warp, y)
  return warp.gap and logarithm(y, warp.side, warp.gap) or warp
end

--- The warp under which the values are likeliest, and its model.
---@param y nearfield.Array not all the same
---@param fit fun(warp: nearfield.Warp): nearfield.Kriging
---@return nearfield.Warp, nearfield.Kriging
function warps.likeliest(y, fit)
  local best, best_model = warps.NONE, fit(warps.NONE)
  local best_score = best_model.loglik + PRICE
  for _, side in ipairs { -1, 1 } do
    local last = -math.huge
    for _, gap in ipairs(GAPS) do
      local warp = logarithm(y, side, gap)
      local model = fit(warp)
      -- The last term is the logarithm of the Jacobian.
      local score = model.loglik - side * warp.apply(y):sum()
      if score < last or score < best_score - HOPELESS then break end
      if score > best_score then best, best_model, best_score = warp, model, score end
      last = score
    end
  end
  return best, best_model
end

return warps
