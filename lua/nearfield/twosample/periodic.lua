--- Columns that wrap around, such as an azimuth.
local nf = require "nearfield"

local periodic = {}

--- Moves each value of a periodic column by whole periods, into the one that starts at `low`.
---@param points nearfield.Array
---@param periods nearfield.Array? one for each column, 0 where it has none
---@param low nearfield.Array one for each column
---@return nearfield.Array
function periodic.wrap(points, periods, low)
  if not periods then return points end
  return points - ((points - low) / periods:gt(0):choose(periods, math.huge)):floor() * periods
end

--- Moves each value of a periodic column to within half a period of the column's circular mean, so that nothing
--- depends on where the circle was cut.
---@param points nearfield.Array those that fix the mean
---@param periods nearfield.Array?
---@return fun(points: nearfield.Array): nearfield.Array
---@return nearfield.Array means 0 for other columns
function periodic.centering(points, periods)
  local means = nf.zeros((select(2, points:shape())))
  for j, period in ipairs(periods or {}) do
    if period > 0 then
      local first, angle = points:get(1, j), points:column(j) * (2 * math.pi / period)
      local mean = period * math.atan(angle:sin():mean(), angle:cos():mean()) / (2 * math.pi)
      -- The turn nearest to the data, so that most values stay as they are.
      means[j] = mean + ((first - mean) / period + 0.5) // 1 * period
    end
  end
  local low = means - (periods or 0) / 2
  return function(x) return periodic.wrap(x, periods, low) end, means
end

return periodic
