-- Pockets as the sinks of a downhill flow (Ramakrishnan and Bailey-Kellogg, IJCAI 2003), beside those that
-- persistence finds.
local nf = require "nearfield"

local p = nf.parameters {
  "Follows the downhill flow of de Boor's pocket function on a grid, and draws its classes.",
  lines = { default = 21, min = 3 },
  radius = { default = 1.5, above = 0 },
  theta = { default = 0.8, min = -1, max = 1 },
  d = 0.03,
  plot = "pockets_by_flows.png",
}

local points = nf.functions.pocket:grid(p.lines)
local heights = nf.functions.pocket(points)
local flows = nf.flows(points, -nf.gradient(points, heights), { radius = p.radius, theta = p.theta, d = p.d })
local pockets = nf.pockets(points, heights)
print(flows.classes)
print(pockets)

local fine = nf.functions.pocket:grid(200)
local contours = nf.contours(fine, nf.functions.pocket(fine), { count = 14 })
nf.plot.panels {
  nf.plot.figure {
    flows.forward:plot { classes = flows.classes.labels:take(flows.forward:from()) },
    nf.plot.points(points:take(flows.classes.features.sink), { color = "black", size = 7 }),
    title = ("%d flow classes and their sinks"):format(#flows.classes), equal = true, legend = false,
  },
  nf.plot.figure {
    contours:plot { values = "level" }, pockets:plot(),
    title = ("%d pockets by persistence"):format(#pockets), equal = true,
  },
}:save(p.plot)
