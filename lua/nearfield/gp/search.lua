--- The search for the best kernel and parameters: a scan, a climb, and a walk along the kernels by smoothness.
local collections = require "nearfield.collections"
local misfit = require "nearfield.gp.misfit"
local problem = require "nearfield.gp.problem"

local search = {}

--- A smooth part plus a rougher one, each with its own lengths.
search.BLEND = "gaussian + matern52"

-- What noise, and each further parameter of the blend, must add to the log-likelihood to be believed.
local NOISE_PRICE, PARAMETER_PRICE = 2, 0.7
-- On a few sites the Gaussian kernel can fit by luck, and is then far too sure. Its price is this over their number.
local GAUSSIAN_PRICE = 30
-- The kernels rougher than Matérn 5/2 can mimic noise, and must not get it for nothing.
local ROUGH_PRICE = 1.5
-- A fit without noise gets a climb of its own if it starts no further below the bar than this.
local EXACT_REACH = 30
-- A site with this share of the squared errors is lonely, and a rougher kernel must cut the error to this share.
local LONELY_SHARE, GAP_GAIN = 0.3, 0.6
local MOST_STEPS, SITES_PER_BLEND_PARAMETER, THOROUGH_SITES = 60, 3, 190

-- From smooth to rough, each with the length that gives about the same correlations as the others.
local LADDER = { "gaussian", "matern52", "matern32", "exponential" }
local RUNG = { gaussian = 1, matern52 = 2, matern32 = 3, exponential = 4 }
local LENGTH = { gaussian = 0.5, matern52 = 1, matern32 = 1.5, exponential = 2.5 }

--- The sites that a search works on, and how closely.
---@class nearfield.Stage
---@field context nearfield.FitContext
---@field sites nearfield.Sites
---@field conditioning? nearfield.Array
---@field tolerance number

