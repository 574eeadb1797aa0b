--- The search for the best kernel and parameters: a scan, a climb, and a walk along the kernels by smoothness.
local problem = require "nearfield.gp.problem"

local search = {}

-- Noise must raise the log-likelihood by this much to be believed.
local NOISE_PRICE = 1.5
local MOST_STEPS = 60

-- From smooth to rough, each with the length that gives about the same correlations as the others.
local LADDER = { "gaussian", "matern52", "matern32", "exponential" }
local RUNG = { gaussian = 1, matern52 = 2, matern32 = 3, exponential = 4 }
local LENGTH = { gaussian = 0.5, matern52 = 1, matern32 = 1.5, exponential = 2.5 }
-- The Gaussian kernel is overconfident where it is wrong, so it must win by a margin.
local PRICE = { gaussian = 0, exponential = 0 }

--- The sites that a search works on, and how closely.
---@class nearfield.Stage
---@field context nearfield.FitContext
---@field sites nearfield.Sites
---@field conditioning? nearfield.Array
---@field tolerance number

---@param peak nearfield.Peak
---@return nearfield.KernelPart
local function part_of(peak)
  return peak.problem.layout.terms[1].parts[1]
end

--- The recipe's terms, with another shape and form where the recipe leaves those open.
---@param recipe nearfield.KrigingRecipe
---@param name string
---@param form string
---@return nearfield.KernelTerm[]
function search.variant(recipe, name, form)
  if not recipe.chooses_kernel then return recipe.terms end
  local term, part = recipe.terms[1], {}
  for key, value in pairs(term.parts[1]) do part[key] = value end
  part.kernel, part.form = name, recipe.chooses_form and form or part.form
  return { { variance = term.variance, parts = { part } } }
end

---@param stage nearfield.Stage
---@param name string
---@param form string
---@return nearfield.Problem
local function pose(stage, name, form)
  return problem.new(stage.context, search.variant(stage.context.recipe, name, form), stage.sites, stage.conditioning)
end

---@param posed nearfield.Problem
---@param starts number[][]
---@return number[]
local function best_start(posed, starts)
  if #starts == 1 then return starts[1] end
  local best
  for _, values in ipairs(starts) do
    local peak = posed:climb(values, {})
    if not best or peak.reached > best.reached then best = peak end
  end
  return best.values
end

--- Climbs from the best of the starts, and then asks whether the noise is worth its price.
---@param stage nearfield.Stage
---@param posed nearfield.Problem
---@param starts number[][]
---@param rival? nearfield.Peak
---@return nearfield.Peak
local function settle(stage, posed, starts, rival)
  local price = PRICE[posed.layout.terms[1].parts[1].kernel] or 0
  local how = { steps = MOST_STEPS, tolerance = stage.tolerance, rival = rival and rival.score + price }
  local peak = posed:climb(best_start(posed, starts), how)
  peak.score = peak.reached - price
  if not stage.context.noise_is_optional then return peak end
  local bar = math.max(peak.reached - NOISE_PRICE, how.rival or -math.huge)
  peak.score = peak.score - NOISE_PRICE
  if peak.reached < bar then return peak end
  local exact = posed:climb(peak.values, { is_exact = true })
  if exact.reached < peak.reached - stage.tolerance and exact.reached > bar - 30 then
    exact = posed:climb(peak.values, { steps = MOST_STEPS, tolerance = stage.tolerance, rival = bar, is_exact = true })
  end
  exact.score = exact.reached - price
  return exact.score >= peak.score and exact or peak
end

--- Starts that assume nothing: one length for all columns, from short to long, with little noise or much.
---@param posed nearfield.Problem
---@return number[][]
local function cold_starts(posed)
  local starts, widening = {}, math.sqrt(#posed.layout.terms[1].parts[1].columns)
  local count = #posed.process.values
  local shortest = math.min(0.15, 2 / count ^ (1 / widening ^ 2))
  for _, stretch in ipairs { shortest, math.sqrt(shortest), 1, 4 } do
    starts[#starts + 1] = posed:start(nil, stretch * widening, 1e-6)
    if not posed.context.noise or posed.context.recipe.nugget == false then
      starts[#starts + 1] = posed:start(nil, stretch * widening, 0.1 / math.max(1, stretch) ^ 3)
    end
  end
  return starts
end

--- Starts near a peak: its own noise, and enough that the climb can find more.
---@param posed nearfield.Problem
---@param from nearfield.Peak
---@param stretches number[]
---@return number[][]
local function warm_starts(posed, from, stretches)
  local starts, context = {}, posed.context
  local some = 1e-3 * context.spread / (from.values[1] * from.scale)
  for _, stretch in ipairs(stretches) do
    starts[#starts + 1] = posed:start(from, stretch)
    if not context.noise and from.values[#from.values] < 0.1 * some * from.values[1] then
      starts[#starts + 1] = posed:start(from, stretch, some)
      starts[#starts + 1] = posed:start(from, stretch, some * 1e-4)
    end
  end
  return starts
end

--- Tries another kernel from the best peak so far, and returns the better of the two.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@param name string
---@param form string
---@return nearfield.Peak
local function challenge(stage, best, name, form)
  local posed, stretch = pose(stage, name, form), LENGTH[name] / LENGTH[part_of(best).kernel]
  local starts = warm_starts(posed, best, name == "gaussian" and { stretch, stretch / 3 } or { stretch })
  local peak = settle(stage, posed, starts, best)
  return peak.score > best.score and peak or best
end

--- Walks along the ladder for as long as that gains, and then tries the other form.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
function search.choose(stage, best)
  local recipe = stage.context.recipe
  if not recipe.chooses_kernel then return best end
  local first = best
  for _, direction in ipairs { -1, 1 } do
    local tried = first
    while best == tried and LADDER[RUNG[part_of(best).kernel] + direction] do
      tried = challenge(stage, best, LADDER[RUNG[part_of(best).kernel] + direction], part_of(best).form)
      if tried == best then break end
      best = tried
    end
  end
  local part = part_of(best)
  if not recipe.chooses_form or #part.columns == 1 or part.kernel == "gaussian" then return best end
  return challenge(stage, best, part.kernel, part.form == "product" and "radial" or "product")
end

--- The peak of the recipe's first kernel, from scratch.
---@param stage nearfield.Stage
---@return nearfield.Peak
function search.from_scratch(stage)
  local posed = pose(stage, "matern52", "product")
  if not posed:is_open() then return posed:climb(posed:start(nil, 1), {}) end
  return settle(stage, posed, cold_starts(posed))
end

--- The peak near one that was found on other sites.
---@param stage nearfield.Stage
---@param from nearfield.Peak
---@return nearfield.Peak
function search.again(stage, from)
  local posed = pose(stage, part_of(from).kernel, part_of(from).form)
  return settle(stage, posed, warm_starts(posed, from, { 1 }))
end

return search
