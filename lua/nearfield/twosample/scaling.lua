--- Scalings of the columns. Each is fitted to the pooled rows, so it cannot favour either sample.
local errors = require "nearfield.errors"
local nf = require "nearfield"

local scaling = {}

---@alias nearfield.Scaler fun(points: nearfield.Array): nearfield.Array

---@type table<string, fun(pooled: nearfield.Array): nearfield.Scaler>
local FITS = {}

function FITS.none()
  return function(points) return points end
end

function FITS.standard(pooled)
  local mean, sd = pooled:mean("columns"), pooled:std("columns")
  if not (sd:min() > 1e-140 and sd:max() < 1e140) then
    -- The squares left the range of a double.
    local unit = pooled:abs():max("columns")
    local scale = FITS.standard(pooled / unit)
    return function(points) return scale(points / unit) end
  end
  -- Centring keeps the digits of a column far from zero, but would lose those of values close to it.
  local is_far = mean:abs():gt(16 * sd)
  if not is_far:any() then return function(points) return points / sd end end
  local origin = is_far:choose(mean, 0)
  return function(points) return (points - origin) / sd end
end

---@type nearfield.Option
scaling.OPTION = { "scale", "string", default = "standard", choices = { "standard", "none" },
  help = "how to scale the columns: to unit variance in the pooled rows, or not at all" }

--- Which columns vary. The others are named in a note.
---@param who string
---@param pooled nearfield.Array
---@param names string[]?
---@param notes string[]
---@return integer[] positions
function scaling.varying_columns(who, pooled, names, notes)
  local varying, constant = {}, {}
  for j, varies in ipairs(pooled:min("columns"):lt(pooled:max("columns")):totable()) do
    if varies then table.insert(varying, j) else table.insert(constant, names and names[j] or j) end
  end
  if #varying == 0 then errors.raise(who, "every row of both samples is the same: nothing can be compared") end
  if #constant > 0 then
    table.insert(notes, ("left out the constant column%s %s"):format(#constant > 1 and "s" or "",
      table.concat(constant, ", ")))
  end
  return varying
end

--- A map from the data's units to the space in which neighbours are sought.
---@param name string
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param varying integer[] the columns to keep
---@return nearfield.Scaler
function scaling.fit(name, benchmark, trial, varying)
  local function keep(points)
    return #varying < select(2, points:shape()) and points:columns(varying) or points
  end
  local scale = FITS[name](keep(nf.stack { benchmark, trial }))
  return function(points) return scale(keep(points)) end
end

return scaling
