--- Scalings of the columns. Each is fitted to the pooled rows, so it cannot favour either sample.
local columns = require "nearfield.twosample.columns"
local nf = require "nearfield"
local periodic = require "nearfield.twosample.periodic"

local scaling = {}

---@alias nearfield.Scaler fun(points: nearfield.Array): nearfield.Array

-- The interquartile range of a standard normal law.
local NORMAL_IQR = 1.3489795003921634
-- Whitening would only magnify rounding error along a direction with less variance than this.
local FLAT = 1e-12

--- Each takes the pooled rows and their periods, and gives a scaler and the periods after it.
---@type table<string, fun(pooled: nearfield.Array, periods: nearfield.Array?): nearfield.Scaler, nearfield.Array?>
local FITS = {}

--- Each column's sd, also where the squares would leave the range of a double.
---@param pooled nearfield.Array
---@return nearfield.Array
local function spread_of(pooled)
  local sd = pooled:std("columns")
  if sd:min() > 1e-140 and sd:max() < 1e140 then return sd end
  local unit = pooled:abs():max("columns"):maximum(1e-300)
  sd = (pooled / unit):std("columns") * unit
  return sd:gt(0):choose(sd, 1)
end

---@param center nearfield.Array
---@param spread nearfield.Array
---@param periods nearfield.Array?
---@return nearfield.Scaler, nearfield.Array?
local function dividing(center, spread, periods)
  periods = periods and periods / spread
  -- Centring keeps the digits of a column far from zero, but would lose those of values close to it.
  local is_far = center:abs():gt(16 * spread) & center:isfinite()
  if not is_far:any() then return function(points) return points / spread end, periods end
  local origin = is_far:choose(center, 0)
  return function(points) return (points - origin) / spread end, periods
end

function FITS.none(_, periods)
  return function(points) return points end, periods
end

function FITS.standard(pooled, periods)
  return dividing(pooled:mean("columns"), spread_of(pooled), periods)
end

function FITS.robust(pooled, periods)
  local spread = (pooled:quantile(0.75, "columns") - pooled:quantile(0.25, "columns")) / NORMAL_IQR
  local sd = spread_of(pooled)
  -- Where most rows share one value, the quartiles see only its jitter.
  return dividing(pooled:median("columns"), spread:gt(1e-6 * sd):choose(spread, sd), periods)
end

function FITS.rank(pooled, periods)
  local rising, falling, range = {}, {}, math.sqrt(12)
  for j = 1, select(2, pooled:shape()) do
    rising[j] = pooled:column(j):sort()
    falling[j] = -rising[j]:take(nf.sequence(#pooled, 1, -1))
  end
  return function(points)
    local ranks = {}
    for j = 1, #rising do
      local x = points:column(j)
      ranks[j] = (x:locate(rising[j]) - (-1 * x):locate(falling[j])) * (range / 2 / #pooled)
    end
    return nf.beside(ranks)
  end, periods and periods:gt(0):choose(range, 0)
end

function FITS.whiten(pooled, periods)
  local standard, scaled_periods = FITS.standard(pooled, periods)
  local is_angle = (periods or nf.zeros(select(2, pooled:shape()))):gt(0)
  local straight, angles = (~is_angle):find(), is_angle:find()
  if #straight < 2 then return standard, scaled_periods end
  local variances, axes = standard(pooled):columns(straight):covariance():eigen()
  local is_kept = variances:gt(FLAT)
  local rotation = (axes[is_kept] / variances[is_kept]:sqrt():as_column()):transpose()
  return function(points)
    local x = standard(points)
    return periods and nf.beside { x:columns(straight):dot(rotation), x:columns(angles) } or x:dot(rotation)
  end, scaled_periods and nf.stack { nf.zeros(is_kept:sum()), scaled_periods[angles] }
end

---@type nearfield.Option
scaling.OPTION = { "scale", "string", default = "standard",
  choices = { "standard", "robust", "rank", "whiten", "none" }, help = "how to scale the pooled columns" }

--- A map from the data's units to the space in which neighbours are sought.
---@param name string
---@param pooled nearfield.Array
---@param varying integer[] the columns to keep
---@param periods nearfield.Array? of all columns
---@return nearfield.Scaler, nearfield.Array? periods in that space
function scaling.fit(name, pooled, varying, periods)
  periods = periods and periods:take(varying)
  if periods and periods:max() == 0 then periods = nil end
  pooled = columns.keep(pooled, varying)
  local center = periodic.centering(pooled, periods)
  local scale, scaled_periods = FITS[name](center(pooled), periods)
  return function(points) return scale(center(columns.keep(points, varying))) end, scaled_periods
end

return scaling
