--- Completes Lua names at the prompt: globals, fields, methods, and the options of the call that is being typed.
local options = require "nearfield.options"

local names = {}

--- The value of a chain of names such as `test.scores`. Nothing is called.
---@param chain string
---@return any
local function value_of(chain)
  local value = _G
  for name in chain:gmatch("[%w_]+") do
    if type(value) ~= "table" and type(value) ~= "userdata" then return nil end
    value = value[name]
  end
  return value
end

--- The catalog's methods and fields of a result, which may not all be in its tables yet.
---@param class nearfield.help.Class
---@param separator string
---@param found table<string, true>
local function add_declared(class, separator, found)
  local catalog = require "nearfield.help.catalog"
  if separator == ":" then
    for _, method in ipairs(class.methods) do found[method.name] = catalog.is_public(class, method) or nil end
  else
    for _, field in ipairs(class.fields) do found[field.name] = true end
  end
  for _, parent in ipairs(class.parents) do add_declared(catalog.classes[parent], separator, found) end
end

---@param value any
---@return nearfield.help.Class?
local function public_class(value)
  if not options.class_of(value) then return nil end
  local catalog = require "nearfield.help.catalog"
  local class = catalog.class_of(value)
  return class and catalog.kind_of_class[class.name] and class or nil
end

---@param value any
---@param separator string
---@return table<any, true>
local function members_of(value, separator)
  local found, class = {}, public_class(value)
  if class then add_declared(class, separator, found) end
  local metatable = not class and getmetatable(value)
  for _, holder in ipairs { value or false, type(metatable) == "table" and metatable.__index } do
    for key, member in pairs(type(holder) == "table" and holder or {}) do
      if separator ~= ":" or type(member) == "function" then found[key] = true end
    end
  end
  return found
end

--- The options of the call whose table is open at the end of the text.
---@param before string
---@return table<string, true>?
local function options_after(before)
  if not before:find("[{,]%s*$") then return nil end
  local open = before:gsub("%b{}", "_"):gsub("%b()", "_")
  local callee = open:match("([%w_.:]+)%s*%([^({]*{[^({]*$") or open:match("([%w_.:]+)%s*{[^({]*$")
  if not callee then return nil end
  local catalog, found = require "nearfield.help.catalog", {}
  local value = value_of(callee)
  local place = require("nearfield.help.source").place_of(value)
  for _, entry in ipairs(catalog.entries) do
    local is_callee = value ~= nil and rawequal(entry.value, value) or entry.declaration.place == place
    for _, name in ipairs(is_callee and entry.schemas[1] and entry.schemas[1].names or {}) do found[name] = true end
  end
  return next(found) and found or nil
end

---@param before string
---@param last string
---@return table<string, true>
local function files_for(before, last)
  local found = {}
  for _, name in ipairs(require("nearfield.host").list(before == "" and "." or before)) do
    if last:find("^%.") or not name:find("^%.") then
      found[require("nearfield.host").list(before .. name)[1] and name .. "/" or name] = true
    end
  end
  return found
end

--- The names that could finish the last word of a line; inside quotes, the files.
---@param line string up to the cursor
---@return string[] names sorted
---@return string last the part that is typed already
function names.complete(line)
  local quoted = line:gsub([=[(["']).-%1]=], ""):match([=[["'](.*)]=])
  local before, last = line:match("^(.-)([%w_]*)$")
  local chain, separator = before:match("([%a_][%w_.]*)([.:])$")
  local all
  if quoted then
    before, last = quoted:match("^(.-)([^/]*)$")
    all = files_for(before, last)
  elseif chain and not chain:find("%.$") then
    all = members_of(value_of(chain), separator)
  else
    all = before:find("[%])}][.:]$") and {} or options_after(before) or members_of(_G, ".")
  end
  local fitting = {}
  for name in pairs(all) do
    local is_name = quoted or type(name) == "string" and name:find("^%a[%w_]*$")
    if is_name and name:sub(1, #last) == last then fitting[#fitting + 1] = name end
  end
  table.sort(fitting)
  return fitting, last
end

return names
