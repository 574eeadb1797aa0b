--- The functions on which pockets are sought, moved into the unit cube, and the rule for a right answer.
local nf = require "nearfield"

local bank = {}

local functions = nf.functions
local GRID_LINES = { [2] = 201, [3] = 51 }

---@class bench.Problem
---@field dimension integer
---@field over table for nf.sampler
---@field names string[]
---@field at fun(points: any): nearfield.Array the values
---@field minima nearfield.Array
---@field optional boolean[] minima so shallow that they need not be reported

--- Where a function does not know all its minima, a fine grid finds them.
---@param problem bench.Problem
local function find_minima(problem)
  local axes, places = {}, {}
  for j = 1, problem.dimension do axes[j] = nf.linspace(0, 1, GRID_LINES[problem.dimension]) end
  local grid = nf.grid(axes)
  local values = problem.at(grid)
  local depth = values:quantile(0.75) - values:min()
  for i, pocket in ipairs(nf.pockets(grid, values, { persistence = 0.002 * depth })) do
    places[i], problem.optional[i] = pocket.at, pocket.persistence < 0.04 * depth
  end
  problem.minima = nf.array(places)
end

---@param f nearfield.TestFunction
---@param shift? nearfield.Array of the domain
---@param scale? number of the domain
---@return bench.Problem
local function problem_of(f, shift, scale)
  local low, width = nf.array(f.low) * (scale or 1) + (shift or 0), (nf.array(f.high) - f.low) * (scale or 1)
  local problem = { dimension = f.dimension, names = f.names, over = {}, optional = {},
    at = function(points) return f(nf.array(points) * width + low) end }
  for _, name in ipairs(f.names) do problem.over[name] = nf.range(0, 1) end
  local places = {}
  for i, minimum in ipairs(f.minima) do places[i] = minimum.at end
  problem.minima = (nf.array(places) - low) / width
  if not f.complete then find_minima(problem) end
  return problem
end

local function shifted(f, most, scale)
  return function(seed)
    return problem_of(f, (nf.random { seed = seed, stream = "shift" }:uniform(f.dimension) * 2 - 1) * most, scale)
  end
end

local function fixed(f)
  return function() return problem_of(f) end
end

local function drawn(f)
  return function(seed) return problem_of(f:with { seed = seed }) end
end

local GKLS = functions.gkls:with { count = 4, distance = 2 / 3, radius = 1 / 3 }

--- Each has a name, a maker of the problem from a seed, and whether it was kept aside while the goal was tuned.
bank.CASES = {
  { "pocket, 2-D", shifted(functions.pocket:with { dimension = 2 }, 0.2) },
  { "Himmelblau", fixed(functions.himmelblau) },
  { "six-hump camel", fixed(functions.camel) },
  { "Branin", fixed(functions.branin) },
  { "five wells, 2-D", drawn(functions.wells) },
  { "GKLS, 2-D", drawn(GKLS) },
  { "five wells, 3-D", drawn(functions.wells:with { dimension = 3 }) },
  { "Hartmann, 3-D", fixed(functions.hartmann:with { dimension = 3 }) },
  { "Rosenbrock, 2-D", fixed(functions.rosenbrock), aside = true },
  { "Ackley on ±1.3, 2-D", shifted(functions.ackley:with { dimension = 2 }, 0.1, 0.04), aside = true },
  { "pocket, 3-D", shifted(functions.pocket:with { dimension = 3 }, 0.2), aside = true },
  { "GKLS, 3-D", drawn(GKLS:with { dimension = 3 }), aside = true },
  { "five wells, 4-D", drawn(functions.wells:with { dimension = 4 }), aside = true },
}

--- The minimum within `reach` of a pocket along every axis, if there is one.
---@param problem bench.Problem
---@param pocket { at: number[] }
---@param reach number
---@return integer?
function bank.match(problem, pocket, reach)
  local distances = (problem.minima - pocket.at):abs():max("rows")
  return distances:min() <= reach and distances:argmin() or nil
end

--- Whether every minimum has one pocket within `reach`, and there is no other pocket.
---@param problem bench.Problem
---@param pockets { at: number[] }[]
---@param reach number
---@return boolean
function bank.is_right(problem, pockets, reach)
  local is_found = {}
  for _, pocket in ipairs(pockets) do
    local minimum = bank.match(problem, pocket, reach)
    if not minimum or is_found[minimum] then return false end
    is_found[minimum] = true
  end
  for minimum = 1, #problem.minima do
    if not (is_found[minimum] or problem.optional[minimum]) then return false end
  end
  return true
end

--- Runs a point, or else the one that the sampler asks for. False if it asks for none.
---@param problem bench.Problem
---@param sampler nearfield.Sampler
---@param point? nearfield.Array
---@return boolean
function bank.step(problem, sampler, point)
  local setting, place = point and {} or sampler:ask(), {}
  if not setting then return false end
  for j, name in ipairs(problem.names) do
    place[j] = point and point[j] or setting[name]
    setting[name] = place[j]
  end
  sampler:tell(setting, problem.at({ place })[1])
  return true
end

return bank
