-- The seven stages of flow analysis by spatial aggregation.
-- nf.flows runs the same steps; here each is written out, to be changed.
local nf = require "nearfield"

local p = nf.parameters {
  "Finds the flow classes, curves and bundles of a wind field, and draws each stage.",
  wind = { type = "file", position = 1, help = "a global grid with columns lon, lat, u, v (default: a made-up field)" },
  radius = { default = 1.5, above = 0, help = "how far apart neighbours are, in grid steps" },
  theta = { default = 0.8, help = "the cosine that a link must exceed with the flow" },
  d = { default = 0.03, help = "what each grid step of length takes from a link's score" },
  gap = { default = 0.1, help = "curves run alike if they stay closer than this share of their length" },
  plot = { default = "flows.png", help = "the picture: a PNG, SVG or PDF file" },
  curves = { type = "file", help = "a CSV file for the curves" },
  quick = false,
}

local function measured_wind()
  local wind = nf.read(p.wind)
  -- Each pole is one place, with no east. Elsewhere a degree of longitude shrinks as cos(latitude).
  wind = wind:take(wind:column("lat"):abs():lt(90))
  local east = wind:column("u") / (wind:column("lat") * math.pi / 180):cos()
  return nf.field(wind:select { "lon", "lat" }, { flow = nf.beside { east, wind:column("v") } },
    { period = { lon = 360 } })
end

local function made_up_wind()
  local step = p.quick and 4 or 1
  local points = nf.grid { nf.sequence(0, 40, step), nf.sequence(0, 24, step) }
  local flow = nf.zeros(#points, 2) + { 0.06, 0 }
  -- Each eddy has a centre, an inflow and a swirl.
  for _, eddy in ipairs { { 9, 16, 1, 1 }, { 20, 6, 1, -0.8 }, { 32, 17, 1, 0.3 }, { 5, 4, -0.5, 0 } } do
    local inward = { eddy[1], eddy[2] } - points
    local around = inward:columns { 2, 1 } * { 1, -1 }
    flow = flow + (eddy[3] * inward + eddy[4] * around) / (inward:norm("rows") ^ 2 + 9):as_column()
  end
  return nf.field(points, { flow = flow })
end

local field = p.wind and measured_wind() or made_up_wind()

-- Each point follows its best neighbour downwind. Points that reach the same sink are a flow class.
local neighbors = nf.aggregate(field, nf.near.grid(p.radius))
local aligned = neighbors:along("flow", p.theta)
local score = aligned:alignment("flow") - p.d * aligned:steps()
local forward = aligned:best_out(score)
local classes = nf.classify(forward, nf.by.sink())

-- Without junctions the links form chains, which become the objects of the next level.
local chains = forward:best_in(forward:carry(score))
local curves = nf.redescribe(nf.classify(chains, { min_size = 2 }), nf.shape.curve)
local class_of_curve = classes.labels[curves.features.last]

-- Neighbouring curves are bundled if they run alike, or if they lead to sinks that touch.
local sinks = neighbors:subgraph(forward:degrees():eq(0))
local basins = nf.classify(nf.aggregate(nf.redescribe(classes), nf.near.parts(sinks)))
local beside = nf.aggregate(curves, nf.near.parts(neighbors))
local a, b = beside:from("length"), beside:to("length")
local offset = (beside:length() + (a - b):abs() / 2) / a:minimum(b)
local alike = beside:cosine("direction"):ge(0) & offset:lt(p.gap)
local bundles = nf.classify(beside, alike | beside:difference(basins.labels[class_of_curve]):eq(0))

for _, level in ipairs { field, classes, curves, bundles } do print(level) end
if p.curves then nf.write(p.curves, curves:with { bundle = bundles.labels }) end

local function stage(title, layer)
  return nf.plot.figure { layer, title = title, equal = true, legend = false }
end
local picture = nf.plot.panels {
  stage("1. The field", field:plot { arrows = "flow" }),
  stage("2. Neighbours", neighbors:plot { color = "gray" }),
  stage("3. Links along the flow", aligned:plot()),
  stage("4. Best successors, by flow class", forward:plot { classes = forward:from(classes.labels) }),
  stage("5. Best predecessors", chains:plot()),
  stage("6. Curves, by flow class", curves:plot { classes = class_of_curve }),
  stage("7. Bundles", curves:plot { classes = bundles.labels }),
  columns = 2, size = p.quick and { 6, 8 } or { 12, 15 },
}
if picture:save(p.plot) then print("Drew " .. p.plot) end
