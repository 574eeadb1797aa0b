--- A kriging model: its data, its fitted state, and what can be asked of it.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local facts = require "nearfield.gp.facts"
local fit = require "nearfield.gp.fit"
local misfit = require "nearfield.gp.misfit"
local native = require "nearfield.native.gp"
local observations = require "nearfield.gp.observations"
local options = require "nearfield.options"
local sites = require "nearfield.gp.sites"
local state = require "nearfield.gp.state"
local summary = require "nearfield.summary"
local trend = require "nearfield.gp.trend"

local models = {}

models.MOST_NEIGHBORS = 500
local MOST_EXACT_SITES, MOST_JOINT_QUERIES, MOST_CHOSEN_NEIGHBORS = 20000, 20000, 200
-- Bounds on the lengths, in ranges, for a fit that swings between its sites.
local TIGHTER_BOUNDS = { 8, 2 }

--- A fitted Gaussian process. Its facts are worked out when they are first read.
---@class nearfield.Kriging: nearfield.KrigingFacts
---@field recipe nearfield.KrigingRecipe
---@field observed nearfield.Observations
---@field state nearfield.KrigingState
---@field report nearfield.FitReport
---@field data_notes string[]
local Model = {}

local metatable = { __name = "nearfield.kriging" }

function metatable.__index(model, key)
  if Model[key] or not facts[key] then return Model[key] end
  model[key] = facts[key](model)
  return rawget(model, key)
end

function metatable.__len(model)
  return #model.observed.y
end

function metatable.__tostring(model)
  return summary.text(require("nearfield.gp.describe").summary(model), nil, model.notes)
end

---@param who string
---@param recipe nearfield.KrigingRecipe
---@param count integer of sites
---@return integer? neighbors nil for exact prediction
local function neighbors_for(who, recipe, count)
  if fit.is_local(recipe, count) then
    return recipe.neighbors or recipe.columns.dimension <= fit.SPATIAL_DIMENSIONS and 48 or 160
  end
  if count > MOST_EXACT_SITES then
    errors.raise(who, 'exact kriging takes at most %d sites, not %d; use method = "local"', MOST_EXACT_SITES, count)
  end
  return recipe.neighbors
end

