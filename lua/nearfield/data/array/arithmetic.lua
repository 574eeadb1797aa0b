--- Operators and methods that work on each value of an array.
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"

---@class nearfield.Array
local Array = native.methods
local elementwise, metatable = native.elementwise, native.metatable

local OPERATORS = {
  add = "add", sub = "subtract", mul = "multiply", div = "divide", mod = "modulo", pow = "power",
  idiv = "floor_divide", unm = "negate", band = "and", bor = "or", bxor = "xor", bnot = "not",
}
local METHODS = {
  "abs", "sign", "floor", "ceil", "round", "sqrt", "exp", "log", "log10", "sin", "cos", "tan", "asin", "acos",
  "sinh", "cosh", "tanh", "isnan", "isfinite", "minimum", "maximum", "lt", "le", "gt", "ge", "eq", "ne",
  "choose",
}

for event, name in pairs(OPERATORS) do metatable["__" .. event] = elementwise[name] end
for _, name in ipairs(METHODS) do rawset(Array, name, elementwise[name]) end

-- Lua turns the result of < into one boolean, so it cannot give a mask.
function metatable.__lt()
  errors.raise("array", "compare arrays with a:lt(b), a:le(b), a:gt(b) or a:ge(b), which give masks")
end
metatable.__le = metatable.__lt

--- The arc tangent of each value, or of each value over `x` in the right quadrant, as `math.atan`.
---@param x? nearfield.Operand
---@return nearfield.Array
function Array:atan(x)
  return elementwise.atan2(self, x or 1)
end

--- Each value moved into the range from `low` to `high`.
---@param low nearfield.Operand
---@param high nearfield.Operand
---@return nearfield.Array
function Array:clamp(low, high)
  return self:maximum(low):minimum(high)
end

--- Whether another array has the same shape and values.
---@param other any
---@return boolean
function Array:equals(other)
  if getmetatable(other) ~= metatable or other:is_matrix() ~= self:is_matrix() then return false end
  return #other == #self and select(2, other:shape()) == select(2, self:shape()) and self:eq(other):all()
end
