--- Figures, which hold layers, and panels, which hold figures. Both save themselves.
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local input = require "nearfield.plot.input"
local layout = require "nearfield.plot.layout"
local options = require "nearfield.options"
local page = require "nearfield.plot.page"
local summary = require "nearfield.summary"

local figures = {}

local SMALLEST_SIDE, LARGEST_SIDE, MOST_PANELS = 1, 40, 100

local PICTURE = {
  { "title", "string", help = "the text above the picture" },
  { "size", "list", help = "width and height in inches" },
}

local FIGURE = options.schema("nf.plot.figure", PICTURE, {
  { "xlabel", "string", help = "the name of the horizontal axis" },
  { "ylabel", "string", help = "the name of the vertical axis" },
  { "xrange", "list|array", help = "the ends of the horizontal axis; an infinite one follows the data" },
  { "yrange", "list|array", help = "the ends of the vertical axis; an infinite one follows the data" },
  { "xlog", "boolean", default = false, help = "a logarithmic horizontal axis" },
  { "ylog", "boolean", default = false, help = "a logarithmic vertical axis" },
  { "equal", "boolean", default = false, help = "the same scale on both axes" },
  { "legend", "boolean", default = true, help = "whether to list the labels and classes" },
  { "colorlabel", "string", help = "the name of the colour bar" },
  { "colormap", "string", default = "viridis", choices = { "viridis", "diverging" },
    help = "the colours of values; the diverging ones centre on zero" },
  { "colorrange", "list|array", help = "the values at the ends of the colour bar" },
  { "colorlog", "boolean", default = false, help = "a logarithmic colour bar" },
})

local PANELS = options.schema("nf.plot.panels", PICTURE, {
  { "columns", "integer", min = 1, help = "how many figures go in a row" },
})

--- Earlier settings overlaid with new ones, all checked.
---@param schema nearfield.Schema
---@param who string
---@param earlier table
---@param given table?
---@return table
local function merge_settings(schema, who, earlier, given)
  options.argument(who, given or {}, { "the options", "table" })
  local merged = schema:check(collections.merged(earlier, given), who)
  for _, name in ipairs { "x", "y", "color" } do
    merged[name .. "range"] = input.range(who, name .. "range", merged[name .. "range"], merged[name .. "log"])
  end
  for i = 1, merged.size and 2 or 0 do
    options.argument(who, merged.size[i],
      { 'each side in option "size", in inches,', "number", min = SMALLEST_SIDE, max = LARGEST_SIDE })
  end
  return merged
end

--- Splits a constructor's table into its list and its options.
---@param who string
---@param given table?
---@param rule table for each item, as `options.argument` takes
---@return any[] items
---@return table named
local function split(who, given, rule)
  local items, named, last = {}, {}, 0
  for key, value in pairs(options.argument(who, given or {}, { "its argument", "table" })) do
    if math.type(key) == "integer" and key > 0 then last = math.max(last, key) else named[key] = value end
  end
  for i = 1, last do items[i] = options.argument(who, given and given[i], rule) end
  return items, named
end

--- Returns the picture's bytes, or says on standard error that gnuplot is missing.
---@param picture nearfield.Drawable
---@param who string
---@param format nearfield.plot.Format
---@param given table?
---@param name string what to call it in a message
---@return string? bytes
---@return string? message
local function render(picture, who, format, given, name)
  local list, settings = picture:contents(who, given)
  local bytes, reason = page.render(layout.draw(list, settings, format), who)
  if bytes then return bytes end
  local message = ("cannot draw %s: %s"):format(name, reason)
  io.stderr:write("nearfield: ", message, "\n")
  return nil, message
end

local SELF = { "the value before the colon", "layer|figure|panels" }

---@class nearfield.Drawable
---@field contents fun(self: any, who: string, given: table?): nearfield.Figure[], table
local Drawable = {}

--- Writes a PNG, SVG or PDF file, as its extension says. A failure leaves any earlier file as it was.
---@param path string
---@param given? table the figure's options, for this file alone
---@return string? path nil if gnuplot is missing
---@return string? message
function Drawable:save(path, given)
  local who = "figure:save"
  options.argument(who, self, SELF)
  options.argument(who, path, { "the path", "string" })
  local format = page.FORMATS[path:lower():match("%.(%a+)$")]
  if not format then errors.raise(who, 'the name "%s" must end in .png, .svg or .pdf', path) end
  local bytes, message = render(self, who, format, given, path)
  if not bytes then return nil, message end
  require("nearfield.io.disk").write(path, bytes, who)
  return path
