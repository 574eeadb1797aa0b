-- Curves through a bare point set: cut each edge of the minimum spanning tree that is much longer than those near it.
local nf = require "nearfield"

local p = nf.parameters {
  "Traces a spiral, a wave and an arc through shuffled points among strays, or the curves in a file of points.",
  input = "",
  ratio = { default = 3, above = 1, help = "cut an edge this many times as long as those near it" },
  least = { default = 20, min = 2, help = "the fewest points in a curve" },
  seed = 1,
  plot = "trace_curves.png",
}

local function generate()
  local random, t = nf.random(p.seed), nf.linspace(0, 1, 160)
  local turn = (8 + 130 * t):sqrt()
  local curves = nf.stack {
    nf.beside { turn:cos(), turn:sin() } * turn:as_column() / 12,
    nf.beside { 1.5 + 0.2 * (12 * t):sin(), 2 * t - 1 },
    nf.beside { 3 * t - 1, -1.2 - 1.6 * t * (1 - t) },
  }
  local all = nf.stack { curves + 0.003 * random:normal(#curves, 2), random:uniform(25, 2) * 3 - { 1, 1.7 } }
  return all:take(random:permutation(#all))
end

local tree = nf.aggregate(p.input ~= "" and nf.read(p.input) or generate(), nf.near.spanning())
local lengths = tree:length()
local is_short = lengths:le(p.ratio * tree:nearby(lengths, "median", { depth = 6 }))
local curves = nf.redescribe(nf.classify(tree, is_short, { min_size = p.least }), nf.shape.curve)
print(curves:frame():select { "size", "length", "curvature" })

nf.plot.panels {
  nf.plot.figure {
    tree:filter(is_short):plot { color = "gray", label = "kept" },
    tree:filter(~is_short):plot { color = "red", label = "cut" },
    tree.objects:plot { color = "black", size = 1.5 },
    title = "the spanning tree", equal = true,
  },
  nf.plot.figure {
    tree.objects:plot { color = "gray", size = 2 }, curves:plot { classes = nf.sequence(#curves), width = 2 },
    title = ("%d curves"):format(#curves), equal = true,
  },
}:save(p.plot)
