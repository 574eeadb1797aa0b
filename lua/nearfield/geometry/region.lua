--- `nf.shape.region`.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local grid_cells = require "nearfield.graph.cells"
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"

local SCHEMA = options.schema("nf.shape.region", {
  { "gap", "number", above = 0,
    help = "the longest step between scattered points that is filled in (default: about five local spacings)" },
})

-- Among uniformly random points, a triangle is almost never longer than twice the distance to this neighbour.
local GAP_NEIGHBOR = 12

--- The corners of each object's cell, which reaches halfway to the next lines.
---@param classes nearfield.Classes
---@return nearfield.Array low
---@return nearfield.Array high
local function cells(classes)
  local on, edges, firsts, count = classes.objects, {}, {}, 0
  for j = 1, on.dimension do
    local at = grid_cells.lines(on, j)
    edges[j], firsts[j], count = at:slice(1, -2) / 2 + at:slice(2, -1) / 2, count + 1, count + #at - 1
  end
  local all, index = arrays.stack(edges), (on:grid().points + firsts):astype("integer")
  local low, high = all:take(index), all:slice(2, -1):take(index)
  if not on.periods then return low, high end
  local shift = ((classes:unwrapped() - low) / on.periods:gt(0):choose(on.periods, 1) + 1e-9):floor() * on.periods
  return low + shift, high + shift
end

---@param on nearfield.Objects
---@param gap number?
---@return nearfield.Array
local function gaps(on, gap)
  if gap or #on < 3 then return arrays.full(gap or 0.0, #on) end
  local places, first = on.points:groups()
  local k = math.min(GAP_NEIGHBOR, #first - 1)
  if k == 0 then return arrays.zeros(#on) end
  return 2 * select(2, require("nearfield").knn(on.points:take(first), { k = k })):column(k):take(places)
end

--- Puts the rings in order of class, each outer boundary before its holes.
---@param rings nearfield.native.geometry.Outlines
---@return nearfield.Outlines
local function arranged(rings)
  local is_hole = rings.areas:lt(0)
  local order = arrays.beside { rings.owners, rings.pieces, is_hole:astype("integer") }:order()
  return { points = rings.points:take(order:order():take(rings.paths):order()), sizes = rings.sizes:take(order),
    owners = rings.owners:take(order), closed = rings.closed, holes = is_hole:take(order) }
end

---@param classes nearfield.Classes
---@param rings nearfield.native.geometry.Outlines
---@return nearfield.Description
local function in_plane(classes, rings)
  local function total(values) return values:reduce(rings.owners, "sum", #classes) end
  local function number(mask) return total(mask:astype("integer")):astype("integer") end
  local width = require("nearfield.geometry.width").method(rings.owners:take(rings.paths), rings.points, rings.points)
  return {
    features = { area = total(rings.areas), perimeter = total(rings.lengths), holes = number(rings.areas:lt(0)),
      pieces = number(rings.areas:gt(0)) },
    methods = { width = width }, outlines = function() return arranged(rings) end,
  }
end

---@param classes nearfield.Classes
---@return nearfield.Description
local function in_space(classes)
  local low, high = cells(classes)
  local sides, volumes = high - low, arrays.zeros(#low)
  volumes:put(select(2, classes.objects:grid().points:groups()), 1)
  for j = 1, classes.objects.dimension do volumes = volumes * sides:column(j) end
  return { features = { volume = volumes:reduce(classes.labels, "sum", #classes) },
    methods = { width = require("nearfield.geometry.width").method(classes.labels, low, high) } }
end

---@param classes nearfield.Classes
---@param settings { gap: number? }
---@return nearfield.Description
local function describe(classes, settings)
  local native, sampling = require "nearfield.native.geometry", require "nearfield.geometry.sampling"
  local on, described = classes.objects, {}
  local grid = sampling.grid(SCHEMA.who, on)
  if on.dimension ~= 2 and not grid then
    errors.raise(SCHEMA.who, "scattered points must be in the plane; for %d-D use nf.shape.hull", on.dimension)
  elseif on.dimension ~= 2 then
    described = in_space(classes)
  elseif grid then
    local low, high = cells(classes)
    described = in_plane(classes, native.boundaries(classes.labels, low, high, grid.lattice))
  else
    described = in_plane(classes, native.boundaries(classes.labels, on.points, gaps(on, settings.gap)))
  end
  return collections.merged(described, { notes = sampling.notes(on, grid) })
end

return rules.shape { name = "region", kind = "region", schema = SCHEMA, describe = describe }
