--- A digest of a Lua function: its code, and the captured values and globals that the code reads.
local bytecode = require "nearfield.study.bytecode"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local native = require "nearfield.native.run"
local options = require "nearfield.options"

local fingerprint = {}

-- Beyond these, the texts in tables are taken to be data.
local MOST_HELD_TEXTS = 1000
local STANDARD = { "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8" }

---@class nearfield.Walk
---@field pieces string[]
---@field seen table<any, integer> the order in which tables and functions were met
---@field count integer
---@field is_own? boolean whether it is inside one of Nearfield's objects
---@field held integer how many texts it has met in tables
---@field names table<any, string>
---@field texts table<string, true|"held"> possible paths: those that the code has or reads by name, or a table holds
---@field scripts table<string, true> the Lua files that it loads while it runs

--- Lua's and Nearfield's own modules and functions count by name, whatever they have cached.
---@return table<any, string>
local function name_libraries()
  local names = {}
  local function name(value, text)
    if not names[value] or text < names[value] then names[value] = text end
  end
  for _, module in ipairs(STANDARD) do
    name(package.loaded[module], module)
    for key, value in pairs(package.loaded[module]) do
      if type(value) == "function" then name(value, module .. "." .. key) end
    end
  end
  for module, content in pairs(package.loaded) do
    if type(content) == "table" and (module .. "."):find("^nearfield%.") then
      name(content, module)
      for key, value in next, module == "nearfield" and {} or content do
        if type(value) == "function" then name(value, module .. "." .. tostring(key)) end
      end
    end
  end
  -- Compiled functions have nothing else to be told apart by.
  local named = setmetatable({}, { __index = names })
  for module, content in pairs(package.loaded) do
    for key, value in next, type(content) == "table" and not names[content] and content or {} do
      if type(value) == "function" and not names[value] and debug.getinfo(value, "S").what == "C" then
        local text = module .. "." .. tostring(key)
        named[value] = named[value] and named[value] < text and named[value] or text
      end
    end
  end
  return named
end

---@type fun(walk: nearfield.Walk, value: any)
local visit

---@param walk nearfield.Walk
---@param key any
---@return string text that orders the keys of a table
local function key_text(walk, key)
  if type(key) == "string" then return "s" .. key end
  local apart = setmetatable({ pieces = {}, seen = setmetatable({}, { __index = walk.seen }) }, { __index = walk })
  visit(apart, key)
  return "k" .. table.concat(apart.pieces)
end

