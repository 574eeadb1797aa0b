--- Points that fill the unit cube evenly.
require "nearfield.data.array"
local native = require "nearfield.native.design"
local options = require "nearfield.options"

local cube = {}

local COUNT = { "the count", "integer", min = 0, max = 1 << 31 }

local SOBOL = options.schema("nf.sobol", {
  options.SEED,
  { "skip", "integer", default = 0, min = 0, max = 1 << 31, help = "how many points to leave out first" },
  { "scramble", "boolean", default = true, help = "whether to scramble the digits at random" },
})

--- The first points of a scrambled Sobol sequence in the unit cube, one in each row.
--- More points with the same seed extend fewer.
---@param count integer
---@param dimension integer
---@param given? { seed: integer?, skip: integer?, scramble: boolean? }
---@return nearfield.Array
function cube.sobol(count, dimension, given)
  local settings = SOBOL:check(given)
  count = options.argument(SOBOL.who, count, COUNT)
  dimension = options.argument(SOBOL.who, dimension,
    { "the dimension", "integer", min = 1, max = native.sobol_dimensions })
  return native.sobol(count, dimension, settings.seed, settings.skip, settings.scramble)
end

local LATIN = options.schema("nf.latin", { options.SEED })

--- A maximin Latin hypercube in the unit cube, one point in each row.
---@param count integer
---@param dimension integer
---@param given? { seed: integer? }
---@return nearfield.Array
function cube.latin(count, dimension, given)
  count = options.argument(LATIN.who, count, COUNT)
  dimension = options.argument(LATIN.who, dimension, { "the dimension", "integer", min = 1, max = 10000 })
  return native.latin(count, dimension, LATIN:check(given).seed)
end

return cube
