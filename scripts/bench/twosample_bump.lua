-- How well the first region holds a narrow bump: 40 events of sd 0.1 at (1, 1, 1, 1), among unit Gaussian ones.
local nf = require "nearfield"

local p = nf.parameters {
  "Finds a bump of 40 events among 20,000 + 20,000, for several seeds.",
  trials = { default = 50, min = 1 },
}

local SIZE, SIGNAL = 20000, 40
local results = nf.zeros(p.trials, 4)
for seed = 1, p.trials do
  local random = nf.random(seed)
  local trial = nf.stack { random:normal(SIZE - SIGNAL, 4), 0.1 * random:normal(SIGNAL, 4) + 1 }
  local region = nf.twosample(random:normal(SIZE, 4), trial, { permutations = 1, seed = seed }):regions()[1]
  if region then
    local held = region.rows:gt(SIZE - SIGNAL):sum()
    results[seed] = { held / SIGNAL, held / region.size, region.purity, region.signal }
  end
end

local is_met = results:column(1):ge(0.8) & results:column(2):ge(0.5)
print(("80%% of the bump at 50%% purity: %d of %d trials"):format(is_met:sum(), p.trials))
print(("medians: share held %.2f, purity %.2f, estimated purity %.2f, estimated signal %.1f")
  :format(table.unpack(results:median("columns"):totable())))
