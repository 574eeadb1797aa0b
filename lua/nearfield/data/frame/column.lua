--- One column of a frame: a vector array, or a Lua list of texts. Missing values are NaN and "".
local arrays = require "nearfield.data.array"
local base = require "nearfield.native.base"
local errors = require "nearfield.errors"
local options = require "nearfield.options"

---@alias nearfield.Column nearfield.Array|string[]

local column = {}

---@param values nearfield.Column
---@return boolean
function column.is_text(values)
  return type(values) == "table"
end

---@param values nearfield.Column
---@return "text"|"number"|"integer"|"boolean"
function column.type(values)
  return column.is_text(values) and "text" or values:type()
end

--- The type that holds every item of a list in which nil means missing.
---@param list any[]
---@param count integer
---@param who string
---@param name string
---@return string
local function common_type(list, count, who, name)
  local first, first_row, whole, gaps = nil, nil, true, false
  for i = 1, count do
    local value = list[i]
    local kind = type(value)
    if value == nil or value ~= value then
      gaps = true
    elseif kind ~= "number" and kind ~= "string" and kind ~= "boolean" then
      errors.raise(who, 'row %d of column "%s" is %s, not a number or text', i, name, errors.describe(value))
    elseif not first then
      first, first_row = kind, i
    elseif kind ~= first then
      errors.raise(who, 'column "%s" mixes %s (row %d) and %s (row %d)', name,
        errors.describe(list[first_row]), first_row, errors.describe(value), i)
    end
    whole = whole and math.type(value) == "integer"
  end
  if first == "string" then return "text" end
  if gaps or not first then return "number" end
  return first == "boolean" and "boolean" or whole and "integer" or "number"
end

--- A column from the first `count` places of a list.
---@param list any[]
---@param count integer
---@param who string
---@param name string
---@return nearfield.Column
function column.from_list(list, count, who, name)
  local kind = common_type(list, count, who, name)
  local values = {}
  for i = 1, count do
    local value = list[i]
    if kind == "text" then
      value = type(value) == "string" and value or ""
    elseif kind == "number" and type(value) ~= "number" then
      value = value == nil and 0 / 0 or value and 1 or 0
    end
    values[i] = value
  end
  return kind == "text" and values or arrays.array(values, { type = kind })
end

---@param value number|string|boolean
---@param count integer
---@return nearfield.Column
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
---@return nearfield.Column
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
  local count = 0
  for key in pairs(value) do
    if math.type(key) ~= "integer" or key < 1 then
      errors.raise(who, 'column "%s" must be a list, but has the key %s', name, errors.describe(key))
    end
    count = math.max(count, key)
  end
  return column.from_list(value, count, who, name)
end

---@param values nearfield.Column
---@param rows nearfield.Array positions that are in range
---@return nearfield.Column
function column.take(values, rows)
  if not column.is_text(values) then return values:take(rows) end
  local taken = rows:totable()
  for i = 1, #taken do taken[i] = values[taken[i]] end
  return taken
end

--- Columns end to end. All are text, or none.
---@param parts nearfield.Column[]
---@return nearfield.Column
function column.join(parts)
  if not column.is_text(parts[1]) then return arrays.stack(parts) end
  local joined = {}
  for _, part in ipairs(parts) do table.move(part, 1, #part, #joined + 1, joined) end
  return joined
end

--- A vector whose values are equal and ordered as the column's are.
---@param values nearfield.Column
---@return nearfield.Array
function column.keys(values)
  if not column.is_text(values) then return values:type() == "boolean" and values:astype("integer") or values end
  local rank, distinct, keys = {}, {}, {}
  for _, text in ipairs(values) do
    if not rank[text] then rank[text], distinct[#distinct + 1] = true, text end
  end
  table.sort(distinct)
  for i, text in ipairs(distinct) do rank[text] = i end
  for i, text in ipairs(values) do keys[i] = rank[text] end
  return arrays.array(keys, { type = "integer" })
end

--- The mask of the rows that equal one of `wanted`. NaN finds the missing numbers.
---@param values nearfield.Column
---@param wanted any[] texts for a text column, else numbers or booleans
---@return nearfield.Array
function column.among(values, wanted)
  if column.is_text(values) then
    local is_wanted, mask = {}, {}
    for _, text in ipairs(wanted) do is_wanted[text] = true end
    for i = 1, #values do mask[i] = is_wanted[values[i]] or false end
    return arrays.array(mask, { type = "boolean" })
  end
  local mask = column.filled(false, #values)
  for _, value in ipairs(wanted) do mask = mask | (value ~= value and values:ne(values) or values:eq(value)) end
  return mask
end

---@param values nearfield.Column
---@return nearfield.Array mask
function column.missing(values)
  return column.among(values, { column.is_text(values) and "" or 0 / 0 })
end

return column