--- A model from its parts.
---@param who string
---@param parts { recipe: nearfield.KrigingRecipe, observed: nearfield.Observations, data_notes: string[] }
---@param all nearfield.Sites
---@param parameters nearfield.KrigingParameters
---@param report nearfield.FitReport
---@param earlier? nearfield.KrigingState
---@return nearfield.Kriging
function models.assemble(who, parts, all, parameters, report, earlier)
  local own = state.new(who, all, parameters, neighbors_for(who, parts.recipe, #all.values), earlier)
  if own.tree and not parts.recipe.neighbors and (parameters.noise > 0 or all.known_noise) then
    own:widen(who, MOST_CHOSEN_NEIGHBORS)
  end
  return setmetatable({ recipe = parts.recipe, observed = parts.observed, data_notes = parts.data_notes,
    report = report, state = own }, metatable)
end

---@param who string
---@param recipe nearfield.KrigingRecipe
---@param observed nearfield.Observations
---@param notes string[]
---@param start? nearfield.KrigingParameters
---@return nearfield.Kriging
function models.fit(who, recipe, observed, notes, start)
  local all = sites.new(recipe, observed, trend.new(recipe, observed))
  neighbors_for(who, recipe, #all.values)
  local parts = { recipe = recipe, observed = observed, data_notes = notes }
  local model = models.assemble(who, parts, all, fit.estimate(who, recipe, all, start))
  for _, longest in ipairs(TIGHTER_BOUNDS) do
    if model.report.evaluations <= 1 or not misfit.swings(who, model.state) then break end
    model = models.assemble(who, parts, all, fit.estimate(who, recipe, all, start, longest))
  end
  return model
end

models.TREND = { "trend", "table|array|frame", help = "the trend's own columns, unless they are among the points" }

--- Queries as the engine takes them.
---@param model nearfield.Kriging
---@param who string
---@param queries any
---@param settings { trend: any }
---@return nearfield.Array
function models.queries(model, who, queries, settings)
  if getmetatable(model) ~= metatable then errors.raise(who, "call it with a colon, as %s(…)", who) end
  return observations.queries(who, model.recipe.columns, queries, settings.trend)
end

local VARIANCE = { "variance", "boolean", default = true, help = "false leaves out the variance, the slow part" }
local PREDICT = options.schema("model:predict", { VARIANCE, models.TREND })
local GRADIENT = options.schema("model:gradient", { VARIANCE, models.TREND })
local COVARIANCE = options.schema("model:covariance", { models.TREND })
local INTERVAL = options.schema("model:interval", { models.TREND,
  { "noise", "boolean", help = "bound a new measurement instead of the function" } })

--- The mean and variance of the function, without noise, at each query.
---@param queries nearfield.Points
---@param given? { variance: boolean?, trend: nearfield.Points? }
---@return nearfield.Array mean, nearfield.Array variance
function Model:predict(queries, given)
  local who, settings = PREDICT.who, PREDICT:check(given)
  local at = models.queries(self, who, queries, settings)
  local found = self.state:predictor(who)(at, settings)
  return found.mean, found.variance
end

--- The gradients of the mean and of the variance, a row for each query, and then the mean and variance.
---@param queries nearfield.Points
---@param given? { variance: boolean?, trend: nearfield.Points? }
---@return nearfield.Array of_mean, nearfield.Array of_variance, nearfield.Array mean, nearfield.Array variance
function Model:gradient(queries, given)
  local who, settings = GRADIENT.who, GRADIENT:check(given)
  local at = models.queries(self, who, queries, settings)
  local found = self.state:predictor(who)(at, { gradient = true, variance = settings.variance })
  return found.mean_gradient, found.variance_gradient, found.mean, found.variance
end

local LEVEL = { "the level", "number", default = 0.95, above = 0, below = 1 }

--- Bounds that hold the function at each query with this probability, calibrated by leave-one-out.
---@param queries nearfield.Points
---@param level? number
---@param given? { noise: boolean?, trend: nearfield.Points? }
---@return nearfield.Array low, nearfield.Array high
function Model:interval(queries, level, given)
  local who, settings = INTERVAL.who, INTERVAL:check(given)
  local at = models.queries(self, who, queries, settings)
  level = options.argument(who, level, LEVEL)
  local found = self.state:predictor(who)(at, { variance = true })
  local half = require("nearfield.gp.calibration").half_width(self, found.variance, level, settings.noise)
  return found.mean - half, found.mean + half
end

--- The exact state that joint results at these queries rest on.
---@param model nearfield.Kriging
---@param who string
---@param queries nearfield.Array
---@return nearfield.KrigingState
function models.joint_state(model, who, queries)
  local own = model.state
  if #queries > MOST_JOINT_QUERIES then
    errors.raise(who, "a covariance matrix takes at most %d queries, not %d", MOST_JOINT_QUERIES, #queries)
  end
  if not own.tree or #queries == 0 then return own end
  local rows = own:rows_near(who, queries)
  if #rows > 2 * fit.EXACT_SITES then
    errors.raise(who, "these queries rest on %d sites of a local model; the limit is %d", #rows, 2 * fit.EXACT_SITES)
  end
  return state.new(who, sites.subset(own.sites, rows), own.parameters)
end

--- The covariance matrix of the function at the queries.
---@param queries nearfield.Points
---@param given? { trend: nearfield.Points? }
---@return nearfield.Array
function Model:covariance(queries, given)
  local who = COVARIANCE.who
  local at = models.queries(self, who, queries, COVARIANCE:check(given))
  if #at == 0 then return arrays.zeros(0, 0) end
  local exact = models.joint_state(self, who, at)
  return native.joint(who, exact.process, exact.posterior, at)
end

--- For each row, the prediction from the other sites, and its variance with the row's noise.
---@return nearfield.Array mean, nearfield.Array variance
function Model:loo()
  local labels, mean, variance = self.state.sites.labels, self.state:leave_one_out("model:loo")
  return labels and mean:take(labels) or mean, labels and variance:take(labels) or variance
end

--- The log-likelihood, and its derivatives in the logarithms of the parameters.
---@return number loglik
---@return { variance: number, lengths: number[], power: number[], nugget: number, noise: number, terms: table[] }
function Model:likelihood()
  return require("nearfield.gp.likelihood").with_gradient(self)
end

---@param model nearfield.Kriging
---@param other nearfield.Kriging
---@return nearfield.Kriging model
local function become(model, other)
  for key in pairs(model) do model[key] = nil end
  for key, value in pairs(other) do model[key] = value end
  return model
end

local ADD = options.schema("model:add", { models.TREND,
  { "noise", "number|string|list|array", min = 0, help = "the known noise variance of the new rows" },
  { "refit", "boolean", help = "estimate the parameters again, starting from the present ones" } })

---@param who string
---@param old nearfield.Observations
---@param new nearfield.Observations
---@return nearfield.Observations
local function appended(who, old, new)
  if old.noise and not new.noise then errors.raise(who, 'the model has known noise, so give the option "noise"') end
  return { x = arrays.stack { old.x, new.x }, y = arrays.stack { old.y, new.y },
    noise = new.noise and arrays.stack { old.noise or arrays.zeros(#old.y), new.noise } }
end

--- Adds rows to this model in O(n²) each, keeping its parameters, and returns it.
---@param x nearfield.Points
---@param y nearfield.Points|number|string
---@param given? { noise: any, trend: nearfield.Points?, refit: boolean? }
---@return nearfield.Kriging self
function Model:add(x, y, given)
  local who, settings, own = ADD.who, ADD:check(given), self.state
  settings.y = y
  local observed = appended(who, self.observed, observations.more(who, self.recipe.columns, x, settings))
  local all = not settings.refit and sites.new(self.recipe, observed, own.sites.trend)
  -- Parameters cannot be kept if they rule the new values out, or if the old values could not show them.
  if not all or all.conflict and own.parameters.noise == 0 or self.report.is_flat and all.values:norm() > 0 then
    local start = not self.report.is_flat and own.parameters or nil
    return become(self, models.fit(who, self.recipe, observed, self.data_notes, start))
  end
  local known = #own.sites.values
  local extends = #all.values > known and all.points:slice(1, known):equals(own.sites.points)
  local parts = { recipe = self.recipe, observed = observed, data_notes = self.data_notes }
  return become(self, models.assemble(who, parts, all, own.parameters, self.report, extends and own or nil))
end

--- Estimates the parameters again from scratch, choosing the kernel too, and returns this model.
---@return nearfield.Kriging self
function Model:refit()
  return become(self, models.fit("model:refit", self.recipe, self.observed, self.data_notes))
end

--- A model that can be added to without changing this one. It takes no time.
---@return nearfield.Kriging
function Model:copy()
  return become(setmetatable({}, metatable), self)
end

--- Joint draws of the function: a row for each query and a column for each draw.
---@param queries nearfield.Points
---@param given? { n: integer?, seed: integer?, method: string?, trend: nearfield.Points? }
---@return nearfield.Array
function Model:draw(queries, given)
  return require("nearfield.gp.draws").draw(self, queries, given)
end

--- Joint draws as functions, which can be evaluated anywhere and at any time.
---@param given? { n: integer?, seed: integer?, waves: integer? }
---@return nearfield.Paths
function Model:paths(given)
  return require("nearfield.gp.draws").paths(self, given)
end

--- Writes the model and its data as JSON, for `nf.load`.
---@param path string
function Model:save(path)
  require("nearfield.gp.file").save(self, path)
end

--- A picture of the fit and its diagnostics, saved if a path is given.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? { show: "all"|"fit"|"diagnostics"? }
---@return any panels
function Model:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.gp.pictures").plot, self, path, given)
end

require("nearfield.methods").guard("model", Model)

return models
