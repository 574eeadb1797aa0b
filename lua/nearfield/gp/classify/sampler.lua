--- Hybrid Monte Carlo over a classifier's latents and parameters.
local arrays = require "nearfield.data.array"
local chains = require "nearfield.gp.posterior_chains"
local laplace = require "nearfield.gp.classify.laplace"
local native = require "nearfield.native.gp"
local prior = require "nearfield.gp.posterior_prior"
local problem = require "nearfield.gp.classify.problem"

local sampler = {}

-- With few classes, a rough Laplace fit is a cheap start for the chains.
local FEW_FUNCTIONS, START_TOLERANCE = 8, 0.3
local MOST_STATES, LEAST_STATES, MOST_LATENTS = 400, 64, 4e6
-- Kept latents are rounded to this fraction of their prior sd, so that a model file is short and exact.
local RESOLUTION = 1000

---@param who string
---@param posed nearfield.ClassProblem
---@param settings table
---@return nearfield.ChainRun run, nearfield.Array order of the sites in the run's latents
function sampler.run(who, posed, settings)
  local is_few = posed.labeled.functions <= FEW_FUNCTIONS
  local start = is_few and laplace.estimate(who, posed, START_TOLERANCE) or arrays.array(posed.start)
  local order = native.order_sites(who, posed.labeled, start)
  local labeled = problem.labeled(posed.data, posed.layout, order)
  local plan = prior.hierarchical(posed.layout.slots, posed.freedoms, start:totable())
  local rows = #labeled.labels
  local cells = rows * labeled.functions
  plan.effort = math.min(4e6 / (rows ^ 2 * (rows + 250 + 12 * labeled.functions)), 1)
  plan.most_states = math.floor(math.min(math.max(MOST_LATENTS / cells, LEAST_STATES), MOST_STATES))
  function plan.open(own) return native.latent_chains(who, labeled, own) end
  function plan.latents(handle) return (native.whitened(handle) * RESOLUTION):round() / RESOLUTION end
  return chains.run(who, plan, settings), order
end

---@param posed nearfield.ClassProblem
---@param fit nearfield.ClassFit
---@return nearfield.ClassEngine
function sampler.engine(posed, fit)
  local states, labeled = assert(fit.run.states), problem.labeled(posed.data, posed.layout, fit.order)
  local draws = { count = #states.values, parameters = states.values, whitened = states.latents, seed = fit.seed }
  return { predict = function(who, queries, moments)
    return native.average(who, labeled, draws, queries, moments)
  end }
end

return sampler
