-- How often a small budget is enough for the pocket function, whose domain is shifted by up to 0.2 for each seed.
local nf = require "nearfield"
local bank = dofile(arg[0]:gsub("[^/]*$", "") .. "lib/pocket_bank.lua")

local p = nf.parameters {
  "Counts the seeds in which all four pockets are placed within 10% of each range, and none is invented.",
  seeds = { default = 20, min = 1 },
  first = { default = 1001, help = "the first seed" },
  budget = { default = 32, min = 1 },
  start = { type = "integer", help = "the size of a Latin design to start from, in place of the goal's" },
}

local right, sobol_right, started = 0, 0, os.clock()
for seed = p.first, p.first + p.seeds - 1 do
  local problem = bank.CASES[1][2](seed)
  local function is_right(points)
    local sampler = nf.sampler { over = problem.over, goal = nf.goal.pockets(), budget = p.budget, seed = seed,
      start = p.start }
    for k = 1, p.budget do bank.step(problem, sampler, points and points[k]) end
    return bank.is_right(problem, sampler:result().pockets, 0.1) and 1 or 0
  end
  right, sobol_right = right + is_right(), sobol_right + is_right(nf.sobol(p.budget, 2, { seed = seed }))
end
print(("From %d runs: right in %d of %d seeds; Sobol points in %d"):format(p.budget, right, p.seeds, sobol_right))
print(("Processor time for a pick: %.1f ms"):format(1000 * (os.clock() - started) / p.seeds / p.budget))
