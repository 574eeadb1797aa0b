-- The wireless study for many seeds, against the closed form.
local nf = require "nearfield"
local link = dofile(arg[0]:match("^(.*)scripts/bench/") .. "examples/wireless/link.lua")

local p = nf.parameters {
  "Maps where the link's error rate is below 0.001 from 40 runs, and certifies a region at 99%.",
  seeds = { default = 100, min = 1 },
  symmetric = { default = true, help = "declare that the antennas may be exchanged" },
  simulate = { default = true, help = "false draws each count from Poisson's law, which is far quicker" },
}

local BITS, RATE = 1000000, 1e-3
local line = nf.linspace(0, 40, 401)
local grid = nf.grid { line, line }
local is_good = link.exact(grid):le(RATE)

local function drawn(setting)
  local errors = nf.random(setting.seed):poisson(BITS * link.exact(nf.array { { setting.snr1, setting.snr2 } })[1])
  return { bits = BITS, errors = errors, sd = math.sqrt(errors) }
end

local stem = os.tmpname()
local run, rows = p.simulate and link.command(BITS) or drawn, nf.zeros(p.seeds, 3)
for seed = 1, p.seeds do
  local region = nf.sample {
    over = { snr1 = nf.range(0, 40), snr2 = nf.range(0, 40) }, symmetry = p.symmetric and { "snr1", "snr2" } or nil,
    run = run, output = link.log_rate, goal = nf.goal.level(math.log(RATE, 10), { confidence = 0.99 }),
    budget = 40, seed = seed, study = p.simulate and ("%s-%d.study"):format(stem, seed) or nil,
  }.region
  local is_certified = region:contains(grid)
  rows[seed] = { region:chance(grid):gt(0.5):ne(is_good):mean(), (is_certified & ~is_good):any() and 0 or 1,
    (is_certified & is_good):sum() / is_good:sum() }
end
os.execute(("rm -rf '%s' '%s'-*"):format(stem, stem))
if p.simulate then os.remove("alamouti") end

print(("area wrong: median %.3f%%, worst %.3f%%"):format(100 * rows:column(1):median(), 100 * rows:column(1):max()))
print(("certified region holds no unacceptable point in %d of %d seeds"):format(rows:column(2):sum(), p.seeds))
print(("it covers: median %.2f%%, worst %.2f%%"):format(100 * rows:column(3):median(), 100 * rows:column(3):min()))
