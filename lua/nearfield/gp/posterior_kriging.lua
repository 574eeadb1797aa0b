--- Hybrid Monte Carlo over the parameters of a kriging model.
local arrays = require "nearfield.data.array"
local chains = require "nearfield.gp.posterior_chains"
local errors = require "nearfield.errors"
local layouts = require "nearfield.gp.layout"
local mixture = require "nearfield.gp.posterior_mixture"
local models = require "nearfield.gp.model"
local native = require "nearfield.native.gp"
local prior = require "nearfield.gp.posterior_prior"
local problem = require "nearfield.gp.problem"
local search = require "nearfield.gp.search"
local sites = require "nearfield.gp.sites"

local kriging = {}

local MOST_SITES = 2000
-- For each site, as a share of the variance. With less, rounding would roughen the likelihood beyond any step.
local JITTER = 1e-13
-- Least, most, centre, and the precisions of the logarithm below and above it, in the variance of the data.
local FREEDOMS = { variance = { 1e-12, 1e12, 1, 1 / 2 ^ 2, 1 / 4 ^ 2 },
  white = { 1e-16, 1e4, 0.01, 1 / 6 ^ 2, 1 / 3 ^ 2 } }

---@param who string
---@param rows integer
local function check_size(who, rows)
  if rows > MOST_SITES then errors.raise(who, 'method "hmc" takes at most %d rows, not %d', MOST_SITES, rows) end
end

---@param model nearfield.Kriging
---@param slot nearfield.Slot
---@param value number at the peak
---@param ranges number[]
---@return number[]
local function freedom_of(model, slot, value, ranges)
  local fixed = { value, value, value, 0, 0 }
  if slot.value or value == 0 or model.report.is_flat then return fixed end
  if slot.kind == "power" then return prior.POWER end
  if slot.kind == "length" then
    local range, varies = problem.range_of({ ranges = ranges, sizes = model.recipe.ranges or ranges } --[[@as any]],
      slot)
    return varies and prior.length(range, #slot.part.columns) or fixed
  end
  local usual, spread = FREEDOMS[slot.kind] or FREEDOMS.white, (model.state.sites.values ^ 2):mean()
  return { usual[1] * spread, usual[2] * spread, usual[3] * spread, usual[4], usual[5] }
end

--- Samples whatever the model's fit estimated, with the kernel that the fit chose.
---@param who string
---@param model nearfield.Kriging
---@param settings { chains: integer?, warmup: integer?, draws: integer?, seed: integer }
---@return nearfield.SampledKriging
function kriging.sample(who, model, settings)
  local all, recipe, peak, freedoms = model.state.sites, model.recipe, mixture.layout(model), {}
  local count, width = all.points:shape()
  check_size(who, count)
  local nugget = model.nugget == 0 and 0 or recipe.nugget
  local open = layouts.new(search.variant(recipe, model.kernel, model.form), width, nugget, recipe.noise)
  local values, ranges = layouts.values(peak), (all.points:max("columns") - all.points:min("columns")):totable()
  for i, slot in ipairs(open.slots) do freedoms[i] = freedom_of(model, slot, values[i], ranges) end
  local process, jitter = sites.process(all, peak), math.max(model.jitter, JITTER * count * model.variance)
  process.parameters, process.known_noise = arrays.array(values), (all.known_noise or arrays.zeros(count)) + jitter
  local plan = prior.hierarchical(open.slots, freedoms, values)
  plan.effort = math.min(1e6 / count ^ 3, 1)
  function plan.open(own) return native.kriging_chains(who, process, own) end
  return mixture.new(who, model, chains.run(who, plan, settings), jitter, settings)
end

--- Fits a model at the peak of its likelihood, and samples from there.
---@param who string
---@param recipe nearfield.KrigingRecipe
---@param observed nearfield.Observations
---@param notes string[]
---@param settings table
---@return nearfield.SampledKriging
function kriging.fit(who, recipe, observed, notes, settings)
  check_size(who, #observed.y)
  if recipe.neighbors then errors.raise(who, 'method "hmc" predicts from all sites, so it takes no "neighbors"') end
  return kriging.sample(who, models.fit(who, recipe, observed, notes), settings)
end

return kriging
