--- Choosing, moving, ordering and grouping the rows and columns of arrays.
local creation = require "nearfield.data.array.creation"
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"
local options = require "nearfield.options"

---@class nearfield.Array
local Array = native.methods

--- Row or column numbers, from a list of them or a mask.
---@param who string
---@param chosen any
---@param count integer the length that a mask must have
---@return nearfield.Array
local function positions_of(who, chosen, count)
  local array = creation.from(chosen, who)
  if array:type() == "boolean" then
    if #array ~= count or select(2, array:shape()) ~= 1 then
      errors.raise(who, "the mask must be a vector of %d, not %d×%d", count, array:shape())
    end
    return native.find(array)
  end
  local positions = array:type() == "integer" and array or native.convert(array, "integer")
  if not positions then errors.raise(who, "positions must be whole numbers") end
  return positions --[[@as nearfield.Array]]
end

--- The chosen rows, also written `a[rows]`.
---@param rows nearfield.Values row numbers or a mask
---@return nearfield.Array
function Array:take(rows)
  return native.take(self, positions_of("array:take", rows, #self))
end

--- Overwrites the chosen rows with one value, one row or a row for each, also written `a[rows] = values`.
---@param rows nearfield.Values|integer row numbers or a mask
---@param values nearfield.Operand
function Array:put(rows, values)
  local who, width = "array:put", select(2, self:shape())
  local positions = positions_of(who, type(rows) == "number" and { rows } or rows, #self)
  local is_single = type(values) == "number" or type(values) == "boolean"
  local source = is_single and native.take(native.from_list({ values }, who), native.full("integer", 1, width))
    or creation.from(values, who)
  if width > 1 and not source:is_matrix() then source = source:transpose() end
  local converted = native.convert(source, self:type())
  if not converted or self:type() == "boolean" and source:type() ~= "boolean" then
    errors.raise(who, "an array of %ss cannot hold these values; see a:astype", self:type())
  end
  native.put(self, rawequal(positions, self) and self:copy() or positions, converted --[[@as nearfield.Array]])
end

--- Rows `first` to `last`, as in `string.sub`: negative numbers count from the end.
---@param first integer
---@param last? integer
---@param step? integer
---@return nearfield.Array
function Array:slice(first, last, step)
  local who = "array:slice"
  local rows, columns = self:shape()
  first = options.argument(who, first, { "the first row", "integer" })
  last = options.argument(who, last, { "the last row", "integer", default = -1 })
  step = options.argument(who, step, { "the step", "integer", default = 1, min = 1 })
  first = math.min(math.max(first < 0 and rows + 1 + first or first, 1), rows + 1)
  last = math.max(math.min(last < 0 and rows + 1 + last or last, rows), first - 1)
  if step > 1 then return native.take(self, creation.sequence(first, last, step)) end
  return native.view(self, (first - 1) * columns, last - first + 1, self:is_matrix() and columns or nil):copy()
end

--- One row, as a vector.
---@param i integer
---@return nearfield.Array
function Array:row(i)
  local rows, columns = self:shape()
  i = options.argument("array:row", i, { "the row", "integer", min = 1, max = rows })
  return native.view(self, (i - 1) * columns, columns):copy()
end

--- One column, as a vector.
---@param j integer
---@return nearfield.Array
function Array:column(j)
  j = options.argument("array:column", j, { "the column", "integer" })
  return native.take_columns(self, native.counting(1, j, 0), true)
end

--- The chosen columns, as a matrix.
---@param columns nearfield.Values column numbers or a mask
---@return nearfield.Array
function Array:columns(columns)
  return native.take_columns(self, positions_of("array:columns", columns, select(2, self:shape())))
end

--- The same values, row after row, in another shape. No arguments give one long vector.
---@param rows? integer
---@param columns? integer
---@return nearfield.Array
function Array:reshape(rows, columns)
  local size = #self * select(2, self:shape())
  rows, columns = creation.check_size("array:reshape", rows or size, columns)
  if (rows + 0.0) * (columns or 1) ~= size then
    errors.raise("array:reshape", "%d values do not make %d×%d", size, rows, columns or 1)
  end
  return native.view(self, 0, rows, columns):copy()
end

--- A vector as a one-column matrix, which arithmetic applies to each row of a wider one.
---@return nearfield.Array
function Array:as_column()
  return self:reshape(#self, 1)
end

--- Rows as columns. A vector becomes a matrix of one row.
---@return nearfield.Array
function Array:transpose()
  return native.transpose(self)
end

--- The positions of the true or non-zero values, counted row after row.
---@return nearfield.Array
function Array:find()
  return native.find(self)
end

local ORDER_OPTIONS = { { "descending", "boolean", default = false, help = "put the largest first" } }
local order_schema = options.schema("array:order", ORDER_OPTIONS)
local sort_schema = options.schema("array:sort", ORDER_OPTIONS)

--- The row numbers in sorted order. Ties keep their order, and NaN comes last.
---@param given? { descending?: boolean }
---@return nearfield.Array
function Array:order(given)
  return native.order(self, order_schema:check(given).descending)
end

--- The rows in sorted order.
---@param given? { descending?: boolean }
---@return nearfield.Array
function Array:sort(given)
  return native.take(self, native.order(self, sort_schema:check(given).descending))
end

--- Labels equal rows alike, from 1 in order of first appearance.
---@return nearfield.Array labels
---@return nearfield.Array firsts the first row of each group
function Array:groups()
  return native.groups(self)
end

--- The distinct rows, sorted.
---@return nearfield.Array
function Array:unique()
  return native.take(self, (select(2, native.groups(self)))):sort()
end

--- For each value, how many of the ascending edges are at or below it.
---@param edges nearfield.Values
---@return nearfield.Array
function Array:locate(edges)
  return native.locate(self, creation.from(edges, "array:locate"))
end
