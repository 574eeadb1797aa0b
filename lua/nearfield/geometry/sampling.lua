--- How a field was sampled, on a grid or at scattered points, in the form that the engine takes.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local native = require "nearfield.native.geometry"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local points = require "nearfield.data.points"

local sampling = {}

-- A grid that is emptier than this, or mostly repeats, counts as scattered points.
local MOST_CELLS_FOR_EACH_POINT = 256

---@class nearfield.Sampling : nearfield.Space
---@field points nearfield.Array cells of a grid, or scattered points with each axis scaled to its range
---@field lattice? nearfield.Lattice
---@field lines? nearfield.Array along each axis of a grid
---@field copies? integer points in a cell that an earlier one has
---@field tree? nearfield.native.neighbors.Tree
---@field scales? nearfield.Array

sampling.OPTIONS = { points.COLUMNS, points.MISSING, require("nearfield.neighbors.space").PERIOD }

--- A field runs on across whole lines that were not sampled, so a grid with no other holes closes up.
---@param grid nearfield.Grid
---@return nearfield.Grid
local function without_empty_lines(grid)
  local ranks, axes, sizes, cells = {}, {}, {}, 1.0
  for j, axis in ipairs(grid.axes) do
    local lines = grid.points:column(j)
    local used = (lines:reduce(lines + 1, "count", axis.lines):gt(0):find() - 1):astype("number")
    local is_closed_up = #used < axis.lines and axis.period == 0
    ranks[j] = is_closed_up and lines:locate(used) - 1.0 or lines
    axes[j] = is_closed_up and collections.merged(axis, { lines = #used, even = false }) or axis
    sizes[j], cells = axes[j].lines, cells * axes[j].lines
  end
  if cells > #grid.points then return grid end
  return collections.merged(grid, { points = arrays.beside(ranks), axes = axes, lines = arrays.array(sizes) })
end

---@param who string
---@param on nearfield.Objects
---@return nearfield.Sampling|false
local function on_grid(who, on)
  local grid, cells = on:grid(), 1.0
  if not grid then return false end
  for _, axis in ipairs(grid.axes) do cells = cells * axis.lines end
  if cells > MOST_CELLS_FOR_EACH_POINT * #on then return false end
  if cells > #on and not on.rows then grid = without_empty_lines(grid) end
  local lattice, copies = native.lattice(who, grid)
  return 2 * copies < #on and collections.merged(grid, { lattice = lattice, copies = copies })
end

--- The sampling if it is a grid. It is found once for each set of positions.
---@param who string
---@param on nearfield.Objects
---@return nearfield.Sampling?
function sampling.grid(who, on)
  local site = on.site --[[@as table]]
  if site.lattice == nil then site.lattice = on_grid(who, on) end
  return site.lattice or nil
end

---@param who string
---@param on nearfield.Objects
---@return nearfield.Sampling
local function scattered(who, on)
  local centred = on:wrapped(on.points)
  local low, high = centred:min("columns"), centred:max("columns")
  local scales = high:gt(low):choose(high - low, 1)
  local self = { points = (centred - low) / scales, scales = scales, metric = "euclidean",
    periods = on.periods and on.periods / scales }
  return setmetatable(self, { __index = function(_, key)
    if key ~= "tree" then return nil end
    self.tree = require("nearfield.native.neighbors").build(who, self.points, self)
    return self.tree
  end })
end

---@param who string
---@param on nearfield.Objects at least one
---@return nearfield.Sampling
function sampling.of(who, on)
  local site = on.site --[[@as table]]
  site.sampling = site.sampling or sampling.grid(who, on) or scattered(who, on)
  return site.sampling
end

--- What a shape in the plane should say of its sampling.
---@param on nearfield.Objects
---@param grid nearfield.Sampling?
---@return string[]
function sampling.notes(on, grid)
  if grid then
    return { grid.copies > 0 and ("left out %d repeated grid points"):format(grid.copies) or nil }
  end
  return { on.periods and "the points are scattered, so shapes end at the periodic seams" or nil }
end

--- Refuses options that say how to read points, which objects have no use for.
---@param who string
---@param settings table
function sampling.check_unused(who, settings)
  if settings.columns or settings.period or settings.missing == "drop" then
    errors.raise(who, 'give the options "columns", "period" and "missing" to nf.field when you make the objects')
  end
end

--- One finite number for each object.
---@param who string
---@param on nearfield.Objects
---@param values any a feature's name, or numbers
---@return nearfield.Array
function sampling.values(who, on, values)
  if type(values) == "string" then values = on:feature(values, who) end
  local is_plain = arrays.is_array(values) and values:type() == "number" and not values:find_nonfinite()
  return checks.vector(who, is_plain and values or points.values(values, who), #on, "the values", "point")
end

--- Reads the arguments `points, values`, or `objects, feature`, or `frame, column`.
---@param who string
---@param source any
---@param values any
---@param settings table checked options
---@return nearfield.Objects
---@return nearfield.Array
function sampling.read(who, source, values, settings)
  options.argument(who, values, { "the values", "string|array|list|frame" })
  if options.class_of(source) == "objects" then
    sampling.check_unused(who, settings)
  else
    source, values = objects.read(who, source, { value = values }, settings), "value"
  end
  if #source == 0 then errors.raise(who, "there are no points") end
  return source, sampling.values(who, source, values)
end

--- Results for the objects as results for the rows that they were read from.
---@param source any what `sampling.read` was given
---@param on nearfield.Objects
---@param results nearfield.Array
---@param blank number for the rows that were dropped
---@return nearfield.Array
function sampling.by_row(source, on, results, blank)
  if not on.rows or options.class_of(source) == "objects" or options.class_of(source) == "graph" then return results end
  local rows = #source > 0 and #source or #select(2, next(source))
  return points.with_dropped(results, { rows = rows, kept = on.rows }, blank)
end

return sampling
