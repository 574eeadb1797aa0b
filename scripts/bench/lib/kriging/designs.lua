--- Writes the jobs of the accuracy study into a folder, each with the truth at its queries.
local disk = require "nearfield.io.disk"
local nf = require "nearfield"

local folder, DESIGNS, QUERIES = arg[1], 20, 1000
local all = nf.functions

local CASES = {
  { "branin", all.branin, sites = 30 },
  { "camel", all.camel, sites = 40 },
  { "hartmann 3", all.hartmann:with { dimension = 3 }, sites = 50 },
  { "hartmann 6", all.hartmann, sites = 100 },
  { "borehole", all.borehole, sites = 80 },
  { "ishigami", all.ishigami, sites = 100 },
  { "friedman, 3 idle", all.friedman, sites = 80, idle = 3 },
  { "wells, 2 idle", all.wells, sites = 80, idle = 2 },
  { "four-branch", all.four_branch, sites = 80 },
  { "pocket", all.pocket, sites = 80 },
  { "ackley", all.ackley, sites = 100 },
  { "noisy branin", all.branin, sites = 80, noise = 5 },
  { "noisy friedman, 5 idle", all.friedman, sites = 120, idle = 5, noise = 1 },
}

---@param random nearfield.Random
---@param count integer
---@param dimension integer
---@return nearfield.Array
local function latin_hypercube(random, count, dimension)
  local columns = {}
  for j = 1, dimension do columns[j] = (random:permutation(count) - random:uniform(count)) / count end
  return nf.beside(columns)
end

for _, case in ipairs(CASES) do
  local f = case[2]
  local active = nf.sequence(f.dimension):totable()
  local function sample(unit)
    local x = f:scale(unit:columns(active))
    return nf.beside { x, case.idle and unit:columns(nf.sequence(#active + 1, #active + case.idle):totable()) }, f(x)
  end
  for design = 1, DESIGNS do
    local random, dimension = nf.random { seed = design, stream = case[1] }, f.dimension + (case.idle or 0)
    local x, y = sample(latin_hypercube(random, case.sites, dimension))
    local q, truth = sample(random:uniform(QUERIES, dimension))
    y = y + (case.noise or 0) * random:normal(#y)
    local job = ("%s/%s, Latin %d/%d/"):format(folder, case[1], case.sites, design)
    disk.mkdir(job, "designs")
    for name, values in pairs { x = x, y = y, q = q, truth = truth } do nf.write(job .. name .. ".npy", values) end
  end
end
