--- `nf.shape.hull`.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local rules = require "nearfield.graph.rules"

--- The corners of each hull in the plane, anticlockwise.
---@param corners nearfield.Array
---@param owners nearfield.Array
---@param count integer
---@return nearfield.Outlines
local function polygons(corners, owners, count)
  local steps = corners - corners:reduce(owners, "mean", count):take(owners)
  -- Scaled, so that the angles of a thin hull stay apart.
  steps = steps / steps:abs():reduce(owners, "max", count):maximum(1e-300):take(owners)
  local order = arrays.beside { owners, steps:column(2):atan(steps:column(1)) }:order()
  return { points = corners:take(order), sizes = owners:reduce(owners, "count", count),
    owners = arrays.sequence(count), closed = arrays.full(true, count) }
end

---@param classes nearfield.Classes
---@return nearfield.Description
local function describe(classes)
  local positions, is_plane = classes:unwrapped(), classes.objects.dimension == 2
  local volumes, surfaces, is_corner = require("nearfield.native.geometry").hulls(classes.lists, positions)
  local corners, owners = positions:take(is_corner), classes.labels:take(is_corner)
  local methods = { width = require("nearfield.geometry.width").method(owners, corners, corners) }

  --- The parts at the corners of hull `i`, in rising order.
  function methods.corners(hulls, i)
    local members = classes:members(checks.index("hulls:corners", i, #hulls, "hull"))
    return members:take(is_corner:take(members))
  end

  return {
    features = is_plane and { area = volumes, perimeter = surfaces } or { volume = volumes, surface = surfaces },
    methods = methods, outlines = is_plane and function() return polygons(corners, owners, #classes) end or nil,
  }
end

return rules.shape { name = "hull", kind = "region", describe = describe }
