--- `nf.gradient`.
local collections = require "nearfield.collections"
local native = require "nearfield.native.geometry"
local options = require "nearfield.options"
local sampling = require "nearfield.geometry.sampling"
local summary = require "nearfield.summary"

local SCHEMA = options.schema("nf.gradient", sampling.OPTIONS)

--- The gradient of a field at each of its points: by differences on a grid, and otherwise from a local quadratic.
---@param source nearfield.Points|nearfield.Objects
---@param values nearfield.Values|string one for each point, or the name of a feature or a column
---@param given? { columns?: any, missing?: string, period?: nearfield.Period }
---@return nearfield.Array gradients with a row for each point, which is NaN if the point was dropped
---@return string[] notes
local function gradient(source, values, given)
  local who = SCHEMA.who
  local on, heights = sampling.read(who, source, values, SCHEMA:check(given))
  local sampled = sampling.of(who, on)
  local found, lonely = native.gradients(who, sampled.lattice
    and { points = on.points, metric = on.metric, periods = on.periods, lattice = sampled.lattice } or sampled, heights)
  if sampled.scales then found = found / sampled.scales end
  local note = ("set %s to 0, for want of a neighbour along the axis"):format(summary.count(lonely, "slope"))
  return sampling.by_row(source, on, found, 0 / 0), collections.union(on.notes, { lonely > 0 and note or nil })
end

return { gradient = gradient }
