--- Pictures of the studies of a hierarchy.
local arrays = require "nearfield.data.array"
local export = require "nearfield.graph.export"
local nf = require "nearfield"

local pictures = {}

---@param picture any
---@param path? string
---@return any picture
local function saved(picture, path)
  if path then picture:save(path) end
  return picture
end

---@param found nearfield.Stability
---@param path? string
---@return any panels
function pictures.stability(found, path)
  local points, axes, counts = found.field.points, export.axis_names(found.field), found.counts
  local edges = arrays.sequence(math.floor(counts:min()) - 3, math.floor(counts:max()) + 2) + 0.5
  local map = #axes == 1 and nf.plot.figure { nf.plot.points(points:column(1), found.stability), ylabel = "stability" }
    or nf.plot.figure { nf.plot.points(points:columns { 1, 2 }, { values = found.stability, marker = "square" }),
      ylabel = axes[2], colorlabel = "stability", colorrange = { 0, 1 } }
  map:set { xlabel = axes[1] }
  return saved(nf.plot.panels { nf.plot.figure { nf.plot.histogram(counts, { bins = edges, density = true }),
    nf.plot.vline(found.count, { label = "the run itself", color = "black", dash = "dashed" }),
    xlabel = "structures", ylabel = "probability" }, map }, path)
end

---@param found nearfield.Variation
---@param path? string
---@return any figure
function pictures.variation(found, path)
  local heights = found:frame():matrix { "alone", "total" }
  return saved(nf.plot.figure { nf.plot.bars(found.sources, heights, { labels = { "alone", "with interactions" } }),
    ylabel = "share of the variance" }, path)
end

---@param found nearfield.Multilayer
---@param path? string
---@return any figure
function pictures.multilayer(found, path)
  local shares = found:frame()
  local importance = shares:column("importance")
  return saved(nf.plot.figure { nf.plot.bars(found.levels, importance), ylabel = "importance", yrange = { 0, 1 },
    nf.plot.errorbars(arrays.sequence(#shares), importance,
      { low = shares:column("low"):minimum(importance), high = shares:column("high"):maximum(importance),
        color = "black" }) }, path)
end

return pictures
