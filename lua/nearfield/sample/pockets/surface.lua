--- A kriging model as the pocket finder sees it: over the unit cube, and perhaps of warped values.
local arrays = require "nearfield.data.array"
local warps = require "nearfield.sample.pockets.warp"

local surfaces = {}

-- Rows of one covariance matrix, of which only the blocks along the diagonal are read.
local BLOCK = 64

---@class nearfield.Surface
---@field model nearfield.Kriging
---@field dimension integer
---@field warp nearfield.Warp from the user's values to the model's
---@field low? nearfield.Array with `width`, where the cube lies among the model's inputs
---@field width? nearfield.Array
local Surface = {}
Surface.__index = Surface

---@param model nearfield.Kriging
---@param about { warp: nearfield.Warp?, low: nearfield.Array?, width: nearfield.Array? }
---@return nearfield.Surface
function surfaces.new(model, about)
  return setmetatable({ model = model, dimension = model.dimension, warp = about.warp or warps.NONE,
    low = about.low, width = about.width }, Surface)
end

---@param points nearfield.Array of the cube
---@return nearfield.Array
function Surface:inputs(points)
  return self.low and points * self.width + self.low or points
end

---@return nearfield.Array sites those of the data, moved into the cube
function Surface:sites()
  local x = self.model.x
  return (self.low and (x - self.low) / self.width or x):clamp(0, 1)
end

---@param points nearfield.Array
---@return nearfield.Array
function Surface:mean(points)
  return (self.model:predict(self:inputs(points), { variance = false }))
end

---@param points nearfield.Array
---@return nearfield.Array mean, nearfield.Array gradient
function Surface:slope(points)
  local gradient, _, mean = self.model:gradient(self:inputs(points), { variance = false })
  return mean, self.width and gradient * self.width or gradient
end

--- For stars of `size` rows each, how far each row lies above the first of its star, and the sd of that.
---@param stars nearfield.Array
---@param size integer
---@return nearfield.Array rise, nearfield.Array sd a row for each star
function Surface:rises(stars, size)
  local count, step, variances = #stars // size, math.max(BLOCK // size, 1) * size, {}
  for first = 1, #stars, step do
    local block = stars:slice(first, math.min(first + step - 1, #stars))
    local n, row = #block, arrays.sequence(0, #block - 1)
    local flat, hub = self.model:covariance(self:inputs(block)):reshape(n * n), row // size * size
    variances[#variances + 1] = flat:take(row * (n + 1) + 1) + flat:take(hub * (n + 1) + 1)
      - 2 * flat:take(hub * n + row + 1)
  end
  local mean = self:mean(stars):reshape(count, size)
  local sd = arrays.stack(variances):maximum(0):sqrt():reshape(count, size)
  return mean - mean:column(1):as_column(), sd:maximum(1e-300)
end

return surfaces
