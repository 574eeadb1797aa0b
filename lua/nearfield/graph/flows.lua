--- The flow analysis of a vector field, written with the public operators.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"

--- The steps of `nf.flows`, for a field with the feature `flow`. `with` changes any of them.
local flow_hierarchy = nf.hierarchy {
  { "neighbors", radius = 1.5, function(at) return nf.aggregate(at.field, nf.near.grid(at.radius)) end },
  { "aligned", theta = 0.8, function(at) return at.neighbors:along("flow", at.theta) end },
  { "score", d = 0.03, function(at) return at.aligned:alignment("flow") - at.d * at.aligned:steps() end },
  { "forward", function(at) return at.aligned:best_out(at.score) end },
  { "classes", function(at) return nf.classify(at.forward, nf.by.sink()) end },
  { "chains", function(at) return at.forward:best_in(at.forward:carry(at.score)) end },
  { "curves", function(at) return nf.redescribe(nf.classify(at.chains, { min_size = 2 }), nf.shape.curve) end },
  { "basins", function(at)
    local sinks = at.neighbors:subgraph(at.forward:degrees():eq(0))
    return nf.classify(nf.aggregate(nf.redescribe(at.classes), nf.near.parts(sinks)))
  end },
  { "beside", function(at) return nf.aggregate(at.curves, nf.near.parts(at.neighbors)) end },
  { "alike", gap = 0.1, function(at)
    local forwards = at.beside:filter(at.beside:cosine("direction"):ge(0))
    local a, b = forwards:from("length"), forwards:to("length")
    return forwards:below((forwards:length() + (a - b):abs() / 2) / a:minimum(b), at.gap)
  end },
  { "converging", function(at)
    return at.beside:filter(at.beside:difference(at.basins.labels[at.classes.labels[at.curves.features.last]]):eq(0))
  end },
  { "bundles", function(at) return nf.redescribe(nf.classify(at.alike:union(at.converging))) end },
}

local defaults = flow_hierarchy.parameters
local FLOWS = options.schema("nf.flows", {
  { "radius", "number", above = 0,
    help = "how far apart neighbours are, in grid steps (default: 1.5, and more among scattered points)" },
  { "theta", "number", default = defaults.theta, min = -1, max = 1,
    help = "the cosine that a link must exceed with the flow" },
  { "d", "number", default = defaults.d, help = "what each grid step of length takes from a link's score" },
  { "gap", "number", default = defaults.gap, min = 0,
    help = "curves run alike if they stay closer than this share of their length" },
}, objects.OPTIONS)

--- Scattered points need many neighbours for one to lie along the flow: 50 in the plane, and up to 200 beyond.
---@param dimension integer
---@return number
local function scattered_radius(dimension)
  return (math.min(12.5 * 2 ^ dimension, 200) / (2 * dimension)) ^ (1 / dimension)
end

--- Finds the flow classes of a vector field, the curves that it runs along, and their bundles.
--- `curves` and `bundles` are computed when they are first read.
---@param points nearfield.Points
---@param vectors nearfield.Points|string[] a row for each point, or names of the points' columns
---@param given? table
---@return nearfield.HierarchyRun
local function flows(points, vectors, given)
  local who, settings = FLOWS.who, FLOWS:check(given)
  options.argument(who, vectors, { "the vectors", "array|frame|list|string" })
  local field = objects.read(who, points, { flow = vectors }, settings)
  local width = select(2, field.features.flow:shape())
  if width ~= field.dimension then
    errors.raise(who, "the vectors must have %d components, like the points, not %d", field.dimension, width)
  end
  local chosen = {}
  for name in pairs(defaults) do chosen[name] = settings[name] end
  if not (chosen.radius or field:grid()) then chosen.radius = scattered_radius(field.dimension) end
  return flow_hierarchy:run(field, chosen, { only = "classes" })
end

return { flows = flows, flow_hierarchy = flow_hierarchy }