end

--- The picture as an `<svg>` element that needs no other file.
---@param given? table the figure's options, for this picture alone
---@return string? svg nil if gnuplot is missing
---@return string? message
function Drawable:svg(given)
  options.argument("figure:svg", self, SELF)
  return render(self, "figure:svg", page.FORMATS.svg, given, "the picture")
end

figures.save, figures.svg = Drawable.save, Drawable.svg

--- How every `result:plot` ends: it saves the picture if there is a path, and returns it.
---@param picture any
---@param path any
---@return any picture
function figures.saved(picture, path)
  if path ~= nil then picture:save(path) end
  return picture
end

--- A `result:plot([path], [options])`.
---@param draw fun(result: any, given: table?): any
---@param result any
---@param path? string|table
---@param given? table
---@return any picture
function figures.plot(draw, result, path, given)
  if type(path) == "table" and given == nil then path, given = nil, path end
  return figures.saved(draw(result, given), path)
end

---@class nearfield.Figure: nearfield.Drawable
---@field layers nearfield.Layer[]
---@field settings table
local Figure = { __name = "nearfield.figure", save = figures.save, svg = figures.svg }
Figure.__index = Figure

--- Layers on common axes, drawn in order: `nf.plot.figure{ layer, layer, xlabel = "x" }`.
---@param given? table layers, then options
---@return nearfield.Figure
function figures.figure(given)
  local layers, named = split(FIGURE.who, given, { "each item", "layer" })
  return setmetatable({ layers = layers, settings = merge_settings(FIGURE, FIGURE.who, {}, named) }, Figure)
end

--- Adds layers on top.
---@param ... nearfield.Layer
---@return nearfield.Figure self
function Figure:add(...)
  options.argument("figure:add", self, { SELF[1], "figure" })
  for _, layer in ipairs((split("figure:add", { ... }, { "each argument", "layer" }))) do
    table.insert(self.layers, layer)
  end
  return self
end

--- Changes options.
---@param given table those of `nf.plot.figure`
---@return nearfield.Figure self
function Figure:set(given)
  options.argument("figure:set", self, { SELF[1], "figure" })
  self.settings = merge_settings(FIGURE, "figure:set", self.settings, given)
  return self
end

--- The figures to lay out, and the settings of their page.
---@param who string
---@param given table?
---@return nearfield.Figure[]
---@return table
function Figure:contents(who, given)
  local settings = merge_settings(FIGURE, who, self.settings, given)
  return { { layers = self.layers, settings = settings } }, { size = settings.size }
end

function Figure:__tostring()
  local facts = {}
  for i, layer in ipairs(self.layers) do facts[i] = { layer.kind, layer.style.label or "" } end
  local title = self.settings.title and (' "%s"'):format(self.settings.title) or ""
  return summary.text(("Figure%s of %s"):format(title, summary.count(#self.layers, "layer")), facts)
end

---@class nearfield.Panels: nearfield.Drawable
---@field figures nearfield.Figure[]
---@field settings table
local Panels = { __name = "nearfield.panels", save = figures.save, svg = figures.svg }
Panels.__index = Panels

--- Figures in a grid, row by row: `nf.plot.panels{ figure, figure, columns = 2 }`.
---@param given table figures or layers, then options
---@return nearfield.Panels
function figures.panels(given)
  local list, named = split(PANELS.who, given, { "each item", "figure|layer" })
  options.argument(PANELS.who, #list, { "the number of figures", "integer", min = 1, max = MOST_PANELS })
  for i, item in ipairs(list) do
    if options.class_of(item) == "layer" then list[i] = figures.figure { item } end
  end
  return setmetatable({ figures = list, settings = merge_settings(PANELS, PANELS.who, {}, named) }, Panels)
end

---@param who string
---@param given table?
---@return nearfield.Figure[]
---@return table
function Panels:contents(who, given)
  return self.figures, merge_settings(PANELS, who, self.settings, given)
end

function Panels:__tostring()
  return summary.text("Panels of " .. summary.count(#self.figures, "figure"))
end

return figures
