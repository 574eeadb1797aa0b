--- What all layers share: their options, their colours, and the drawing of marks and paths.
local arrays = require "nearfield.data.array"
local colors = require "nearfield.plot.colors"
local errors = require "nearfield.errors"
local figures = require "nearfield.plot.figure"
local input = require "nearfield.plot.input"
local native = require "nearfield.native.plot"
local summary = require "nearfield.summary"

local layer = {}

layer.COLOR = { "color", "string", help = 'a name such as "blue" or "gray", or "#rrggbb"' }

layer.COMMON = {
  { "label", "string", help = "its entry in the legend" },
  layer.COLOR,
  { "opacity", "number", min = 0, max = 1, help = "from 0, clear, to 1, solid" },
  { "width", "number", min = 0, max = 100, help = "of lines, in points" },
  { "dash", "string", choices = { "solid", "dashed", "dotted" }, help = "the pattern of lines" },
}

layer.BY_ROW = {
  { "values", "array|list|frame", help = "a number for each row, shown on a colour bar" },
  { "classes", "array|list", help = "a whole number or a text for each row; each class has a colour" },
}

---@class nearfield.plot.Look how a kind of layer is drawn, unless its options say otherwise
---@field fill? number the opacity of its areas
---@field width? number of its lines
---@field marker? string
---@field size? number of its markers
---@field sample? string its shape in the legend
---@field color? integer

---@class nearfield.Layer: nearfield.Drawable
---@field kind string
---@field style table its checked options
---@field look nearfield.plot.Look
---@field sample string
---@field count integer its rows
---@field bounds nearfield.Array n × 2: the places that the axes should take in
---@field parts table<string, nearfield.plot.Part> by the shape of the pen: "area", "line" or a marker
---@field color? integer
---@field values? nearfield.Array
---@field row_colors? nearfield.Array
---@field classes? { name: string, color: integer }[] for the legend
---@field names string[] for the two axes
---@field categories string[][] for the two axes
---@field tight? boolean whether the axes end at its bounds
---@field grounded? boolean whether it stands on zero
---@field bounds_on? fun(name: "x"|"y", log: boolean): nearfield.Array for bounds that depend on the scale
---@field paint? fun(inside: nearfield.plot.Canvas, scene: nearfield.plot.Scene, color: integer) instead of parts
---@field edges? nearfield.Array of a histogram's bins
---@field heights? nearfield.Array of a histogram's bins
local Layer = { __name = "nearfield.layer", save = figures.save, svg = figures.svg }
Layer.__index = Layer

---@class nearfield.plot.Part
---@field vertices nearfield.Array n × 2, in the user's units
---@field rows? nearfield.Array the layer's row for each vertex, if they differ
---@field sizes? nearfield.Array
---@field saturate? boolean whether a vertex with no place on an axis goes beyond its end
---@field adjust? fun(places: nearfield.Array): nearfield.Array a last change, in points on the page

--- Colours classes. Small numbers keep their colour from one picture to the next.
---@param codes nearfield.Array
---@param texts string[]?
---@return nearfield.Array row_colors
---@return { name: string, color: integer }[]? classes nil if they are too many to list
local function color_classes(codes, texts)
  local groups, firsts = codes:groups()
  local present, most = codes:take(firsts), #colors.SERIES
  local nths = present
  if present:min() < 0 or present:max() > most then nths = present:order():order() end
  nths = present:eq(0):choose(0, (nths - 1) % most + 1)
  local palette = arrays.array({ colors.GRAY, table.unpack(colors.SERIES) }, { type = "integer" }):take(nths + 1)
  if #present > most then return palette:take(groups) end
  local classes = {}
  for i, group in ipairs(present:order()) do
    classes[i] = { name = texts and texts[present[group]] or tostring(present[group]), color = palette[group] }
  end
  return palette:take(groups), classes
end

--- A layer without parts, whose bounds are empty.
---@param who string such as "nf.plot.points"
---@param style table
---@param count integer
---@param look nearfield.plot.Look
---@return nearfield.Layer
function layer.new(who, style, count, look)
  local self = setmetatable({
    kind = who:match("%a+$"), style = style, look = look, count = count, parts = {}, names = {}, categories = {},
    bounds = arrays.zeros(0, 2), sample = look.sample or look.fill and "box" or "line",
    color = style.color and colors.parse(who, style.color) or look.color,
  }, Layer)
  if style.values and style.classes then errors.raise(who, 'give "values" or "classes", not both') end
  self.values = style.values and input.vector(who, 'option "values"', style.values, count)
  local codes, texts = input.codes(who, 'option "classes"', style.classes, count)
  if codes and count > 0 then self.row_colors, self.classes = color_classes(codes, texts) end
  return self
end

--- Shapes with the same number of corners as one path, with a gap after each.
---@param corners nearfield.Array[] x, y, x, y, …: vectors with one value for each shape
---@return nearfield.plot.Part
function layer.outlines(corners)
  local count, steps = #corners[1], #corners // 2 + 1
  local wide = arrays.beside { arrays.beside(corners), arrays.full(0 / 0, count, 2) }
  -- One missing corner leaves the whole shape out.
  wide:put(arrays.beside(corners):isnan():any("rows"), 0 / 0)
  return { vertices = wide:reshape(count * steps, 2), rows = (arrays.sequence(count * steps) - 1) // steps + 1 }
end

--- Rectangles between opposite corners, as `outlines` gives.
---@param left nearfield.Array
---@param bottom nearfield.Array
---@param right nearfield.Array
---@param top nearfield.Array
---@return nearfield.plot.Part
function layer.rectangles(left, bottom, right, top)
  local part = layer.outlines { left, bottom, right, bottom, right, top, left, top, left, bottom }
  part.saturate = true
  return part
end

--- Fresh pens for its areas, lines and markers, in the order that they are drawn.
---@param color integer
---@return nearfield.plot.Pen[]
function Layer:pens(color)
  local style, look, pens = self.style, self.look, {}
  local width, opacity = style.width or look.width or 0, style.opacity or 1
  if look.fill then
    pens[1], opacity = { shape = "area", color = color, size = 0, opacity = style.opacity or look.fill }, 1
  end
  if width > 0 and self.parts.line then
    pens[#pens + 1] = { shape = "line", color = color, size = width, opacity = opacity, dash = style.dash }
  end
  if look.marker then
    pens[#pens + 1] = { shape = look.marker, color = color, size = look.size or 4, opacity = opacity }
  end
  return pens
end

---@param inside nearfield.plot.Canvas the area within the axes
---@param scene nearfield.plot.Scene
---@param color integer
function Layer:draw(inside, scene, color)
  if self.paint then return self.paint(inside, scene, color) end
  local row_colors = self.values and native.shade(self.values, scene.shading, scene.palette, colors.GRAY)
    or self.row_colors
  for _, pen in ipairs(self:pens(color)) do
    local part = self.parts[pen.shape]
    local places = native.place(part.vertices, part.saturate or false, scene.x, scene.y)
    pen.colors, pen.sizes = row_colors and part.rows and row_colors:take(part.rows) or row_colors, part.sizes
    inside:draw(part.adjust and part.adjust(places) or places, pen)
  end
end

---@param who string
---@param given table?
---@return nearfield.Figure[]
---@return table
function Layer:contents(who, given)
  return figures.figure { self }:contents(who, given)
end

function Layer:__tostring()
  return summary.text(("Layer of %s: %s"):format(self.kind, summary.count(self.count, "row")))
end

return layer
