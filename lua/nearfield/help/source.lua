--- Reads the doc comments and annotations of Nearfield's own Lua files.
local disk = require "nearfield.io.disk"
local methods = require "nearfield.methods"

local source = {}

---@class nearfield.help.Typed
---@field name string
---@field optional boolean
---@field type string as annotated
---@field text string

---@class nearfield.help.Declaration
---@field name string without the table that holds it
---@field text string
---@field parameters nearfield.help.Typed[]
---@field returns string[] as annotated, with any words after the types
---@field module string
---@field place string "file:line"

---@class nearfield.help.Class
---@field name string
---@field text string
---@field parents string[]
---@field fields nearfield.help.Typed[]
---@field methods nearfield.help.Declaration[]
---@field operators string[] as annotated
---@field metatable_name? string

---@class nearfield.help.Source
---@field classes table<string, nearfield.help.Class>
---@field aliases table<string, string>
---@field at table<string, nearfield.help.Declaration> by place
---@field assigned table<string, table<string, nearfield.help.Declaration>> by module and name
---@field texts table<string, string> by module

local FOLDER = debug.getinfo(1, "S").source:match("^@(.*)/help/source%.lua$")
local NESTING = { ["("] = 1, ["{"] = 1, ["["] = 1, ["<"] = 1, [")"] = -1, ["}"] = -1, ["]"] = -1, [">"] = -1 }

--- Parts an annotation's type from the words after it.
---@param text string
---@return string type, string words
function source.split_type(text)
  local depth = 0
  for at, character in text:gmatch("()(.)") do
    depth = depth + (NESTING[character] or 0)
    if character == " " and depth == 0 and not text:sub(at - 1, at - 1):find("[:,|]") then
      return text:sub(1, at - 1), text:sub(at + 1)
    end
  end
  return text, ""
end

---@param annotation string "name? type words"
---@return nearfield.help.Typed
local function typed(annotation)
  local name, mark, rest = annotation:match("^([^%s?]+)(%??)%s*(.*)")
  local kind, words = source.split_type(rest)
  return { name = name, optional = mark == "?", type = kind, text = words }
end

--- Fills in a method that is declared as a field: `fun(self: Class, name?: type): type`.
---@param declaration nearfield.help.Declaration
---@param field nearfield.help.Typed
---@return nearfield.help.Declaration
local function from_field(declaration, field)
  local inside, returns = field.type:match("^fun(%b()):?%s*(.*)")
  for name, mark, kind in inside:gmatch(", ([%w_]+)(%??): ([^,)]+)") do
    table.insert(declaration.parameters, { name = name, optional = mark == "?", type = kind, text = "" })
  end
  declaration.name, declaration.returns = field.name, { returns ~= "" and returns or nil }
  return declaration
end

---@param found nearfield.help.Source
---@param annotation string
---@param text string
---@return nearfield.help.Class
local function open_class(found, annotation, text)
  local name, parents = annotation:match("^([%w_.]+)%s*(.*)")
  local class = found.classes[name]
    or { name = name, text = "", parents = {}, fields = {}, methods = {}, operators = {} }
  if class.text == "" then class.text = text end
  for parent in (parents:match("^:(.*)") or ""):gmatch("nearfield[%w_.]+") do table.insert(class.parents, parent) end
  found.classes[name] = class
  return class
end

---@param found nearfield.help.Source
---@param path string
---@param module string
local function read_file(found, path, module)
  local text, assigned = disk.read(path, "nf.help"), {}
  found.texts[module], found.assigned[module] = text, assigned
  local number, class_of_variable = 0, {}
  local pending, class, last_bound
  for line in text:gmatch("([^\n]*)\n") do
    number = number + 1
    local comment = line:match("^%s*%-%-%-(.*)")
    if comment or line:find("^function ") then
      pending = pending or { text = "", parameters = {}, returns = {}, module = module }
      pending.place = path .. ":" .. number + (comment and 1 or 0)
    end
    local tag, rest = (comment or ""):match("^@(%a+)%s*(.*)")
    if tag == "class" then
      class = open_class(found, rest, pending.text)
      assigned[class.name:match("[^.]+$")], pending = pending, nil
    elseif tag == "field" then
      local field = typed(rest)
      if field.type:find("^fun%(self") then
        table.insert(class.methods, from_field(pending, field))
      elseif field.name ~= "package" and field.name ~= "private" then
        table.insert(class.fields, field)
      end
      pending = nil
    elseif tag == "operator" then
      table.insert(class.operators, rest)
    elseif tag == "alias" then
      found.aliases[typed(rest).name], pending = typed(rest).type, nil
    elseif tag == "param" then
      table.insert(pending.parameters, typed(rest))
    elseif tag == "return" then
      table.insert(pending.returns, rest)
    elseif comment and not tag then
      pending.text = (pending.text .. comment):match("^%s*(.*)")
    elseif not comment then
      local variable = class and line:match("^local ([%w_]+) =")
      if variable then class_of_variable[variable], last_bound = class, class end
      if last_bound then
        last_bound.metatable_name = last_bound.metatable_name or line:match('__name = "nearfield%.([%w_]+)"')
      end
      local name = pending and (line:match("function [%w_.:]-([%w_]+)%(") or line:match("([%w_]+) ="))
      if name then
        pending.name, found.at[pending.place], assigned[name] = name, pending, pending
        local owner = class_of_variable[line:match("^function ([%w_]+):%a")]
        if owner then table.insert(owner.methods, pending) end
      end
      pending, class = nil, nil
    end
  end
end

---@param found nearfield.help.Source
---@param folder string
---@param module string
local function read_folder(found, folder, module)
  for _, name in ipairs(disk.list(folder, "nf.help")) do
    local path, stem = folder .. "/" .. name, name:match("^([%w_]+)%.lua$")
    if stem then
      read_file(found, path, stem == "init" and module or module .. "." .. stem)
    elseif name:find("^[%w_]+$") then
      read_folder(found, path, module .. "." .. name)
    end
  end
end

---@return nearfield.help.Source
function source.read()
  local found = { classes = {}, aliases = {}, at = {}, assigned = {}, texts = {} }
  read_folder(found, FOLDER, "nearfield")
  return found
end

--- Where a function is defined, as a declaration's `place`.
---@param value any
---@return string?
function source.place_of(value)
  local about = type(value) == "function" and debug.getinfo(methods.originals[value] or value, "S")
  return about and about.source:sub(2) .. ":" .. about.linedefined or nil
end

return source
