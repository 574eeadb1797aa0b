-- A surrogate for a costly simulator: fit it, check it, and use it in the simulator's place.
-- The simulator here is the flow of water through a borehole, with eight inputs in their own units.
local nf = require "nearfield"

local p = nf.parameters {
  "Fits a kriging model to runs of the borehole function, and estimates the chance of a high flow.",
  runs = { default = 80, min = 2, help = "how many runs the model may see" },
  limit = { default = 150.0, help = "the flow that counts as high, in cubic metres a year" },
  plot = { default = "kriging.png", help = "the picture: a PNG, SVG or PDF file" },
  seed = 1,
  quick = false,
}

local simulate, random = nf.functions.borehole, nf.random(p.seed)
local function settings(count)
  return nf.frame(simulate:scale(random:uniform(count, simulate.dimension))):rename(simulate.names)
end

local runs = settings(p.runs)
local model = nf.krige(runs:with { flow = simulate(runs:matrix()) }, "flow")
print(model)

local trials = settings(p.quick and 3000 or 100000)
local truth, mean = simulate(trials:matrix()), model:predict(trials)
local low, high = model:interval(trials, 0.95)
print(("\nAt %d other settings the RMSE is %.3g, and %.1f%% of the 95%% intervals hold the truth."):format(
  #trials, (mean - truth):norm() / math.sqrt(#trials), 100 * (truth:ge(low) & truth:le(high)):mean()))

-- Each joint draw is a simulator that the runs cannot rule out, so the draws' answers show what is still unknown.
local chances = model:draw(trials, { n = 100, seed = p.seed }):gt(p.limit):mean("columns")
print(("The flow exceeds %g with probability %.4f ± %.4f; the simulator itself gives %.4f."):format(
  p.limit, chances:mean(), chances:std(), truth:gt(p.limit):mean()))

model:plot(p.plot)
