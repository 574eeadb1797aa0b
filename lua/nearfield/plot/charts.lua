--- Layers of quantities: error bars, bands, bars, histograms and reference lines.
local arrays = require "nearfield.data.array"
local colors = require "nearfield.plot.colors"
local errors = require "nearfield.errors"
local input = require "nearfield.plot.input"
local layer = require "nearfield.plot.layer"
local native = require "nearfield.native.plot"
local options = require "nearfield.options"

local charts = {}

-- The share of a category's room that its bars fill.
local BARS_WIDTH = 0.8
local FEWEST_BINS, MOST_BINS = 10, 100

--- Upright lines that mark intervals.
---@param x nearfield.Array
---@param low nearfield.Array
---@param high nearfield.Array
---@return nearfield.plot.Part
local function whiskers(x, low, high)
  local part = layer.outlines { x, low, x, high }
  part.saturate = true
  return part
end

local ERRORBARS = options.schema("nf.plot.errorbars", {
  { "error", "number|array|list", help = "how far each bar reaches above and below y" },
  { "low", "number|array|list", help = "where each bar starts" },
  { "high", "number|array|list", help = "where each bar ends" },
}, layer.COMMON)

--- Points with upright error bars, at `x, y` or at the rows of one argument with two columns.
---@param ... any
---@return nearfield.Layer
function charts.errorbars(...)
  local who = ERRORBARS.who
  local places, given, names = input.xy(who, ...)
  local style, count, y = ERRORBARS:check(given), #places, places:column(2)
  local function ends(name) return input.vector(who, ('option "%s"'):format(name), style[name], count) end
  local low, high
  if style.error and not (style.low or style.high) then
    low, high = y - ends("error"), y + ends("error")
  elseif style.low and style.high and not style.error then
    low, high = ends("low"), ends("high")
  else
    errors.raise(who, 'give either the option "error", or both "low" and "high"')
  end
  local self = layer.new(who, style, count, { width = 1, marker = "circle", sample = "upright" })
  self.parts.line, self.parts.circle = whiskers(places:column(1), low, high), { vertices = places }
  self.bounds, self.names = arrays.stack { places, self.parts.line.vertices }, names
  return self
end

local BAND = options.schema("nf.plot.band", layer.COMMON)

