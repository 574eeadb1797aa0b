--- The ways down and up between the levels of a hierarchy.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local options = require "nearfield.options"

local levels = {}

---@alias nearfield.Level nearfield.Objects|nearfield.Classes

--- The classes that a level is, or that it redescribes; nil for anything else.
---@param level any
---@return nearfield.Classes?
function levels.classes_of(level)
  local class = options.class_of(level)
  return class == "classes" and level or class == "objects" and level.classes or nil
end

--- The classes met on the way down from one level to a lower one, highest first.
---@param who string
---@param upper any
---@param lower any objects, a number of levels, or "base"
---@return nearfield.Classes[]
function levels.descent(who, upper, lower)
  options.argument(who, upper, { "the first argument", "objects|classes" })
  options.argument(who, lower, { "the lower level", "objects|integer|string", min = 1, choices = { "base" } })
  local steps, classes = {}, levels.classes_of(upper)
  if not classes then errors.raise(who, "these objects are the lowest level, and have no parts") end
  while classes do
    steps[#steps + 1] = classes
    if lower == #steps or type(lower) == "table" and lower.site == classes.objects.site then return steps end
    classes = classes.objects.classes
  end
  if type(lower) == "number" then errors.raise(who, "cannot go down %d levels from a height of %d", lower, #steps) end
  if lower ~= "base" then errors.raise(who, "the lower objects are not among those that these were made from") end
  return steps
end

--- The parts of an object or a class, or of several, as rising numbers in a lower level.
---@param level nearfield.Level
---@param which integer|nearfield.Values a number, a list of them, or a mask
---@param lower? nearfield.Objects|integer|"base" the level, or how many to go down (default: 1)
---@return nearfield.Array
function levels.localize(level, which, lower)
  local who = "nf.localize"
  local steps = levels.descent(who, level, lower or 1)
  if #steps == 1 and type(which) == "number" then
    return native.row(steps[1].lists, checks.index(who, which, #level, "object"))
  end
  local parts = checks.indices(who, which, #level, "object"):unique()
  for _, classes in ipairs(steps) do parts = native.rows(classes.lists, parts) end
  return parts:sort()
end

--- `nf.owners`, on behalf of another function.
---@param who string
---@param level any
---@param lower any
---@return nearfield.Array
function levels.labels(who, level, lower)
  local steps = levels.descent(who, level, lower)
  local labels = steps[1].labels
  for i = 2, #steps do labels = arrays.stack { arrays.sequence(0, 0), labels }:take(steps[i].labels + 1) end
  return labels
end

--- For each object of a lower level, the object or class of this level that holds it, or 0: the way back up.
---@param level nearfield.Level
---@param lower? nearfield.Objects|integer|"base" the level, or how many to go down (default: the lowest)
---@return nearfield.Array
function levels.owners(level, lower)
  return levels.labels("nf.owners", level, lower or "base"):copy()
end

return levels
