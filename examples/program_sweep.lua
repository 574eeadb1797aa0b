-- A sweep of an outside program that reads an input file and writes a result file. Stop it at any moment,
-- or ask for other frequencies: only the runs that the study lacks are done.
local nf = require "nearfield"

local p = nf.parameters {
  "Maps the resonance of a simulated oscillator, and checks it against the closed form.",
  step = { default = 0.05, above = 0, help = "between frequencies" },
  slurm = { default = false, help = "send the runs to Slurm" },
  study = "oscillator.study",
  quick = false,
  plot = "program_sweep.png",
}

local folder = (arg[0]:match("^.*/") or "") .. "oscillator/"

local runs = nf.sweep {
  over = { frequency = nf.range(0.5, 1.5, { step = p.quick and 0.5 or p.step }), damping = { 0.1, 0.2, 0.4 } },
  run = nf.command {
    "awk", "-f", folder .. "oscillator.awk", "oscillator.in",
    templates = { folder .. "oscillator.in" }, output = "result.json", timeout = 60, retries = 1,
  },
  executor = p.slurm and nf.slurm { time = 10 } or nil,
  study = p.study,
}
print(runs)

local w, damping = runs:column("frequency"), runs:column("damping")
local exact = 1 / ((1 - w ^ 2) ^ 2 + (2 * damping * w) ^ 2):sqrt()
local largest = (runs:column("amplitude") / exact - 1):abs():max()
print(("largest error against the closed form: %.2g%%"):format(100 * largest))
runs:plot { x = "frequency", y = "amplitude", by = "damping" }:save(p.plot)
os.exit(runs.failed == 0)
