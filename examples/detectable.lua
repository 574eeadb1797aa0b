-- Which settings of a simulator can the two-sample test tell from a benchmark? Each run simulates events and tests
-- them, and adaptive sampling spends the runs on the border.
local nf = require "nearfield"

local p = nf.parameters {
  "Maps where a bump on a smooth background shows at three standard deviations.",
  budget = { default = 80, min = 10, help = "settings to simulate and test" },
  events = { default = 4000, min = 200, help = "in each sample" },
  seed = 1,
  quick = false,
  plot = "detectable.png",
}

local events, THRESHOLD = p.quick and 1000 or p.events, 3

-- Unit Gaussian events in the plane, of which a share lies in a bump at (1, 1).
local function simulate(share, width, random)
  local signal = math.floor(share * events + 0.5)
  return nf.stack { random:normal(events - signal, 2), 1 + width * random:normal(signal, 2) }
end

local function test(setting)
  local random = nf.random(setting.seed)
  local result = nf.twosample(random:normal(events, 2), simulate(setting.share, setting.width, random),
    { k = 20, permutations = 200, seed = setting.seed })
  return { standardized = result.standardized, p = result.p }
end

local found = nf.sample {
  over = { share = nf.logrange(0.003, 0.3), width = nf.logrange(0.02, 1) },
  run = test,
  -- The statistic runs from about 0 into the hundreds. This keeps it gentle, and leaves it much as it is near 3.
  output = function(run) return math.log(math.max(run.standardized, -3) + 8) end,
  noise = "estimate",
  goal = nf.goal.level(math.log(THRESHOLD + 8), { side = "above" }),
  budget = p.quick and 20 or p.budget, seed = p.seed,
}
print(found)

-- The least share that shows at each width, and a check of it with fresh samples.
local shares, rows = 0.003 * 100 ^ nf.linspace(0, 1, 400), {}
for _, width in ipairs(p.quick and { 0.1 } or { 0.03, 0.1, 0.3, 0.9 }) do
  local line = nf.beside { shares, nf.full(width, #shares) }
  local border = shares[found.region:chance(line):gt(0.5)][1]
  if border then
    local again = nf.sweep { over = { share = border, width = width }, replicates = p.quick and 2 or 20, run = test }
    rows[#rows + 1] = { width = width, border = border, certified = shares[found.region:contains(line)][1],
      check = again:column("standardized"):mean() }
  end
end
if rows[1] then print(nf.frame(rows)) end

found:plot().figures[1]:set { colorlabel = "log(standardized + 8)", xlabel = "share of the events in the bump",
  ylabel = "width of the bump" }:save(p.plot)
