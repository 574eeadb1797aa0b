--- Seeded random numbers, and the normal distribution.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"
local options = require "nearfield.options"

local random = {}

--- Each call draws from a stream of its own, keyed by the seed, the name and the calls so far.
---@class nearfield.Random
---@field seed integer
---@field stream string
---@field draws integer
local Random = { __name = "nearfield.random" }
Random.__index = Random

function Random:__tostring()
  return ("random numbers from seed %d, after %d draws"):format(self.seed, self.draws)
end

local schema = options.schema("nf.random", {
  options.SEED,
  { "stream", "string", default = "", help = "a name; each gives independent numbers under one seed" },
})

--- A source of random numbers.
---@param given? integer|{ seed?: integer, stream?: string } the seed, or options
---@return nearfield.Random
function random.random(given)
  local chosen = schema:check(type(given) == "number" and { seed = given } or given --[[@as table]])
  return setmetatable({ seed = chosen.seed, stream = "random:" .. chosen.stream, draws = 0 }, Random)
end

---@param source any
---@return integer seed
---@return string stream
---@return integer draw
local function next_key(source)
  source.draws = source.draws + 1
  return source.seed, source.stream, source.draws
end

---@param who string
---@param source nearfield.Random
---@param distribution string
---@param parameter? number
---@param rows? integer nil for a single value
---@param columns? integer
---@return any
local function draw(who, source, distribution, parameter, rows, columns)
  local seed, stream, count = next_key(source)
  if rows == nil and columns == nil then return native.draw(seed, stream, count, distribution, parameter, 1)[1] end
  return native.draw(seed, stream, count, distribution, parameter, arrays.check_size(who, rows, columns))
end

--- Uniform strictly between 0 and 1: one number, a vector or a matrix.
---@param rows? integer
---@param columns? integer
---@return any
function Random:uniform(rows, columns)
  return draw("random:uniform", self, "uniform", nil, rows, columns)
end

--- Standard normal: one number, a vector or a matrix.
---@param rows? integer
---@param columns? integer
---@return any
function Random:normal(rows, columns)
  return draw("random:normal", self, "normal", nil, rows, columns)
end

--- Exponential with mean 1: one number, a vector or a matrix.
---@param rows? integer
---@param columns? integer
---@return any
function Random:exponential(rows, columns)
  local uniform = draw("random:exponential", self, "uniform", nil, rows, columns)
  return -(type(uniform) == "number" and math.log(uniform) or uniform:log())
end

--- Uniform on the integers from `low` to `high`: one integer, a vector or a matrix.
---@param low integer
---@param high integer
---@param rows? integer
---@param columns? integer
---@return any
function Random:integers(low, high, rows, columns)
  local who = "random:integers"
  low = options.argument(who, low, { "the lowest value", "integer" })
  high = options.argument(who, high, { "the highest value", "integer", min = low })
  if high - low + 1 <= 0 then errors.raise(who, "the range must hold fewer than 2^63 values") end
  return draw(who, self, "below", high - low + 1, rows, columns) + low
end

--- Poisson counts: one integer, a vector or a matrix.
---@param mean number
---@param rows? integer
---@param columns? integer
---@return any
function Random:poisson(mean, rows, columns)
  options.argument("random:poisson", mean, { "the mean", "number", min = 0, max = 1e10 })
  return draw("random:poisson", self, "poisson", mean, rows, columns)
end

--- The integers from 1 to `count` in random order, or only the first `chosen` of them.
---@param count integer
---@param chosen? integer
---@return nearfield.Array
function Random:permutation(count, chosen)
  local who = "random:permutation"
  count = options.argument(who, count, { "the count", "integer", min = 0 })
  chosen = options.argument(who, chosen, { "the number chosen", "integer", default = count, min = 0, max = count })
  local seed, stream, draws = next_key(self)
  local items = native.shuffle(seed, stream, draws, count, chosen)
  return chosen == count and items or items:slice(1, chosen)
end

--- A matrix R for which RᵀR is the covariance. It may be singular, and its columns in any units.
---@param who string
---@param covariance nearfield.Array
---@return nearfield.Array
function random.covariance_root(who, covariance)
  if not covariance:is_symmetric() or #covariance == 0 then
    errors.raise(who, "the covariance must be a finite symmetric matrix")
  end
  local size = #covariance
  local spreads = covariance:reshape():slice(1, -1, size + 1):abs():sqrt()
  local divisors = spreads:gt(0):choose(spreads, 1)
  local values, vectors = (covariance / divisors / divisors:as_column()):eigen()
  if values[1] < -1e-10 * size then errors.raise(who, "the covariance is not positive semi-definite") end
  -- The symmetric root is unique, so the draws do not depend on LAPACK's choice of signs.
  local roots = values:gt(1e-15 * size):choose(values, 0):sqrt()
  return vectors:transpose():dot(vectors * roots:as_column()) * spreads
end

--- Rows from a multivariate normal distribution.
---@param rows integer
---@param mean nearfield.Values
---@param covariance? nearfield.Values the default is the identity
---@return nearfield.Array
function Random:multivariate(rows, mean, covariance)
  local who = "random:multivariate"
  local centre = arrays.from(mean, who)
  if centre:is_matrix() then errors.raise(who, "the mean must be a flat list or a vector") end
  local root = covariance ~= nil and random.covariance_root(who, arrays.from(covariance, who))
  if root and #root ~= #centre then
    errors.raise(who, "the mean has %d values, but the covariance has %d rows", #centre, #root)
  end
  local standard = draw(who, self, "normal", nil, rows, #centre)
  return (root and standard:dot(root) or standard) + centre
end

---@param operation function
---@return fun(x: any): any
local function on_numbers_too(operation)
  return function(x) return type(x) == "number" and operation(x)[1] or operation(x) end
end

--- The standard normal distribution function and its inverse, on a number or an array.
random.normal = {
  --- The share of the standard normal distribution below a number, or below each value of an array.
  cdf = on_numbers_too(native.elementwise.normal_cdf),
  --- The inverse of `nf.normal.cdf`.
  quantile = on_numbers_too(native.elementwise.normal_quantile),
}

require("nearfield.methods").guard("random", Random)

return random
