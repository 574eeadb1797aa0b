--- The arguments of layers as arrays. Unlike the points of an analysis, these may be empty or hold NaN.
--- Arrays are copied, so that a layer keeps the values that it was made from.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local input = {}

--- A number, list, array or frame as an array of numbers.
---@param who string
---@param name string
---@param value any
---@return nearfield.Array
function input.numbers(who, name, value)
  if type(value) == "number" then value = { value } end
  options.argument(who, value, { name, "array|list|frame" })
  local made, reason = errors.attempt(arrays.array, value, { type = "number" })
  return made or errors.raise(who, "in %s, %s", name, reason)
end

---@param who string
---@param name string
---@param values nearfield.Array|any[]
---@param count integer?
function input.check_count(who, name, values, count)
  if count and #values ~= count then
    errors.raise(who, "%s must have %s, not %d", name, summary.count(count, "row"), #values)
  end
end

--- One number for each of `count` rows. A single number stands for all of them.
---@param who string
---@param name string
---@param value any
---@param count? integer
---@return nearfield.Array
function input.vector(who, name, value, count)
  if type(value) == "number" then return arrays.full(value + 0.0, count or 1) end
  local values = input.numbers(who, name, value)
  local rows, columns = values:shape()
  if columns ~= 1 then errors.raise(who, "%s must have one column, not %d", name, columns) end
  input.check_count(who, name, values, count)
  return values:is_matrix() and values:reshape(rows) or values
end

--- Places in the plane, as n × 2. A flat pair is one place.
---@param who string
---@param name string
---@param value any
---@param count? integer
---@return nearfield.Array
function input.places(who, name, value, count)
  local values = input.numbers(who, name, value)
  local rows, columns = values:shape()
  if rows == 0 or rows == 2 and not values:is_matrix() then
    values = values:reshape(rows // 2, 2)
  elseif columns ~= 2 then
    errors.raise(who, "%s must have two columns, x and y, not %d", name, columns)
  end
  input.check_count(who, name, values, count)
  return values
end

--- The names of a frame's columns, which label the axes unless the figure does.
---@param value any
---@return string[]
function input.names(value)
  return options.class_of(value) == "frame" and value:names() or {}
end

--- Reads the arguments `x, y, options` or `places, options`.
---@param who string
---@return nearfield.Array places
---@return table? options
---@return string[] names
function input.xy(who, first, second, third)
  local is_options = options.class_of(second) == nil and type(second) == "table" and second[1] == nil
    and (next(second) ~= nil or type(first) ~= "table" or next(first) ~= nil)
  if third == nil and (second == nil or is_options) then
    return input.places(who, "the points", first), second, input.names(first)
  end
  local x = input.vector(who, "x", first)
  return arrays.beside { x, input.vector(who, "y", second, #x) }, third,
    { input.names(first)[1], input.names(second)[1] }
end

--- Texts, or numbers written as text.
---@param who string
---@param name string
---@param value any
---@param count? integer
---@return string[]
function input.texts(who, name, value, count)
  if type(value) == "string" then value = { value } end
  options.argument(who, value, { name, "list|array" })
  input.check_count(who, name, value, count)
  local texts, rule = {}, { "each of " .. name, "string|number|boolean" }
  for i = 1, #value do
    local item = value[i]
    texts[i] = summary.value(type(item) == "number" and item or options.argument(who, item, rule))
  end
  return texts
end

--- Labels as whole numbers. Texts are numbered from 1 in alphabetical order.
---@param who string
---@param name string
---@param value any
---@param count integer
---@return nearfield.Array? codes nil if there is no value
---@return string[]? texts those that the codes stand for
function input.codes(who, name, value, count)
  if value == nil then return nil end
  if type(value[1]) ~= "string" then
    local codes = input.vector(who, name, value, count)
    if not (codes:eq(codes:floor()) & codes:abs():le(2 ^ 53)):all() then
      errors.raise(who, "%s must hold whole numbers or texts", name)
    end
    return codes:astype("integer")
  end
  input.check_count(who, name, value, count)
  local texts, code_of, codes = {}, {}, {}
  for i = 1, count do
    local item = value[i]
    if not code_of[item] then
      texts[#texts + 1], code_of[item] = options.argument(who, item, { "each of " .. name, "string" }), 0
    end
  end
  table.sort(texts)
  for code, item in ipairs(texts) do code_of[item] = code end
  for i = 1, count do codes[i] = code_of[value[i]] end
  return arrays.array(codes, { type = "integer" }), texts
end

--- The two ends of a range.
---@param who string
---@param name string
---@param value any
---@param log? boolean
---@return number[]?
function input.range(who, name, value, log)
  if value == nil then return nil end
  local label = ('option "%s"'):format(name)
  local range = input.vector(who, label, value):totable()
  local low, high = range[1], range[2]
  if #range ~= 2 or not (low < high or low > high and low < math.huge and high > -math.huge) then
    errors.raise(who, "%s must be two different numbers, such as { 0, 1 }", label)
  end
  if log and (low <= 0 and low > -math.huge or high <= 0) then
    errors.raise(who, "%s must be above 0 on a logarithmic scale", label)
  end
  return range
end

return input
