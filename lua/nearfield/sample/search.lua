--- Finds the point that gains most: a sweep of the cube, and then shrinking clouds around the leaders.
local arrays = require "nearfield.data.array"
local domains = require "nearfield.sample.domain"
local options = require "nearfield.options"
local point_sets = require "nearfield.data.points"
local random = require "nearfield.data.random"
local views = require "nearfield.sample.view"

local search = {}

local SWEEP, SWEEP_BY_AXIS, NEAR_POINTS = 512, 128, 256
local LEADERS, LEADERS_APART, CLOUD, CLOUD_BY_AXIS = 4, 0.1, 16, 6
local FIRST_RADIUS, SHRINK, ROUNDS = 0.1, 0.55, 8

local SCHEMA = options.schema("view:best", {
  { "candidates", "list|array", help = "points to try as well" },
  { "only", "list|array", help = "the only points to start from" },
  { "around", "list|array", help = "points to search near" },
  { "refine", "boolean", help = 'whether to search near the best (default: yes, unless "only" is given)' },
})

---@param view nearfield.SampleView
---@param value any
---@return nearfield.Array
local function as_points(view, value)
  return (point_sets.like(value, { dimension = view.dimension }, SCHEMA.who))
end

---@param view nearfield.SampleView
---@param settings table
---@param source nearfield.Random
---@return nearfield.Array
local function first_points(view, settings, source)
  if settings.only then return as_points(view, settings.only) end
  local parts = { view:candidates(SWEEP + SWEEP_BY_AXIS * view.dimension) }
  parts[#parts + 1] = settings.candidates and as_points(view, settings.candidates)
  local centers = settings.around and as_points(view, settings.around)
  if centers and #centers > 0 then
    local radii = FIRST_RADIUS * 2 * 0.01 ^ source:uniform(NEAR_POINTS)
    parts[#parts + 1] = centers:take((arrays.sequence(NEAR_POINTS) - 1) % #centers + 1)
      + source:normal(NEAR_POINTS, view.dimension) * radii:as_column()
  end
  return arrays.stack(parts)
end

--- The best points that lie apart from each other.
---@param points nearfield.Array
---@param merits nearfield.Array
---@return nearfield.Array rows
local function leading_rows(points, merits)
  local rows = {}
  repeat
    rows[#rows + 1] = merits:argmax()
    merits = (points - points[rows[#rows]]):norm("rows"):gt(LEADERS_APART):choose(merits, 0.0)
  until #rows == LEADERS or merits:max() <= 0
  return arrays.array(rows):astype("integer")
end

--- A function that gives the merits of points, and their gains. The first points that it sees set its scales.
---@param view nearfield.SampleView
---@param gain fun(points: nearfield.Array): nearfield.Array
---@return fun(points: nearfield.Array): nearfield.Array, nearfield.Array
local function judge_of(view, gain)
  local least_gain, least_chance
  return function(points)
    local gains = options.argument("view:best", gain(points), { "what the gain returns", "array" })
    local is_allowed = gains:isfinite() & view:distance(points):gt(domains.SAME * 10)
    least_gain = least_gain or math.min(is_allowed:choose(gains, 0.0):min() * 1.01, 0)
    local merits = gains - least_gain
    if view.failed then
      local chance = view:chance(points)
      least_chance = least_chance or views.SAFE * is_allowed:choose(chance, 0.0):max()
      merits, is_allowed = merits * chance, is_allowed & chance:ge(least_chance)
    end
    local cost = view:cost(points)
    return is_allowed:choose(cost and merits / cost or merits, 0.0), gains
  end
end

---@param view nearfield.SampleView
---@param gain fun(points: nearfield.Array): nearfield.Array
---@param given? table
---@return number[]? point, number gain
function search.best(view, gain, given)
  local settings, domain = SCHEMA:check(given), view.domain
  local source, judge = random.random { seed = view.seed, stream = "sample.search" }, judge_of(view, gain)
  local all = not settings.only and domain:all()
  local points = all or domain:snap(first_points(view, settings, source))
  if #points == 0 then return nil, 0 end
  local merits, gains = judge(points)
  if merits:max() <= 0 then return nil, 0 end
  local rows = leading_rows(points, merits)
  points, merits, gains = points:take(rows), merits:take(rows), gains:take(rows)
  local is_refined = not all and (settings.refine or settings.refine == nil and not settings.only)
  local size = CLOUD + CLOUD_BY_AXIS * view.dimension
  local owners = (arrays.sequence(size * #rows) - 1) // size + 1
  for round = 1, is_refined and ROUNDS or 0 do
    local steps = source:normal(#owners, view.dimension) * (FIRST_RADIUS * SHRINK ^ (round - 1))
    local cloud = domain:snap(points:take(owners) + steps)
    local cloud_merits, cloud_gains = judge(cloud)
    for leader, place in ipairs(cloud_merits:reshape(#rows, size):argmax("rows")) do
      local row = (leader - 1) * size + place
      if cloud_merits[row] > merits[leader] then
        points[{ leader }], merits[leader], gains[leader] = cloud[row], cloud_merits[row], cloud_gains[row]
      end
    end
  end
  return points[merits:argmax()]:totable(), gains[merits:argmax()]
end

return search
