-- From points to the structures that they form, level by level. For more: nearfield help hierarchy
local nf = require "nearfield"

local islands = nf.hierarchy {
  { "near", reach = 1, function(at) return nf.aggregate(at.field, nf.near.grid(at.reach)) end },
  { "dry", sea = 0.8, function(at) return at.near:subgraph(at.field.features.height:gt(at.sea)) end },
  { "classes", function(at) return nf.classify(at.dry) end },
  { "land", function(at) return nf.redescribe(at.classes, nf.shape.hull) end },
}

-- For data of your own: local data = nf.read("field.csv"), and then data:select { "x", "y" } and data:column "height"
local axis = nf.linspace(-1, 1, 41)
local points = nf.grid { axis, axis }
local field = nf.field(points, { height = (6 * points):cos():sum("rows") })

local run = islands:run(field)
print(run.land)
print(("%d islands, and %d with a lower sea"):format(#run.land, #run:rerun { sea = -0.5 }.land))
nf.plot.figure { field:plot { values = "height" }, run.land:plot(), equal = true }:save("hierarchy.png")
