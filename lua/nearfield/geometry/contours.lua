--- `nf.contours`.
local arrays = require "nearfield.data.array"
local classes = require "nearfield.graph.classes"
local collections = require "nearfield.collections"
local curve = require "nearfield.graph.curves"
local errors = require "nearfield.errors"
local graphs = require "nearfield.graph.graph"
local native = require "nearfield.native.geometry"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local redescribe = require("nearfield.graph.redescribe").redescribe
local sampling = require "nearfield.geometry.sampling"

local MOST_LEVELS = 10000

local SCHEMA = options.schema("nf.contours", {
  { "levels", "number|list|array", help = "the value or values to trace (default: round ones)" },
  { "count", "integer", default = 10, min = 1, max = MOST_LEVELS, help = "the most round levels" },
}, sampling.OPTIONS)

--- The multiples of 1, 2 or 5 times a power of ten that lie strictly inside the range of the values.
---@param values nearfield.Array
---@param count integer
---@return nearfield.Array
local function round_levels(values, count)
  local low, high = values:min(), values:max()
  local least = high / count - low / count
  if least <= 0 then return arrays.zeros(0) end
  local power, step = math.floor(math.log(least, 10)), 10
  for _, digit in ipairs { 5, 2, 1 } do step = digit * 10.0 ^ power >= least and digit or step end
  local digits = (arrays.sequence(0, count + 1) + low // (step * 10.0 ^ power)) * step
  local levels = power < 0 and digits / 10.0 ^ -power or digits * 10.0 ^ power
  return levels:take(levels:gt(low) & levels:lt(high)):unique()
end

--- The vertices, each linked to the next of its path.
---@param on nearfield.Objects
---@param traced nearfield.native.geometry.Outlines
---@param levels nearfield.Array of each path
---@param notes string[]
---@return nearfield.Graph
local function link_vertices(on, traced, levels, notes)
  local vertices = objects.new { points = on:wrapped(traced.points), names = on.names, metric = on.metric,
    periods = on.periods, kind = "point", features = { level = levels:take(traced.paths) }, notes = notes }
  vertices.site.origin = on:origin()
  local from, last = arrays.sequence(#vertices), traced.sizes:cumsum()
  local to = from + 1
  to:put(last, traced.closed:choose(last - traced.sizes + 1, last))
  return graphs.new(vertices, require("nearfield.native.graph").from_pairs(#vertices, from, to),
    { step = "aggregate", rule = "along a contour" }, notes)
end

--- The curves along which a field in the plane has given values. Each has the feature `level`, and the higher values
--- on its left.
---@param source nearfield.Points|nearfield.Objects
---@param values nearfield.Values|string one for each point, or the name of a feature or a column
---@param given? { levels?: number|number[], count?: integer, columns?: any, missing?: string, period?: any }
---@return nearfield.Objects
local function contours(source, values, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  local on, heights = sampling.read(who, source, values, settings)
  if on.dimension ~= 2 then errors.raise(who, "the points must have 2 columns, not %d", on.dimension) end
  local levels = settings.levels
  levels = levels and points.values(type(levels) == "number" and { levels } or levels, who, 'option "levels"'):unique()
    or round_levels(heights, settings.count)
  options.argument(who, #levels, { "the number of levels", "integer", max = MOST_LEVELS })
  local grid = sampling.grid(who, on)
  local traced = native.contours(who, on, heights, levels, grid and grid.lattice)
  local level = levels:take(traced.owners)
  local graph = link_vertices(on, traced, level, collections.union(on.notes, sampling.notes(on, grid)))
  local paths = classes.new(graph.objects,
    { labels = traced.paths, count = #level, graph = graph, features = { level = level } }, "components")
  return redescribe(paths, curve)
end

return { contours = contours }
