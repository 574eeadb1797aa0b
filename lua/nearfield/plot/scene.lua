--- What a figure's layers decide together: its axes, its colours and its legend entries.
local axis = require "nearfield.plot.axis"
local colors = require "nearfield.plot.colors"
local native = require "nearfield.native.plot"

local scene = {}

local MARGIN = 0.04
-- With equal scales, an axis that follows the data is at least this share of the other.
local NARROWEST = 0.2

---@class nearfield.plot.Scene
---@field layers nearfield.Layer[]
---@field settings table the figure's options
---@field x nearfield.plot.Axis
---@field y nearfield.plot.Axis
---@field shading? nearfield.plot.Axis the axis of the colour bar
---@field palette nearfield.Array
---@field colors integer[] of each layer
---@field entries nearfield.plot.Entry[]

---@param layers nearfield.Layer[]
---@param settings table
---@param name "x"|"y"
---@return nearfield.plot.Axis
local function make_axis(layers, settings, name)
  local column, log = name == "x" and 1 or 2, settings[name .. "log"]
  local request = { range = settings[name .. "range"], log = log, margin = MARGIN }
  local low, high, title, categories = math.huge, -math.huge, nil, nil
  for _, layer in ipairs(layers) do
    local least, greatest = native.extent(layer.bounds, log, column)
    if layer.bounds_on then least, greatest = native.extent(layer.bounds_on(name, log), log) end
    low, high = math.min(low, least), math.max(high, greatest)
    if layer.tight then request.margin = 0 end
    request.grounded = request.grounded or layer.grounded and name == "y"
    title, categories = title or layer.names[column], categories or layer.categories[column]
  end
  local made = axis.new(low, high, request)
  made.title, made.categories = settings[name .. "label"] or title, not log and categories or nil
  -- Named rows read downwards, as in a table.
  if made.categories and name == "y" and not request.range then made.low, made.high = made.high, made.low end
  return made
end

---@param layers nearfield.Layer[]
---@param settings table
---@return nearfield.plot.Axis?
local function make_shading(layers, settings)
  local low, high, found, title = math.huge, -math.huge, false, settings.colorlabel
  for _, layer in ipairs(layers) do
    if layer.values then
      local least, greatest = native.extent(layer.values, settings.colorlog)
      low, high, found = math.min(low, least), math.max(high, greatest), true
      title = title or layer.names[3]
    end
  end
  if not found then return nil end
  local made = axis.new(low, high, { range = settings.colorrange, log = settings.colorlog, margin = 0 })
  if settings.colormap == "diverging" and not settings.colorrange then
    made.high = math.max(-made.low, made.high)
    made.low = -made.high
  end
  made.title = title
  return made
end

--- Gives each layer without a colour the next that no class and no other layer has taken.
--- Bands count separately, so that the first band matches the first line.
---@param layers nearfield.Layer[]
---@return integer[]
local function assign_colors(layers)
  local taken, free, assigned, used = {}, {}, {}, {}
  for _, layer in ipairs(layers) do
    if layer.color and layer.kind ~= "band" then taken[layer.color] = true end
    for _, class in ipairs(layer.classes or {}) do taken[class.color] = true end
  end
  for _, color in ipairs(colors.SERIES) do free[#free + 1] = not taken[color] and color or nil end
  for i, layer in ipairs(layers) do
    assigned[i] = layer.color or (layer.values or layer.row_colors) and colors.GRAY
    if not assigned[i] then
      local queue = layer.kind == "band"
      used[queue] = (used[queue] or 0) + 1
      assigned[i] = #free > 0 and free[(used[queue] - 1) % #free + 1] or colors.BLACK
    end
  end
  return assigned
end

---@param layers nearfield.Layer[]
---@param layer_colors integer[]
---@return nearfield.plot.Entry[]
local function list_entries(layers, layer_colors)
  local entries, by_key = {}, {}
  local function add(layer, label, color)
    local key = color .. " " .. label
    if not by_key[key] then
      by_key[key] = { label = label, sample = layer.sample, pens = layer:pens(color) }
      table.insert(entries, by_key[key])
    end
  end
  for i, layer in ipairs(layers) do
    local label = layer.style.label
    for _, class in ipairs(layer.classes or {}) do
      add(layer, label and label .. " " .. class.name or class.name, class.color)
    end
    if label and not layer.classes then add(layer, label, layer_colors[i]) end
  end
  return entries
end

--- Keeps a thin cloud from shrinking its figure to a line.
---@param narrow nearfield.plot.Axis
---@param other nearfield.plot.Axis
local function widen(narrow, other)
  local lacking = NARROWEST * math.abs(other.high - other.low) - math.abs(narrow.high - narrow.low)
  if lacking > 0 and lacking < math.huge and not narrow.categories then
    narrow.low, narrow.high = narrow.low - lacking / 2, narrow.high + lacking / 2
  end
end

---@param layers nearfield.Layer[]
---@param settings table
---@return nearfield.plot.Scene
function scene.new(layers, settings)
  local x, y = make_axis(layers, settings, "x"), make_axis(layers, settings, "y")
  if settings.equal and not settings.xrange then widen(x, y) end
  if settings.equal and not settings.yrange then widen(y, x) end
  local layer_colors = assign_colors(layers)
  return {
    layers = layers, settings = settings, x = x, y = y, shading = make_shading(layers, settings),
    palette = colors.palette(settings.colormap), colors = layer_colors,
    entries = settings.legend and list_entries(layers, layer_colors) or {},
  }
end

return scene
