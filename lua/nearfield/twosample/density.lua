--- The k-nearest-neighbour estimate of a density.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local space = require "nearfield.neighbors.space"

local density = {}

local SCHEMA = options.schema("nf.density", {
  { "k", "integer", default = 5, min = 1, help = "which neighbour's distance estimates the density" },
  { "queries", "array|frame|table", help = "where to estimate it (default: at each point, without itself)" },
  { "log", "boolean", default = false, help = "return the logarithm, which many columns cannot overflow" },
  space.PERIOD,
}, points.OPTIONS)

---@param dimension integer
---@return number
local function log_unit_ball(dimension)
  local log_volume = dimension % 2 == 1 and math.log(2) or 0
  for d = dimension, 2, -2 do log_volume = log_volume + math.log(2 * math.pi / d) end
  return log_volume
end

--- k / (n ω r^D) in the data's units, with r the distance to the k-th neighbour. It is infinite where r is 0.
---@param sample nearfield.Points
---@param given? table
---@return nearfield.Array
function density.density(sample, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  local x, about = points.from(sample, who, settings)
  local queries, asked
  if settings.queries then queries, asked = points.like(settings.queries, about, who, settings) end
  local period = space.resolve(who, settings, about.dimension, about.names).periods
  local k, others = settings.k, queries and #x or #x - 1
  if k > others then errors.raise(who, "k = %d is more than the %d neighbours that there are", k, others) end
  local radius = select(2, nf.knn(x, { k = k, queries = queries, period = period })):column(k)
  local log_density = math.log(k / others) - log_unit_ball(about.dimension) - about.dimension * radius:log()
  return points.with_dropped(settings.log and log_density or log_density:exp(), asked or about, 0 / 0)
end

return density
