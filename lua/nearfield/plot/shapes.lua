--- Layers of things in the plane: points, lines, segments, arrows, boxes, polygons and text.
local arrays = require "nearfield.data.array"
local colors = require "nearfield.plot.colors"
local errors = require "nearfield.errors"
local input = require "nearfield.plot.input"
local layer = require "nearfield.plot.layer"
local native = require "nearfield.native.plot"
local options = require "nearfield.options"
local text = require "nearfield.plot.text"

local shapes = {}

local LARGEST_MARKER, MOST_TEXTS = 200, 10000
-- An arrow's head: its share of the shaft, its greatest length in points, and its half-width for that length.
local HEAD_SHARE, LONGEST_HEAD, HEAD_SPREAD = 0.35, 5, 0.45

local MARKER = { "marker", "string", help = "the shape of the points",
  choices = { "circle", "square", "triangle", "diamond", "cross", "plus", "ring" } }
local IDS = { "ids", "array|list", help = "the shape of each vertex; a new one starts where it changes" }

---@param name string
---@param own nearfield.Option[]
---@return nearfield.Schema
local function schema(name, own)
  return options.schema("nf.plot." .. name, own, layer.COMMON, layer.BY_ROW)
end

--- A default size that shrinks as a layer gets crowded.
---@param count integer
---@param sparse number
---@param dense number
---@return number
local function size_for(count, sparse, dense)
  return math.max(dense, math.min(sparse, sparse * (100 / math.max(count, 1)) ^ 0.2))
end

local POINTS = schema("points", {
  MARKER, { "size", "number|array|list", min = 0, max = LARGEST_MARKER, help = "the diameter of all, or of each" },
})

