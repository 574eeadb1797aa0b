--- Every public name, with its doc comment and its schemas: what `nf` holds, and the methods of what that returns.
local collections = require "nearfield.collections"
local nf = require "nearfield"
local options = require "nearfield.options"
local source = require "nearfield.help.source"

---@class nearfield.help.Entry
---@field name string "nf.krige", "nf.near.k" or "model:predict"
---@field declaration nearfield.help.Declaration
---@field schemas nearfield.Schema[] its own, then those of tables inside its options
---@field is_function boolean
---@field value? any unless it is a method
---@field members? nearfield.help.Entry[] of a table of names
---@field area? string the folder that exports it

---@class nearfield.help.Kind a class of results
---@field name string what stands before the colon in messages
---@field classes nearfield.help.Class[]
---@field members nearfield.help.Entry[]

-- Classes and methods that only the library uses.
local INTERNAL = {}
for name in ([[
  Program:prepare Recipe:prepare Slurm:open Range:from_unit Range:to_unit Layer:pens Layer:draw Layer:contents
  Drawable:contents Figure:contents Panels:contents TestFunction:apply TestFunction:in_order TestFunction:at_point
  TestFunction:at_rows Neighborhoods:list_ends Range:ends Sampler:expect Sampler:price Sampler:record
  Classifier KernelTerm Rule Runner Shape
]]):gmatch("%S+") do
  INTERNAL["nearfield." .. name] = true
end

-- Results that are met only as fields of others.
local IN_FIELDS = "nearfield.Posterior"

local found = source.read()

local catalog = {
  ---@type nearfield.help.Entry[] what `nf` holds
  names = {},
  ---@type nearfield.help.Kind[]
  kinds = {},
  ---@type nearfield.help.Entry[] the names, their members and all methods
  entries = {},
  ---@type table<string, nearfield.help.Kind>
  kind_of_class = {},
  ---@type table<string, nearfield.help.Class> by the name in the metatable
  class_by_name = { array = found.classes["nearfield.Array"] },
  classes = found.classes,
  aliases = found.aliases,
}

local MODULES = collections.keys(found.assigned)

-- A class that stands in for its parent has the same name in its metatable.
for _, class in pairs(found.classes) do
  local name, parent = class.metatable_name, found.classes[class.parents[1]]
  if name and not (parent and parent.metatable_name == name) then catalog.class_by_name[name] = class end
end

--- The comment on a function's definition, or else on the assignment of that name in or under a module.
---@param name string
---@param value any
---@param module string
---@return nearfield.help.Declaration
local function declaration_of(name, value, module)
  local defined = found.at[source.place_of(value)]
  if defined and defined.text ~= "" then return defined end
  for _, candidate in ipairs(MODULES) do
    local assigned = (candidate .. "."):sub(1, #module + 1) == module .. "." and found.assigned[candidate][name]
    if assigned and assigned.text ~= "" then return assigned end
  end
  local area = module:match("^(nearfield%..+)%.[^.]+$")
  if area then return declaration_of(name, value, area) end
  return { name = name, text = "", parameters = {}, returns = {}, module = module, place = module }
end

---@param name string
---@param declaration nearfield.help.Declaration
---@param value any
---@return nearfield.help.Entry
local function add_entry(name, declaration, value)
  local entry = { name = name, declaration = declaration, value = value, schemas = {},
    is_function = value == nil or type(value) == "function" }
  table.insert(catalog.entries, entry)
  return entry
end

---@param holder string
---@param key string
---@param value any
---@param module string
---@return nearfield.help.Entry
local function add_name(holder, key, value, module)
  local entry = add_entry(holder .. "." .. key, declaration_of(key, value, module), value)
  if type(value) == "table" and not options.class_of(value) then
    entry.members = {}
    for i, member in ipairs(collections.keys(value)) do
      entry.members[i] = add_name(entry.name, member, value[member], module)
    end
  end
  return entry
end

--- The word that a class's own messages and schemas put before the colon, as "model" in "model:predict".
---@param class nearfield.help.Class
---@param heir? string that of a class that inherits from it
---@return string
local function label_of(class, heir)
  local votes = {}
  local best = class.metatable_name or heir or class.name:match("[^.]+$"):gsub("(%l)(%u)", "%1_%2"):lower()
  for _, method in ipairs(class.methods) do
    for label in found.texts[method.module]:gmatch('"([%l_]+):' .. method.name .. '"') do
      votes[label] = (votes[label] or 0) + 1
      if votes[label] > (votes[best] or 0) then best = label end
    end
  end
  return best
end

---@param class nearfield.help.Class
---@param method nearfield.help.Declaration
---@return boolean
function catalog.is_public(class, method)
  return not INTERNAL[class.name .. ":" .. method.name]
end

local kinds = {}

--- Adds the classes that an annotation names, and what their methods return in turn.
---@param annotation string
---@param heir? string the label of a class that inherits from them
local function add_kinds(annotation, heir)
  for name in annotation:gmatch("nearfield%.[%w_.]*[%w_]") do
    local class = found.classes[name]
    if class and not (catalog.kind_of_class[name] or INTERNAL[name]) then
      local label = label_of(class, heir)
      local kind = kinds[label] or { name = label, classes = {}, members = {} }
      kinds[label], catalog.kind_of_class[name] = kind, kind
      table.insert(kind.classes, class)
      for _, method in ipairs(class.methods) do
        if catalog.is_public(class, method) then
          table.insert(kind.members, add_entry(label .. ":" .. method.name, method))
          add_kinds(table.concat(method.returns, " "))
        end
      end
      add_kinds(table.concat(class.parents, " "), label)
    end
  end
end

--- The class of a result, or of a value such as a test function.
---@param value any
---@return nearfield.help.Class?
function catalog.class_of(value)
  return catalog.class_by_name[options.class_of(value)]
end

for _, module in ipairs(MODULES) do
  local area = module:match("^nearfield%.([%w_]+)$")
  local exports = area and package.loaded[module]
  for _, key in ipairs(type(exports) == "table" and collections.keys(exports) or {}) do
    if found.assigned[exports[key]] then
      local entry = add_name("nf", key, nf[key], exports[key])
      entry.area, catalog.names[#catalog.names + 1] = area, entry
    end
  end
end

for _, entry in ipairs { table.unpack(catalog.entries) } do
  add_kinds(table.concat(entry.declaration.returns, " "))
  add_kinds((catalog.class_of(entry.value) or { name = "" }).name)
end
add_kinds(IN_FIELDS)

for i, label in ipairs(collections.keys(kinds)) do
  catalog.kinds[i] = kinds[label]
  table.sort(kinds[label].members, function(a, b) return a.name < b.name end)
end

for _, module in ipairs(MODULES) do
  if found.texts[module]:find("options%.schema%(") then require(module) end
end

local SCHEMAS = collections.keys(options.schemas)
for _, entry in ipairs(catalog.entries) do
  for _, who in ipairs(SCHEMAS) do
    if who:match("%S+") == entry.name then table.insert(entry.schemas, options.schemas[who]) end
  end
end

return catalog
