-- False alarms of the two-sample test at level 5%, where both samples have one law, and the power beside them.
local nf = require "nearfield"

local p = nf.parameters {
  "Counts the false alarms of the two-sample test.",
  trials = { default = 2000, min = 1 },
  only = { default = "", help = "run the cases whose names hold this text" },
}

local function rounded(x, step)
  return (x / step):round() * step
end

--- A case in which both samples come from one function of the size and the shift.
local function both(law, benchmark_size, trial_size, settings)
  return function(random, shift)
    return law(random, benchmark_size or 400, 0), law(random, trial_size or 400, shift), settings
  end
end

local function gaussian(dimension)
  return function(random, n, shift) return random:normal(n, dimension) + shift end
end

local function one_decimal(random, n, shift)
  return rounded(random:normal(n, 2) + shift, 0.1)
end

local function counts(random, n, shift)
  return random:poisson(2 + 2 * shift, n, 1)
end

local function resampled(law)
  return function(random, shift)
    return law(random, 400, 0), law(random, 400, shift):take(random:integers(1, 400, 400))
  end
end

--- A case with a weighted benchmark of 2000 rows, whose weighted law is a unit Gaussian.
local function weighted(draw, statistic)
  return function(random, shift)
    local b, w = draw(random, 2000)
    return b, random:normal(400, 2) + shift, { weights = { benchmark = w }, statistic = statistic }
  end
end

local function off_centre(random, n)
  local b = random:normal(n, 2) + { 1, 0 }
  return b, (-b:column(1)):exp()
end

local function pareto(random, n)
  return random:normal(n, 2), random:uniform(n) ^ (-1 / 2.5)
end

--- A lump of rows that others of negative weight cancel: 24% of the absolute weight is negative.
local function cancelled(random, n)
  local lump = math.floor(0.24 * n)
  return nf.stack { random:normal(n - 2 * lump, 2), 0.7 * random:normal(2 * lump, 2) + { 1, 0 } },
    nf.stack { nf.full(1, n - lump), nf.full(-1, lump) }
end

local function has_region(b, t, settings)
  return #nf.twosample(b, t, settings):regions { permutations = 199 } > 0
end

local CASES = {
  { "equal sizes", both(gaussian(2)) },
  { "2000 against 100, 8-D", both(gaussian(8), 2000, 100) },
  { "100 against 2000, 4-D", both(gaussian(4), 100, 2000) },
  { "one decimal", both(one_decimal) },
  { "small counts", both(counts) },
  { "two significant digits", both(function(random, n, shift)
    local x = (random:normal(n, 2) + shift):exp()
    return rounded(x, 10.0 ^ (x:log10():floor() - 1))
  end) },
  { "spike at zero, two decimals", both(function(random, n, shift)
    return rounded((random:normal(n, 2) + shift):maximum(0), 0.01)
  end) },
  { "copies: each row twice", function(random, shift)
    local t = random:normal(200, 2) + shift
    return random:normal(400, 2), nf.stack { t, t }
  end },
  { "copies: with replacement", resampled(gaussian(2)) },
  { "copies: with replacement, one decimal", resampled(one_decimal) },
  { "copies: with replacement, small counts", resampled(counts) },
  { "copies: with replacement, one decimal, 1-D", resampled(function(random, n, shift)
    return rounded(random:normal(n, 1) + shift, 0.1)
  end) },
  { "copies: the benchmark itself", function(random, shift)
    local b = random:normal(400, 2)
    return b, b + shift
  end },
  { "noise: 10% in both", both(gaussian(2), 200, 200, { noise = nf.noise.relative(0.1), noise_draws = 30 }) },
  { "noise: benchmark smeared by 0.7", function(random, shift)
    return random:normal(200, 2) + 0.7 * random:normal(200, 2), random:normal(200, 2) + shift,
      { noise = { benchmark = nf.noise.absolute(0.7) }, noise_draws = 30 }
  end },
  { "noise: common shift of sd 0.3", function(random, shift)
    return random:normal(200, 2), random:normal(200, 2) + 0.3 * random:normal(2) + shift,
      { noise = { trial = nf.noise.shift(0.3) }, noise_draws = 30 }
  end },
  { "noise: common shifts of sd 0.5 in 8-D", function(random, shift)
    return random:normal(200, 8) + 0.5 * random:normal(8), random:normal(200, 8) + 0.5 * random:normal(8) + shift,
      { noise = nf.noise.shift(0.5) }
  end },
  { "weights: by position", weighted(off_centre) },
  { "weights: Pareto tail", weighted(pareto) },
  { "weights: 24% negative", weighted(cancelled) },
  { "weights: by position, energy", weighted(off_centre, "energy") },
  { "weights: 24% negative, energy", weighted(cancelled, "energy") },
  { "early stopping", both(gaussian(2), 400, 400, { permutations = 2000, stop_after = 10 }) },
  { "regions: equal sizes", both(gaussian(2)), has_region },
  { "regions: 1000 against 100, 4-D", both(gaussian(4), 1000, 100), has_region },
  { "regions: weights by position", weighted(off_centre), has_region },
  { "regions: common shift of sd 0.3", function(random, shift)
    return random:normal(200, 2), random:normal(200, 2) + 0.3 * random:normal(2) + shift,
      { noise = { trial = nf.noise.shift(0.3) }, noise_draws = 30 }
  end, has_region },
  { "any of 10 trial samples", function(random, shift)
    local trials = { random:normal(200, 2) + shift }
    for i = 2, 10 do trials[i] = random:normal(200, 2) end
    return random:normal(400, 2), trials, { permutations = 399 }
  end, function(b, trials, settings) return nf.twosamples(b, trials, settings).p <= 0.05 end },
}

local function rate(case, shift, trials)
  local random, alarms = nf.random { seed = 1, stream = case[1] }, 0
  for seed = 1, trials do
    local b, t, given = case[2](random, shift)
    local settings = { seed = seed, permutations = 199 }
    for name, value in pairs(given or {}) do settings[name] = value end
    if case[3] and case[3](b, t, settings) or not case[3] and nf.twosample(b, t, settings).p <= 0.05 then
      alarms = alarms + 1
    end
  end
  return 100 * alarms / trials
end

print("| Case | False alarms | Power at a shift of 0.5 sd |\n|---|---|---|")
for _, case in ipairs(CASES) do
  if case[1]:find(p.only, 1, true) then
    print(("| %s | %.1f%% | %.0f%% |"):format(case[1], rate(case, 0, p.trials), rate(case, 0.5, p.trials // 20 + 1)))
    io.stdout:flush()
  end
end
