-- Uncertain features weaken a discovery (De Simone and Jacques, arXiv 1807.06038): each value x has Gaussian
-- noise of sd ε|x|, which widens the null.
local nf = require "nearfield"

local p = nf.parameters {
  "Draws p against the relative noise ε, for unit Gaussians with means (1, 1) and (1.15, 1.15).",
  size = { default = 20000, min = 10 },
  epsilons = { 0, 0.003, 0.006, 0.01, 0.02, 0.05, 0.1 },
  permutations = { default = 20000, min = 1 },
  seed = 3,
  quick = false,
  plot = "two_sample_noise.png",
}

local random, size = nf.random(p.seed), p.quick and 500 or p.size
local benchmark, trial = random:normal(size, 2) + 1, random:normal(size, 2) + 1.15
local counted, extrapolated = {}, {}
for i, epsilon in ipairs(p.epsilons) do
  local test = nf.twosample(benchmark, trial,
    { noise = nf.noise.relative(epsilon), permutations = p.permutations, seed = p.seed })
  counted[i], extrapolated[i] = test.p, test.extrapolated_p
  print(("ε = %.3f   p %s %-8.3g standardized %.2f"):format(epsilon, test.at_floor and "≤" or "=", test.p,
    test.standardized))
end

nf.plot.figure {
  nf.plot.lines(p.epsilons, counted, { label = "counted", marker = "circle" }),
  nf.plot.lines(p.epsilons, extrapolated, { label = "normal extrapolation", dash = "dashed" }),
  xlabel = "relative noise ε", ylabel = "p", ylog = true,
}:save(p.plot)
