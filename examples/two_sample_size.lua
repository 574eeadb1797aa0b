-- How many points it takes to tell two close Gaussians apart (De Simone and Jacques, arXiv 1807.06038).
-- The counted p stops at its floor. The authors go on with a normal tail, which is drawn beside it.
local nf = require "nearfield"

local p = nf.parameters {
  "Draws p against sample size, for unit Gaussians with means (1, 1) and (1 + shift, 1 + shift).",
  shift = 0.2,
  sizes = { 300, 1000, 2000, 5000, 10000, 20000 },
  repeats = { default = 21, min = 1 },
  seed = 1,
  quick = false,
  plot = "two_sample_size.png",
}

local random = nf.random(p.seed)
local counted, extrapolated = {}, {}
for i, n in ipairs(p.sizes) do
  local results = nf.zeros(p.quick and 1 or p.repeats, 2)
  for r = 1, #results do
    local test = nf.twosample(random:normal(n, 2) + 1, random:normal(n, 2) + 1 + p.shift)
    results[r] = { test.p, test.extrapolated_p }
  end
  counted[i], extrapolated[i] = table.unpack(results:median("columns"):totable())
  print(("n = %5d   median p = %-8.3g extrapolated %.3g"):format(n, counted[i], extrapolated[i]))
end

nf.plot.figure {
  nf.plot.lines(p.sizes, counted, { label = "counted, 1000 permutations", marker = "circle" }),
  nf.plot.lines(p.sizes, extrapolated, { label = "normal extrapolation", dash = "dashed" }),
  xlabel = "points in each sample", ylabel = "median p", xlog = true, ylog = true,
}:save(p.plot)
