--- A hierarchy as a value: named levels, each a function of the field, the parameters and other levels.
--- A run notes what each level reads, so that another run computes only what a change reaches.
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local levels = require "nearfield.graph.levels"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.Hierarchy
---@field names string[] of the levels, in order
---@field steps table<string, fun(at: table): any>
---@field declared table<string, string[]> the parameters of each level
---@field parameters table<string, any> their defaults
local Hierarchy = { __name = "nearfield.hierarchy" }
Hierarchy.__index = Hierarchy

--- The levels of one run, by name.
---@class nearfield.HierarchyRun
---@field field nearfield.Objects
---@field hierarchy nearfield.Hierarchy
---@field parameters table<string, any>
---@field notes string[] of the levels computed so far
---@field state { only: string[]?, reads: table<string, table<string, boolean>>, busy: table<string, boolean> }
---@field [string] any
local Run = {}

local RESERVED = {
  field = true, hierarchy = true, parameters = true, notes = true, state = true,
  rerun = true, labels = true, why = true,
}

---@param who string
---@param self nearfield.Hierarchy
---@param level any
local function add_level(who, self, level)
  options.argument(who, level, { 'each level, such as { "name", function(at) … end },', "list" })
  local name = options.argument(who, level[1], { "a level's name", "string" })
  options.argument(who, level[2], { ('the second item of level "%s"'):format(name), "function" })
  if not self.steps[name] then table.insert(self.names, name) end
  local own = {}
  for key, default in pairs(level) do
    if key ~= 1 and key ~= 2 then own[options.argument(who, key, { "a parameter's name", "string" })] = default end
  end
  self.steps[name], self.parameters = level[2], collections.merged(self.parameters, own)
  self.declared[name] = collections.union(self.declared[name] or {}, collections.keys(own))
end

---@param who string
---@param base table
---@param changes any
---@return nearfield.Hierarchy
local function extended(who, base, changes)
  options.argument(who, changes, { "its argument", "table" })
  local self = setmetatable({ names = { table.unpack(base.names) }, steps = collections.merged(base.steps),
    declared = collections.merged(base.declared), parameters = collections.merged(base.parameters) }, Hierarchy)
  local seen = {}
  for _, level in ipairs(changes) do
    add_level(who, self, level)
    if seen[level[1]] then errors.raise(who, 'two levels are named "%s"', level[1]) end
    seen[level[1]] = true
  end
  for key, value in pairs(changes) do
    if self.steps[key] then
      self.steps[key] = options.argument(who, value, { ('the level "%s"'):format(key), "function" })
    elseif self.parameters[key] ~= nil then
      self.parameters[key] = value
    elseif math.type(key) ~= "integer" or key > #changes then
      errors.raise(who, "no level or parameter %s; %s", errors.describe(key),
        errors.suggest(key, collections.union(self.names, collections.keys(self.parameters))))
    end
  end
  for name in pairs(collections.merged(self.steps, self.parameters)) do
    if RESERVED[name] then errors.raise(who, 'the name "%s" is taken by every run; choose another', name) end
    if self.steps[name] and self.parameters[name] ~= nil then
      errors.raise(who, '"%s" names both a level and a parameter', name)
    end
  end
  return self
end

--- Makes a hierarchy from a list of levels, each `{ "name", parameter = default, …, function(at) … end }`.
--- `at` holds `field`, every parameter and every other level.
---@param list table[]
---@return nearfield.Hierarchy
local function hierarchy(list)
  local self = extended("nf.hierarchy", { names = {}, steps = {}, declared = {}, parameters = {} }, list)
  if #self.names == 0 then errors.raise("nf.hierarchy", "there are no levels") end
  return self
end

--- A copy with other defaults (`theta = 0.9`), other steps (`score = function(at) … end`) or more levels.
---@param changes table
---@return nearfield.Hierarchy
function Hierarchy:with(changes)
  return extended("hierarchy:with", self, changes)
end

