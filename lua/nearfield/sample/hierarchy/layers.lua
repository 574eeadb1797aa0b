--- The inputs and the kernel of a multi-layer model: for each level, where a point's object is and what it is like.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local runs = require "nearfield.sample.hierarchy.runs"

local layers = {}

local FIELD = "field"

---@class nearfield.Layers
---@field names string[] of the levels
---@field inputs nearfield.Frame a row for each of the field's objects
---@field kernel nearfield.Kernel a term for each level

--- For each point, the row of its object, or its own row if it is in none.
---@param of_objects nearfield.Array
---@param labels nearfield.Array
---@param own nearfield.Array
---@return nearfield.Array
local function spread_over(of_objects, labels, own)
  local rows = labels:gt(0):choose(labels, #of_objects + arrays.sequence(#labels))
  return arrays.stack { of_objects, own }:take(rows)
end

---@param values nearfield.Array
---@return nearfield.Array
local function as_matrix(values)
  return values:astype("number"):reshape(values:shape())
end

--- The place and the features that each point has at a level.
---@param who string
---@param run nearfield.HierarchyRun
---@param name string
---@return nearfield.Array places, fun(feature: string): nearfield.Array
local function view_of(who, run, name)
  local field = run.field
  local function own(feature) return as_matrix(field:feature(feature, who)) end
  if name == FIELD then return field.points, own end
  runs.check_level(who, run, name)
  local labels, objects = run:labels(name), run[name]
  if options.class_of(objects) == "classes" then objects = nf.redescribe(objects) end
  if #objects == 0 then errors.raise(who, 'the level "%s" has no objects', name) end
  return spread_over(objects.points, labels, field.points), function(feature)
    if objects.features[feature] or not field.features[feature] then
      local values = as_matrix(objects:feature(feature, who))
      return spread_over(values, labels, arrays.zeros(#labels, select(2, values:shape())) + values:mean("columns"))
    end
    return spread_over(own(feature):reduce(labels, "mean", #objects), labels, own(feature))
  end
end

--- The field's features, but for the one that is to be modelled.
---@param field nearfield.Objects
---@param response any
---@return string[]
local function usual_features(field, response)
  local names = {}
  for name, values in pairs(field.features) do
    if name ~= response and arrays.is_array(values) and not rawequal(values, response) then names[#names + 1] = name end
  end
  table.sort(names)
  return names
end

---@param who string
---@param run nearfield.HierarchyRun
---@param settings { levels: (string|string[])[]?, kernel: string }
---@param response any
---@return nearfield.Layers
function layers.new(who, run, settings, response)
  local field, names, parts, titles, kernel = run.field, {}, {}, {}, nil
  local function factor(title, values, period)
    local columns, width = {}, select(2, values:shape())
    for j = 1, width do columns[j], titles[#titles + 1] = #titles + 1, width > 1 and title .. " " .. j or title end
    parts[#parts + 1] = values
    return nf.kernel(settings.kernel, { columns = columns, isotropic = true, form = "radial", period = period })
  end
  for k, level in ipairs(settings.levels or { FIELD, table.unpack(runs.groupings(run)) }) do
    options.argument(who, level, { "each level", "string|list" })
    local name = options.argument(who, type(level) == "table" and level[1] or level, { "a level's name", "string" })
    if names[name] then errors.raise(who, 'the level "%s" is named twice', name) end
    local places, feature_of = view_of(who, run, name)
    local term = factor(name .. " position", places, field.periods and field.periods:totable())
    for _, feature in ipairs(type(level) == "table" and { table.unpack(level, 2) }
      or usual_features(field, response)) do
      term = term * factor(name .. " " .. feature, feature_of(feature))
    end
    names[k], names[name], kernel = name, true, kernel and kernel + term or term
  end
  if not kernel then errors.raise(who, "there are no levels") end
  return { names = { table.unpack(names) }, inputs = nf.frame(arrays.beside(parts), titles), kernel = kernel }
end

return layers
