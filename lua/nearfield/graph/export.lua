--- Levels as frames, for `nf.write`.
local collections = require "nearfield.collections"
local frames = require "nearfield.data.frame"

local export = {}

--- The names of the axes; x, y and z unless they have their own, or are more.
---@param objects nearfield.Objects
---@return string[]
function export.axis_names(objects)
  local names = {}
  for j = 1, objects.dimension do
    names[j] = objects.names and objects.names[j] or objects.dimension <= 3 and ("xyz"):sub(j, j) or "x" .. j
  end
  return names
end

--- A frame from pairs of a name and an array. A matrix gives a column for each of its own, named after the axes if
--- there are as many. A name that is taken gains an underscore.
---@param objects nearfield.Objects
---@param entries table[]
---@return nearfield.Frame
local function assemble(objects, entries)
  local axes, names, columns, taken = export.axis_names(objects), {}, {}, {}
  for _, entry in ipairs(entries) do
    local prefix, values = entry[1], entry[2]
    local width = select(2, values:shape())
    for j = 1, width do
      local suffix = width == #axes and axes[j] or j
      local name = not values:is_matrix() and prefix or prefix and prefix .. "_" .. suffix or suffix
      while taken[name] do name = name .. "_" end
      local column = values:column(j)
      names[#names + 1], taken[name] = name, true
      columns[#names] = column:type() == "boolean" and column:astype("integer") or column
    end
  end
  return frames.assemble("level:frame", names, columns)
end

---@param objects nearfield.Objects
---@return table[]
local function entries_of(objects)
  local entries = { { false, objects.points } }
  for _, name in ipairs(collections.keys(objects.features)) do
    table.insert(entries, { name, objects.features[name] })
  end
  return entries
end

---@param objects nearfield.Objects
---@return nearfield.Frame
function export.objects(objects)
  return assemble(objects, entries_of(objects))
end

---@param classes nearfield.Classes
---@return nearfield.Frame
function export.classes(classes)
  local entries = entries_of(classes.objects)
  table.insert(entries, 2, { "class", classes.labels })
  return assemble(classes.objects, entries)
end

---@param graph nearfield.Graph
---@return nearfield.Frame
function export.graph(graph)
  return assemble(graph.objects, { { "from", graph:from() }, { "to", graph:to() }, { "length", graph:length() } })
end

return export
