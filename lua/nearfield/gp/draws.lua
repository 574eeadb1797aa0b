--- Joint draws from a kriging model: exact at a few points, or as paths that can be evaluated anywhere.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local models = require "nearfield.gp.model"
local native = require "nearfield.native.gp"
local options = require "nearfield.options"
local random = require "nearfield.data.random"
local summary = require "nearfield.summary"

local draws = {}

local EXACT_QUERIES, EXACT_LOCAL_QUERIES, MOST_VALUES = 2500, 40, 2 ^ 31

local COUNT = { "n", "integer", default = 1, min = 1, max = 1000000, help = "how many draws" }
local WAVES = { "waves", "integer", default = 1024, min = 8, max = 2 ^ 16, help = "how many waves make up a path" }
local PATHS = options.schema("model:paths", { COUNT, WAVES, options.SEED })
local AT = options.schema("paths:at", { models.TREND })
local DRAW = options.schema("model:draw", { COUNT, options.SEED, models.TREND, WAVES,
  { "method", "string", default = "auto", choices = { "auto", "exact", "paths" },
    help = ('"auto" is exact up to %d queries'):format(EXACT_QUERIES) } })

--- Each is a path of the prior, plus the kriging of what that path misses of the data.
---@class nearfield.Paths
---@field model nearfield.Kriging
---@field waves table
---@field misses nearfield.Array sites × paths
---@field correction fun(queries: nearfield.Array, wanted: table): nearfield.native.gp.Prediction
---@field notes string[]
local Paths = { __name = "nearfield.paths" }
Paths.__index = Paths

function Paths:__len()
  return self.waves.paths
end

function Paths:__tostring()
  return summary.text(("%s of a kriging model, from %d waves"):format(summary.count(#self, "path"), self.waves.count))
end

---@param who string
---@param rows integer
---@param columns integer
local function check_size(who, rows, columns)
  if rows * columns > MOST_VALUES then
    errors.raise(who, "%d by %d values are too many at once; the limit is %d", rows, columns, MOST_VALUES)
  end
end

--- The usual distance between sites along each column.
---@param own nearfield.KrigingState
---@param dimension integer
---@return nearfield.Array
local function spacings_of(own, dimension)
  return own.sites.trend.scales * (2 / (#own.sites.values) ^ (1 / math.min(dimension, 2.5)))
end

---@param who string
---@param model nearfield.Kriging
---@param settings { n: integer, waves: integer, seed: integer }
---@param roughness number the part of the jitter that the paths show; the rest is smoothed away as noise
---@return nearfield.Paths
local function new_paths(who, model, settings, roughness)
  local own, count = model.state, settings.n
  local all = own.sites
  check_size(who, math.max(#all.values, 2 * settings.waves), count)
  local waves = native.waves(own.process, { paths = count, first = 0, seed = settings.seed,
    nugget = model.nugget + roughness, count = (math.max(settings.waves, 2 * #model.terms) + 7) // 8 * 8,
    spacings = spacings_of(own, model.dimension) })
  local noise = (all.known_noise or arrays.zeros(#all.values)) + model.noise + (model.jitter - roughness)
  local normals = random.random { seed = settings.seed, stream = "gp.noise" }:normal(#all.values, count)
  local measured = { mean = normals * noise:sqrt():as_column() }
  native.add_waves(who, own.process, waves, all.points, measured)
  local misses = all.values:as_column() - measured.mean
  return setmetatable({ model = model:copy(), waves = waves, misses = misses, notes = {},
    correction = own:predictor(who, misses) }, Paths)
end

---@param paths nearfield.Paths
---@param who string
---@param at nearfield.Array
---@param gradient? boolean
---@return nearfield.Array values, nearfield.Array gradients
local function evaluate(paths, who, at, gradient)
  check_size(who, #at, #paths * (gradient and paths.model.dimension or 1))
  local found = paths.correction(at, { gradient = gradient })
  native.add_waves(who, paths.model.state.process, paths.waves, at, found)
  return #paths > 1 and found.mean or found.mean:as_column(), found.mean_gradient
end

--- The paths' values: a row for each query and a column for each path.
---@param queries nearfield.Points
---@param given? { trend: nearfield.Points? }
---@return nearfield.Array
function Paths:at(queries, given)
  return (evaluate(self, AT.who, models.queries(self.model, AT.who, queries, AT:check(given))))
end

--- For each query, a row with the first path's gradient, then the second's, and so on; and then the values.
---@param queries nearfield.Points
---@param given? { trend: nearfield.Points? }
---@return nearfield.Array gradients, nearfield.Array values
function Paths:gradient(queries, given)
  local who = "paths:gradient"
  local values, gradients = evaluate(self, who, models.queries(self.model, who, queries, AT:check(given, who)), true)
  return gradients, values
end

--- One of the paths alone, which is quicker to evaluate than all.
---@param index integer
---@return nearfield.Paths
function Paths:only(index)
  local who, waves = "paths:only", collections.merged(self.waves)
  index = options.argument(who, index, { "the path", "integer", min = 1, max = #self })
  waves.paths, waves.first, waves.amplitudes = 1, waves.first + index - 1, waves.amplitudes:slice(index, index)
  local batch = (index - 1) // waves.batch + 1
  waves.frequencies = waves.frequencies:slice(batch, batch)
  local misses = self.misses:columns { index }
  return setmetatable({ model = self.model, waves = waves, misses = misses, notes = {},
    correction = self.model.state:predictor(who, misses) }, Paths)
end

---@param model nearfield.Kriging
---@param given? table
---@return nearfield.Paths
function draws.paths(model, given)
  return new_paths(PATHS.who, model, PATHS:check(given), 0)
end

---@param model nearfield.Kriging
---@param queries nearfield.Points
---@param given? table
---@return nearfield.Array
function draws.draw(model, queries, given)
  local who, settings = DRAW.who, DRAW:check(given)
  local at = models.queries(model, who, queries, settings)
  check_size(who, #at, settings.n)
  if #at == 0 then return arrays.zeros(0, settings.n) end
  local most = model.neighbors and EXACT_LOCAL_QUERIES or EXACT_QUERIES
  if settings.method == "paths" or settings.method == "auto" and #at > most then
    return (evaluate(new_paths(who, model, settings, model.state.parameters.jitter), who, at))
  end
  local labels, firsts = at:groups()
  at = at:take(firsts)
  local exact = models.joint_state(model, who, at)
  local rows = random.random { seed = settings.seed, stream = "gp.draws" }:normal(settings.n, #at)
  native.draw(who, exact.process, exact.posterior, at, rows)
  return (rows + model.state:predictor(who)(at, {}).mean):transpose():take(labels)
end

require("nearfield.methods").guard("paths", Paths)

return draws
