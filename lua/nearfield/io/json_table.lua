--- Tables in JSON files: an object of columns, a list of records, or a list of numbers or of rows.
local arrays = require "nearfield.data.array"
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local json = require "nearfield.io.json"
local native = require "nearfield.native.io"
local selection = require "nearfield.io.selection"

local json_table = {}

---@param value any
---@param keys string[]
---@param path string
---@return nearfield.Frame|nearfield.Array
local function table_of(value, keys, path)
  if #keys == 0 then return arrays.array(value) end
  local names, seen = {}, value[1] and {} or value
  for _, record in ipairs(value) do
    for key in pairs(type(record) == "table" and record or {}) do seen[key] = true end
  end
  for _, key in ipairs(keys) do names[#names + 1] = seen[key] and key or nil end
  return frames.from_file(frames.frame(value, { names = names }), path)
end

---@param source nearfield.Source
---@return nearfield.Frame|nearfield.Array
function json_table.read(source)
  local value, keys = json.decode(native.bytes(source.input, 0, native.size(source.input)),
    { who = source.who, file = source.path })
  local result, reason = errors.attempt(table_of, value, keys, source.path)
  if reason then source.fail("it is not a table: %s", reason) end
  return selection.of_columns(source, selection.rows(source, result))
end

---@param path string
---@param value any
---@param _ table
---@param who string
function json_table.write(path, value, _, who)
  disk.write(path, json.encode(value, { indent = true, who = who }) .. "\n", who)
end

return json_table