--- The name and form of a kernel that `search.variant` made.
---@param terms nearfield.KernelTerm[]
---@return string name, string form
function search.name_of(terms)
  local part = terms[#terms].parts[1]
  return #terms > 1 and search.BLEND or part.kernel, part.form
end

---@param peak nearfield.Peak
---@return string name, string form
local function name_of(peak)
  return search.name_of(peak.problem.layout.terms)
end

--- The recipe's terms, with another shape and form where the recipe leaves those open.
---@param recipe nearfield.KrigingRecipe
---@param name string
---@param form string
---@return nearfield.KernelTerm[]
function search.variant(recipe, name, form)
  if not recipe.chooses_kernel then return recipe.terms end
  local terms = {}
  for shape in name:gmatch("%w+") do
    local part = collections.merged(recipe.terms[1].parts[1])
    part.kernel, part.form = shape, recipe.chooses_form and form or part.form
    terms[#terms + 1] = { variance = recipe.terms[1].variance, parts = { part } }
  end
  return terms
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

---@param posed nearfield.Problem
---@return number
local function price_of(posed)
  local terms = posed.layout.terms
  local name = posed.context.recipe.chooses_kernel and terms[1].parts[1].kernel
  if name ~= "gaussian" then return name and name ~= "matern52" and ROUGH_PRICE or 0 end
  local count = #posed.process.values
  -- The rows of a grid repeat one piece of evidence about what lies between its lines.
  local lines = math.min(posed.context.grid_lines or count, count)
  local further = terms[2] and #terms[2].parts[1].lengths + 1 or 0
  return (GAUSSIAN_PRICE / lines + PARAMETER_PRICE * further) * count / lines
end

--- Climbs from the best of the starts, and then asks whether the noise is worth its price.
--- Returns the better of that peak and the rival.
---@param stage nearfield.Stage
---@param posed nearfield.Problem
---@param starts number[][]
---@param rival? nearfield.Peak
---@return nearfield.Peak
local function settle(stage, posed, starts, rival)
  local price = price_of(posed)
  local how = { steps = MOST_STEPS, tolerance = stage.tolerance, rival = rival and rival.score + price or -math.huge }
  if posed.context.recipe.chooses_kernel and posed.layout.terms[2] then
    -- On many sites the blend creeps along ridges, where its predictions no longer change.
    how.tolerance = how.tolerance + math.min(4, (#stage.sites.values / 500) ^ 2)
  end
  local peak = posed:climb(best_start(posed, starts), how)
  local is_optional = stage.context.noise_is_optional
  peak.score = peak.reached - price - (is_optional and NOISE_PRICE or 0)
  if is_optional and peak.reached > how.rival then
    local exact = posed:climb(peak.values, { is_exact = true })
    how.rival, how.is_exact = math.max(peak.reached - NOISE_PRICE, how.rival), true
    if exact.reached < peak.reached - stage.tolerance and exact.reached > how.rival - EXACT_REACH then
      exact = posed:climb(peak.values, how)
    end
    exact.score = exact.reached - price
    peak = exact.score >= peak.score and exact or peak
  end
  local name, form = name_of(peak)
  if form == "product" or not stage.context.recipe.chooses_form then stage.context.peaks[name] = peak end
  return rival and rival.score >= peak.score and rival or peak
end

--- Starts that assume nothing: one length for all columns, from short to long, with little noise or much.
---@param posed nearfield.Problem
---@return number[][] quiet, number[][] noisy
local function cold_starts(posed)
  local quiet, noisy, dimension = {}, {}, #posed.layout.terms[1].parts[1].columns
  local shortest = math.min(0.15, 2 / (#posed.process.values) ^ (1 / dimension))
  for k, stretch in ipairs { shortest, math.sqrt(shortest), 1, 4 } do
    quiet[k] = posed:start(nil, stretch * math.sqrt(dimension), 1e-6)
    if k < 4 and not (posed.context.noise and posed.context.recipe.nugget) then
      noisy[k] = posed:start(nil, stretch * math.sqrt(dimension), 0.1)
    end
  end
  return quiet, noisy
end

--- Starts near a peak: with its own noise, and with enough that the climb can find more.
---@param posed nearfield.Problem
---@param from { values: number[], scale: number }
---@param stretch number
---@param starts? number[][] to add to
---@return number[][]
local function warm_starts(posed, from, stretch, starts)
  starts = starts or {}
  starts[#starts + 1] = posed:start(from, stretch)
  local variance = from.values[1] * from.scale
  for _, share in ipairs(posed.context.noise and {} or { 1e-3, 1e-7 }) do
    local noise = share * posed.context.spread
    if from.values[#from.values] * from.scale < 0.1 * noise then
      starts[#starts + 1] = posed:start(from, stretch, noise / variance)
    end
  end
  return starts
end

---@param stage nearfield.Stage
---@param best nearfield.Peak
---@param name string
---@param form string
---@return nearfield.Peak
local function challenge(stage, best, name, form)
  local posed, stretch = pose(stage, name, form), LENGTH[name] / LENGTH[name_of(best)]
  local starts = warm_starts(posed, best, stretch)
  if name == "gaussian" then starts[#starts + 1] = posed:start(best, stretch / 3) end
  return settle(stage, posed, starts, best)
end

--- A start for the blend, from the peaks of its two kernels.
---@param posed nearfield.Problem
---@param share number of the Matérn's variance
---@param stretches number[] of each kernel's lengths
---@return number[]
local function blend_start(posed, share, stretches)
  local smooth, rough = posed.context.peaks.gaussian, posed.context.peaks.matern52
  local count = #posed.layout.slots - #rough.values
  local values = table.move(rough.values, 1, #rough.values, count + 1, { table.unpack(smooth.values, 1, count) })
  for i, slot in ipairs(posed.layout.slots) do
    values[i] = values[i] * (slot.columns and stretches[slot.term] or i > count and rough.scale / smooth.scale or 1)
  end
  values[count + 1] = values[count + 1] * share
  return posed:start({ values = values }, 1)
end

--- The blend has two kinds of peak: the Matérn may carry the broad shape, or what the Gaussian leaves over.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
local function challenge_with_blend(stage, best)
  local peaks, count = stage.context.peaks, #stage.sites.values
  if not (peaks.gaussian and peaks.matern52) or stage.context.recipe.terms[1].variance
    or count < SITES_PER_BLEND_PARAMETER * 2 * (#best.values - 1) then
    return best
  end
  local posed, starts = pose(stage, search.BLEND, select(2, name_of(peaks.matern52))), {}
  best = settle(stage, posed, { blend_start(posed, 1, { 0.7, 3 }) }, best)
  if count > THOROUGH_SITES then return best end
  for k, share in ipairs { 0.5, 1e-2, 1e-4 } do starts[k] = blend_start(posed, share, { 1, 1 }) end
  return settle(stage, posed, starts, best)
end

--- Crowded sites can make a smooth kernel the likeliest, though it is far off at the lonely ones.
--- If one site holds much of the leave-one-out error, a rougher kernel that cuts that error takes over.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
local function mind_gaps(stage, best)
  local rough = stage.context.peaks.matern52
  if not rough or problem.has_noise(best) or (RUNG[name_of(best)] or 1) > RUNG.matern52 then return best end
  local misses = misfit.misses(stage, best)
  local bar = GAP_GAIN * misses:norm()
  if misses:max() ^ 2 < LONELY_SHARE * misses:norm() ^ 2 then return best end
  local posed = pose(stage, "matern32", select(2, name_of(rough)))
  for _, peak in ipairs { rough, settle(stage, posed, { posed:start(rough, LENGTH.matern32) }) } do
    local size = misfit.misses(stage, peak):norm()
    if size < bar then best, bar = peak, size end
  end
  return best
end

--- Walks along the ladder for as long as that gains, and then tries the other form and the blend.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
function search.choose(stage, best)
  local recipe, first = stage.context.recipe, best
  if not recipe.chooses_kernel or name_of(best) == search.BLEND then return best end
  for direction = -1, 1, 2 do
    repeat
      local before, name, form = best, name_of(best)
      local next_name = LADDER[RUNG[name] + direction]
      best = next_name and challenge(stage, best, next_name, form) or best
    until best == before
    if best ~= first then break end
  end
  local name, form = name_of(best)
  if recipe.chooses_form and recipe.columns.dimension > 1 and name ~= "gaussian" then
    best = challenge(stage, best, name, form == "product" and "radial" or "product")
  end
  return mind_gaps(stage, challenge_with_blend(stage, best))
end

--- The peak of the recipe's first kernel, from scratch.
---@param stage nearfield.Stage
---@return nearfield.Peak
function search.from_scratch(stage)
  local posed = pose(stage, "matern52", "product")
  if not posed:is_open() then return posed:climb(posed:start(nil, 1), {}) end
  local quiet, noisy = cold_starts(posed)
  -- Other kernels will follow, and each is a fresh start.
  if stage.context.recipe.chooses_kernel then
    return settle(stage, posed, table.move(noisy, 1, #noisy, #quiet + 1, quiet))
  end
  local peak = settle(stage, posed, quiet)
  return noisy[1] and settle(stage, posed, noisy, peak) or peak
end

--- What passed for noise on fewer sites, or from a longer start, may be structure on a shorter scale.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
function search.finer(stage, best)
  if stage.context.noise or not problem.has_noise(best) then return best end
  local posed = pose(stage, "matern52", "product")
  local _, noisy = cold_starts(posed)
  best = settle(stage, posed, { noisy[1] }, best)
  return settle(stage, posed, { noisy[2] }, best)
end

--- The walk along the ladder can stop at a smooth kernel whose noise soaks up what a rougher one would explain.
--- So rough kernels get a climb without noise. If one wins, the rest of the fit has no noise either.
---@param stage nearfield.Stage
---@param best nearfield.Peak
---@return nearfield.Peak
function search.doubt_noise(stage, best)
  local context, recipe = stage.context, stage.context.recipe
  if not (context.noise_is_optional and problem.has_noise(best)) then return best end
  local from, winner = recipe.chooses_kernel and context.peaks.matern52 or best, nil
  local how = { steps = MOST_STEPS, tolerance = stage.tolerance, is_exact = true, rival = best.score - EXACT_REACH }
  for _, name in ipairs(recipe.chooses_kernel and { "matern32", "exponential" } or { (name_of(best)) }) do
    local posed = pose(stage, name, recipe.columns.dimension > 1 and "radial" or "product")
    local exact = posed:climb(posed:start(from, 1), how)
    exact.score = exact.reached - price_of(posed)
    if (not winner or exact.score > winner.score)
      and (exact.score > best.score or misfit.refutes_noise(stage, best, exact)) then
      winner = exact
    end
  end
  if winner then context.noise, context.noise_is_optional = 0.0, false end
  return winner or best
end

--- The peak near one that was found on other sites.
---@param stage nearfield.Stage
---@param from nearfield.Peak
---@return nearfield.Peak
function search.again(stage, from)
  local posed = pose(stage, name_of(from))
  return settle(stage, posed, warm_starts(posed, from, 1))
end

return search
