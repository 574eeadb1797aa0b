-- Level sets of known functions: the share that is wrong, how often the certified region errs, and probabilities.
local nf = require "nearfield"
local link = dofile(arg[0]:match("^(.*)scripts/bench/") .. "examples/wireless/link.lua")

local p = nf.parameters {
  "Maps level sets from few runs, for several seeds, and checks them against the functions.",
  seeds = { default = 20, min = 1 },
  only = { default = "", help = "keep the cases whose name holds this" },
}

local F, normal = nf.functions, nf.distribution.normal
local CONFIDENCE, CHECKED, WEIGHED = 0.95, 1 << 15, 1 << 22

--- Samples a function of a matrix of points, with noise of the given sd, by ask and tell.
local function sample(case, goal, seed)
  local over, random = {}, nf.random(seed)
  for j, name in ipairs(case.names) do over[name] = nf.range(case.low[j], case.high[j]) end
  local sampler = nf.sampler { over = over, goal = goal, budget = case.budget, seed = seed }
  for setting in sampler.ask, sampler do
    local point = {}
    for j, name in ipairs(case.names) do point[j] = setting[name] end
    sampler:tell(setting, case.f(nf.array { point })[1] + (case.noise or 0) * random:normal())
  end
  return sampler:result()
end

local function prepared(case)
  case.low, case.high, case.names = case.low or case.f.low, case.high or case.f.high, {}
  for j = 1, #case.low do case.names[j] = string.char(96 + j) end
  return case[1]:find(p.only, 1, true) and case
end

local function study_region(case)
  local low = nf.array(case.low)
  local points = low + nf.sobol(CHECKED, #low, { seed = 99 }) * (nf.array(case.high) - low)
  local values = case.f(points)
  local level = values:quantile(case.share)
  local is_in, rows = values:lt(level), nf.zeros(p.seeds, 3)
  for seed = 1, p.seeds do
    local region = sample(case, nf.goal.level(level, { confidence = CONFIDENCE }), seed).region
    local is_certified = region:contains(points)
    rows[seed] = { region:chance(points):gt(0.5):ne(is_in):mean(), (is_certified & ~is_in):any() and 0 or 1,
      (is_certified & is_in):sum() / is_in:sum() }
  end
  print(("%-24s %3d runs: %.2f%% wrong; certified region sound in %d of %d, covering %.1f%%"):format(case[1],
    case.budget, 100 * rows:column(1):median(), rows:column(2):sum(), p.seeds, 100 * rows:column(3):median()))
end

local function study_probability(case)
  local exact = case.f(nf.normal.quantile(nf.sobol(WEIGHED, #case.low, { seed = 99 }))):le(0):mean()
  local laws, misses, held = {}, nf.zeros(p.seeds), 0
  for _, name in ipairs(case.names) do laws[name] = normal(0, 1) end
  for seed = 1, p.seeds do
    local found = sample(case, nf.goal.level(0, { distribution = laws, confidence = CONFIDENCE }), seed)
    local low, high = table.unpack(found.probability_interval)
    misses[seed], held = math.abs(found.probability / exact - 1), held + (low <= exact and exact <= high and 1 or 0)
  end
  print(("%-24s %3d runs: probability %.3g, off by %.2f%% (worst %.1f%%); interval holds it in %d of %d"):format(
    case[1], case.budget, exact, 100 * misses:median(), 100 * misses:max(), held, p.seeds))
end

for _, case in ipairs {
  { "Branin", f = F.branin, share = 0.3, budget = 30 },
  { "Branin, noise of sd 3", f = F.branin, share = 0.3, budget = 60, noise = 3 },
  { "Himmelblau", f = F.himmelblau, share = 0.2, budget = 50 },
  { "Rosenbrock", f = F.rosenbrock, share = 0.1, budget = 50 },
  { "Ackley", f = F.ackley, share = 0.2, budget = 80 },
  { "raw error rate", f = link.exact, low = { 0, 0 }, high = { 40, 40 }, share = 0.85, budget = 30 },
  { "wells", f = F.wells, share = 0.2, budget = 60 },
  { "pocket function", f = F.pocket, share = 0.2, budget = 80 },
  { "Hartmann, 3-D", f = F.hartmann:with { dimension = 3 }, share = 0.2, budget = 60 },
  { "borehole, 8-D", f = F.borehole, share = 0.7, budget = 60 },
} do
  if prepared(case) then study_region(case) end
end

local function ripple(x)
  local a, b = x:column(1) + 1.5, x:column(2) + 2.5
  return 2 + (2.5 * a):sin() - (a * a + 4) * (b - 1) / 20
end

local function oscillator(x)
  local v = nf.array { 1, 1, 0.1, 0.5, 1, 1 } + x * nf.array { 0.05, 0.1, 0.01, 0.05, 0.2, 0.2 }
  local stiffness = v:column(2) + v:column(3)
  local phase = (stiffness / v:column(1)):sqrt() * v:column(6) / 2
  return 3 * v:column(4) - (2 * v:column(5) / stiffness * phase:sin()):abs()
end

local function two_lobes(x) return 4 - (x:column(1) * x:column(2)):abs() end

local function box(dimension, half) return nf.full(half, dimension):totable() end

for _, case in ipairs {
  { "four-branch", f = F.four_branch, budget = 60 },
  { "ripple", f = ripple, low = box(2, -5), high = box(2, 5), budget = 40 },
  { "hyperbolas", f = two_lobes, low = box(2, -6), high = box(2, 6), budget = 60 },
  { "oscillator, 6-D", f = oscillator, low = box(6, -4.5), high = box(6, 4.5), budget = 60 },
} do
  if prepared(case) then study_probability(case) end
end