--- Markers at `x, y`, or at the rows of one argument with two columns. Options come last.
---@param ... any
---@return nearfield.Layer
function shapes.points(...)
  local who = POINTS.who
  local places, given, names = input.xy(who, ...)
  local style, part = POINTS:check(given), { vertices = places }
  local look = { marker = style.marker or "circle", size = size_for(#places, 4.5, 1) }
  if type(style.size) == "number" then
    look.size = style.size
  elseif style.size then
    local sizes = input.vector(who, 'option "size"', style.size, #places)
    part.sizes = sizes:isnan():choose(0, sizes)
    if (part.sizes:lt(0) | part.sizes:gt(LARGEST_MARKER)):any() then
      errors.raise(who, 'option "size" must hold diameters from 0 to %d points', LARGEST_MARKER)
    end
  end
  local self = layer.new(who, style, #places, look)
  self.parts[look.marker], self.bounds, self.names = part, places, names
  return self
end

---@param vertices nearfield.Array
---@param how "open"|"closed"|"filled"
---@param ids nearfield.Array?
---@param rings nearfield.Array?
---@return nearfield.plot.Part
local function traced(vertices, how, ids, rings)
  local path, rows = native.trace(vertices, how, ids, rings)
  return { vertices = path, rows = rows, saturate = how ~= "open" }
end

local LINES = schema("lines", {
  IDS, MARKER, { "closed", "boolean", help = "whether each line returns to its start" },
})

--- Lines through `x, y`, or through the rows of one argument with two columns. NaN makes a break.
---@param ... any
---@return nearfield.Layer
function shapes.lines(...)
  local who = LINES.who
  local places, given, names = input.xy(who, ...)
  local style = LINES:check(given)
  local self = layer.new(who, style, #places, { width = size_for(#places // 10, 1.5, 0.6), marker = style.marker })
  local ids = input.codes(who, 'option "ids"', style.ids, #places)
  self.parts.line = (ids or style.closed) and traced(places, style.closed and "closed" or "open", ids)
    or { vertices = places }
  if style.marker then self.parts[style.marker] = { vertices = places } end
  self.bounds, self.names = places, names
  return self
end

local SEGMENTS = schema("segments", {})

--- A straight line from each row of `from` to the same row of `to`.
---@param from nearfield.Points
---@param to nearfield.Points
---@param given? table
---@return nearfield.Layer
function shapes.segments(from, to, given)
  local who = SEGMENTS.who
  local a = input.places(who, "from", from)
  local b = input.places(who, "to", to, #a)
  local self = layer.new(who, SEGMENTS:check(given), #a, { width = size_for(#a, 1.2, 0.3) })
  self.parts.line = layer.outlines { a:column(1), a:column(2), b:column(1), b:column(2) }
  self.bounds, self.names = self.parts.line.vertices, input.names(from)
  return self
end

--- The scale at which all but the longest few arrows are shorter than the spacing of their places.
---@param places nearfield.Array
---@param vectors nearfield.Array
---@return number
local function arrow_scale(places, vectors)
  local lengths = vectors:norm("rows")
  lengths = lengths:take(lengths:isfinite() & lengths:gt(0))
  local left, right = native.extent(places, false, 1)
  local bottom, top = native.extent(places, false, 2)
  local width, height = right - left, top - bottom
  local spacing = math.max(math.sqrt(width * height / #places), math.max(width, height) / #places)
  return #lengths > 0 and spacing > 0 and spacing < math.huge and 0.9 * spacing / lengths:quantile(0.95) or 1
end

--- Turns the placeholders of each arrow into the barbs of its head, which keep their shape on any axes.
---@param places nearfield.Array tail, tip, barb, tip, barb and a gap for each arrow
---@return nearfield.Array
local function add_heads(places)
  local arrows = places:reshape(#places // 6, 12)
  local tail, tip, gap = arrows:columns { 1, 2 }, arrows:columns { 3, 4 }, arrows:columns { 11, 12 }
  local back = tail - tip
  back = back * (LONGEST_HEAD / back:norm("rows")):minimum(HEAD_SHARE):as_column()
  local side = back:columns { 2, 1 } * { HEAD_SPREAD, -HEAD_SPREAD }
  return arrays.beside { tail, tip, tip + back + side, tip, tip + back - side, gap }:reshape(#places, 2)
end

local ARROWS = schema("arrows", {
  { "scale", "number", above = 0, help = "what the vectors are multiplied by; by default they just fit" },
})

--- An arrow from each row of `at`, along the same row of `vectors`.
---@param at nearfield.Points
---@param vectors nearfield.Points
---@param given? table
---@return nearfield.Layer
function shapes.arrows(at, vectors, given)
  local who, style = ARROWS.who, ARROWS:check(given)
  local tails = input.places(who, "at", at)
  local steps = input.places(who, "vectors", vectors, #tails)
  local self = layer.new(who, style, #tails, { width = size_for(#tails, 1, 0.3), sample = "arrow" })
  local tips = tails + steps * (style.scale or arrow_scale(tails, steps))
  local x, y = tips:column(1), tips:column(2)
  self.parts.line = layer.outlines { tails:column(1), tails:column(2), x, y, x, y, x, y, x, y }
  self.parts.line.adjust = add_heads
  self.bounds, self.names = arrays.stack { tails, tips }, input.names(at)
  return self
end

local BOXES = schema("boxes", { { "fill", "boolean", default = false, help = "whether to shade the inside" } })

--- A rectangle between each row of `low` and the same row of `high`.
---@param low nearfield.Points
---@param high nearfield.Points
---@param given? table
---@return nearfield.Layer
function shapes.boxes(low, high, given)
  local who, style = BOXES.who, BOXES:check(given)
  local a = input.places(who, "low", low)
  local b = input.places(who, "high", high, #a)
  local self = layer.new(who, style, #a,
    { width = size_for(#a, 1.2, 0.3), fill = style.fill and 0.3 or nil, sample = "box" })
  local part = layer.rectangles(a:column(1), a:column(2), b:column(1), b:column(2))
  self.parts.line, self.parts.area, self.bounds = part, part, part.vertices
  return self
end

local POLYGONS = schema("polygons", {
  IDS, { "rings", "array|list", help = "the ring of each vertex; those after a polygon's first are its holes" },
  { "fill", "boolean", default = true, help = "whether to shade the inside" },
})

--- Polygons with vertices at `x, y`, or at the rows of one argument with two columns.
---@param ... any
---@return nearfield.Layer
function shapes.polygons(...)
  local who = POLYGONS.who
  local places, given, names = input.xy(who, ...)
  local style = POLYGONS:check(given)
  local fill = style.fill and (style.values and 1 or 0.5) or nil
  local self = layer.new(who, style, #places, { width = size_for(#places // 10, 1, 0.3), fill = fill, sample = "box" })
  local ids = input.codes(who, 'option "ids"', style.ids, #places)
  local rings = input.codes(who, 'option "rings"', style.rings, #places)
  self.parts.line, self.parts.area = traced(places, "closed", ids, rings), traced(places, "filled", ids, rings)
  self.bounds, self.names = places, names
  return self
end

local TEXT = options.schema("nf.plot.text", {
  layer.COLOR,
  { "align", "string", default = "center", choices = { "left", "center", "right" },
    help = "the part of the text that is at its place" },
  { "size", "number", default = 9, min = 1, max = 100, help = "of the font, in points" },
})

--- A text at each row of `at`.
---@param at nearfield.Points
---@param texts string|(string|number)[]|nearfield.Array
---@param given? table
---@return nearfield.Layer
function shapes.text(at, texts, given)
  local who, style = TEXT.who, TEXT:check(given)
  local places = input.places(who, "at", at)
  options.argument(who, #places, { "the number of texts", "integer", max = MOST_TEXTS })
  local strings = input.texts(who, "texts", texts, #places)
  local self = layer.new(who, style, #places, { color = colors.BLACK })
  self.bounds = places
  function self.paint(inside, scene, color)
    local font = { size = style.size, align = style.align, color = color }
    for i, place in ipairs(native.place(places, false, scene.x, scene.y):totable()) do
      local x, y = place[1], place[2]
      if x >= 0 and x <= scene.x.length and y >= 0 and y <= scene.y.length then
        inside:write(x, y, text.wrap(strings[i], font.size, math.huge), font)
      end
    end
  end
  return self
end

return shapes
