-- How often the default of nf.pockets counts the minima of a known function rightly.
local nf = require "nearfield"

local p = nf.parameters {
  "Counts the trials in which nf.pockets finds too few, the right number of, or too many pockets.",
  trials = { default = 20, min = 1 },
  seed = 1000,
}

local functions = nf.functions
local function pocket(dimension) return functions.pocket:with { dimension = dimension } end
local function wells(dimension)
  return function(seed) return functions.wells:with { dimension = dimension, seed = seed } end
end

-- The function, or a maker of one from a seed; then grid lines or scattered points, and the noise.
local CASES = {
  { "pocket, 2-D", pocket(2), count = 500 },
  { "pocket, 3-D", pocket(3), count = 3000 },
  { "pocket, 4-D", pocket(4), count = 15000 },
  { "pocket, 2-D", pocket(2), lines = 101, noise = 0.05 },
  { "pocket, 2-D", pocket(2), count = 5000, noise = 0.05 },
  { "pocket, 5-D", pocket(5), count = 15000 },
  { "Himmelblau", functions.himmelblau, count = 100 },
  { "Branin", functions.branin, count = 100 },
  { "six-hump camel", functions.camel, count = 300 },
  { "six-hump camel", functions.camel, count = 3000 },
  { "Rosenbrock, 2-D", functions.rosenbrock, count = 300 },
  { "Rosenbrock, 2-D", functions.rosenbrock, count = 5000 },
  { "Rosenbrock, 2-D", functions.rosenbrock, lines = 101, noise = 1 },
  { "Rosenbrock, 3-D", functions.rosenbrock:with { dimension = 3 }, count = 5000 },
  { "random wells, 2-D", wells(2), lines = 31 },
  { "random wells, 2-D", wells(2), count = 1000 },
  { "random wells, 4-D", wells(4), count = 5000 },
  { "Hartmann, 6-D", functions.hartmann, count = 5000 },
}

print "| Function | Points | Noise | Minima | Local minima of the graph | Too few | Right | Too many |"
print "|---|---|---|---|---|---|---|---|"
for _, case in ipairs(CASES) do
  local tally, raw, truth = { [-1] = 0, [0] = 0, [1] = 0 }, {}, 0
  for trial = 1, p.trials do
    local random = nf.random(p.seed + trial)
    local f = type(case[2]) == "function" and case[2](p.seed + trial) or case[2]
    local x = case.lines and f:grid(case.lines) or f:scale(random:uniform(case.count, f.dimension))
    local landscape, values = nf.landscape(x), f(x) + (case.noise or 0) * random:normal(#x)
    truth, raw[trial] = #f.minima, #landscape:pockets(values, { persistence = 0 })
    local side = math.max(-1, math.min(1, #landscape:pockets(values) - truth))
    tally[side] = tally[side] + 1
  end
  print(("| %s | %s | %g | %d | %g | %d | %d | %d |"):format(case[1],
    case.lines and ("%d×%d grid"):format(case.lines, case.lines) or case.count, case.noise or 0, truth,
    nf.array(raw):median(), tally[-1], tally[0], tally[1]))
end
