-- Chooses each run from those so far. For the options: nearfield help sample, and nearfield help goal
local nf = require "nearfield"

local found = nf.sample {
  over = { x = nf.range(-1, 1), y = nf.range(-1, 1) },
  -- For a program of your own: run = nf.command { "./simulate", "{x}", "{y}", timeout = 3600 }
  run = function(p) return (p.x - 0.3) ^ 2 + (p.y + 0.2) ^ 2 + 0.1 * math.sin(5 * p.x) end,
  goal = nf.goal.minimum(),
  budget = 20,
  study = "sample.study",
}

print(found)
nf.write("sample.csv", found.runs)
found:plot():save("sample.png")
