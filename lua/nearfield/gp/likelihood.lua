--- The log-likelihood of a fitted model, and its gradient.
local collections = require "nearfield.collections"
local fit = require "nearfield.gp.fit"
local layouts = require "nearfield.gp.layout"
local native = require "nearfield.native.gp"
local trend = require "nearfield.gp.trend"

local likelihood = {}

local WHO = "model:likelihood"

---@param model nearfield.Kriging
---@return number value, nearfield.Array gradient
local function evaluate(model)
  local own = model.state
  local all, process = own.sites, collections.merged(own.process)
  if own.tree and fit.is_local(model.recipe, #all.values) then
    process.conditioning = fit.conditioning(WHO, all, own.parameters.terms, model.recipe.seed, #all.values)
    process.values = trend.residuals(all.trend, all.points, all.values)
  end
  return native.likelihood(WHO, process)
end

---@param model nearfield.Kriging
---@return number
function likelihood.value(model)
  local own = model.state
  if not own.posterior then return (evaluate(model)) end
  return -(#own.sites.values * math.log(2 * math.pi) + own.posterior.log_determinant + own.solution.squares[1]) / 2
end

---@param model nearfield.Kriging
---@return number, table
function likelihood.with_gradient(model)
  local value, slopes = evaluate(model)
  local terms, nugget, noise = layouts.filled(model.state.layout, slopes:totable())
  local first = terms[1].parts[1]
  return model.state.posterior and model.loglik or value, { terms = terms,
    variance = terms[1].variance, lengths = first.lengths, power = first.powers,
    nugget = model.nugget > 0 and nugget or 0.0, noise = noise }
end

return likelihood
