-- How well the classifier's sampler mixes on 441 points in few or many classes, and whether it finds idle inputs.
local nf = require "nearfield"

local p = nf.parameters {
  "Times the sampler on the pocket function's flow classes, and counts how often it ranks two idle inputs last.",
  thetas = { 0.8, 0.9, 0.95 },
  trials = { default = 20, min = 0 },
}

local points = nf.functions.pocket:grid(21)
local downhill = -nf.gradient(points, nf.functions.pocket(points))
for _, theta in ipairs(p.thetas) do
  local labels, started = nf.flows(points, downhill, { theta = theta }).classes.labels, nf.clock()
  local model = nf.gpclassify(points, labels, { method = "hmc" })
  print(("%3d classes: %.1f s, %d draws a chain, worst R-hat %.3f, least ESS %.0f, rho %.3g and %.3g"):format(
    #model.classes, nf.clock() - started, model.posterior.draws, model.rhat, model.ess, model.rho[1], model.rho[2]))
end

local found, mixed = 0, 0
for seed = 1, p.trials do
  local labels = nf.sequence(120) % 3 + 1
  local x = nf.array { { 0, 0, 0, 0 }, { 3, 0, 0, 0 }, { 1.5, 2.6, 0, 0 } }:take(labels)
    + nf.random(seed):normal(120, 4)
  local model = nf.gpclassify(x * { 1, 100, 0.01, 1000 }, labels, { method = "hmc", seed = seed })
  found = found + (model.ranking[1] + model.ranking[2] == 3 and 1 or 0)
  mixed = mixed + (#model.notes == 0 and 1 or 0)
end
print(("two idle inputs rank last in %d of %d trials; the chains mixed in %d"):format(found, p.trials, mixed))
