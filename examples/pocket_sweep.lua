-- How the number of flow classes in de Boor's pocket function depends on the three parameters of the
-- hierarchy: the 125 settings of Ramakrishnan and Bailey-Kellogg. The function has four pockets.
local nf = require "nearfield"

local p = nf.parameters {
  "Counts the pocket function's flow classes at 125 settings, and draws the counts as bars.",
  lines = { default = 21, min = 5, help = "grid lines along each axis" },
  study = { type = "file", help = "where to store the runs" },
  plot = "pocket_sweep.png",
}

local pocket = nf.functions.pocket
local points = pocket:grid(p.lines)
local vectors = -nf.gradient(points, pocket(points))

local runs = nf.sweep {
  over = {
    r = { 1, math.sqrt(2), 1.5, math.sqrt(3), 2 },
    theta = { 0.7, 0.8, 0.85, 0.9, 0.95 },
    d = nf.range(0.01, 0.05, { step = 0.01 }),
  },
  run = function(at)
    return { classes = #nf.flows(points, vectors, { radius = at.r, theta = at.theta, d = at.d }).classes }
  end,
  study = p.study,
}

for _, name in ipairs { "r", "theta", "d" } do
  print(runs:group(name):summarize { classes = { "min", "mean", "max" } })
end
print(("%d of %d settings find four classes"):format(#runs:where { classes = 4 }, #runs))

local panels = { columns = 2, size = { 12, 11 } }
for key, rows in runs:group("r"):each() do
  panels[#panels + 1] = rows:plot { x = "theta", y = "classes", by = "d", kind = "bars" }
    :set { title = ("r = %.3g"):format(key.r) }
end
panels[#panels + 1] = runs:plot { x = "theta", y = "classes", by = "r", kind = "heatmap" }:set { title = "mean over d" }
nf.plot.panels(panels):save(p.plot)
