--- A matrix as coloured cells.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local input = require "nearfield.plot.input"
local layer = require "nearfield.plot.layer"
local native = require "nearfield.native.plot"
local options = require "nearfield.options"

local heatmap = {}

local CLEAR = -1

local HEATMAP = options.schema("nf.plot.heatmap", {
  { "x", "array|list", help = "the centre or the name of each column" },
  { "y", "array|list", help = "the centre or the name of each row" },
})

--- The centres of the cells along an axis, and their names if they have any.
---@param name "x"|"y"
---@param given any
---@param count integer
---@return nearfield.Array centers
---@return string[]? categories
local function read_centers(name, given, count)
  local who, label = HEATMAP.who, ('option "%s"'):format(name)
  if not given or type(given[1]) == "string" then
    return arrays.sequence(count):astype("number"), given and input.texts(who, label, given, count)
  end
  local centers = input.vector(who, label, given, count)
  if centers:find_nonfinite() or #centers:unique() < count then
    errors.raise(who, "%s must hold finite numbers that all differ", label)
  end
  return centers
end

--- The edges of cells, which lie halfway between ascending centres on the axis's own scale.
---@param sorted nearfield.Array
---@param log? boolean
---@return nearfield.Array
local function edges_of(sorted, log)
  if log and sorted[1] > 0 then return edges_of(sorted:log()):exp() end
  local count = #sorted
  if count == 1 then return sorted[1] + arrays.array { -0.5, 0.5 } * math.max(1, math.abs(sorted[1]) / 10) end
  local padded = arrays.stack {
    arrays.array { 2 * sorted[1] - sorted[2] }, sorted, arrays.array { 2 * sorted[count] - sorted[count - 1] },
  }
  return (padded:slice(1, -2) + padded:slice(2, -1)) / 2
end

--- The cell that each pixel along an axis shows, or one past the last where there is none.
---@param centers nearfield.Array
---@param along nearfield.plot.Axis
---@param pixels integer
---@return nearfield.Array
local function cell_of_each_pixel(centers, along, pixels)
  local order = centers:order()
  local at = along.low + (arrays.sequence(pixels) - 0.5) / pixels * (along.high - along.low)
  local passed = (along.log and 10 ^ at or at):locate(edges_of(centers:take(order), along.log))
  local none = arrays.full(#centers + 1, 1):astype("integer")
  return arrays.stack { none, order, none }:take(passed + 1)
end

--- How many pixels to make along an axis: one for each cell, if stretching those puts every edge in its place.
---@param centers nearfield.Array
---@param along nearfield.plot.Axis
---@param pixels integer
---@return integer
local function fewest_pixels(centers, along, pixels)
  local count = #centers
  if count == 1 or count >= pixels then return pixels end
  local edges = edges_of(centers:sort(), along.log)
  local shares = ((along.log and edges:log10() or edges) - along.low) / (along.high - along.low)
  return (shares - arrays.linspace(0, 1, count + 1)):abs():max() < 0.25 / pixels and count or pixels
end

--- Cell (i, j) of the matrix is drawn at x[j], y[i]. A NaN is left clear.
---@param matrix nearfield.Points
---@param given? table
---@return nearfield.Layer
function heatmap.heatmap(matrix, given)
  local who, style = HEATMAP.who, HEATMAP:check(given)
  local values = input.numbers(who, "the matrix", matrix)
  local rows, columns = values:shape()
  if rows == 0 then columns = 0 end
  local self = layer.new(who, style, rows, {})
  local x, y
  local names = input.names(matrix)
  x, self.categories[1] = read_centers("x", style.x or names[1] and names, columns)
  y, self.categories[2] = read_centers("y", style.y, rows)
  if rows * columns == 0 then return self end
  self.values, self.tight = values:reshape(rows, columns), true

  function self.bounds_on(name, log) return edges_of((name == "x" and x or y):sort(), log) end

  function self.paint(inside, scene)
    local width, height = inside:pixels()
    if inside.page.format.stretches_sharply then
      width, height = fewest_pixels(x, scene.x, width), fewest_pixels(y, scene.y, height)
    end
    local across, up = cell_of_each_pixel(x, scene.x, width), cell_of_each_pixel(y, scene.y, height)
    local shown = self.values:take(up:minimum(rows)):columns(across:minimum(columns))
    shown = (across:gt(columns) | up:gt(rows):as_column()):choose(0 / 0, shown)
    inside:image(native.shade(shown, scene.shading, scene.palette, CLEAR))
  end
  return self
end

return heatmap
