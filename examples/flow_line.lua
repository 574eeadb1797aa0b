-- Gaussian processes on a 1-D vector field (after Ramakrishnan and Bailey-Kellogg, IJCAI 2003): regression on the
-- vectors' angles, and classification of whether the flow goes left or right.
local nf = require "nearfield"

local p = nf.parameters {
  "Learns a flow along a line from a few vectors: its angle by kriging, and its direction by classification.",
  samples = { default = 14, min = 4 },
  noise = { default = 0.15, min = 0 },
  seed = 1,
  quick = false,
  plot = "flow_line.png",
}

local function true_angle(x) return 0.75 * x + 0.5 * (1.2 * x):sin() end
local function wrapped(angle) return angle:sin():atan(angle:cos()) end

local random = nf.random(p.seed)
local x = 10 * (nf.sequence(p.samples) - random:uniform(p.samples)) / p.samples
local u, v = true_angle(x):cos() + p.noise * random:normal(#x), true_angle(x):sin() + p.noise * random:normal(#x)
local angle = v:atan(u)
local at = nf.linspace(0, 10, 201)

-- An angle jumps from π to −π, which no smooth process can follow. The vector's components do not.
local how = { method = "hmc", kernel = "matern52", noise = p.noise ^ 2, draws = p.quick and 30 or nil }
local cosine, sine = nf.krige(x, u, how), nf.krige(x, v, how)
local mean = sine:predict(at):atan((cosine:predict(at)))
local cosines, sines = cosine:draw(at, { n = 400, seed = 1 }), sine:draw(at, { n = 400, seed = 2 })
local misses = wrapped(sines:atan(cosines) - mean:as_column())
local gap = wrapped(true_angle(at) - mean)
local low, high = misses:quantile(0.025, "rows"), misses:quantile(0.975, "rows")
print(("Regression: RMS error %.3f rad; the 95%% band holds the truth at %.0f%% of the places"):format(
  math.sqrt((gap ^ 2):mean()), 100 * (gap:ge(low) & gap:le(high)):mean()))

-- The classifier is told only which way each vector points.
local goes_right = u:gt(0)
local classifier = nf.gpclassify(x, goes_right, { method = "hmc", seed = p.seed, draws = p.quick and 30 or nil })
local right = classifier:predict(at):column(2)
print(classifier)
print(("Classification: the likelier direction is the true one at %.0f%% of the places"):format(
  100 * right:gt(0.5):eq(true_angle(at):cos():gt(0)):mean()))

-- The picture unrolls the angles, to the turn nearest the truth.
local unrolled = true_angle(at) - gap
nf.plot.panels { columns = 1, size = { 7, 8 },
  nf.plot.figure { nf.plot.arrows(nf.beside { x, 0 * x }, nf.beside { u, v }, { scale = 0.6 }),
    xrange = { -0.7, 10.7 }, yrange = { -1.2, 1.2 }, title = "the vectors" },
  nf.plot.figure { nf.plot.band(at, unrolled + low, unrolled + high, { label = "95% band" }),
    nf.plot.lines(at, unrolled, { label = "regression" }),
    nf.plot.lines(at, true_angle(at), { label = "truth", color = "black", dash = "dashed" }),
    nf.plot.points(x, true_angle(x) + wrapped(angle - true_angle(x))), xrange = { -0.7, 10.7 },
    ylabel = "angle (rad)" },
  nf.plot.figure { nf.plot.lines(at, cosines:gt(0):mean("rows"), { label = "from the angles" }),
    nf.plot.lines(at, right, { label = "from the directions alone" }),
    nf.plot.points(x, goes_right:astype("number"), { color = "black" }),
    xrange = { -0.7, 10.7 }, xlabel = "x", ylabel = "P(flow to the right)" },
}:save(p.plot)
