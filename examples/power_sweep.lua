-- The power of the two-sample test against a shift of the mean, by sample size. Each replicate draws its own
-- samples from its own seed. With --study, more replicates or shifts add to the runs that are stored.
local nf = require "nearfield"

local p = nf.parameters {
  "Measures how often the two-sample test finds a shifted Gaussian, at the 5% level.",
  shifts = { 0, 0.25, 0.5, 0.75, 1 },
  sizes = { 50, 200, 800 },
  dimension = { default = 2, min = 1 },
  replicates = { default = 200, min = 1 },
  study = { type = "file", help = "where to store the runs" },
  quick = false,
  plot = "power_sweep.png",
}

local runs = nf.sweep {
  over = { shift = p.shifts, n = p.sizes },
  replicates = p.quick and 3 or p.replicates,
  run = function(at)
    local random = nf.random(at.seed)
    local benchmark = random:normal(at.n, p.dimension)
    local trial = random:normal(at.n, p.dimension) + at.shift / math.sqrt(p.dimension)
    local test = nf.twosample(benchmark, trial, { permutations = 199, seed = at.seed })
    return { p = test.p, power = test.p <= 0.05 and 1 or 0 }
  end,
  study = p.study,
}

for _, rows in runs:group("n"):each() do print(rows:group { "n", "shift" }:summarize { power = "mean" }) end
runs:plot { x = "shift", y = "power", by = "n" }
  :add(nf.plot.hline(0.05, { label = "false-alarm rate", dash = "dashed" }))
  :save(p.plot, { xlabel = "shift of the mean (standard deviations)", yrange = { 0, 1 } })
os.exit(runs.failed == 0)
