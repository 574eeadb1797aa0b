-- The number and places of a function's pockets, from few runs and in any dimension.
local nf = require "nearfield"

local p = nf.parameters {
  "Finds the pockets of a test function by adaptive sampling, and compares them with the true ones.",
  name = { default = "pocket", choices = { "pocket", "wells", "gkls", "hartmann" }, help = "the function" },
  dimension = { default = 2, min = 1, max = 12 },
  budget = { default = 500, min = 1, help = "the most runs; it stops sooner once the answer is settled" },
  seed = 1,
  plot = "pockets.png",
  quick = { default = false, help = "only a few runs" },
}

local f, over = nf.functions[p.name]:with { dimension = p.dimension }, {}
for j, name in ipairs(f.names) do over[name] = nf.range(f.low[j], f.high[j]) end

local found = nf.sample { over = over, run = f, goal = nf.goal.pockets(), budget = p.quick and 16 or p.budget,
  settle = true, seed = p.seed }
local pockets = found.pockets
print(("Stopped after %d runs: %s"):format(#found.runs, found.stopped))
print(pockets)

local truth, placed = {}, {}
for i, minimum in ipairs(f.minima) do truth[i] = minimum.at end
truth = nf.array(truth)
for _, pocket in ipairs(pockets) do
  local misses = ((truth - pocket.at) / (nf.array(f.high) - f.low)):abs():max("rows")
  placed[#placed + 1] = misses:min() <= 0.05 and misses:argmin() or nil
end
print(("%d of them lie within 5%% of the function's %d known minima"):format(#placed, #truth))

-- Beyond two dimensions the pictures show the first two coordinates of the runs.
local runs = nf.array(found.runs:select(f.names))
local function plane(points) return p.dimension > 1 and points:columns { 1, 2 } or nf.beside { points, f(points) } end
local drained = p.dimension == 2 and f:grid(p.quick and 20 or 80) or runs
nf.plot.panels {
  nf.plot.figure {
    nf.plot.points(plane(runs), { values = nf.sequence(#runs), size = 5 }),
    nf.plot.points(plane(truth), { color = "black", marker = "ring", size = 12, label = "true minima" }),
    pockets:plot(),
    title = ("%d runs"):format(#runs), colorlabel = "run", xlabel = f.names[1], ylabel = f.names[2] or "value",
  },
  nf.plot.figure {
    nf.plot.points(plane(drained), { classes = pockets:basin(drained), marker = "square", size = 4 }),
    nf.plot.points(plane(truth), { color = "black", marker = "ring", size = 12 }),
    title = ("%d basins"):format(#pockets), legend = false, xlabel = f.names[1], ylabel = f.names[2] or "value",
  },
}:save(p.plot)
