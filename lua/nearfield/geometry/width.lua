--- The method `width` of hulls and regions.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local points = require "nearfield.data.points"

local width = {}

---@class nearfield.Objects
--- The extent of each hull or region along a direction.
---@field width fun(self: nearfield.Objects, direction: nearfield.Values, given?: table): nearfield.Array

local SCHEMA = options.schema("objects:width", {
  { "through", "list|array", help = "a point: measure only along the line through it (in the plane)" },
})

---@param value any
---@param label string
---@param dimension integer
---@return nearfield.Array
local function read_vector(value, label, dimension)
  local vector = points.values(value, SCHEMA.who, label)
  if #vector ~= dimension then
    errors.raise(SCHEMA.who, "%s must have %d coordinates, not %d", label, dimension, #vector)
  end
  return vector
end

--- The length of a line that is inside each object: where it leaves, less where it enters.
---@param regions nearfield.Objects
---@param unit nearfield.Array
---@param through nearfield.Array
---@return nearfield.Array
local function chords(regions, unit, through)
  local outlines = regions:outlines() or errors.raise(SCHEMA.who, 'option "through" needs shapes in the plane')
  local steps, last = outlines.points - through, outlines.sizes:cumsum()
  local along, across = (steps * unit):sum("rows"), (steps * { -unit[2], unit[1] }):sum("rows")
  local following = arrays.sequence(#steps) + 1
  following:put(last, last - outlines.sizes + 1)
  local from = across:gt(0):ne(across:take(following):gt(0)):find()
  local to = following:take(from)
  local share = across:take(from) / (across:take(from) - across:take(to))
  local crossings = along:take(from) + share * (along:take(to) - along:take(from))
  local owners = outlines.owners:take((from - 1):locate(last) + 1)
  return across:take(to):gt(0):choose(crossings, -crossings):reduce(owners, "sum", #regions)
end

--- Makes the method for objects that are each the span of some boxes, or of some points.
---@param owners nearfield.Array the object of each, or 0
---@param low nearfield.Array
---@param high nearfield.Array the same as `low` for points
---@return fun(regions: nearfield.Objects, direction: nearfield.Values, given: table?): nearfield.Array
function width.method(owners, low, high)
  return function(regions, direction, given)
    local unit, through = read_vector(direction, "the direction", regions.dimension), SCHEMA:check(given).through
    if unit:norm() == 0 then errors.raise(SCHEMA.who, "the direction must not be zero") end
    unit = unit / unit:norm()
    if through then return chords(regions, unit, read_vector(through, 'option "through"', regions.dimension)) end
    local a, b = low * unit, high * unit
    local span = a:maximum(b):sum("rows"):reduce(owners, "max", #regions)
      - a:minimum(b):sum("rows"):reduce(owners, "min", #regions)
    return span:ge(0):choose(span, 0)
  end
end

return width
