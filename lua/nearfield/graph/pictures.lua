--- Levels as layers of a figure.
local arrays = require "nearfield.data.array"
local cells = require "nearfield.graph.cells"
local checks = require "nearfield.graph.checks"
local export = require "nearfield.graph.export"
local layer = require "nearfield.plot.layer"
local options = require "nearfield.options"
local plot = require("nearfield.plot.api").plot

local pictures = {}

local MOST_CELLS_FOR_EACH_POINT = 4

local COMMON = {
  { "axes", "list", default = { 1, 2 }, help = "the two coordinates to show" },
  { "values", "string|array|list", help = "a feature, or a number for each, shown on a colour bar" },
  { "classes", "string|array|list", help = "a feature, or a whole number for each; each class has a colour" },
}
local SIZE = { "size", "number|array|list", help = "of the markers" }

local OBJECTS = options.schema("objects:plot", COMMON, layer.COMMON, {
  SIZE, { "arrows", "string|array|list", help = "a vector feature, to draw as arrows" },
  { "scale", "number", above = 0, help = "what the arrows are multiplied by; by default they just fit" },
})
local CLASSES = options.schema("classes:plot", { COMMON[1], SIZE }, layer.COMMON)
local GRAPH = options.schema("graph:plot", COMMON, layer.COMMON)

--- The layer's own options, and a function that takes positions or vectors into the plane.
---@param schema nearfield.Schema
---@param objects nearfield.Objects
---@param given table?
---@return table style
---@return fun(values: nearfield.Array): nearfield.Array
local function prepare(schema, objects, given)
  local style = schema:check(given)
  local axes, width = style.axes, math.max(objects.dimension, 2)
  axes = { checks.index(schema.who, axes[1], width, "first axis"),
    checks.index(schema.who, axes[2], width, "second axis") }
  style.axes = nil
  return style, function(values)
    return (objects.dimension == 1 and arrays.beside { values, arrays.zeros(#values) } or values):columns(axes)
  end
end

---@param drawn nearfield.Layer
---@param objects nearfield.Objects
---@param given table?
---@return nearfield.Layer
local function labelled(drawn, objects, given)
  local axes = given and given.axes or COMMON[1].default
  local names, values = export.axis_names(objects), given and given.values
  drawn.names = { names[axes[1]], names[axes[2]], type(values) == "string" and values or nil }
  return drawn
end

--- The vertices of outlines, with the first of each closed path again at its end, and the path of each.
---@param outlines nearfield.Outlines
---@return nearfield.Array vertices
---@return nearfield.Array paths
local function unrolled(outlines)
  local sizes = outlines.sizes
  local drawn = sizes + outlines.closed:astype("integer")
  local before = arrays.sequence(drawn:sum()) - 1
  local paths = before:locate(drawn:cumsum()) + 1
  local along = (before - (drawn:cumsum() - drawn):take(paths)) % sizes:take(paths)
  return outlines.points:take((sizes:cumsum() - sizes):take(paths) + along + 1), paths
end

---@param objects nearfield.Objects
---@param outlines nearfield.Outlines
---@param style table
---@param flatten function
---@return nearfield.Layer
local function draw_outlines(objects, outlines, style, flatten)
  local vertices, paths = unrolled(outlines)
  style.ids, style.size = paths, nil
  if objects.periods and #vertices > 0 then
    -- A path is cut where it crosses a seam.
    vertices = objects:wrapped(vertices)
    local jumps = (vertices:slice(2) - vertices:slice(1, -2)):abs():gt(objects.periods / 2) & objects.periods:gt(0)
    style.ids = paths + arrays.stack { { false }, jumps:any("rows") }:astype("integer"):cumsum()
  end
  local owners = outlines.owners:take(paths)
  style.values, style.classes = style.values and style.values:take(owners), style.classes and style.classes:take(owners)
  return plot.lines(flatten(vertices), style)
end

--- Values on a grid as its cells. Beyond the plane, a cell shows the greatest value behind it.
---@param objects nearfield.Objects
---@param values nearfield.Array
---@param given table
---@return nearfield.Layer?
local function draw_cells(objects, values, given)
  local grid, axes = objects.kind == "point" and objects:grid(), given.axes or COMMON[1].default
  if not grid or objects.dimension == 1 or axes[1] == axes[2] or values:is_matrix() then return nil end
  local across, up = grid.axes[axes[1]].lines, grid.axes[axes[2]].lines
  if math.min(across, up) == 1 or across * up > MOST_CELLS_FOR_EACH_POINT * #objects then return nil end
  local places = grid.points:column(axes[2]) * across + grid.points:column(axes[1]) + 1
  local drawn = labelled(plot.heatmap(values:astype("number"):reduce(places, "max", across * up):reshape(up, across),
    { x = cells.lines(objects, axes[1]):slice(2, -2), y = cells.lines(objects, axes[2]):slice(2, -2) }), objects, given)
  if objects.dimension > 2 then drawn.names[3] = "greatest " .. (drawn.names[3] or "value") end
  return drawn
end

---@param objects nearfield.Objects
---@param given table?
---@return nearfield.Layer
function pictures.objects(objects, given)
  local who, style, flatten = OBJECTS.who, prepare(OBJECTS, objects, given)
  for _, key in ipairs { "values", "classes", "arrows" } do
    style[key] = style[key] and objects:feature(style[key], who)
  end
  local vectors = style.arrows
  if vectors then
    style.arrows, style.size = nil, nil
    return labelled(plot.arrows(flatten(objects.points), flatten(vectors), style), objects, given)
  end
  local is_plain = style.values and not (style.size or style.opacity or style.classes)
  local map = is_plain and draw_cells(objects, style.values, given --[[@as table]])
  if map then return map end
  local outlines = objects:outlines()
  style.scale = nil
  return labelled(outlines and draw_outlines(objects, outlines, style, flatten)
    or plot.points(flatten(objects.points), style), objects, given)
end

---@param classes nearfield.Classes
---@param given table?
---@return nearfield.Layer
function pictures.classes(classes, given)
  local style, flatten = prepare(CLASSES, classes.objects, given)
  -- Objects in no class go underneath.
  local order = classes.labels:gt(0):order()
  style.classes = not style.color and classes.labels:take(order) or nil
  if style.size and type(style.size) ~= "number" then
    style.size = classes.objects:feature(style.size, CLASSES.who):take(order)
  end
  return labelled(plot.points(flatten(classes.objects.points:take(order)), style), classes.objects, given)
end

---@param graph nearfield.Graph
---@param given table?
---@return nearfield.Layer
function pictures.graph(graph, given)
  local objects, from = graph.objects, graph:from()
  local style, flatten = prepare(GRAPH, objects, given)
  local shown = graph.symmetric and from:lt(graph:to()):find() or arrays.sequence(#from)
  for _, key in ipairs { "values", "classes" } do
    local column = style[key]
    if type(column) == "string" then column = graph:from(column) end
    style[key] = column and graph:column(column, GRAPH.who):take(shown)
  end
  local starts, steps = flatten(objects.points:take(from:take(shown))), flatten(graph:displacement():take(shown))
  style.scale = not graph.symmetric and 1 or nil
  return labelled(graph.symmetric and plot.segments(starts, starts + steps, style) or plot.arrows(starts, steps, style),
    objects, given)
end

return pictures
