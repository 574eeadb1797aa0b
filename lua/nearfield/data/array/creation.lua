--- Making, converting and printing arrays.
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"
local options = require "nearfield.options"

---@class nearfield.Array
local Array = native.methods

local creation = {}

---@alias nearfield.Values nearfield.Array|number[]|number[][]|boolean[]

local TYPES = { "number", "integer", "boolean" }
local TYPE_RANKS = { number = 1, integer = 2, boolean = 3 }
local ROWS = { "the number of rows", "integer", min = 0 }
local COLUMNS = { "the number of columns", "integer", min = 0 }

--- Whether a value is an array.
---@param value any
---@return boolean
function creation.is_array(value)
  return getmetatable(value) == native.metatable
end

--- An array itself, or a list or a frame as a new array.
---@param value any
---@param who string the function to name in an error
---@return nearfield.Array
function creation.from(value, who)
  if creation.is_array(value) then return value end
  options.argument(who, value, { "the values", "array|table|frame" })
  if options.class_of(value) ~= "frame" then return native.from_list(value, who) end
  for _, name in ipairs(value:names()) do
    if value:type(name) == "text" then errors.raise(who, 'column "%s" is text; select those with numbers', name) end
  end
  return value:names()[1] and value:matrix() or errors.raise(who, "the frame has no columns")
end

--- Checks the size of a new array.
---@param who string
---@param rows any
---@param columns any nil for a vector
---@return integer rows
---@return integer? columns
function creation.check_size(who, rows, columns)
  return options.argument(who, rows, ROWS), columns ~= nil and options.argument(who, columns, COLUMNS) or nil
end

--- A copy with values of another type. Only whole numbers become integers; zero becomes false.
---@param type nearfield.ArrayType
---@return nearfield.Array
function Array:astype(type)
  options.argument("array:astype", type, { "the type", "string", choices = TYPES })
  local converted = native.convert(self, type)
  if not converted then
    errors.raise("array:astype", "only whole numbers can become integers; use a:round() or a:floor() first")
  end
  return converted --[[@as nearfield.Array]]
end

--- An array of the same values that can be changed on its own.
---@return nearfield.Array
function Array:copy()
  return native.convert(self, self:type()) --[[@as nearfield.Array]]
end

local array_schema = options.schema("nf.array", {
  { "type", "string", choices = TYPES, help = "the type of the values, if not that of the input" },
})

--- A new vector from a flat list, or a matrix from a list of rows or a frame.
---@param values nearfield.Values|table
---@param given? { type?: nearfield.ArrayType }
---@return nearfield.Array
function creation.array(values, given)
  local array = creation.from(values, "nf.array")
  local type = given ~= nil and array_schema:check(given).type or array:type()
  if type == array:type() and options.class_of(values) == nil then return array end
  return array:astype(type)
end

--- A vector or matrix with one value throughout.
---@param value number|boolean
---@param rows integer
---@param columns? integer
---@return nearfield.Array
function creation.full(value, rows, columns)
  if type(value) ~= "number" and type(value) ~= "boolean" then
    errors.raise("nf.full", "the value must be a number, true or false, not %s", errors.describe(value))
  end
  return native.full(type(value), value, creation.check_size("nf.full", rows, columns))
end

--- A vector or a matrix of zeros.
---@param rows integer
---@param columns? integer
---@return nearfield.Array
function creation.zeros(rows, columns)
  return native.full("number", 0, creation.check_size("nf.zeros", rows, columns))
end

