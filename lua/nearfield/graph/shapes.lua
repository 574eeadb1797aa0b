--- The shapes of `nf.shape`, which `nf.redescribe` gives to classes.
local arrays = require "nearfield.data.array"
local rules = require "nearfield.graph.rules"

---@class nearfield.shape
local shape = {}

--- The mean position of the members.
shape.centroid = rules.shape { name = "centroid", kind = "group", describe = function() return {} end }

---@param low nearfield.Array
---@param high nearfield.Array
---@return nearfield.Outlines
local function rectangles(low, high)
  local count = #low
  local corners = arrays.beside { low, high }:columns { 1, 2, 3, 2, 3, 4, 1, 4 }
  return { points = corners:reshape(4 * count, 2), sizes = arrays.full(4, count):astype("integer"),
    owners = arrays.sequence(count), closed = arrays.full(true, count) }
end

--- The smallest box along the axes that holds the members, from the corner `low` to the corner `high`.
shape.box = rules.shape { name = "box", kind = "region", describe = function(classes)
  local positions = classes:unwrapped()
  local low, high = positions:reduce(classes.labels, "min", #classes), positions:reduce(classes.labels, "max", #classes)
  return { points = low / 2 + high / 2, features = { low = low, high = high },
    outlines = classes.objects.dimension == 2 and function() return rectangles(low, high) end or nil }
end }

--- A path along the links of each class, with its length, ends, tangents and curvature.
shape.curve = require "nearfield.graph.curves"

--- The convex hull of the members, with its area or volume and its width along a direction.
shape.hull = require "nearfield.geometry.hull"

--- The space that the members cover, with its area, its boundary and holes, and its width along a direction.
shape.region = require "nearfield.geometry.region"

return { shape = shape }
