-- How many runs nf.goal.pockets needs, beside Sobol points and largest variance with the same surrogate and finder.
local nf = require "nearfield"
local lists = require "nearfield.sample.pockets.list"
local surveys = require "nearfield.sample.pockets.survey"
local bank = dofile(arg[0]:gsub("[^/]*$", "") .. "lib/pocket_bank.lua")

local p = nf.parameters {
  "Counts the runs until every pocket is placed within 5% of each range and none is invented, for ten runs on end.",
  seeds = { default = 20, min = 1 },
  first = { default = 1001, help = "the first seed" },
  most = { default = 300, min = 20, help = "a strategy that needs more runs counts as needing this many" },
  only = { default = "", help = "a Lua pattern for the functions' names" },
  strategies = { default = { "sobol", "variance", "pockets" }, choices = { "sobol", "variance", "pockets" } },
  keep = { type = "file", help = "where results are kept, so that a stopped study goes on" },
}

local SETTINGS, REACH, STEADY = { tolerance = 0.05 }, 0.05, 10
-- Past this many runs a fit is dear, so the other strategies are judged only at every fifth run of the ten.
local CLOSELY_JUDGED = 60

--- Each returns a function that gives the next point.
local DESIGNS = {}

function DESIGNS.sobol(problem, sampler, seed)
  local points = nf.sobol(p.most + STEADY, problem.dimension, { seed = seed })
  return function() return points[#sampler.trials + 1] end
end

-- Parameters are estimated again each time that the runs have grown by a quarter.
function DESIGNS.variance(problem, sampler, seed)
  local start, model, fitted = nf.latin(2 * problem.dimension + 4, problem.dimension, { seed = seed }), nil, 0
  return function()
    local view = sampler:view()
    if view.count < #start then return start[view.count + 1] end
    if view.count >= 1.25 * fitted or view.count < 30 then
      model, fitted = surveys.surface(view).model:copy(), view.count
    end
    local points = view:candidates(256)
    local mean, variance = model:predict(points)
    model:add(points:take { variance:argmax() }, { mean[variance:argmax()] })
    return points[variance:argmax()]
  end
end

--- A window with a wrong answer in it is passed over whole.
local function count_design(problem, seed, design)
  local sampler = nf.sampler { over = problem.over, seed = seed }
  local next_point, verdicts = design(problem, sampler, seed), {}
  local function is_right(count)
    while #sampler.trials < count do bank.step(problem, sampler, next_point()) end
    if verdicts[count] == nil then
      local view = sampler:view():earlier(#sampler.trials - count)
      verdicts[count] = view ~= nil and bank.is_right(problem, lists.of_view(view, SETTINGS), REACH)
    end
    return verdicts[count]
  end
  local function first_steady(first, last)
    while first < last do
      local wrong
      for count = first + STEADY, first, first > CLOSELY_JUDGED and -5 or -1 do
        if not wrong and not is_right(count) then wrong = count end
      end
      if not wrong then return first end
      first = wrong + 1
    end
  end
  -- Later on, a stretch of a fifth is searched only if the answer is right at its end.
  local found, first = first_steady(5, CLOSELY_JUDGED), CLOSELY_JUDGED
  while not found and first < p.most do
    local last = math.min(math.floor(first * 1.2) // 8 * 8 + 8, p.most)
    found = (is_right(last) or last < 2 * CLOSELY_JUDGED) and first_steady(first, last)
    first = last
  end
  return { found or p.most, 0, 0, 0, 0 }
end

--- Also counts, at every fifth run, the pockets given 90% or more and those given less, and how many of each are real.
local function count_goal(problem, seed)
  local sampler = nf.sampler { over = problem.over, goal = nf.goal.pockets(), seed = seed, settle = false }
  local row, streak = { 0, 0, 0, 0, 0 }, 0
  while streak <= STEADY and #sampler.trials - streak + 1 < p.most do
    bank.step(problem, sampler)
    local pockets = #sampler.trials >= 5 * problem.dimension and sampler:result().pockets or {}
    streak = bank.is_right(problem, pockets, REACH) and streak + 1 or 0
    for _, pocket in ipairs(#sampler.trials % 5 == 0 and pockets or {}) do
      local column = pocket.probability >= 0.9 and 2 or 4
      row[column] = row[column] + 1
      row[column + 1] = row[column + 1] + (bank.match(problem, pocket, 2 * REACH) and 1 or 0)
    end
  end
  row[1] = #sampler.trials - streak + 1
  return row
end

local kept, file = {}, p.keep and assert(io.open(p.keep, "a+"))
for line in file and file:lines() or function() end do
  local key, numbers = line:match("^(.*)\t(.*)$")
  kept[key] = require("nearfield.io.json").decode(numbers)
end

local function trial(case, strategy, seed)
  local key = table.concat({ case[1], strategy, seed, p.most }, "\t")
  if not kept[key] then
    local problem = case[2](seed)
    kept[key] = DESIGNS[strategy] and count_design(problem, seed, DESIGNS[strategy]) or count_goal(problem, seed)
    if file then file:write(key, "\t[", table.concat(kept[key], ","), "]\n"):flush() end
  end
  return kept[key]
end

local function geometric_mean(values) return math.exp(nf.array(values):log():mean()) end

local ratios, aside, tally = {}, {}, nf.zeros(5)
print(("| Function | %s | Ratio |\n|---|%s"):format(table.concat(p.strategies, " | "), ("---|"):rep(#p.strategies + 1)))
for _, case in ipairs(bank.CASES) do
  local cells, means = { case[1] .. (case.aside and " *" or "") }, {}
  for _, strategy in ipairs(case[1]:find(p.only) and p.strategies or {}) do
    local rows = {}
    for k = 1, p.seeds do rows[k] = trial(case, strategy, p.first + k - 1) end
    local counts, unfinished = nf.array(rows):column(1), nf.array(rows):column(1):ge(p.most):sum()
    means[strategy], tally = geometric_mean(counts), tally + nf.array(rows):sum("columns")
    cells[#cells + 1] = ("%.1f"):format(means[strategy]) .. (unfinished > 0 and (" (%d)"):format(unfinished) or "")
  end
  if means.sobol and means.variance and means.pockets then
    ratios[#ratios + 1] = math.min(means.sobol, means.variance) / means.pockets
    cells[#cells + 1], aside[#aside + 1] = ("%.2f"):format(ratios[#ratios]), case.aside and ratios[#ratios] or nil
  end
  if next(means) then print("| " .. table.concat(cells, " | ") .. " |") end
end
if ratios[1] then print(("\nGeometric mean of the ratios: %.2f"):format(geometric_mean(ratios))) end
if aside[1] then print(("Of those kept aside (*): %.2f"):format(geometric_mean(aside))) end
print(("Real, of pockets given 90%% or more: %d of %d; of those given less: %d of %d"):format(tally[3], tally[2],
  tally[5], tally[4]))
