-- One run for each setting. Run it again to resume or to add settings. For the options: nearfield help nf.sweep
local nf = require "nearfield"

local runs = nf.sweep {
  over = { damping = { 0.1, 0.3, 0.7 }, frequency = nf.range(0.25, 2, { step = 0.125 }) },
  -- For a program of your own: run = nf.command { "./simulate", "{damping}", "{frequency}", timeout = 3600 }
  run = function(p)
    return { amplitude = 1 / math.sqrt((1 - p.frequency ^ 2) ^ 2 + (2 * p.damping * p.frequency) ^ 2) }
  end,
  study = "sweep.study",
}

print(runs)
nf.write("sweep.csv", runs)
runs:plot { x = "frequency", y = "amplitude", by = "damping" }:save("sweep.png")
