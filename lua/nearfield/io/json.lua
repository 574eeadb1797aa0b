--- JSON that keeps every digit, and the difference between 2 and 2.0.
local errors = require "nearfield.errors"
local native = require "nearfield.native.io"
local options = require "nearfield.options"

local json = {}

local DEEPEST = 200

--- Encodes as null, where nil cannot stand.
json.null = setmetatable({}, { __name = "nearfield.null" })

--- The shortest text that reads back as the same number, in any locale.
json.number = native.format_number

---@class nearfield.JsonWriter
---@field who string
---@field indent boolean?
---@field comma string
---@field colon string

---@param writer nearfield.JsonWriter
---@param text string
---@return string
local function quote(writer, text)
  if not text:find('[\0-\31"\\\128-\255]') then return '"' .. text .. '"' end
  return native.quote_json(text) or errors.raise(writer.who,
    'JSON holds only UTF-8, which "%s" is not; nf.read has the option "encoding"', text:sub(1, 60))
end

--- Encoded items between brackets. With `indent`, those that are not all plain values get a line each.
---@param writer nearfield.JsonWriter
---@param open "["|"{"
---@param items string[]
---@param depth integer
---@return string
local function enclose(writer, open, items, depth)
  local close = open == "[" and "]" or "}"
  if not (writer.indent and items[1] and (open == "{" or items[1]:find("^[%[{]"))) then
    return open .. table.concat(items, writer.comma) .. close
  end
  local margin = "\n" .. ("  "):rep(depth)
  return open .. margin .. "  " .. table.concat(items, "," .. margin .. "  ") .. margin .. close
end

---@param writer nearfield.JsonWriter
---@param array nearfield.Array
---@param depth integer
---@return string
local function encode_array(writer, array, depth)
  local rows, width = array:shape()
  if not array:is_matrix() then return "[" .. native.format_json_items(array, 0, rows, writer.comma) .. "]" end
  local items = {}
  for i = 1, rows do items[i] = "[" .. native.format_json_items(array, (i - 1) * width, width, writer.comma) .. "]" end
  return enclose(writer, "[", items, depth)
end

--- The sorted keys of a table that is an object, or nil for a list.
---@param writer nearfield.JsonWriter
---@param value table
---@return string[]?
local function keys_of(writer, value)
  local keys, count = {}, 0
  for key in next, value do
    count = count + 1
    if type(key) == "string" then keys[#keys + 1] = key end
  end
  if #keys == 0 and count == rawlen(value) then return nil end
  if #keys < count then errors.raise(writer.who, "a table must be a list without gaps, or have only text keys") end
  table.sort(keys)
  return keys
end

---@param writer nearfield.JsonWriter
---@param value any
---@param depth integer
---@return string
local function encode(writer, value, depth)
  local kind = type(value)
  if kind == "number" then return value - value == 0 and native.format_number(value) or "null" end
  if kind == "string" then return quote(writer, value) end
  if kind == "boolean" then return tostring(value) end
  if value == nil or value == json.null then return "null" end
  local class = options.class_of(value)
  if class == "array" then return encode_array(writer, value, depth) end
  if kind ~= "table" then errors.raise(writer.who, "JSON cannot hold %s", errors.describe(value)) end
  if depth > DEEPEST then errors.raise(writer.who, "a table holds itself, or is nested over %d deep", DEEPEST) end
  local is_frame, items = class == "frame", {}
  local keys = is_frame and value:names() or keys_of(writer, value)
  if not keys then
    for i = 1, rawlen(value) do items[i] = encode(writer, value[i], depth + 1) end
    return enclose(writer, "[", items, depth)
  end
  for i, key in ipairs(keys) do
    items[i] = quote(writer, key) .. writer.colon
      .. encode(writer, is_frame and value:column(key) or value[key], depth + 1)
  end
  return enclose(writer, "{", items, depth)
end

--- The JSON text of a value. Keys are sorted, an empty table is a list, a matrix is a list of rows, a frame is an
--- object of columns, and NaN and infinities are null.
---@param value any
---@param settings? { indent: boolean?, who: string? }
---@return string
function json.encode(value, settings)
  local indent = settings and settings.indent
  return encode({ who = settings and settings.who or "json.encode", indent = indent,
    comma = indent and ", " or ",", colon = indent and ": " or ":" }, value, 0)
end

--- The value of JSON text. Unless `null` is given, null is NaN in a list and leaves a key out of an object.
---@param text string
---@param settings? { who: string?, file: string?, null: any }
---@return any value
---@return string[] keys of the outermost object, or of the first in a list, in their order
function json.decode(text, settings)
  settings = settings or {}
  local parsed, value, keys = native.parse_json(text:sub(1, 3) == "\u{FEFF}" and text:sub(4) or text, settings.null)
  if parsed then return value, keys end
  local hint = value:find("end of file expected", 1, true) and "; for JSON Lines, make one list with: jq --slurp . FILE"
    or value:find("end of file", 1, true) and "; is it cut off?" or ""
  return errors.raise(settings.who or "json.decode", "%s is not valid JSON: %s%s", settings.file or "the text", value,
    hint)
end

return json
