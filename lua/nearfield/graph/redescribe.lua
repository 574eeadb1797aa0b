--- `nf.redescribe`: each class becomes one object of the next level.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"

local WHO = "nf.redescribe"
local STATISTIC = { "a statistic", "string",
  choices = { "count", "sum", "mean", "min", "max", "var", "std", "median" } }

--- Calls a function on each class, and gathers what it returns by name.
---@param classes nearfield.Classes
---@param describe function
---@return table<string, any[]>
local function gather(classes, describe)
  local gathered, lists, row = {}, classes.lists, native.row
  for c = 1, #classes do
    local described = describe(row(lists, c), c)
    if type(described) ~= "table" then described = { value = described } end
    for name, value in pairs(described) do
      local values = gathered[name]
      if not values then
        values = {}
        gathered[options.argument(WHO, name, { "each key of the function's result", "string" })] = values
      end
      values[c] = type(value) == "userdata" and (value --[[@as nearfield.Array]]):totable() or value
    end
  end
  return gathered
end

---@param classes nearfield.Classes
---@param describe function
---@return nearfield.Redescription
local function describe_in_lua(classes, describe)
  local features = {}
  for name, values in pairs(gather(classes, describe)) do
    for c = 1, #classes do
      if values[c] == nil then errors.raise(WHO, 'the function gave no "%s" for class %d', name, c) end
    end
    features[name] = arrays.from(values, ('%s, in "%s"'):format(WHO, name))
  end
  local positions = features.at and require("nearfield.data.points").from(features.at, WHO, nil, '"at"')
  if positions and select(2, positions:shape()) ~= classes.objects.dimension then
    errors.raise(WHO, '"at" must have %d coordinates', classes.objects.dimension)
  end
  features.at = nil
  return { points = positions, features = features }
end

---@param classes nearfield.Classes
---@param reductions table
---@return table<string, nearfield.Array>
local function reduce(classes, reductions)
  local features = {}
  for name, reduction in pairs(reductions) do
    options.argument(WHO, name, { "a reduction's name", "string" })
    options.argument(WHO, reduction, { ('the reduction "%s"'):format(name), "string|list" })
    if type(reduction) == "string" then reduction = { reduction } end
    local statistic = options.argument(WHO, reduction[1], STATISTIC)
    features[name] = classes.objects:feature(reduction[2] or name, WHO):reduce(classes.labels, statistic, #classes)
  end
  return features
end

--- Describes each class as one object, with a shape from `nf.shape` or `describe(members, class)`.
--- A function returns a table of features, in which `at` is the position.
---@param classes nearfield.Classes
---@param shape? nearfield.Shape|fun(members: nearfield.Array, class: integer): any the default is the centroid
---@param reductions? table<string, string|table> such as `{ speed = "mean", top = { "max", "speed" } }`
---@return nearfield.Objects
local function redescribe(classes, shape, reductions)
  options.argument(WHO, classes, { "the first argument", "classes" })
  if shape ~= nil then options.argument(WHO, shape, { "the second argument", "shape|function" }) end
  local reduced = reduce(classes, options.argument(WHO, reductions, { "the reductions", "table", default = {} }))
  local parts, described, kind = classes.objects, {}, "group"
  if type(shape) == "function" then
    described = describe_in_lua(classes, shape)
  elseif shape then
    described, kind = shape.describe(classes, shape.settings), shape.kind
  end
  return objects.new {
    points = parts:wrapped(described.points or classes:unwrapped():reduce(classes.labels, "mean", #classes)),
    names = parts.names, metric = parts.metric, periods = parts.periods, kind = kind,
    classes = classes, labels = classes.labels, methods = described.methods, trace = described.outlines,
    features = collections.merged({ size = classes:sizes() }, classes.features, described.features or {}, reduced),
    notes = collections.union(classes.notes, described.notes),
  }
end

return { redescribe = redescribe }
