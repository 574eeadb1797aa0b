--- One file for the Lua language server: the public names, their options, and the classes that they mention.
local catalog = require "nearfield.help.catalog"
local literal = require "nearfield.cli.literal"
local pages = require "nearfield.help.pages"

-- The server would hold a plain table to the fields of any class that is named beside `table`.
local TYPES = { any = "any", number = "number", integer = "integer", string = "string", boolean = "boolean",
  ["function"] = "function" }

local lines = { "---@meta nearfield", "", "---@class nearfield", "local nf = {}" }

---@param format string
---@param ... any
local function add(format, ...)
  lines[#lines + 1] = format:format(...)
end

---@param option nearfield.Option
---@return string
local function type_of(option)
  return (option[2]:gsub("[^|]+", function(kind)
    if kind == "string" and option.choices then return '"' .. table.concat(option.choices, '"|"') .. '"' end
    return TYPES[kind] or "table"
  end))
end

---@param schema nearfield.Schema
---@return string class
local function add_options(schema)
  local class = "nearfield_options." .. schema.who:gsub(":", ".")
  add("\n---@class %s\n---@field [integer] any", class)
  for _, option in ipairs(schema.options) do
    add("--- %s%s", option.help, option.default ~= nil and (" (default: %s)"):format(literal(option.default)) or "")
    add("---@field %s? %s", option[1], type_of(option))
  end
  return class
end

---@param entry nearfield.help.Entry
---@param name string as it is declared
local function add_function(entry, name)
  local declaration, names = entry.declaration, {}
  local options = entry.schemas[1] and add_options(entry.schemas[1])
  add("\n--- %s", declaration.text)
  for i, parameter in ipairs(declaration.parameters) do
    names[i] = pages.parameter_name(entry, i)
    local kind = parameter.type
    if options and names[i] == "options" then kind = kind:gsub("%b{}", "table"):gsub("table", options, 1) end
    add("---@param %s%s %s %s", names[i], parameter.optional and "?" or "", kind, parameter.text)
  end
  for _, annotation in ipairs(declaration.returns) do add("---@return %s", annotation) end
  -- A function that was made by another has no annotations of its own.
  if not names[1] and not declaration.returns[1] then add("---@return any") end
  add("function %s(%s) end", name, (names[1] or declaration.returns[1]) and table.concat(names, ", ") or "...")
end

---@param entry nearfield.help.Entry
local function add_name(entry)
  if entry.is_function then return add_function(entry, entry.name) end
  add("\n--- %s", entry.declaration.text)
  if not entry.members then
    local class = catalog.class_of(entry.value)
    return add("---@type %s\n%s = nil", class and class.name or type(entry.value), entry.name)
  end
  add("%s = {}", entry.name)
  for _, member in ipairs(entry.members) do add_name(member) end
end

---@param class nearfield.help.Class
local function add_class(class)
  local parents = class.parents[1] and ": " .. table.concat(class.parents, ", ") or ""
  add("\ndo\n--- %s\n---@class %s%s", class.text, class.name, parents)
  for _, field in ipairs(class.fields) do
    add("---@field %s%s %s %s", field.name, field.optional and "?" or "", field.type, field.text)
  end
  for _, operator in ipairs(class.operators) do add("---@operator %s", operator) end
  add("local class = {}")
  for _, method in ipairs(class.methods) do
    for _, entry in ipairs(catalog.entries) do
      if entry.declaration == method then add_function(entry, "class:" .. method.name) end
    end
  end
  add("end")
end

---@return string
return function()
  for _, entry in ipairs(catalog.names) do add_name(entry) end
  local declared, at = {}, 1
  while lines[at] do
    for name in lines[at]:gmatch("nearfield%.[%w_.]*[%w_]") do
      if not declared[name] and catalog.classes[name] then
        add_class(catalog.classes[name])
      elseif not declared[name] then
        add("\n---@alias %s %s", name, catalog.aliases[name] or "any")
      end
      declared[name] = true
    end
    at = at + 1
  end
  return table.concat(lines, "\n") .. "\n\nreturn nf\n"
end
