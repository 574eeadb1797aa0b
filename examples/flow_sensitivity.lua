-- How the flow classes of de Boor's pocket function depend on the hierarchy's three parameters, measured by the
-- covariance contributions ρ of a GP classifier (Ramakrishnan and Bailey-Kellogg, IJCAI 2003).
local nf = require "nearfield"

local p = nf.parameters {
  "Fits the classifier to the flow classes of 125 settings. It takes several minutes, and resumes from its study.",
  study = "flow_sensitivity.study",
  draws = { default = 300, min = 8 },
  quick = false,
  plot = "flow_sensitivity.png",
}

local pocket = nf.functions.pocket
local points = pocket:grid(p.quick and 7 or 21)
local flows = nf.flows(points, -nf.gradient(points, pocket(points)))
local over = { radius = { 1, math.sqrt(2), 1.5, math.sqrt(3), 2 }, theta = { 0.7, 0.8, 0.85, 0.9, 0.95 },
  d = { 0.01, 0.02, 0.03, 0.04, 0.05 } }
if p.quick then over = { radius = { 1, 1.5 }, theta = { 0.7, 0.95 }, d = { 0.01, 0.05 } } end

local found = nf.sensitivity(flows, { over = over, study = p.study,
  classifier = { chains = 2, draws = p.quick and 10 or p.draws } })
for _, row in found:group { "radius", "theta" }:mean { "count", "rho_x", "rho_y", "length_x", "length_y" }:rows() do
  print(("radius %.2f  theta %.2f  %5.1f classes  rho %5.2f %5.2f  lengths %.2f %.2f"):format(row.radius, row.theta,
    row.count, row.rho_x, row.rho_y, row.length_x, row.length_y))
end
print(table.concat(found.notes, "\n"))

-- Each way of dividing the points counts once.
local fits = found:group("partition"):mean()
local count, rho_x, rho_y = fits:column("count"), fits:column("rho_x"), fits:column("rho_y")
local line = nf.beside { count * 0 + 1, count:log() }:solve((rho_x * rho_y):log() / 2)
print(("rho_x / rho_y runs from %.2f to %.2f; rho grows as the count to the power %.2f"):format(
  (rho_x / rho_y):min(), (rho_x / rho_y):max(), line[2]))

-- With noise on the function, the field's uncertainty joins the parameters as a source of variation.
local model = nf.krige(points, pocket(points) + 0.02 * nf.random(1):normal(#points), { noise = 0.02 ^ 2 })
local variation = nf.variation(flows, { over = over, model = model, draws = 20,
  feature = function(values, field) return { flow = -nf.gradient(field, values) } end })
print(variation)

local counts, radii, thetas = found:pivot("radius", "theta", "count")
local by_theta, ends = nf.plot.figure { xlabel = "theta", ylabel = "flow classes" },
  nf.array { count:min(), count:max() }
for i, radius in ipairs(radii) do
  by_theta:add(nf.plot.lines(thetas, counts[i], { label = ("r = %.2f"):format(radius), marker = "circle" }))
end
local function interval(axis, shift)
  return nf.plot.errorbars(count * shift, fits:column(axis),
    { low = fits:column(axis .. "_low"), high = fits:column(axis .. "_high"), label = axis })
end
nf.plot.panels { by_theta,
  nf.plot.figure { interval("rho_x", 0.98), interval("rho_y", 1.02), xlog = true, ylog = true, xlabel = "flow classes",
    nf.plot.lines(ends, math.exp(line[1]) * ends ^ line[2], { label = ("power %.2f"):format(line[2]), color = "gray" }),
    ylabel = "covariance contribution" },
  variation:plot(),
}:save(p.plot)
