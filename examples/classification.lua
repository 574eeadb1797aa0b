-- Three regimes of a flow, told apart by two of four settings. The sampler's hierarchical prior (Neal, 1997) finds
-- the two that do nothing.
local nf = require "nearfield"

local p = nf.parameters {
  "Classifies three regimes from four settings in raw units, and ranks the settings.",
  rows = { default = 150, min = 10 },
  seed = 1,
  quick = false,
  plot = "classification.png",
  chains_plot = "classification_chains.png",
}

local random = nf.random(p.seed)

local function observe(rows)
  local runs = nf.frame {
    speed = 0.5 + 4.5 * random:uniform(rows), viscosity = 1e-3 * (1 + random:uniform(rows)),
    pressure = 1e5 + 2e3 * random:normal(rows), hour = 24 * random:uniform(rows),
  }
  local reynolds = runs:column("speed") / runs:column("viscosity") * (0.05 * random:normal(rows)):exp()
  return runs:with { regime = function(_, i)
    return reynolds[i] < 1300 and "laminar" or reynolds[i] < 2400 and "transitional" or "turbulent"
  end }
end

local classifier = nf.gpclassify(observe(p.quick and 40 or p.rows), "regime",
  { method = "hmc", seed = p.seed, draws = p.quick and 20 or nil })
print(classifier)

local fresh, right = observe(1000), 0
for i, label in ipairs((classifier:label(fresh))) do
  if label == fresh:column("regime")[i] then right = right + 1 end
end
print(("%d of %d fresh runs are labelled rightly"):format(right, #fresh))

classifier:plot(p.plot)
classifier.posterior:plot(p.chains_plot)