--- The integers of `for i = first, last, step`; `nf.sequence(n)` is 1 to n.
---@param first integer
---@param last? integer
---@param step? integer
---@return nearfield.Array
function creation.sequence(first, last, step)
  local who = "nf.sequence"
  if last == nil then first, last = 1, first end
  first = options.argument(who, first, { "the first value", "integer", min = -2 ^ 61, max = 2 ^ 61 })
  last = options.argument(who, last, { "the last value", "integer", min = -2 ^ 61, max = 2 ^ 61 })
  step = options.argument(who, step, { "the step", "integer", default = 1 })
  if step == 0 then errors.raise(who, "the step cannot be 0") end
  return native.counting(math.max(0, (last - first) // step + 1), first, step)
end

--- `count` evenly spaced numbers, with both ends exact.
---@param first number
---@param last number
---@param count integer
---@return nearfield.Array
function creation.linspace(first, last, count)
  local who = "nf.linspace"
  options.argument(who, first, { "the first value", "number" })
  options.argument(who, last, { "the last value", "number" })
  count = options.argument(who, count, { "the count", "integer", min = 1 })
  if count == 1 then return creation.full(first, 1) end
  -- One division at the end makes -1 to 1 in 21 steps symmetric, and each value the nearest to its decimal.
  local values = (native.counting(count, count - 1, -1) * (first + 0.0)
    + native.counting(count, 0, 1) * (last + 0.0)) / (count - 1)
  values[1], values[count] = first, last
  return values
end

--- Checks a list of parts, and finds the type that holds them all.
---@param who string
---@param list any
---@return nearfield.Array[] parts
---@return nearfield.ArrayType
local function gather_parts(who, list)
  options.argument(who, list, { "the parts", "list" })
  if #list == 0 then errors.raise(who, "the list of parts is empty") end
  local parts, rank = {}, #TYPES
  for i = 1, #list do
    parts[i] = creation.from(list[i], who)
    rank = math.min(rank, TYPE_RANKS[parts[i]:type()])
  end
  return parts, TYPES[rank]
end

--- Vectors end to end, or matrices one below the other.
---@param list nearfield.Values[]
---@return nearfield.Array
function creation.stack(list)
  local parts, type = gather_parts("nf.stack", list)
  local rows, is_matrix, width = 0, false, nil
  for i, part in ipairs(parts) do
    local part_rows, columns = part:shape()
    if part_rows > 0 and width and columns ~= width then
      errors.raise("nf.stack", "part %d has %d columns, but those before it have %d", i, columns, width)
    end
    rows, is_matrix = rows + part_rows, is_matrix or part:is_matrix()
    if part_rows > 0 then width = columns end
  end
  local stacked = native.blank(type, rows, is_matrix and (width or select(2, parts[1]:shape())) or nil)
  local row = 0
  for _, part in ipairs(parts) do
    if #part > 0 then native.paste(stacked, part, row, 0) end
    row = row + #part
  end
  return stacked
end

--- Vectors and matrices side by side, as the columns of one matrix.
---@param list nearfield.Values[]
---@return nearfield.Array
function creation.beside(list)
  local parts, type = gather_parts("nf.beside", list)
  local starts = { 0 }
  for i, part in ipairs(parts) do
    local rows, columns = part:shape()
    if rows ~= #parts[1] then
      errors.raise("nf.beside", "part %d has %d rows, but part 1 has %d", i, rows, #parts[1])
    end
    starts[i + 1] = starts[i] + columns
  end
  local joined = native.blank(type, #parts[1], starts[#starts])
  for i, part in ipairs(parts) do native.paste(joined, part, 0, starts[i]) end
  return joined
end

--- Every combination of the axes' values, a point in each row. The first axis changes fastest.
---@param axes nearfield.Values[]
---@return nearfield.Array
function creation.grid(axes)
  local parts = gather_parts("nf.grid", axes)
  local total = 1.0
  for i, axis in ipairs(parts) do
    if axis:is_matrix() then errors.raise("nf.grid", "axis %d must be a flat list or a vector", i) end
    total = total * #axis
  end
  if total * #parts > 2 ^ 32 then errors.raise("nf.grid", "%g points are too many to hold", total) end
  local rows = math.floor(total)
  local points, repeats = native.blank("number", rows, #parts), 1
  for i, axis in ipairs(rows > 0 and parts or {}) do
    local cycle = native.elementwise.multiply(axis:as_column(), native.full("number", 1, repeats))
    repeats = repeats * #axis
    local column = native.full("number", 1, rows // repeats, 1) * native.view(cycle, 0, repeats)
    native.paste(points, native.view(column, 0, rows), 0, i - 1)
  end
  return points
end

---@param array nearfield.Array
---@return string
function native.metatable.__tostring(array)
  local summary = require "nearfield.summary"
  local rows, columns = array:shape()
  ---@param row integer|false
  ---@param column integer|false
  local function cell(row, column) return row and column and summary.value(array:get(row, column)) or "…" end
  local lines = {}
  for i, row in ipairs(summary.ends(rows)) do
    lines[i] = {}
    for j, column in ipairs(summary.ends(columns, 4)) do lines[i][j] = cell(row, column) end
  end
  if array:is_matrix() then
    local title = ("%d×%d matrix of %ss"):format(rows, columns, array:type())
    return rows * columns == 0 and title or title .. "\n" .. summary.table(lines)
  end
  for i, line in ipairs(lines) do lines[i] = line[1] end
  return ("vector of %s { %s }"):format(summary.count(rows, array:type()), table.concat(lines, ", "))
end

return creation
