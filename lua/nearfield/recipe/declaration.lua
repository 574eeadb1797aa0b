--- Turns the table given to nf.parameters into options.
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local values = require "nearfield.cli.values"

local declaration = {}

local WHO = "nf.parameters"
local ITEM_TYPES = { "number", "integer", "string", "file" }

local PARAMETER = options.schema(WHO, {
  { "default", "number|string|boolean|list", help = "its value unless one is given" },
  { "help", "string", help = "what it means" },
  {
    "type", "string", choices = { "number", "integer", "string", "boolean", "file", "list" },
    help = "by default, that of the default",
  },
  { "items", "string", choices = ITEM_TYPES, help = "the type of a list's items" },
  { "required", "boolean", default = false, help = "whether it must be given" },
  { "position", "integer", min = 1, help = "its place among the arguments given without a name" },
  { "choices", "list", help = "the texts allowed" },
  { "min", "number", help = "the least value allowed" },
  { "max", "number", help = "the greatest value allowed" },
  { "above", "number", help = "a bound that it must exceed" },
  { "below", "number", help = "a bound that it must stay under" },
})

---@param value any
---@return string
local function type_of(value)
  return math.type(value) == "integer" and "integer" or type(value) == "table" and "list" or type(value)
end

---@param list any[]
---@return string? type the one that all items have
local function type_of_items(list)
  local common
  for _, item in ipairs(list) do
    local own = type_of(item)
    if common and common ~= own then
      if type(item) ~= "number" or common ~= "number" and common ~= "integer" then return nil end
      own = "number"
    end
    common = own
  end
  return common
end

---@param name any
---@param declared any a default, or a table of the options above
---@return nearfield.Option
local function to_option(name, declared)
  if type(name) ~= "string" or not name:find("^%a[%w_]*$") or name == "help" then
    errors.raise(WHO, "%s cannot be the name of a parameter", errors.describe(name))
  end
  local who = ("%s: %s"):format(WHO, name)
  if type(declared) ~= "table" or declared[1] ~= nil or next(declared) == nil then
    declared = { default = declared }
  end
  local option = PARAMETER:check(declared, who)
  local kind = option.type or option.items and "list" or option.default ~= nil and type_of(option.default)
    or option.choices and "string" or errors.raise(who, "give it a default or a type")
  if kind == "list" then
    option.items = option.items or option.choices and "string"
      or type(option.default) == "table" and type_of_items(option.default) or nil
  end
  if kind == "boolean" and option.default == nil then option.default = false end
  option.file = kind == "file" or option.items == "file"
  if option.items == "file" then option.items = "string" end
  option[1], option[2] = name, kind == "file" and "string" or kind
  if option.default ~= nil then
    if option.required then errors.raise(who, "it cannot be required and have a default") end
    option.default = values.check(WHO, option.default, option)
  end
  return option
end

---@param arguments table<integer, nearfield.Option>
local function check_positions(arguments)
  for position, option in pairs(arguments) do
    local before = arguments[position - 1]
    if position > 1 and not before then errors.raise(WHO, "no parameter has position %d", position - 1) end
    if before and option.required and not before.required then
      errors.raise(WHO, "%s is required, so %s before it must be too", option[1], before[1])
    end
  end
end

---@class nearfield.Declaration
---@field description? string
---@field options nearfield.Option[] all of them, in alphabetical order
---@field arguments nearfield.Option[] those given by position
---@field flags nearfield.Option[] those given by name

---@param declared table
---@return nearfield.Declaration
function declaration.read(declared)
  options.argument(WHO, declared, { "the declaration", "table" })
  local result = { options = {}, arguments = {}, flags = {} }
  for name, value in pairs(declared) do
    if name == 1 then
      result.description = options.argument(WHO, value, { "the description", "string" })
    else
      table.insert(result.options, to_option(name, value))
    end
  end
  table.sort(result.options, function(a, b) return a[1] < b[1] end)
  for _, option in ipairs(result.options) do
    if result.arguments[option.position] then
      errors.raise(WHO, "two parameters have position %d", option.position)
    end
    local list = option.position and result.arguments or result.flags
    list[option.position or #list + 1] = option
  end
  check_positions(result.arguments)
  return result
end

return declaration
