--- Reads points and their labels, which may be numbers, texts or booleans.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local observations = require "nearfield.gp.observations"
local options = require "nearfield.options"

local labels = {}

---@alias nearfield.Label number|string|boolean

---@class nearfield.LabeledData
---@field x nearfield.Array
---@field codes nearfield.Array each row's position in `classes`
---@field classes nearfield.Label[] in rising order
---@field columns nearfield.KrigingColumns
---@field notes string[]

---@param who string
---@param value any
---@return table list, integer count
local function as_list(who, value)
  if options.class_of(value) == "frame" or arrays.is_array(value) and value:is_matrix() then
    local width = select(2, value:shape())
    if width ~= 1 then errors.raise(who, "the labels must be one column, not %d", width) end
    value = value:column(1)
  end
  if arrays.is_array(value) then return value:totable(), #value end
  if type(value) ~= "table" or options.class_of(value) then
    errors.raise(who, "the labels must be a list, a vector or the name of a column, not %s", errors.describe(value))
  end
  local count = 0
  for key in pairs(value) do
    if math.type(key) ~= "integer" or key < 1 then
      errors.raise(who, "the labels must be a list, but they have the key %s", errors.describe(key))
    end
    count = math.max(count, key)
  end
  return value, count
end

--- Each row's label as a number that stands for it, or NaN; and the labels by those numbers.
---@param who string
---@param list table
---@param count integer
---@param drops boolean
---@return number[] codes, nearfield.Label[] seen
local function encode(who, list, count, drops)
  local codes, seen, code_of = {}, {}, {}
  for row = 1, count do
    local label = list[row]
    local kind = type(label)
    if label == nil or label == "" or kind == "number" and label - label ~= 0 then
      if not drops then
        errors.raise(who, 'the label of row %d is missing; missing = "drop" leaves such rows out', row)
      end
      codes[row] = 0 / 0
    elseif kind ~= "number" and kind ~= "string" and kind ~= "boolean" or #seen > 0 and kind ~= type(seen[1]) then
      errors.raise(who, "the labels must be all numbers, all texts or all booleans, but that of row %d is %s", row,
        errors.describe(label))
    else
      if not code_of[label] then
        seen[#seen + 1] = kind == "number" and math.tointeger(label) or label
        code_of[label] = #seen
      end
      codes[row] = code_of[label]
    end
  end
  return codes, seen
end

---@param a nearfield.Label
---@param b nearfield.Label
---@return boolean
local function is_before(a, b)
  if type(a) == "boolean" then return b == true and not a end
  return a < b
end

---@param who string
---@param x nearfield.Points
---@param given any the labels, or the name of their column in `x`
---@param settings { columns: any, missing: string? }
---@return nearfield.LabeledData
function labels.read(who, x, given, settings)
  x = frames.array_or_frame(x, who, "x")
  local response
  if type(given) == "string" then
    if options.class_of(x) ~= "frame" then
      errors.raise(who, 'the column "%s" is named, but x is not a frame', given)
    end
    response = frames.find(who, x:names(), given, x:file() or "x")
    x, given = x:drop { response }, x:column(response)
  end
  local list, count = as_list(who, given)
  if count ~= #x then errors.raise(who, "there must be a label for each of the %d points; there are %d", #x, count) end
  if count == 0 then errors.raise(who, "there are no rows in x") end
  local notes, codes, seen = {}, encode(who, list, count, settings.missing == "drop")
  if #seen == 0 then errors.raise(who, "every label is missing") end
  local observed, columns = observations.read(who, x, { y = codes }, settings, notes)
  local classes, place_of, places = {}, {}, {}
  for k, code in ipairs(observed.y:unique():astype("integer")) do classes[k] = seen[code] end
  table.sort(classes, is_before)
  for k, class in ipairs(classes) do place_of[class] = k end
  for code, label in ipairs(seen) do places[code] = place_of[label] or 0 end
  columns.response = response
  return { x = observed.x, classes = classes, columns = columns, notes = notes,
    codes = arrays.array(places):astype("integer"):take(observed.y:astype("integer")) }
end

return labels
