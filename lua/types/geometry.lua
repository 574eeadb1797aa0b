---@meta nearfield.native.geometry

-- `who` is the public function, which starts each error message. Objects count from 1.
local geometry = {}

---Each object's neighbours along the axes of a grid.
---@class nearfield.Lattice

---@class nearfield.native.geometry.Basins

---@class nearfield.native.geometry.Outlines
---@field points nearfield.Array the vertices of all paths in order
---@field paths nearfield.Array the path of each vertex
---@field sizes nearfield.Array
---@field owners nearfield.Array the level or class of each path
---@field closed nearfield.Array
---@field pieces nearfield.Array of boundaries: the same for an outer ring and its holes
---@field areas nearfield.Array of boundaries: negative for a hole
---@field lengths nearfield.Array of boundaries

---@param who string
---@param places table with `points`, `metric` and `periods`
---@param rule "delaunay"|"gabriel"|"relative"|"spanning"
---@return nearfield.Lists links, integer copies
function geometry.proximity(who, places, rule) end

---@param members nearfield.Lists
---@param points nearfield.Array
---@return nearfield.Array volumes, nearfield.Array surfaces, nearfield.Array is_corner
function geometry.hulls(members, points) end

---@param who string
---@param grid nearfield.Grid
---@return nearfield.Lattice lattice, integer copies
function geometry.lattice(who, grid) end

---@param who string
---@param sampling table places, with a `lattice` or a `tree`
---@param values nearfield.Array
---@return nearfield.Array gradients, integer lonely
function geometry.gradients(who, sampling, values) end

---For each point, the size of one sample of the noise, or NaN.
---@param who string
---@param sampling table
---@param values nearfield.Array
---@return nearfield.Array
function geometry.residuals(who, sampling, values) end

---A row for each of `passes`, about its first point: how far the field may dip there, across the way between the
---other two; the rise to its highest neighbour; and its roundness. A grid gives only the first.
---@param who string
---@param sampling table
---@param values nearfield.Array
---@param passes nearfield.Array
---@return nearfield.Array
function geometry.survey(who, sampling, values, passes) end

---A row for each of `passes`: where a spline is lowest near its first point, or NaN; its radius; and its error.
---@param who string
---@param sampling table scattered
---@param values nearfield.Array
---@param passes nearfield.Array
---@return nearfield.Array
function geometry.settle(who, sampling, values, passes) end

---Every local minimum, lowest first. A row of `passes` is the pass out and the bottoms of the basins beside it.
---@param who string
---@param places table
---@param values nearfield.Array
---@param links nearfield.Lists symmetric
---@param included? nearfield.Array
---@return nearfield.native.geometry.Basins, nearfield.Array bottoms, nearfield.Array persistence, nearfield.Array passes
function geometry.basins(who, places, values, links, included) end

---@param who string
---@param basins nearfield.native.geometry.Basins
---@param keep nearfield.Array a mask of the minima
---@return nearfield.Array labels
function geometry.merge(who, basins, keep) end

---The median of the values around each of some objects, or with levels the size of its pool, to about 100.
---@param who string
---@param links nearfield.Lists
---@param values nearfield.Array
---@param objects nearfield.Array
---@param levels? nearfield.Array
---@return nearfield.Array
function geometry.around(who, links, values, objects, levels) end

---@param who string
---@param places table
---@param values nearfield.Array
---@param levels nearfield.Array rising
---@param lattice? nearfield.Lattice
---@return nearfield.native.geometry.Outlines
function geometry.contours(who, places, values, levels, lattice) end

---With a lattice, `first` and `second` are the corners of the cells. Without, they are the points and their gaps.
---@param labels nearfield.Array
---@param first nearfield.Array
---@param second nearfield.Array
---@param lattice? nearfield.Lattice
---@return nearfield.native.geometry.Outlines
function geometry.boundaries(labels, first, second, lattice) end

return geometry
