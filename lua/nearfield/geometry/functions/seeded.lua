--- Families of test functions that a seed draws from, with minima known by construction.
local either = require "nearfield.geometry.functions.either"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local random = require "nearfield.data.random"

---@type table<string, nearfield.FunctionFamily>
local seeded = {}

local MOST_TRIES, MOST_STEPS = 10000, 500

---@param a number[]
---@param b number[]
---@return number
local function distance(a, b)
  return math.sqrt(either.squared_distance(a, b))
end

---@param who string
---@param propose fun(): number[]
---@param accept fun(place: number[]): boolean
---@return number[]
local function draw_until(who, propose, accept)
  for _ = 1, MOST_TRIES do
    local place = propose()
    if accept(place) then return place end
  end
  return errors.raise(who, "the minima do not fit in the domain with these options")
end

---@param place number[]
---@param places number[][]
---@return number distance to the nearest other one
local function clearance(place, places)
  local least = math.huge
  for _, other in ipairs(places) do
    if other ~= place then least = math.min(least, distance(place, other)) end
  end
  return least
end

--- Mean shift, whose fixed points are the extrema of a sum of Gaussians.
---@param at number[]
---@param wells table[]
---@return number[]
local function settle(at, wells)
  for _ = 1, MOST_STEPS do
    local moved, total = {}, 0
    for _, well in ipairs(wells) do
      local weight = well.depth * well.rate * math.exp(-well.rate * either.squared_distance(at, well.centre))
      total = total + weight
      for i, x in ipairs(well.centre) do moved[i] = (moved[i] or 0) + weight * x end
    end
    for i = 1, #moved do moved[i] = moved[i] / total end
    if distance(at, moved) < 1e-14 then break end
    at = moved
  end
  return at
end

--- Wells whose places and depths are drawn from a seed.
seeded.wells = {
  dimension = 2, any_dimension = true,
  options = { options.SEED, { "count", "integer", default = 5, min = 1, max = 200, help = "the number of minima" } },
  define = function(settings, who)
    local source = random.random { seed = settings.seed, stream = "functions.wells" }
    local gap = 0.9 / settings.count ^ (1 / settings.dimension)
    local centres, wells = {}, {}
    for i = 1, settings.count do
      centres[i] = draw_until(who, function() return (source:uniform(settings.dimension) * 1.6 - 0.8):totable() end,
        function(place) return clearance(place, centres) >= gap end)
    end
    for i, centre in ipairs(centres) do
      -- At least 3.6 widths from the next, so that no well swallows another.
      local width = math.min(clearance(centre, centres), 1.5) * (0.2 + 0.075 * source:uniform())
      wells[i] = { centre = centre, depth = 0.5 + 0.5 * source:uniform(), rate = 0.5 / (width * width) }
    end
    local function formula(x)
      local sum = 0
      for _, well in ipairs(wells) do
        sum = sum - well.depth * either.exp(-well.rate * either.squared_distance(x, well.centre))
      end
      return sum
    end
    local function minima()
      local all = {}
      for i, centre in ipairs(centres) do all[i] = settle(centre, wells) end
      return all
    end
    return { formula = formula, low = -1, high = 1, minima = minima, complete = true }
  end,
}

--- The paraboloid's vertex, the global minimum, and then the others.
---@param settings table
---@param source nearfield.Random
---@param who string
---@return number[][]
local function gkls_centres(settings, source, who)
  local function anywhere() return (source:uniform(settings.dimension) * 2 - 1):totable() end
  local centres = { anywhere() }
  centres[2] = draw_until(who, function()
    local direction = source:normal(settings.dimension)
    local step = direction * (settings.distance / direction:norm())
    return (step + centres[1]):abs():lt(1):choose(centres[1] + step, centres[1] - step):totable()
  end, function(place) return math.max(table.unpack(place)) < 1 and math.min(table.unpack(place)) > -1 end)
  for i = 3, settings.count do
    centres[i] = draw_until(who, anywhere, function(place) return distance(place, centres[2]) > 2 * settings.radius end)
  end
  return centres
end

--- Balls around the centres that do not overlap, each grown in turn until it nearly touches another.
---@param centres number[][]
---@param global_radius number
---@return number[]
local function gkls_radii(centres, global_radius)
  local radii = {}
  for i, centre in ipairs(centres) do
    radii[i] = i == 2 and global_radius
      or math.min(clearance(centre, centres) / 2, distance(centre, centres[2]) - global_radius)
  end
  for i, centre in ipairs(centres) do
    local room = math.huge
    for j, other in ipairs(centres) do
      if j ~= i then room = math.min(room, distance(centre, other) - radii[j]) end
    end
    if i ~= 2 then radii[i] = 0.99 * room end
  end
  return radii
end

--- The cubic that replaces the paraboloid in a ball, and meets it there with the same slope.
---@param x any[]
---@param ball table
---@param vertex number[]
---@param outside any
---@return any
local function dent(x, ball, vertex, outside)
  local squared, along = either.squared_distance(x, ball.centre), 0
  for i, centre in ipairs(ball.centre) do along = along + (x[i] - centre) * (vertex[i] - centre) end
  local share = either.sqrt(squared) / ball.radius
  local inside = ball.value + squared + ball.drop * share * share * (3 - 2 * share) + 2 * along * share * (share - 2)
  return either.choose(either.below(share, 1), inside, outside)
end

--- A paraboloid with basins drawn from a seed, in the manner of the GKLS generator.
seeded.gkls = {
  dimension = 2, any_dimension = true,
  options = {
    options.SEED,
    { "count", "integer", default = 10, min = 2, max = 200, help = "the number of minima" },
    { "distance", "number", default = 0.9, above = 0, below = 1, help = "from the vertex to the global minimum" },
    { "radius", "number", default = 0.2, above = 0, help = "of the global minimum's ball" },
  },
  define = function(settings, who)
    options.argument(who, settings.radius, { 'option "radius"', "number", max = settings.distance / 2 })
    local source = random.random { seed = settings.seed, stream = "functions.gkls" }
    local centres = gkls_centres(settings, source, who)
    local vertex, radii, balls = centres[1], gkls_radii(centres, settings.radius), {}
    for i = 2, #centres do
      local reach, share = distance(centres[i], vertex), source:uniform()
      local rim = (reach - radii[i]) ^ 2
      local value = i == 2 and -1 or rim - math.min((1 + share) * radii[i], share * (rim + 1))
      balls[i - 1] = { centre = centres[i], radius = radii[i], value = value, drop = reach * reach - value }
    end
    local function formula(x)
      local value = either.squared_distance(x, vertex)
      for _, ball in ipairs(balls) do value = dent(x, ball, vertex, value) end
      return value
    end
    return { formula = formula, low = -1, high = 1, minima = function() return centres end }
  end,
}

return seeded
