--- Many descents on a surface's mean at once, by projected gradients with Barzilai and Borwein's steps.
local arrays = require "nearfield.data.array"

local descent = {}

-- In widths of the domain. Short steps keep a descent in its basin.
local FIRST_STEP, LONGEST_STEP, RESTING = 0.02, 0.06, 2e-5
local TINY = 1e-300

---@param surface nearfield.Surface
---@param at nearfield.Array
---@param low nearfield.Array|number
---@param high nearfield.Array|number
---@param across? nearfield.Array
---@return nearfield.Array value, nearfield.Array gradient without the parts that a bound or `across` forbids
local function free_slope(surface, at, low, high, across)
  local value, gradient = surface:slope(at)
  if across then gradient = gradient - across * (gradient * across):sum("rows"):as_column() end
  return value, ((at:le(low) & gradient:gt(0)) | (at:ge(high) & gradient:lt(0))):choose(0, gradient)
end

--- Takes each row downhill.
---@param surface nearfield.Surface
---@param starts nearfield.Array
---@param how { steps: integer, low: nearfield.Array?, high: nearfield.Array?, across: nearfield.Array? } bounds for
---each row, in place of the cube's; and a unit vector for each row, along which it may not move
---@return nearfield.Array ends, nearfield.Array values
function descent.run(surface, starts, how)
  local at, low, high = starts, how.low or 0, how.high or 1
  local value, gradient = free_slope(surface, at, low, high, how.across)
  local norm = gradient:norm("rows") + TINY
  local length = arrays.full(FIRST_STEP, #at)
  for step = 1, how.steps do
    local tried = (at - gradient / norm:as_column() * length:as_column()):maximum(low):minimum(high)
    local new_value, new_gradient = free_slope(surface, tried, low, high, how.across)
    local move, change, is_lower = tried - at, new_gradient - gradient, new_value:lt(value)
    local moved, bend = move:norm("rows"), (move * change):sum("rows")
    if moved:max() < RESTING then break end
    local keep = is_lower:as_column()
    at, gradient = keep:choose(tried, at), keep:choose(new_gradient, gradient)
    value, norm = value:minimum(new_value), gradient:norm("rows") + TINY
    -- The long and the short estimate in turn get along narrow valleys quicker than either.
    local rate = step % 2 == 1 and moved * moved / bend or bend / (change * change):sum("rows")
    local next_length = bend:gt(0):choose(rate * norm, 3 * moved):minimum(LONGEST_STEP)
    length = is_lower:choose(next_length, next_length:minimum(0.4 * moved))
  end
  return at, value
end

-- Descents that share a cell after so many steps go on as one. Cells are in tolerances.
local STAGES = { { steps = 8, cell = 1 }, { steps = 12, cell = 0.6 }, { steps = 25, cell = 0.4 },
  { steps = 60, cell = 0.4 } }

--- The minima that the starts drain to.
---@param surface nearfield.Surface
---@param starts nearfield.Array
---@param tolerance number
---@return nearfield.Array minima lowest first
---@return nearfield.Array values
---@return nearfield.Array labels the minimum of each start
function descent.drain(surface, starts, tolerance)
  local at, labels = starts, arrays.sequence(#starts)
  local values
  for _, stage in ipairs(STAGES) do
    at, values = descent.run(surface, at, stage)
    local order = values:order()
    local cells, firsts = (at:take(order) / (stage.cell * tolerance)):round():groups()
    local kept = order:take(firsts)
    at, values, labels = at:take(kept), values:take(kept), cells:take(order:order()):take(labels)
  end
  return at, values, labels
end

return descent
