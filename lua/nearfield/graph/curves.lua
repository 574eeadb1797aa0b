--- Classes as curves: a path through each, and its measures.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"

local SCHEMA = options.schema("nf.shape.curve", {
  { "span", "integer", default = 3, min = 1, max = 1000000,
    help = "the links in each chord that gives a tangent or a turn" },
})

--- The links to follow, each way. Only a graph without forks gives its curves a direction.
---@param classes nearfield.Classes
---@return nearfield.Lists forward
---@return nearfield.Lists backward
local function links_of(classes)
  local graph = classes.graph
    or errors.raise(SCHEMA.who, "curves follow links, so the classes must come from a graph")
  -- Links between classes would pass for forks.
  if classes.method ~= "components" and classes.method ~= "sink" then
    graph = graph:filter(graph:difference(classes.labels):eq(0))
  end
  if native.longest(graph.links) <= 1 then return graph.links, graph:reverse().links end
  local both = graph:symmetrize().links
  return both, both
end

---@param classes nearfield.Classes
---@param settings { span: integer }
---@return nearfield.Redescription
local function describe(classes, settings)
  local parts, forward, backward = classes.objects, links_of(classes)
  local paths, closed = native.trace(forward, backward, classes.labels, #classes, parts)
  local features = native.measure_curves(paths, closed, settings.span, parts)
  local first, last = native.ends(paths)
  local centroids = features.centroid
  features.centroid, features.closed = nil, closed
  features.first, features.last = first, closed:choose(first, last)
  features.start, features.finish = parts.points:take(first), parts.points:take(features.last)

  local methods = {}

  --- The parts along curve `i`, in order.
  function methods.path(curves, i)
    return native.row(paths, checks.index("curves:path", i, #curves, "curve"))
  end

  --- The vertices of all curves in order, as points with the features `curve`, `part` and `tangent`.
  function methods.vertices()
    local positions, tangents = native.curve_vertices(paths, closed, settings.span, parts)
    return require("nearfield.graph.objects").new {
      points = positions, names = parts.names, metric = parts.metric, periods = parts.periods, kind = "point",
      features = { curve = native.owners(paths), part = native.items(paths), tangent = tangents }, notes = {},
    }
  end

  local function outlines()
    return {
      points = native.curve_vertices(paths, closed, settings.span, parts), sizes = native.sizes(paths),
      owners = arrays.sequence(#classes), closed = closed,
    }
  end
  return { points = centroids, features = features, methods = methods, outlines = outlines }
end

return rules.shape { name = "curve", kind = "curve", schema = SCHEMA, describe = describe }
