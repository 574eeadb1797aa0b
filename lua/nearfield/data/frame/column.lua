--- One column of a frame: a vector array, or a Lua list of texts. Missing values are NaN and "".
local arrays = require "nearfield.data.array"
local base = require "nearfield.native.base"
local errors = require "nearfield.errors"
local native = require "nearfield.native.frame"
local options = require "nearfield.options"

---@alias nearfield.FrameColumn nearfield.Array|string[]

local column = {}

---@param values nearfield.FrameColumn
---@return boolean
function column.is_text(values)
  return type(values) == "table"
end

---@param values nearfield.FrameColumn
---@return "text"|"number"|"integer"|"boolean"
function column.type(values)
  return column.is_text(values) and "text" or values:type()
end

--- A column from the first `count` places of a list, or from `key` of each table there. Nil is missing.
---@param list any[]
---@param count integer
---@param who string
---@param name string
---@param key? string|integer
---@return nearfield.FrameColumn
function column.from_list(list, count, who, name, key)
  local values, row, first_row = native.column(list, count, key)
  if values then return values end
  local first, value = list[first_row], list[row]
  if key then first, value = first[key], value[key] end
  if type(value) ~= "number" and type(value) ~= "string" and type(value) ~= "boolean" then
    errors.raise(who, 'row %d of column "%s" is %s, not a number or text', row, name, errors.describe(value))
  end
  return errors.raise(who, 'column "%s" mixes %s (row %d) and %s (row %d)', name, errors.describe(first),
    first_row, errors.describe(value), row)
end

---@param value number|string|boolean
---@param count integer
---@return nearfield.FrameColumn
function column.filled(value, count)
  if type(value) ~= "string" then
    local kind = type(value) == "boolean" and "boolean" or math.type(value) == "integer" and "integer" or "number"
    return base.full(kind, value, count)
  end
  local texts = {}
  for i = 1, count do texts[i] = value end
  return texts
end

--- A column from a user's vector, one-column matrix or list.
---@param value any
---@param who string
---@param name string
---@return nearfield.FrameColumn
function column.from(value, who, name)
  local class = options.class_of(value)
  if class == "array" then
    local _, width = value:shape()
    if not value:is_matrix() then return value end
    if width == 1 then return value:column(1) end
    errors.raise(who, 'column "%s" must be a vector, not a matrix of %d columns', name, width)
  end
  if class or type(value) ~= "table" then
    errors.raise(who, 'column "%s" must be a vector or a list, not %s', name, errors.describe(value))
  end
  local count, key = native.last_position(value)
  if not count then
    return errors.raise(who, 'column "%s" must be a list, but has the key %s', name, errors.describe(key))
  end
  return column.from_list(value, count, who, name)
end

---@param values nearfield.FrameColumn
---@param rows nearfield.Array positions that are in range
---@return nearfield.FrameColumn
function column.take(values, rows)
  return type(values) == "table" and native.take_texts(values, rows) or base.take(values, rows)
end

--- Columns end to end. All are text, or none.
---@param parts nearfield.FrameColumn[]
---@return nearfield.FrameColumn
function column.join(parts)
  if not column.is_text(parts[1]) then return arrays.stack(parts) end
  local joined = {}
  for _, part in ipairs(parts) do table.move(part, 1, #part, #joined + 1, joined) end
  return joined
end

--- A vector whose values are equal and ordered as the column's are.
---@param values nearfield.FrameColumn
---@return nearfield.Array
function column.keys(values)
  if type(values) ~= "table" then return values end
  local labels, distinct = native.label_texts(values)
  local sorted, rank, ranks = table.move(distinct, 1, #distinct, 1, {}), {}, {}
  table.sort(sorted)
  for i, text in ipairs(sorted) do rank[text] = i end
  for label, text in ipairs(distinct) do ranks[label] = rank[text] end
  return base.take(arrays.array(ranks, { type = "integer" }), labels)
end

--- Labels the rows that agree in all these columns alike, from 1 in order of first appearance.
---@param columns nearfield.FrameColumn[]
---@return nearfield.Array labels
---@return nearfield.Array firsts the first row of each label
function column.groups(columns)
  local codes, has_fractions = {}, false
  for j, values in ipairs(columns) do
    codes[j] = type(values) == "table" and native.label_texts(values) or values
    has_fractions = has_fractions or codes[j]:type() == "number"
  end
  if #codes == 1 then return codes[1]:groups() end
  -- Beside doubles, 64-bit integers would be rounded.
  for j, values in ipairs(has_fractions and columns or {}) do
    if column.type(values) == "integer" then codes[j] = codes[j]:groups() end
  end
  return arrays.beside(codes):groups()
end

--- The mask of the rows that equal one of `wanted`. NaN finds the missing numbers.
---@param values nearfield.FrameColumn
---@param wanted any[] texts for a text column, else numbers or booleans
---@return nearfield.Array
function column.among(values, wanted)
  if type(values) == "table" then
    local labels, distinct = native.label_texts(values)
    local is_wanted, mask = {}, {}
    for _, text in ipairs(wanted) do is_wanted[text] = true end
    for label, text in ipairs(distinct) do mask[label] = is_wanted[text] or false end
    return base.take(arrays.array(mask, { type = "boolean" }), labels)
  end
  local mask = column.filled(false, #values)
  for _, value in ipairs(wanted) do
    mask = mask | (value ~= value and values:ne(values) or values:eq(value))
  end
  return mask
end

---@param values nearfield.FrameColumn
---@return nearfield.Array mask
function column.missing(values)
  return column.among(values, { column.is_text(values) and "" or 0 / 0 })
end

return column