---@param names string[]
---@param values table
---@return string
local function settings_text(names, values)
  local texts = {}
  for i, name in ipairs(names) do texts[i] = name .. " = " .. summary.value(values[name]):match("[^\n]*") end
  return table.concat(texts, ", ")
end

function Hierarchy:__tostring()
  local facts = {}
  for i, name in ipairs(self.names) do
    facts[i] = { name, self.declared[name][1] and settings_text(self.declared[name], self.parameters) or nil }
  end
  return summary.text("Hierarchy of " .. summary.count(#self.names, "level"), facts)
end

---@param run nearfield.HierarchyRun
---@param name string
---@return any
local function compute(run, name)
  local busy, reads, steps, who = run.state.busy, {}, run.hierarchy.steps, ('level "%s"'):format(name)
  if busy[name] then errors.raise(who, "it depends on itself") end
  local _ <close> = setmetatable({}, { __close = function() busy[name] = nil end })
  busy[name] = true
  local value = steps[name](setmetatable({}, { __index = function(at, key)
    local found = run.parameters[key]
    if key == "field" or steps[key] then found = run[key] end
    if found == nil then
      errors.raise(who, "no level or parameter %s; %s", errors.describe(key),
        errors.suggest(key, collections.union({ "field" }, run.hierarchy.names, collections.keys(run.parameters))))
    end
    reads[key], at[key] = true, found
    return found
  end }))
  if value == nil then errors.raise(who, "its function returned nothing") end
  run[name], run.state.reads[name] = value, reads
  return value
end

---@param run nearfield.HierarchyRun
---@return string[]
local function gather_notes(run)
  local lists = { run.field.notes }
  for _, name in ipairs(run.hierarchy.names) do
    local level = rawget(run, name)
    if type(level) == "table" then lists[#lists + 1] = rawget(level, "notes") end
  end
  return collections.union(table.unpack(lists))
end

local metatable = { __name = "nearfield.run" }

function metatable.__index(self, key)
  if key == "notes" then return gather_notes(self) end
  if self.hierarchy.steps[key] then return compute(self, key) end
  return Run[key]
end

function metatable.__tostring(self)
  local facts = {}
  for i, name in ipairs(self.hierarchy.names) do
    local level = self[name]
    facts[i] = { name, options.class_of(level) == "array" and summary.count(#level, "value")
      or summary.value(level):match("[^\n]*"), settings_text(self.hierarchy.declared[name], self.parameters) }
    if facts[i][3] == "" then facts[i][3] = nil end
  end
  return summary.text("Hierarchy on " .. tostring(self.field):match("[^\n]*"), facts, self.notes)
end

--- A run in which no level is computed yet.
---@param who string
---@param self nearfield.Hierarchy
---@param field any
---@param parameters table
---@param changes table
---@param only string[]?
---@return nearfield.HierarchyRun
local function start(who, self, field, parameters, changes, only)
  for key in pairs(changes) do
    if parameters[key] == nil then
      errors.raise(who, "unknown parameter %s; %s", errors.describe(key),
        errors.suggest(key, collections.keys(parameters)))
    end
  end
  return setmetatable({ hierarchy = self, field = objects.from(field, who),
    parameters = collections.merged(parameters, changes), state = { only = only, reads = {}, busy = {} } }, metatable)
end

---@param run nearfield.HierarchyRun
---@return nearfield.HierarchyRun
local function finish(run)
  for _, name in ipairs(run.state.only or run.hierarchy.names) do
    if rawget(run, name) == nil then compute(run, name) end
  end
  return run
end

local RUN = options.schema("hierarchy:run", {
  { "only", "string|list", help = "the levels to compute at once; others are computed if they are read" },
})
local SETTINGS = { "the settings", "table", default = {} }

--- Computes the levels on a field.
---@param field nearfield.Objects|nearfield.Points
---@param settings? table<string, any> parameters that differ from their defaults
---@param given? { only?: string|string[] }
---@return nearfield.HierarchyRun
function Hierarchy:run(field, settings, given)
  local who, only = RUN.who, RUN:check(given).only
  only = type(only) == "string" and { only } or only
  for _, name in ipairs(only or {}) do options.argument(who, name, { "the level", "string", choices = self.names }) end
  return finish(start(who, self, field, self.parameters, options.argument(who, settings, SETTINGS), only))
end

--- Another run with other parameters or another `field`. Levels that no change reaches are shared.
---@param changes table<string, any>
---@return nearfield.HierarchyRun
function Run:rerun(changes)
  local who = "run:rerun"
  local settings = collections.merged(options.argument(who, changes, SETTINGS))
  local field = settings.field or self.field
  settings.field = nil
  local run = start(who, self.hierarchy, field, self.parameters, settings, self.state.only)
  local is_same = { field = rawequal(field, self.field) }
  for name, value in pairs(run.parameters) do
    -- A table or an array that is given again may have changed inside.
    local is_mutable = type(settings[name]) == "table" or type(settings[name]) == "userdata"
    is_same[name] = value == self.parameters[name] and not is_mutable
  end
  local function holds(name)
    if is_same[name] == nil then
      local reads = self.state.reads[name]
      is_same[name] = reads ~= nil
      for key in pairs(reads or {}) do is_same[name] = is_same[name] and holds(key) end
    end
    return is_same[name]
  end
  for name, reads in pairs(self.state.reads) do
    if holds(name) then run[name], run.state.reads[name] = self[name], reads end
  end
  return finish(run)
end

--- A level that groups the field's objects: the one named, or else the last.
---@param who string
---@param run nearfield.HierarchyRun
---@param name any
---@return nearfield.Level
---@return string name
local function grouping(who, run, name)
  local names = run.hierarchy.names
  if name ~= nil then names = { options.argument(who, name, { "the level", "string", choices = names }) } end
  for i = #names, 1, -1 do
    if levels.classes_of(run[names[i]]) then return run[names[i]], names[i] end
  end
  return errors.raise(who, "%s classes, or objects made from them",
    name and ('the level "%s" does not hold'):format(name) or "no level holds")
end

--- The class or higher object that each of the field's objects is in at a level, or 0.
---@param name? string the default is the last level that groups them
---@return nearfield.Array
function Run:labels(name)
  return levels.labels("run:labels", grouping("run:labels", self, name), self.field):copy()
end

--- Names, in words, the first level that each graph went into.
---@param run nearfield.HierarchyRun
---@return nearfield.Namer
local function namer(run)
  local made_by, visited = {}, {}
  local function claim(graph, text)
    if options.class_of(graph) ~= "graph" or made_by[graph] then return end
    made_by[graph] = text
    claim(graph.source.graph, text)
    claim(graph.source.other, text)
  end
  local function visit(name)
    local reads, own = run.state.reads[name], {}
    if visited[name] or not reads then return end
    visited[name] = true
    for _, key in ipairs(collections.keys(reads)) do
      if run.parameters[key] ~= nil then table.insert(own, key) else visit(key) end
    end
    local classes = levels.classes_of(run[name])
    claim(classes and classes.graph or run[name],
      own[1] and ("%s (%s)"):format(name, settings_text(own, run.parameters)) or name)
  end
  for _, name in ipairs(run.hierarchy.names) do visit(name) end
  return function(graph) return made_by[graph] end
end

--- Says why two of the field's objects were joined at a level or kept apart, and which step did it.
---@param i integer
---@param j integer
---@param name? string the default is the last level that groups them
---@return nearfield.Explanation
function Run:why(i, j, name)
  local level, chosen = grouping("run:why", self, name)
  local found = require("nearfield.graph.why").explain("run:why", level, i, j, self.field, namer(self))
  found.verdict = ('%s, at the level "%s"'):format(found.verdict, chosen)
  return found
end

require("nearfield.methods").guard("hierarchy", Hierarchy)
require("nearfield.methods").guard("run", Run)

return { hierarchy = hierarchy }
