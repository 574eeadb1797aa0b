-- A search without a signal model, on generated events with two jets and missing momentum. The background falls
-- steeply; the signal is a heavy resonance. The test sees eight features and is told nothing about either.
local nf = require "nearfield"

local p = nf.parameters {
  "Draws significance against signal fraction, with and without 10% noise, and shows the region found.",
  events = { default = 5000, min = 100 },
  fractions = { 0, 0.005, 0.01, 0.015, 0.02, 0.03 },
  permutations = { default = 5000, min = 1 },
  statistic = "combined",
  seed = 1,
  quick = false,
  plot = "collider_search.png",
}

local random = nf.random(p.seed)

--- Events in which a system of the given mass decays to two jets. `spread` is that of their rapidity gap.
local function events(mass, spread, missing)
  local n = #mass
  local half_gap, boost = spread * random:normal(n), 0.7 * random:normal(n)
  local pt = mass / (2 * half_gap:cosh())
  local first, second = pt * (0.08 * random:normal(n)):exp(), pt * (0.08 * random:normal(n)):exp()
  return nf.frame {
    mass = mass * (0.03 * random:normal(n)):exp(), pt1 = first:maximum(second), pt2 = first:minimum(second),
    eta1 = boost + half_gap, eta2 = boost - half_gap, met = missing * random:normal(n, 2):norm("rows"),
    dphi = math.pi - 0.25 * random:normal(n):abs(), jet_mass = 0.12 * pt * (0.4 * random:normal(n)):exp(),
  }
end

local function background(n) return events(300 + 180 * random:exponential(n), 0.9, 25) end
local function signal(n) return events(900 + 20 * random:normal(n), 0.3, 50) end

local size = p.quick and 300 or p.events
local simulated, ordinary, new = background(size), background(size), signal(size)
local plain, noisy, test = {}, {}, nil
for i, fraction in ipairs(p.fractions) do
  local count = math.floor(fraction * size)
  test = nf.twosample(simulated, ordinary:slice(count + 1, size) .. new:slice(1, count), {
    noise = nf.noise.relative(0.1), noise_draws = p.quick and 2 or 20, seed = p.seed,
    statistic = p.statistic, permutations = p.quick and 200 or p.permutations,
  })
  plain[i], noisy[i] = test.without_noise.z, test.z
  print(("%4d signal events   Z %s %.2f   with 10%% noise Z %s %.2f"):format(count,
    test.without_noise.at_floor and "≥" or "=", plain[i], test.at_floor and "≥" or "=", noisy[i]))
end

local regions = test:regions()
print(regions)

nf.plot.panels {
  nf.plot.figure {
    nf.plot.lines(p.fractions, plain, { label = "no noise", marker = "circle" }),
    nf.plot.lines(p.fractions, noisy, { label = "10% noise", marker = "circle", dash = "dashed" }),
    xlabel = "signal fraction", ylabel = "counted Z",
  },
  test:plot(nil, { show = "samples", columns = { "mass", "pt1" }, regions = regions }),
}:save(p.plot)
