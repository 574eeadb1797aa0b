--- The fields of a kriging model, each worked out when it is first read.
local arrays = require "nearfield.data.array"
local fit = require "nearfield.gp.fit"
local layouts = require "nearfield.gp.layout"
local trend = require "nearfield.gp.trend"

---@class nearfield.KrigingFacts
---@field x nearfield.Array the inputs of every row
---@field y nearfield.Array
---@field names? string[] of the inputs
---@field dimension integer
---@field terms nearfield.KernelTerm[] the whole kernel
---@field kernel string such as "matern52" or "gaussian + matern52"
---@field form string of its first part
---@field lengths number[] for each column
---@field power? number[]
---@field rho? number[]
---@field variance number of all terms, without the nugget
---@field nugget number
---@field noise number
---@field jitter number
---@field method "exact"|"local"
---@field neighbors? integer
---@field beta? number[] the trend's coefficients
---@field loglik number
---@field left_out { mean: nearfield.Array, variance: nearfield.Array } by site; NaN for some, in a large model
---@field loo_rmse number
---@field calibration number
---@field relevance number[] each input's share of the variation
---@field notes string[]

---@type table<string, fun(model: nearfield.Kriging): any>
local facts = {}

local RELEVANCE_SITES = 200

function facts.x(model) return model.observed.x:columns(arrays.sequence(model.dimension):totable()) end
function facts.y(model) return model.observed.y:copy() end
function facts.names(model) return model.recipe.columns.names end
function facts.dimension(model) return model.recipe.columns.dimension end
function facts.terms(model) return model.state.parameters.terms end
function facts.form(model) return model.terms[1].parts[1].form end
function facts.variance(model) return layouts.total_variance(model.terms) end
function facts.nugget(model) return model.state.parameters.nugget end
function facts.noise(model) return model.state.parameters.noise end
function facts.neighbors(model) return model.state.neighbors end
function facts.method(model) return fit.is_local(model.recipe, #model.state.sites.values) and "local" or "exact" end
function facts.loglik(model) return require("nearfield.gp.likelihood").value(model) end
function facts.calibration(model) return require("nearfield.gp.calibration").factor(model) end
function facts.notes(model) return require("nearfield.gp.describe").notes(model) end

function facts.kernel(model)
  local terms = {}
  for t, term in ipairs(model.terms) do
    local names = {}
    for k, part in ipairs(term.parts) do names[k] = part.kernel end
    terms[t] = table.concat(names, " * ")
  end
  return table.concat(terms, " + ")
end

-- Where several parts act on a column, their inverse square lengths are averaged by variance.
function facts.lengths(model)
  local lengths = arrays.full(math.huge, model.dimension):totable()
  for _, term in ipairs(model.terms) do
    for _, part in ipairs(term.parts) do
      for k, column in ipairs(part.columns) do
        local own = (part.lengths[k] or part.lengths[1]) * math.sqrt(model.variance / term.variance)
        local before = lengths[column]
        lengths[column] = before == math.huge and own or own / math.sqrt(1 + (own / before) ^ 2)
      end
    end
  end
  return lengths
end

function facts.power(model)
  if model.kernel ~= "powexp" then return nil end
  local part, powers = model.terms[1].parts[1], arrays.full(2.0, model.dimension):totable()
  for k, column in ipairs(part.columns) do powers[column] = part.powers[k] or part.powers[1] end
  return powers
end

function facts.rho(model)
  return model.power and (arrays.array(model.lengths) ^ -arrays.array(model.power)):totable()
end

function facts.jitter(model)
  local own = model.state
  return own.parameters.jitter + (own.posterior and own.posterior.jitter or 0)
end

function facts.beta(model)
  local own = model.state
  return own.solution and trend.in_user_units(own.sites.trend, own.solution.coefficients)
end

-- Enough for the summary and the intervals. Leaving out every site would cost many times the fit.
local MOST_LEFT_OUT = 20000

function facts.left_out(model)
  local mean, variance = model.state:leave_one_out("model:loo", MOST_LEFT_OUT)
  return { mean = mean, variance = variance }
end

function facts.loo_rmse(model)
  local misses = model.left_out.mean - model.state.process.offset - model.state.sites.values
  misses = misses:take(misses:isfinite())
  return #misses > 0 and misses:norm() / math.sqrt(#misses) or 0 / 0
end

-- The mean square change in the prediction when one input is taken from another row (Jansen's total effect).
function facts.relevance(model)
  local x, predict = model.observed.x, model.state:predictor("model.relevance")
  local random = require("nearfield.data.random").random { stream = "gp.relevance" }
  local base, other = x:take(random:integers(1, #x, RELEVANCE_SITES)), x:take(random:integers(1, #x, RELEVANCE_SITES))
  local columns, at_base, effects = arrays.sequence((select(2, x:shape()))), predict(base, {}).mean, {}
  for column = 1, model.dimension do
    local moved = columns:eq(column):choose(other, base)
    effects[column] = (predict(moved, {}).mean - at_base):norm() ^ 2
  end
  local total = arrays.array(effects):sum()
  return (arrays.array(effects) / (total > 0 and total or 1)):totable()
end

return facts
