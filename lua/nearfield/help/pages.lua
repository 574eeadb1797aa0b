--- What the help says of a name or a kind of result, before it is laid out for a terminal or the manual.
local catalog = require "nearfield.help.catalog"
local literal = require "nearfield.cli.literal"
local source = require "nearfield.help.source"

local pages = {}

---@class nearfield.help.Section
---@field title string
---@field rows string[][] a term and what it means

---@class nearfield.help.Page
---@field title string
---@field text string
---@field sections nearfield.help.Section[]

local TYPE_WORDS = { nearfield = true, string = true, number = true, integer = true, boolean = true, any = true }
local BOUNDS = { { "min", "at least" }, { "above", "above" }, { "max", "at most" }, { "below", "below" } }

--- An annotated type by the names that users know.
---@param annotation string
---@return string
local function plain_type(annotation)
  return (annotation:gsub("|any$", ""):gsub("nearfield%.[%w_.]*[%w_]", function(name)
    local kind, alias = catalog.kind_of_class[name], catalog.aliases[name]
    return kind and kind.name or alias and alias:find('^"') and alias or name:match("[^.]+$"):lower()
  end))
end

---@param kind string
---@param words string
---@return string
local function typed_phrase(kind, words)
  return words == "" and plain_type(kind) or ("%s: %s"):format(plain_type(kind), words)
end

--- What an option does, and the values that it takes.
---@param option nearfield.Option
---@return string
function pages.option_phrase(option)
  local parts, choices = { option[2] }, {}
  for i, choice in ipairs(option.choices or {}) do choices[i] = literal(choice) end
  if choices[1] then parts[1] = parts[1]:gsub("string", function() return table.concat(choices, "|") end) end
  for _, bound in ipairs(BOUNDS) do
    parts[#parts + 1] = option[bound[1]] and ("%s %s"):format(bound[2], option[bound[1]])
  end
  parts[#parts + 1] = option.required and "required" or nil
  return ("%s [%s]"):format(option.help, table.concat(parts, "; "))
end

--- In the source `options` and `points` are modules, so such arguments go by other names there.
---@param entry nearfield.help.Entry
---@param position integer
---@return string
function pages.parameter_name(entry, position)
  local parameters = entry.declaration.parameters
  local name = parameters[position].name
  if position == #parameters and (name == "given" or name == "settings" and entry.schemas[1]) then return "options" end
  return name == "given" and plain_type(parameters[position].type) or name
end

---@param entry nearfield.help.Entry
---@return string
function pages.signature(entry)
  if not entry.is_function then return entry.name end
  local names = {}
  for i, parameter in ipairs(entry.declaration.parameters) do
    names[i] = (parameter.optional and "[%s]" or "%s"):format(pages.parameter_name(entry, i))
  end
  return ("%s(%s)"):format(entry.name, table.concat(names, ", "))
end

--- A row for each entry: how it is called, and the first sentence about it.
---@param entries nearfield.help.Entry[]
---@return string[][]
function pages.index(entries)
  local rows = {}
  for i, entry in ipairs(entries) do
    local text = entry.declaration.text
    rows[i] = { pages.signature(entry), text:match("^(.-%.) [%u`]") or text }
  end
  return rows
end

---@param page nearfield.help.Page
---@param title string
---@param rows string[][]
local function add_section(page, title, rows)
  if rows[1] then table.insert(page.sections, { title = title, rows = rows }) end
end

---@param returns string[]
---@return string[][]
local function result_rows(returns)
  local rows = {}
  for _, annotation in ipairs(returns) do
    while annotation do
      local kind, words = source.split_type(annotation)
      local name, rest, start = words:match("^([%w_]+), ((%a+).*)")
      annotation = TYPE_WORDS[start] and rest
      rows[#rows + 1] = { plain_type(kind), annotation and name or words }
    end
  end
  return rows
end

---@param entry nearfield.help.Entry
---@return nearfield.help.Page
function pages.of_entry(entry)
  local declaration, arguments = entry.declaration, {}
  local page = { title = pages.signature(entry), text = declaration.text, sections = {} }
  for i, parameter in ipairs(declaration.parameters) do
    local name, kind = pages.parameter_name(entry, i), parameter.type
    if name == "options" and entry.schemas[1] then kind = kind:gsub("%b{}", "table") end
    if name ~= "options" or kind ~= "table" or parameter.text ~= "" then
      arguments[#arguments + 1] = { name, typed_phrase(kind, parameter.text) }
    end
  end
  add_section(page, "Arguments", arguments)
  for _, schema in ipairs(entry.schemas) do
    local rows = {}
    for i, option in ipairs(schema.options) do
      local default = option.default ~= nil and " = " .. literal(option.default) or ""
      rows[i] = { option[1] .. default, pages.option_phrase(option) }
    end
    add_section(page, "Options" .. schema.who:gsub("^%S+", ""):gsub("^ ", " of "), rows)
  end
  add_section(page, "Returns", result_rows(declaration.returns))
  add_section(page, "Members", pages.index(entry.members or {}))
  return page
end

--- A field that holds one of the library's own classes is not for users.
---@param field nearfield.help.Typed
---@return boolean
local function is_public(field)
  for name in field.type:gmatch("nearfield%.[%w_.]*[%w_]") do
    if not (catalog.kind_of_class[name] or catalog.aliases[name] or field.type:find("%[%]$")) then return false end
  end
  return not field.name:find("^[_%[]")
end

---@param kind nearfield.help.Kind
---@return nearfield.help.Page
function pages.of_kind(kind)
  local page, fields, parents = { title = kind.name, text = "", sections = {} }, {}, {}
  for _, class in ipairs(kind.classes) do
    page.text = page.text == "" and class.text or page.text
    for _, field in ipairs(class.fields) do
      fields[#fields + 1] = is_public(field) and { field.name, typed_phrase(field.type, field.text) } or nil
    end
    for _, parent in ipairs(class.parents) do
      local other, names = catalog.kind_of_class[parent], {}
      for i, method in ipairs(catalog.classes[parent].methods) do names[i] = method.name end
      parents[#parents + 1] = other and other ~= kind and { other.name, table.concat(names, ", ") } or nil
    end
  end
  add_section(page, "Fields", fields)
  add_section(page, "Shared with", parents)
  add_section(page, "Members", pages.index(kind.members))
  return page
end

return pages
