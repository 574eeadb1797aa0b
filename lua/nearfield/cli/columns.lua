--- Flags that give a value for each column.
local console = require "nearfield.cli.console"

local columns = {}

--- A flag's `NAME=VALUE` items as a table by column name or number.
---@param who string the command
---@param flag string
---@param items (string|number)[]
---@param read fun(text: string?): any the value for the text after "=", or nil if that is wrong
---@param example string
---@return table
function columns.by_name(who, flag, items, read, example)
  local values = {}
  for _, item in ipairs(items) do
    local name, text = tostring(item):match("^(.-)%s*=%s*([^=]*)$")
    values[name or item] = read(text)
    if not values[name or item] then
      console.usage_error('%s: %s cannot take "%s"; write it as %s', who, flag, item, example)
    end
  end
  return values
end

--- A number, or a multiple of pi such as "2pi".
---@param text string|number
---@return number?
local function number_of(text)
  if type(text) == "number" then return text end
  local factor = text:match("^(.-)%*?pi$")
  if not factor then return tonumber(text) end
  return factor == "" and math.pi or tonumber(factor) and tonumber(factor) * math.pi
end

--- One number for all columns, a list with one for each, or a table by name.
---@param who string the command
---@param flag string
---@param items (string|number)[]
---@param default? number for a name alone
---@return number|table
function columns.numbers(who, flag, items, default)
  local list = {}
  for i, item in ipairs(items) do
    list[i] = number_of(item)
    if not list[i] then
      local function read(text) return text and number_of(text) or not text and default end
      return columns.by_name(who, flag, items, read, "one number, one for each column, or NAME=NUMBER")
    end
  end
  return #list == 1 and list[1] or list
end

return columns
