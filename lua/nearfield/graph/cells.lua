--- The sizes of a grid's cells, in the data's units.
local arrays = require "nearfield.data.array"

local cells = {}

-- Past this ratio of its sides, a cell has no link within a cosine of 0.8 of some directions.
local LONGEST = 3.4

--- The position of each line of an axis, with one more beyond each end.
---@param on nearfield.Objects on a grid
---@param j integer
---@return nearfield.Array
function cells.lines(on, j)
  local axis = on:grid().axes[j]
  if axis.even then return arrays.sequence(-1, axis.lines) * axis.step + axis.origin end
  local at = on.points:column(j):reduce(on:grid().points:column(j) + 1, "min")
  local count, period = #at, axis.period == #at and on.periods[j]
  return arrays.stack { { period and at[count] - period or 2 * at[1] - at[2] }, at,
    { period and at[1] + period or 2 * at[count] - at[count - 1] } }
end

--- The width of the cells on each line of an axis. A single line is infinitely wide: nothing crosses it.
---@param on nearfield.Objects
---@param j integer
---@return nearfield.Array
local function widths_along(on, j)
  if on:grid().axes[j].lines == 1 then return arrays.full(math.huge, 1) end
  local at = cells.lines(on, j)
  return (at:slice(3, -1) - at:slice(1, -3)) / 2
end

--- Whether the objects lie on a grid with cells so long that their links miss some directions.
---@param on nearfield.Objects
---@return boolean
function cells.are_long(on)
  local grid, least, most, ratio = on:grid(), math.huge, 0, 1
  for j, axis in ipairs(grid and grid.axes or {}) do
    if axis.lines > 1 then
      local widths = not axis.even and widths_along(on, j)
      local low, high = widths and widths:min() or axis.step, widths and widths:max() or axis.step
      ratio = math.max(ratio, high / least, most / low)
      least, most = math.min(least, low), math.max(most, high)
    end
  end
  return ratio > LONGEST
end

--- A vector at each object, in steps of the grid there.
---@param on nearfield.Objects on a grid
---@param vectors nearfield.Array
---@return nearfield.Array
function cells.in_steps(on, vectors)
  local widths = {}
  for j = 1, on.dimension do widths[j] = widths_along(on, j):take(on:grid().points:column(j) + 1) end
  return vectors:reshape(#on, on.dimension) / arrays.beside(widths)
end

return cells