--- The shaded area between two curves. A row with a NaN makes a break.
---@param x nearfield.Points
---@param low nearfield.Points|number
---@param high nearfield.Points|number
---@param given? table
---@return nearfield.Layer
function charts.band(x, low, high, given)
  local who = BAND.who
  local across = input.vector(who, "x", x)
  local lower = arrays.beside { across, input.vector(who, "low", low, #across) }
  local upper = arrays.beside { across, input.vector(who, "high", high, #across) }
  local self = layer.new(who, BAND:check(given), #across, { fill = 0.25 })
  -- Each unbroken run is one polygon: forwards along its lower edge, then back along its upper one.
  local is_missing = (arrays.beside { lower, upper }):isnan():any("rows")
  local rows = is_missing:eq(false):find()
  local backwards, runs = rows:take(#rows + 1 - arrays.sequence(#rows)), is_missing:astype("integer"):cumsum()
  local ids = arrays.stack { runs:take(rows), runs:take(backwards) }
  local order = ids:order()
  self.bounds = arrays.stack { lower:take(rows), upper:take(backwards) }
  local outline = native.trace(self.bounds:take(order):clamp(-1e308, 1e308), "closed", ids:take(order))
  self.parts.area = { vertices = outline, saturate = true }
  self.parts.line = self.parts.area
  return self
end

local BARS = options.schema("nf.plot.bars", {
  { "labels", "list|array", help = "the name of each group, that is, of each column of heights" },
}, layer.COMMON)

--- Gives each group of bars its colour and its entry in the legend.
---@param self nearfield.Layer
---@param group nearfield.Array of each bar
---@param names string[]
local function color_groups(self, group, names)
  local palette = {}
  self.classes = {}
  for j, name in ipairs(names) do
    palette[j], self.classes[j] = colors.nth(j), { name = name, color = colors.nth(j) }
  end
  self.row_colors = arrays.array(palette, { type = "integer" }):take(group)
end

--- A bar for each category, or a group of bars if `heights` has several columns.
---@param categories (string|number)[]|nearfield.Array
---@param heights nearfield.Points
---@param given? table
---@return nearfield.Layer
function charts.bars(categories, heights, given)
  local who, style = BARS.who, BARS:check(given)
  local names, tops = input.texts(who, "categories", categories), input.numbers(who, "heights", heights)
  input.check_count(who, "heights", tops, #names)
  local groups = select(2, tops:shape())
  local count, width = #names * groups, BARS_WIDTH / math.max(groups, 1)
  local self = layer.new(who, style, count, { fill = 1 })
  local before = arrays.sequence(count) - 1
  local left = before // groups + 1 - BARS_WIDTH / 2 + before % groups * width
  local part = layer.rectangles(left, arrays.zeros(count), left + width, tops:reshape(count))
  self.parts.area, self.parts.line, self.categories[1], self.grounded = part, part, names, true
  self.bounds = arrays.stack { part.vertices, arrays.array { { 0.5, 0 }, { #names + 0.5, 0 } } }
  local labels = style.labels and input.texts(who, 'option "labels"', style.labels, groups) or input.names(heights)
  if groups > 1 then
    color_groups(self, before % groups + 1, #labels > 0 and labels or input.texts(who, "", arrays.sequence(groups)))
  elseif style.labels then
    style.label = labels[1]
  end
  return self
end

local HISTOGRAM = options.schema("nf.plot.histogram", {
  { "bins", "integer|list|array", min = 1, max = 1000000, help = "how many bins, or their edges" },
  { "range", "list|array", help = "where the bins start and end; by default, with the values" },
  { "weights", "array|list", help = "what each value counts for" },
  { "density", "boolean", default = false, help = "whether to scale the area to 1" },
  { "fill", "boolean", default = true, help = "whether to shade under the outline" },
}, layer.COMMON)

--- The edges of the bins. By default, whole numbers in a short range get a bin each.
---@param values nearfield.Array finite
---@param style table
---@return nearfield.Array
local function bin_edges(values, style)
  local who, bins = HISTOGRAM.who, style.bins
  if bins and type(bins) ~= "number" then
    local edges = input.vector(who, 'option "bins"', bins)
    if #edges < 2 or edges:find_nonfinite() or not edges:slice(2, -1):gt(edges:slice(1, -2)):all() then
      errors.raise(who, 'option "bins" must hold two or more finite edges in ascending order')
    end
    return edges
  end
  local low, high = native.extent(values)
  if low > high then low, high = 0, 1 end
  local range = input.range(who, "range", style.range)
  if range then
    low, high = math.min(range[1], range[2]), math.max(range[1], range[2])
    if high - low == math.huge then errors.raise(who, 'option "range" must be finite') end
  elseif high - low <= 1e-12 * math.abs(low) then
    local half = math.max(0.5, math.abs(low) / 100)
    low, high, bins = low - half, high + half, bins or 1
  elseif not bins and values:eq(values:floor()):all() then
    -- Bins that hold unequal numbers of whole values would show a false comb.
    local step = math.ceil((high - low + 1) / MOST_BINS)
    bins = math.ceil((high - low + 1) / step)
    if bins <= math.max(#values, FEWEST_BINS) then return arrays.sequence(0, bins) * (step + 0.0) + (low - 0.5) end
    bins = nil
  end
  bins = bins or math.max(FEWEST_BINS, math.min(MOST_BINS, math.ceil(2.5 * (#values) ^ (1 / 3))))
  return arrays.linspace(low, high, bins + 1)
end

--- How the finite values are distributed. The layer has the fields `edges` and `heights`.
---@param values nearfield.Points
---@param given? table
---@return nearfield.Layer
function charts.histogram(values, given)
  local who, style = HISTOGRAM.who, HISTOGRAM:check(given)
  local sample = input.vector(who, "values", values)
  local weights = style.weights and input.vector(who, 'option "weights"', style.weights, #sample)
  if sample:find_nonfinite() or weights and weights:find_nonfinite() then
    local is_usable = weights and sample:isfinite() & weights:isfinite() or sample:isfinite()
    sample, weights = sample:take(is_usable), weights and weights:take(is_usable)
  end
  local edges = bin_edges(sample, style)
  local left, right = edges:slice(1, -2), edges:slice(2, -1)
  local heights = sample:histogram { bins = edges, weights = weights }
  if style.density and heights:sum() ~= 0 then heights = heights / (right - left) / heights:sum() end

  local self = layer.new(who, style, #sample, { fill = style.fill and 0.45 or nil, width = style.fill and 1 or 1.5 })
  local steps = arrays.beside { left, heights, right, heights }:reshape(2 * #heights, 2)
  local start = arrays.array { { edges[1], 0 } }
  self.bounds = arrays.stack { start, steps, arrays.array { { edges[#edges], 0 } } }
  self.parts.line = { vertices = self.bounds, saturate = true }
  self.parts.area = { vertices = arrays.stack { self.bounds, start }, saturate = true }
  self.names = { input.names(values)[1], style.density and "density" or weights and "weight" or "count" }
  self.edges, self.heights, self.grounded = edges, heights, true
  return self
end

--- Makes the function for lines across the whole figure, at places on one axis.
---@param name string
---@param upright boolean
---@return fun(at: number|number[]|nearfield.Array, given?: table): nearfield.Layer
local function reference_lines(name, upright)
  local schema = options.schema("nf.plot." .. name, layer.COMMON)
  return function(at, given)
    local places = input.vector(schema.who, upright and "x" or "y", at)
    local self = layer.new(schema.who, schema:check(given), #places, { width = 1.2, color = colors.BLACK })
    local far = arrays.full(math.huge, #places)
    self.parts.line = layer.outlines(upright and { places, -far, places, far } or { -far, places, far, places })
    self.parts.line.saturate, self.bounds = true, self.parts.line.vertices
    return self
  end
end

--- Upright lines across the whole figure: `nf.plot.vline(x, options)`, with one place or several.
charts.vline = reference_lines("vline", true)
--- Level lines across the whole figure: `nf.plot.hline(y, options)`, with one place or several.
charts.hline = reference_lines("hline", false)

return charts
