--- A kriging model whose predictions average over the posterior of its parameters.
local arrays = require "nearfield.data.array"
local describe = require "nearfield.gp.describe"
local layouts = require "nearfield.gp.layout"
local models = require "nearfield.gp.model"
local options = require "nearfield.options"
local posterior = require "nearfield.gp.posterior"
local summary = require "nearfield.summary"

local mixture = {}

-- Members are kept while their factors hold no more than so many numbers, and otherwise made again for each use.
local MEMBERS, MOST_KEPT = 64, 3e7

--- Any other field or method is that of `median`.
---@class nearfield.SampledKriging: nearfield.Kriging
---@field median nearfield.Kriging the model at the posterior medians, whose state predicts as the mixture does
---@field posterior nearfield.Posterior
---@field run nearfield.ChainRun
---@field sampling table the options that the chains ran with
---@field member fun(who: string, k: integer): nearfield.Kriging
local Sampled = {}

local metatable = { __name = "nearfield.kriging" }

function metatable.__index(self, key)
  local value = Sampled[key] or self.median[key]
  if Sampled[key] or type(value) ~= "function" then return value end
  return function(model, ...) return value(getmetatable(model) == metatable and model.median or model, ...) end
end

function metatable.__len(self)
  return #self.median
end

function metatable.__tostring(self)
  return summary.text(tostring(self.median) .. "\n" .. self.posterior:table(), nil, self.posterior.notes)
end

--- The slots that the sampler's values fill, holding the model's own.
---@param model nearfield.Kriging
---@return nearfield.Layout
function mixture.layout(model)
  return layouts.new(model.terms, select(2, model.observed.x:shape()), model.nugget, model.noise)
end

--- Sums of the members' predictions. Means are taken from the first one's, so that their spread loses no digits.
---@param member fun(who: string, k: integer): nearfield.Kriging
---@param who string
---@param queries nearfield.Array
---@param wanted table
---@return nearfield.native.gp.Prediction
local function average(member, who, queries, wanted)
  ---@type table<string, any>
  local sums = { mean = 0, mean_gradient = 0, variance = 0, variance_gradient = 0 }
  local origin
  for k = 1, MEMBERS do
    local found = member(who, k).state:predictor(who)(queries, wanted)
    origin = origin or found.mean
    local gap = found.mean - origin
    found.mean, found.variance = gap, found.variance and found.variance + gap * gap
    found.variance_gradient = found.variance_gradient and found.variance_gradient
      + 2 * found.mean_gradient * gap:as_column()
    for key, sum in pairs(sums) do sums[key] = found[key] and sum + found[key] / MEMBERS end
  end
  local gap = sums.mean
  return { mean = origin + gap, variance = sums.variance and (sums.variance - gap * gap):maximum(0),
    mean_gradient = sums.mean_gradient,
    variance_gradient = sums.variance_gradient and sums.variance_gradient - 2 * sums.mean_gradient * gap:as_column() }
end

---@param who string
---@param model nearfield.Kriging whose data and kernel the run was made on
---@param run nearfield.ChainRun
---@param jitter number
---@param sampling table
---@return nearfield.SampledKriging
function mixture.new(who, model, run, jitter, sampling)
  local layout, all, kept, names = mixture.layout(model), model.state.sites, {}, {}
  local function model_at(caller, values)
    local terms, nugget, noise = layouts.filled(layout, values:totable())
    return models.assemble(caller, model, all, { terms = terms, nugget = nugget, noise = noise, jitter = jitter },
      model.report)
  end
  local function member(caller, k)
    -- Evenly through the draws, and from each chain in turn.
    local row = (k - 1) * (#run.values // run.chains) // MEMBERS * run.chains + k % run.chains + 1
    local own = kept[k] or model_at(caller, run.values:row(row))
    kept[k] = MEMBERS * (#all.values) ^ 2 <= MOST_KEPT and own or nil
    return own
  end
  local median = model_at(who, run.values:median("columns"))
  local plain = median.state
  median.calibration, median.state = 1.0, setmetatable({ predictor = function(_, caller, values)
    if values then return plain:predictor(caller, values) end
    return function(queries, wanted) return average(member, caller, queries, wanted) end
  end }, { __index = plain })
  for column = 1, model.dimension do names[column] = describe.column(model, column) end
  local found = posterior.new(layout, run, names, arrays.full(1.0, model.dimension):totable())
  local notes = { table.unpack(median.notes) }
  notes[#notes + 1] = found.notes[1]
  return setmetatable({ median = median, posterior = found, run = run, member = member, method = "hmc", notes = notes,
    sampling = { chains = sampling.chains, warmup = sampling.warmup, draws = sampling.draws, seed = sampling.seed } },
    metatable)
end

--- Joint draws of the function, each under its own draw of the parameters.
---@param queries nearfield.Points
---@param given? table
---@return nearfield.Array
function Sampled:draw(queries, given)
  local who = "model:draw"
  require "nearfield.gp.draws"
  local settings, parts = options.schemas[who]:check(given), {}
  local count, seed = settings.n, settings.seed
  for k = 1, math.min(count, MEMBERS) do
    settings.n, settings.seed = (count - k) // MEMBERS + 1, seed * MEMBERS + k
    parts[k] = self.member(who, (k * 27 + seed) % MEMBERS + 1):draw(queries, settings)
  end
  return arrays.beside(parts)
end

--- The covariance matrix of the function at the queries, with the parameters' uncertainty.
---@param queries nearfield.Points
---@param given? table
---@return nearfield.Array
function Sampled:covariance(queries, given)
  local who = "model:covariance"
  local sum, means = nil, {}
  for k = 1, MEMBERS do
    local own = self.member(who, k)
    sum = own:covariance(queries, given) + (sum or 0)
    means[k] = own:predict(queries, { variance = false, trend = given and given.trend })
  end
  if #sum == 0 then return sum end
  return (sum + arrays.beside(means):transpose():covariance() * (MEMBERS - 1)) / MEMBERS
end

--- Samples again, from a changed model.
---@param self nearfield.SampledKriging
---@param who string
---@param change fun(model: nearfield.Kriging): nearfield.Kriging
---@return nearfield.SampledKriging self
local function resample(self, who, change)
  local other = require("nearfield.gp.posterior_kriging").sample(who, change(self.member(who, 1):copy()), self.sampling)
  for key, value in next, other do self[key] = value end
  return self
end

--- Adds rows, samples the parameters again, and returns this model.
---@param x nearfield.Points
---@param y nearfield.Points|number|string
---@param given? table
---@return nearfield.SampledKriging self
function Sampled:add(x, y, given)
  return resample(self, "model:add", function(model) return model:add(x, y, given) end)
end

--- Chooses the kernel and samples its parameters again, and returns this model.
---@return nearfield.SampledKriging self
function Sampled:refit()
  return resample(self, "model:refit", function(model) return model:refit() end)
end

--- A model that can be added to without changing this one.
---@return nearfield.SampledKriging
function Sampled:copy()
  local copy = {}
  for key, value in next, self do copy[key] = value end
  return setmetatable(copy, metatable)
end

--- Writes the model, its data and its draws as JSON, for `nf.load`.
---@param path string
function Sampled:save(path)
  require("nearfield.gp.file").save(self.median, path, { posterior = { run = self.run, options = self.sampling } })
end

require("nearfield.methods").guard("model", Sampled)

return mixture
