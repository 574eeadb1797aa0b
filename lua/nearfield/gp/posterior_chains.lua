--- Runs hybrid Monte Carlo: warms the chains up, and then draws until they have mixed.
local arrays = require "nearfield.data.array"
local diagnostics = require "nearfield.gp.posterior_diagnostics"
local progress = require "nearfield.progress"
local tuning = require "nearfield.gp.posterior_tuning"

local chains = {}

chains.MOST_RHAT, chains.LEAST_ESS = 1.05, 100
local COUNT = 4

--- What to sample.
---@class nearfield.ChainPlan
---@field freedoms nearfield.Array
---@field descents nearfield.Array
---@field start nearfield.Array
---@field watched integer how many of the first parameters are the model's own
---@field open fun(plan: table): nearfield.native.gp.Chains called once `starts` and `seed` are set
---@field effort number from 0 for the dearest problems to 1 for cheap ones, which get more draws
---@field most_states? integer how many states to keep for predictions
---@field latents? fun(handle: nearfield.native.gp.Chains): nearfield.Array a row for each chain

---@class nearfield.ChainRun
---@field values nearfield.Array the watched parameters: each chain's first draw, then each one's second, …
---@field chains integer
---@field warmup integer
---@field step number
---@field acceptance number
---@field states? { values: nearfield.Array, latents: nearfield.Array } evenly thinned draws with their latents

--- The worst R-hat and the least effective sample size among the parameters that move.
---@param values nearfield.Array
---@param count integer of chains
---@param is_free nearfield.Array
---@return number rhat, number ess
local function worst_of(values, count, is_free)
  local worst, least = 1.0, #values + 0.0
  for column = 1, select(2, values:shape()) do
    if is_free[column] then
      local rhat, ess = diagnostics.assess(values:column(column), count)
      worst, least = math.max(worst, rhat), math.min(least, ess)
    end
  end
  return worst, least
end

--- Keeps evenly spaced items of a sequence of unknown length: at most `most`, and at least half as many.
---@param most integer
---@return any[] kept, fun(make: fun(): any) offer
local function thinner(most)
  local kept, stride, offered = {}, 1, 0
  return kept, function(make)
    offered = offered + 1
    if offered % stride == 0 then kept[#kept + 1] = make() end
    if #kept <= most then return end
    for k = 1, #kept do kept[k] = kept[2 * k] end
    stride = 2 * stride
  end
end

---@param states table[]
---@param key string
---@return nearfield.Array
local function stacked(states, key)
  local parts = {}
  for k, state in ipairs(states) do parts[k] = state[key] end
  return arrays.stack(parts)
end

---@param who string
---@param plan nearfield.ChainPlan
---@param settings { chains: integer?, warmup: integer?, draws: integer?, seed: integer }
---@return nearfield.ChainRun
function chains.run(who, plan, settings)
  local count = settings.chains or COUNT
  local warmup = settings.warmup or math.floor(50 + 70 * plan.effort)
  local due = settings.draws or math.floor(50 + 200 * plan.effort)
  local most, watched = settings.draws or (8 * due), arrays.sequence(plan.watched):totable()
  local runner = tuning.new(who, plan, count, settings.seed)
  local handle <close> = runner.handle
  local bar <close> = progress.progress("sampling", warmup + due)
  runner:warm_up(warmup, bar)
  local draws, accepted, fixed = {}, 0, plan.freedoms:column(1)
  local states, offer = thinner(math.max((plan.most_states or 0) // count, 2))
  while #draws < due do
    local at, acceptance = runner:move()
    local values = runner.is_free:choose(at:exp(), fixed):columns(watched)
    draws[#draws + 1], accepted = values, accepted + acceptance
    if plan.latents then offer(function() return { values = values, latents = plan.latents(handle) } end) end
    if #draws == due and due < most then
      local rhat, ess = worst_of(arrays.stack(draws), count, runner.is_free)
      if rhat > chains.MOST_RHAT or ess < chains.LEAST_ESS then due = math.min(due + due // 6, most) end
      bar.total = warmup + due
    end
    bar:step()
  end
  return { values = arrays.stack(draws), chains = count, warmup = warmup, step = runner.step,
    acceptance = accepted / #draws,
    states = states[1] and { values = stacked(states, "values"), latents = stacked(states, "latents") } }
end

return chains
