--- Distributions of the inputs, and weighted points that stand for them.
local arrays = require "nearfield.data.array"
local cube = require "nearfield.study.cube"
local errors = require "nearfield.errors"
local normal = require("nearfield.data.random").normal
local options = require "nearfield.options"

local distributions = {}

-- Half of the points come from a law this much wider, so that rare events get their share.
local WIDER, WIDER_BY_AXIS = 1.5, 2
local EDGE, BLOCKS = 2 ^ -53, 8

--- The law of one input, as a map from standard normal values.
---@class nearfield.Distribution
---@field words string
---@field from_normal fun(z: nearfield.Array): nearfield.Array
local Distribution = { __name = "nearfield.distribution" }

function Distribution:__tostring()
  return self.words
end

---@param words string
---@param from_normal fun(z: nearfield.Array): nearfield.Array
---@return nearfield.Distribution
local function new(words, from_normal)
  return setmetatable({ words = words, from_normal = from_normal }, Distribution)
end

--- Laws for the inputs of `nf.goal.level`.
distributions.distribution = {}

--- The normal law.
---@param mean number
---@param sd number
---@return nearfield.Distribution
function distributions.distribution.normal(mean, sd)
  mean = options.argument("nf.distribution.normal", mean, { "the mean", "number" })
  sd = options.argument("nf.distribution.normal", sd, { "the standard deviation", "number", above = 0 })
  return new(("normal, mean %g, sd %g"):format(mean, sd), function(z) return mean + sd * z end)
end

--- The law whose natural logarithm is normal, with this mean and standard deviation.
---@param mean number
---@param sd number
---@return nearfield.Distribution
function distributions.distribution.lognormal(mean, sd)
  mean = options.argument("nf.distribution.lognormal", mean, { "the mean", "number" })
  sd = options.argument("nf.distribution.lognormal", sd, { "the standard deviation", "number", above = 0 })
  return new(("lognormal, log mean %g, log sd %g"):format(mean, sd), function(z) return (mean + sd * z):exp() end)
end

--- The uniform law.
---@param low number
---@param high number
---@return nearfield.Distribution
function distributions.distribution.uniform(low, high)
  low = options.argument("nf.distribution.uniform", low, { "the low end", "number" })
  high = options.argument("nf.distribution.uniform", high, { "the high end", "number", above = low })
  return new(("uniform from %g to %g"):format(low, high), function(z) return low + (high - low) * normal.cdf(z) end)
end

--- Any law, by its quantile function, which maps a vector of probabilities to a vector of values.
---@param quantile fun(p: nearfield.Array): nearfield.Array
---@return nearfield.Distribution
function distributions.distribution.quantile(quantile)
  local who = "nf.distribution.quantile"
  options.argument(who, quantile, { "the quantile function", "function" })
  local function from_normal(z)
    local values = quantile(normal.cdf(z):clamp(EDGE, 1 - EDGE))
    if not arrays.is_array(values) or #values ~= #z or values:isnan():any() then
      errors.raise(who, "the function must return a vector with a number for each probability")
    end
    return values
  end
  from_normal(arrays.array { -1, 0, 1 })
  return new("a law by its quantiles", from_normal)
end

--- Weighted points of the unit cube. The weights add up to 1.
---@class nearfield.Population
---@field points nearfield.Array
---@field weights nearfield.Array
---@field is_outside? nearfield.Array which points were moved onto the cube's faces

--- Raises an error unless the laws are for parameters that vary.
---@param who string
---@param domain nearfield.Domain
---@param laws table<string, nearfield.Distribution>
local function check_names(who, domain, laws)
  local is_numeric = {}
  for j, name in ipairs(domain.names) do is_numeric[name] = not domain.texts[j] end
  for name, law in pairs(laws) do
    if not is_numeric[name] then
      errors.raise(who, "the distribution names %s, which is no numeric parameter that varies; %s",
        errors.describe(name), errors.suggest(name, domain.names))
    end
    options.argument(who, law, { ('the law of "%s"'):format(name), "distribution" })
  end
end

---@param domain nearfield.Domain
---@param points nearfield.Array
---@param weights nearfield.Array
---@return nearfield.Population
local function population_of(domain, points, weights)
  return { points = domain:snap(points), weights = weights / weights:sum(),
    is_outside = (points:lt(0) | points:gt(1)):any("rows") }
end

--- Points that stand for the inputs: evenly spread, drawn from laws, or the user's own sample.
---@param who string
---@param domain nearfield.Domain
---@param given any laws by name, or points
---@param count integer
---@param seed integer
---@return nearfield.Population
function distributions.population(who, domain, given, count, seed)
  if given and (options.class_of(given) or given[1]) then
    local sample = require("nearfield.sample.scaled_model").numbers(domain, given, who)
    if #sample == 0 then errors.raise(who, "the distribution has no rows") end
    sample = sample:take(require("nearfield.data.random").random(seed):permutation(#sample, math.min(count, #sample)))
    return population_of(domain, domain:to_unit(sample), arrays.full(1.0, #sample))
  end
  local is_even = not (given and next(given))
  local points = is_even and domain:all() or cube.sobol(count, domain.dimension, { seed = seed })
  if is_even then return population_of(domain, points, arrays.full(1.0, #points)) end
  check_names(who, domain, given)
  local has_law, laws = {}, 0
  for j, name in ipairs(domain.names) do has_law[j], laws = given[name] ~= nil, laws + (given[name] and 1 or 0) end
  local wider = WIDER + WIDER_BY_AXIS / laws
  local scales = arrays.sequence(count):le(count // 2):choose(1.0, wider)
  local columns, squares = {}, arrays.zeros(count)
  for j, name in ipairs(domain.names) do
    local z = normal.quantile(points:column(j):clamp(EDGE, 1 - EDGE)) * scales
    columns[j] = has_law[j] and given[name].from_normal(z) or arrays.full(1.0, count)
    squares = has_law[j] and squares + z * z or squares
  end
  local weights = 1 / (1 + (squares * ((1 - wider ^ -2) / 2) - laws * math.log(wider)):exp())
  return population_of(domain, arrays.array { has_law }:choose(domain:to_unit(arrays.beside(columns)), points), weights)
end

--- The standard error of the weight that a mask holds, from the spread among blocks of the points.
---@param population nearfield.Population
---@param mask nearfield.Array
---@return number
function distributions.error(population, mask)
  local weights = population.weights
  if #weights < 2 * BLOCKS then return 0 end
  -- Each block takes an unbroken stretch from both halves, which keeps it as even as the whole.
  local blocks = (arrays.sequence(#weights) - 1) * 2 * BLOCKS // #weights % BLOCKS + 1
  return (mask:choose(weights, 0.0):reduce(blocks, "sum") / weights:reduce(blocks, "sum")):std() / math.sqrt(BLOCKS)
end

--- At most `count` rows that stand for all of some masses, and the mass that each then carries.
---@param masses nearfield.Array
---@param count integer
---@return nearfield.Array rows, nearfield.Array masses
function distributions.thin(masses, count)
  local ends = masses:cumsum()
  local step = ends[#ends] / count
  local drawn = (((arrays.sequence(count) - 0.5) * step):locate(ends) + 1):minimum(#masses)
  local labels, firsts = drawn:groups()
  return drawn:take(firsts), arrays.full(step, count):reduce(labels, "sum")
end

return distributions
