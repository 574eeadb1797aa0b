--- Pictures of the studies of a hierarchy.
local arrays = require "nearfield.data.array"
local export = require "nearfield.graph.export"
local nf = require "nearfield"

local pictures = {}

---@param found nearfield.Stability
---@return any panels
function pictures.stability(found)
  local points, axes, counts = found.field.points, export.axis_names(found.field), found.counts
  local edges = arrays.sequence(math.floor(counts:min()) - 3, math.floor(counts:max()) + 2) + 0.5
  local map = #axes == 1 and nf.plot.figure { nf.plot.points(points:column(1), found.stability), ylabel = "stability" }
    or nf.plot.figure { nf.plot.points(points:columns { 1, 2 }, { values = found.stability, marker = "square" }),
      ylabel = axes[2], colorlabel = "stability", colorrange = { 0, 1 } }
  map:set { xlabel = axes[1] }
  return nf.plot.panels { nf.plot.figure { nf.plot.histogram(counts, { bins = edges, density = true }),
    nf.plot.vline(found.count, { label = "the run itself", color = "black", dash = "dashed" }),
    xlabel = "structures", ylabel = "probability" }, map }
end

---@param found nearfield.Variation
---@return any figure
function pictures.variation(found)
  local heights = found:frame():matrix { "alone", "total" }
  return nf.plot.figure { nf.plot.bars(found.sources, heights, { labels = { "alone", "with interactions" } }),
    ylabel = "share of the variance" }
end

---@param found nearfield.Multilayer
---@return any figure
function pictures.multilayer(found)
  local shares = found:frame()
  local importance = shares:column("importance")
  return nf.plot.figure { nf.plot.bars(found.levels, importance), ylabel = "importance", yrange = { 0, 1 },
    nf.plot.errorbars(arrays.sequence(#shares), importance,
      { low = shares:column("low"):minimum(importance), high = shares:column("high"):maximum(importance),
        color = "black" }) }
end

return pictures
