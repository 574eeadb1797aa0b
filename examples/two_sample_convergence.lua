-- TS converges on the exact Kullback–Leibler divergence as the samples grow (De Simone and Jacques,
-- arXiv 1807.06038). Between unit Gaussians that divergence is half the squared distance of the means.
local nf = require "nearfield"

local p = nf.parameters {
  "Draws TS against sample size, for unit Gaussians with means (1, 1) and (1 + shift, 1 + shift).",
  shift = 0.2,
  sizes = { 100, 300, 1000, 3000, 10000, 30000, 100000 },
  repeats = { default = 20, min = 2 },
  seed = 1,
  quick = false,
  plot = "two_sample_convergence.png",
}

local random, exact = nf.random(p.seed), p.shift ^ 2
local means, errors = {}, {}
for i, n in ipairs(p.sizes) do
  local ts = nf.zeros(p.quick and 2 or p.repeats)
  for r = 1, #ts do ts[r] = nf.ts(random:normal(n, 2) + 1, random:normal(n, 2) + 1 + p.shift) end
  means[i], errors[i] = ts:mean(), ts:std()
  print(("n = %6d   TS = %7.4f ± %.4f   exact %.4f"):format(n, means[i], errors[i], exact))
end

nf.plot.figure {
  nf.plot.errorbars(p.sizes, means, { error = errors, label = "TS, mean and sd" }),
  nf.plot.hline(exact, { label = "exact divergence", dash = "dashed" }),
  xlabel = "points in each sample", ylabel = "TS", xlog = true,
}:save(p.plot)