---@param walk nearfield.Walk
---@param subject table
local function visit_table(walk, subject)
  local length, keys, texts = 0, {}, {}
  while rawget(subject, length + 1) ~= nil do
    length = length + 1
    visit(walk, rawget(subject, length))
  end
  for key in next, subject do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      keys[#keys + 1], texts[key] = key, key_text(walk, key)
    end
  end
  table.sort(keys, function(a, b) return texts[a] < texts[b] end)
  for _, key in ipairs(keys) do
    table.insert(walk.pieces, ("s4"):pack(texts[key]))
    -- A model's posterior follows from the rest of it, and half of its factor is never written.
    if not (walk.is_own and key == "posterior") then visit(walk, rawget(subject, key)) end
  end
  visit(walk, options.class_of(subject) or debug.getmetatable(subject))
end

--- Visits only what the code reads of a table, so that its other fields may change.
---@param walk nearfield.Walk
---@param subject table
---@param keys table<string, true>
local function visit_fields(walk, subject, keys)
  for _, key in ipairs(collections.keys(keys)) do
    local found, value = pcall(function() return subject[key] end)
    if found and type(value) == "string" then walk.texts[value] = true end
    if found then visit(walk, value) end
  end
end

--- Adds the code of the files that a function names to `require`, `dofile` or `loadfile`.
---@param walk nearfield.Walk
---@param code nearfield.Code
local function visit_scripts(walk, code)
  for _, call in ipairs(code.calls) do
    local loader, text = call[1], call[2]
    local path = (loader == "dofile" or loader == "loadfile") and text
      or loader == "require" and not (text .. "."):find("^nearfield%.") and package.searchpath(text, package.path)
    local chunk = path and not walk.scripts[path] and loadfile(path, "t", {})
    if path and chunk then
      walk.scripts[path] = true
      visit(walk, chunk)
    elseif loader == "require" and not path and not (text .. "."):find("^nearfield%.") then
      -- A compiled module, or one on a path that the code sets for itself.
      walk.texts[package.searchpath(text, package.cpath) or text:gsub("%.", "/") .. ".lua"] = true
    end
  end
end

---@param walk nearfield.Walk
---@param subject function
local function visit_function(walk, subject)
  local about = debug.getinfo(subject, "Su")
  if about.what == "C" then
    for i = 1, about.nups do visit(walk, (select(2, debug.getupvalue(subject, i)))) end
    return
  end
  local code = bytecode.read(subject)
  table.insert(walk.pieces, code.text)
  for _, text in ipairs(errors.is_library(about.source) and {} or code.constants) do walk.texts[text] = true end
  for i = 1, about.nups do
    local name, value = debug.getupvalue(subject, i)
    local keys = code.fields[i] or {}
    if name == "_ENV" then
      -- Past 255 constants, globals are read in two steps, so any constant may be one.
      for _, text in ipairs(code.whole[i] and code.constants or {}) do keys[text] = true end
      visit_scripts(walk, code)
    end
    if type(value) == "string" then walk.texts[value] = true end
    if type(value) == "table" and not walk.names[value] and (name == "_ENV" or not code.whole[i]) then
      visit_fields(walk, value, keys)
    else
      visit(walk, value)
    end
  end
end

function visit(walk, value)
  local kind, pieces = type(value), walk.pieces
  if kind == "number" then
    pieces[#pieces + 1] = math.type(value) == "integer" and ("c1j"):pack("i", value) or ("c1d"):pack("f", value)
  elseif kind == "string" then
    pieces[#pieces + 1] = ("c1s8"):pack("s", value)
    if walk.held < MOST_HELD_TEXTS and not walk.texts[value] and value:find("[./]") then
      walk.texts[value], walk.held = "held", walk.held + 1
    end
  elseif kind == "nil" or kind == "boolean" then
    pieces[#pieces + 1] = tostring(value)
  elseif walk.names[value] or walk.seen[value] then
    pieces[#pieces + 1] = ("<%s>"):format(walk.names[value] or walk.seen[value])
  else
    walk.count = walk.count + 1
    walk.seen[value] = walk.count
    pieces[#pieces + 1] = "(" .. (options.class_of(value) or kind)
    if kind == "table" then
      local class, was_own = options.class_of(value), walk.is_own
      walk.is_own = was_own or class ~= nil
      visit_table(walk, value)
      walk.is_own = was_own
      if class == "graph" then visit(walk, { value:from(), value:to() }) end
    elseif kind == "function" then
      visit_function(walk, value)
    elseif options.class_of(value) == "array" then
      pieces[#pieces + 1] = table.concat({ value:type(), native.digest(value), value:shape() }, " ")
    end
    pieces[#pieces + 1] = ")"
  end
end

---@param subject any a function, or a table that can be called
---@return string digest
---@return table<string, true|"held"> texts that may name files which it reads
---@return table<string, true> scripts the Lua files that it loads, whose code is in the digest
function fingerprint.of(subject)
  local walk = { pieces = {}, seen = {}, count = 0, held = 0, names = name_libraries(), texts = {}, scripts = {} }
  visit(walk, subject)
  for path in pairs(walk.scripts) do walk.texts[path] = nil end
  return native.digest(table.concat(walk.pieces)), walk.texts, walk.scripts
end

return fingerprint
