--- What the studies of a hierarchy share: its run, the level in question, and the settings to try.
local collections = require "nearfield.collections"
local designs = require "nearfield.study.design"
local errors = require "nearfield.errors"
local levels = require "nearfield.graph.levels"
local options = require "nearfield.options"

local runs = {}

---@type nearfield.Option
runs.LEVEL = { "level", "string", help = "the level whose structures count (default: the last that groups the field)" }
---@type nearfield.Option
runs.OVER = { "over", "table", required = true, help = "the values of each parameter, as for nf.sweep" }

--- The names of the levels that group the field's objects, among those that the run computes at once.
---@param run nearfield.HierarchyRun
---@return string[]
function runs.groupings(run)
  local names = {}
  for _, name in ipairs(run.state.only or run.hierarchy.names) do
    if levels.classes_of(run[name]) then names[#names + 1] = name end
  end
  return names
end

---@param who string
---@param run any
function runs.check(who, run)
  if options.class_of(run) ~= "run" then
    errors.raise(who, "the first argument must be a run of a hierarchy, as hierarchy:run or nf.flows gives, not %s",
      errors.describe(run))
  end
end

---@param who string
---@param run nearfield.HierarchyRun
---@param name string
function runs.check_level(who, run, name)
  options.argument(who, name, { "the level", "string", choices = run.hierarchy.names })
  if not levels.classes_of(run[name]) then
    errors.raise(who, 'the level "%s" does not hold classes, or objects made from them', name)
  end
end

--- The level that is named, or else the default.
---@param who string
---@param run nearfield.HierarchyRun
---@param name? string
---@return string
function runs.level(who, run, name)
  name = name or table.remove(runs.groupings(run))
  if not name then errors.raise(who, 'no level that the run has computed holds classes; name one as "level"') end
  runs.check_level(who, run, name)
  return name
end

--- The same run, but one whose reruns compute only the levels that are read.
---@param run nearfield.HierarchyRun
---@return nearfield.HierarchyRun
function runs.lazy(run)
  return run.hierarchy:run(run.field, run.parameters, { only = {} })
end

--- How many structures the labels name. 0 is none.
---@param labels nearfield.Array
---@return integer
function runs.count(labels)
  return #labels:unique() - (labels:eq(0):any() and 1 or 0)
end

--- Every combination of the parameters' values, and the parameters' names.
---@param who string
---@param run nearfield.HierarchyRun
---@param over table
---@return table[] settings, string[] names
function runs.settings(who, run, over)
  local requests, names = designs.requests(who, { over = over, replicates = 1 })
  local known, settings = collections.keys(run.parameters), {}
  for _, name in ipairs(names) do
    if run.parameters[name] == nil then
      errors.raise(who, 'the hierarchy has no parameter "%s"; %s', name, errors.suggest(name, known))
    end
  end
  for i, request in ipairs(requests) do settings[i] = request.values end
  return settings, names
end

return runs
