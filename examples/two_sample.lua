-- Do two samples differ, and where? The test is De Simone and Jacques's (arXiv 1807.06038).
-- Without files, it runs their example: unit Gaussians with means (1, 1) and (1.15, 1.15).
local nf = require "nearfield"

local p = nf.parameters {
  "Compares two samples, groups the discrepant events into regions, and draws them.",
  benchmark = { type = "file", position = 1, help = "the reference sample" },
  trial = { type = "file", position = 2, help = "the sample to test against it" },
  columns = { type = "list", help = "the columns to compare, such as pt1,eta1,pt2,eta2" },
  k = { default = 5, min = 1, help = "which neighbour's distance estimates the density" },
  permutations = { default = 1000, min = 1 },
  seed = 3,
  plot = { default = "two_sample.png", help = "the picture: a PNG, SVG or PDF file" },
}

local benchmark, trial
if p.benchmark then
  assert(p.trial, "give two files, or none")
  benchmark, trial = nf.read(p.benchmark), nf.read(p.trial)
else
  local random = nf.random(p.seed)
  benchmark, trial = random:normal(20000, 2) + 1, random:normal(20000, 2) + 1.15
end

local test = nf.twosample(benchmark, trial,
  { columns = p.columns, k = p.k, permutations = p.permutations, seed = p.seed })
print(test)

local regions = test:regions()
print(regions)

if test:plot(nil, { regions = regions }):save(p.plot) then print("Drew " .. p.plot) end
