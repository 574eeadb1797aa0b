--- Chains that move together, and the tuning that they share: the parameters' step and spread, and the latents' step.
local arrays = require "nearfield.data.array"
local native = require "nearfield.native.gp"
local random = require "nearfield.data.random"

local tuning = {}

-- The shares of moves to accept: of all, and of those in which only the latents move.
local ACCEPTANCE, LATENT_ACCEPTANCE = 0.8, 0.92
-- A trajectory lasts about a quarter of the period that the latents have under their prior.
local DURATION, MOST_STEPS, LONGEST_STEP = 1.7, 40, 1
local FIRST_STEP, FIRST_FINENESS, FIRST_SPREAD, SCATTER = 0.12, 0.08, 0.2, 0.15
local SETTLING_MOVES, MOST_STEP, MOST_FINENESS = 8, 1000, 1.6
-- The square of the spread stays below this many mean square jumps.
local JUMP = 3
-- The shares of the warm-up at which the spread is learnt again.
local WINDOWS, LONG_WINDOWS, LONG = { 0.1, 0.3, 0.62 }, { 0.07, 0.16, 0.28, 0.45, 0.72 }, 100

---@class nearfield.gp.Runner
---@field who string
---@field handle nearfield.native.gp.Chains
---@field source nearfield.Random
---@field is_free nearfield.Array
---@field at nearfield.Array the logarithms, a row for each chain
---@field step number
---@field fineness? number the latents' step, times their prior sd
---@field spread nearfield.Array
local Runner = {}
Runner.__index = Runner

---@param who string
---@param plan nearfield.ChainPlan
---@param count integer of chains
---@param seed integer
---@return nearfield.gp.Runner
function tuning.new(who, plan, count, seed)
  local source, size = random.random { seed = seed, stream = "hmc" }, #plan.start
  local least, most = plan.freedoms:column(1), plan.freedoms:column(2)
  local is_free, spread = least:lt(most), arrays.zeros(size, size)
  for _, a in ipairs(is_free:find()) do spread:set(a, a, FIRST_SPREAD) end
  -- An exact likelihood can be a ridge so narrow that a chain which starts beside it rejects every move.
  local scattered = (source:normal(count, size) * (plan.latents and SCATTER or 0)):exp() * plan.start
  local at = scattered:minimum(most):maximum(least:maximum(1e-300)):log()
  return setmetatable({ who = who, source = source, is_free = is_free, at = at, step = FIRST_STEP, spread = spread,
    fineness = plan.latents and FIRST_FINENESS,
    handle = plan.open { freedoms = plan.freedoms, descents = plan.descents, seed = seed, starts = at } }, Runner)
end

--- One move of every chain. Its step and length vary, so that no resonance lasts and no chain stays stuck.
---@param is_held? boolean whether to leave the parameters alone
---@return nearfield.Array logarithms, number acceptance
function Runner:move(is_held)
  local stretch, length = 0.6 + 0.6 * self.source:uniform(), DURATION * (0.7 + 0.8 * self.source:uniform())
  -- A step that wants to be very long shows that the spread is too narrow.
  local step = math.min(self.step, LONGEST_STEP)
  local trajectory = { step = step * stretch, fineness = (self.fineness or 1) * stretch,
    spread = self.spread * (self.step / step), steps = math.min(math.ceil(length / step), MOST_STEPS) }
  if is_held or not self.is_free:any() then
    trajectory.step, trajectory.steps, trajectory.spread = length * stretch, 1, self.spread * 0
  end
  local at, accepted = native.move_chains(self.who, self.handle, trajectory)
  self.at = at
  return at, accepted:mean()
end

--- The inverse of a covariance from a few rows, shrunk toward its diagonal and toward an earlier one.
---@param seen nearfield.Array
---@param rows integer
---@param earlier nearfield.Array
---@return nearfield.Array
local function precision_of(seen, rows, earlier)
  local count = #seen
  local is_diagonal = arrays.sequence(count):as_column():eq(arrays.zeros(count, count) + arrays.sequence(count))
  local weights = is_diagonal:choose(rows, rows * rows / (rows + count))
  local sizes, axes = ((seen * weights + earlier * 2) / (rows + 2)):eigen()
  return (axes:transpose() / sizes:maximum(1e-10)):dot(axes)
end

--- Makes the spread follow the draws' covariance, but not far beyond the jumps between them: parameters that must
--- drag latents along move less far than their posterior is wide, and a wider spread would only shorten the step.
---@param draws nearfield.Array
function Runner:learn_spread(draws)
  local count, earlier = #self.at, self.spread:dot(self.spread:transpose())
  local jumps = draws:slice(count + 1, -1) - draws:slice(1, -count - 1)
  local moved = jumps:norm("rows"):gt(0):sum()
  if moved == 0 then return end
  local precision = precision_of(draws:covariance(), moved, earlier)
    + precision_of(jumps:transpose():dot(jumps) * (JUMP / moved), moved, earlier * 4)
  local sizes, axes = precision:eigen()
  self.spread = axes:transpose() / sizes:sqrt() * self.is_free:astype("number"):as_column()
end

--- Adapts a step to a goal for the share of accepted moves. The changes fade each time they change sign.
---@param step number
---@param goal number
---@param most number
---@return fun(acceptance: number): (number, number) # gives the next step, and the settled one
local function adapter(step, goal, most)
  local moves, turns, last, logarithm, mean = 0, 1, 0, math.log(step), 0
  return function(acceptance)
    local excess = math.max((acceptance - goal) / (1 - goal), -3)
    moves, turns, last = moves + 1, turns + (excess * last < 0 and 1 or 0), excess
    logarithm = math.min(logarithm + 0.3 * excess / turns ^ 0.7, math.log(most))
    mean = mean + (logarithm - mean) * 3 / (moves + 2)
    return math.exp(logarithm), math.exp(mean)
  end
end

---@param moves integer
---@param bar nearfield.Progress
function Runner:warm_up(moves, bar)
  local window, draws, adapt = 1, { self.at }, adapter(self.step, ACCEPTANCE, MOST_STEP)
  local windows = moves < LONG and WINDOWS or LONG_WINDOWS
  local settled, adapt_latents, settled_latents
  for move = self.fineness and 1 - SETTLING_MOVES or 1, moves do
    if self.fineness and (move <= 0 or move % 3 == 0 or not self.is_free:any()) then
      -- Latents that start at 0 meet a steeper likelihood than they ever will again.
      if not adapt_latents or move == 0 then
        adapt_latents = adapter(self.fineness, LATENT_ACCEPTANCE, MOST_FINENESS)
      end
      self.fineness, settled_latents = adapt_latents(select(2, self:move(true)))
    end
    if move > 0 and self.is_free:any() then
      local at, acceptance = self:move()
      draws[#draws + 1], self.step, settled = at, adapt(acceptance)
      if windows[window] and move >= windows[window] * moves then
        self:learn_spread(arrays.stack(draws))
        self.step = math.min(settled, LONGEST_STEP)
        window, draws, adapt = window + 1, { at }, adapter(self.step, ACCEPTANCE, MOST_STEP)
      end
    end
    bar:step(math.max(move, 0))
  end
  settled = settled or self.step
  self.step, self.fineness = math.min(settled, LONGEST_STEP), settled_latents
  self.spread = self.spread * (settled / self.step)
end

return tuning
