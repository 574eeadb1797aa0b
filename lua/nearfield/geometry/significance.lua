--- Which local minima stand out from rounding, from noise, and from the gaps between the points.
local arrays = require "nearfield.data.array"
local native = require "nearfield.native.geometry"
local summary = require "nearfield.summary"

local significance = {}

-- Shares of the largest value, and the median size of a standard normal value.
local ROUNDING, MEDIAN_SIZE = 2 ^ -50, 0.6745
-- Noise leaves most of its minima shallower than this many standard deviations.
local SHALLOW = 2
-- A local noise level is less certain than the common one, and replaces it only beyond these ratios.
local LOUDER, QUIETER, LOCAL_MARGIN = 1.6, 0.25, 1.2
-- The roundness of a bottom that a valley, and that noise, seldom gives.
local ROUND, CLEANLY_ROUND = 3, 5
-- A pocket must be this many times as deep as the dip at its pass; less so if its bottom is round.
local DIP_MARGIN, ROUND_SHARE = 2, 0.4
-- A pool this many times as deep as the rise to its bottom's neighbours is too wide to be a piece of a floor.
local RISE_MARGIN = 1.5
local MOST_RESIDUALS, MOST_BOTTOMS, MOST_TRIED = 30011, 200, 24
local FEWEST_FOR_NOISE, FEWEST_FOR_STEPS = 20, 100
-- An outlier leaves this share of its depth in the residual. It takes more of them to doubt a clean field.
local SHARP, FEWEST_SPIKES, FEWEST_CLEAN_SPIKES, MOST_IN_SPIKE = 0.3, 2, 6, 2
-- The share of the deepest pit by which a pool is lowered, to see whether more than an outlier stays under water.
local SPIKE_MARGIN = 0.8
-- Among rounded values, a pool one step deep is a pocket only if it is this wide and the steps are this few.
local WIDE_POOL, FEW_STEPS = 9, 16
-- Two splines have found the same floor within this share of their radius.
local SAME_FLOOR = 0.25
-- The share of round or firm bottoms that shows a field to be clean.
local CLEAN_SHARE = 0.35
local MOST_FOR_SPLINES = 8
local DIP, RISE, ROUNDNESS = 1, 2, 3

---@class nearfield.Minima
---@field who string
---@field sampled nearfield.Sampling
---@field values nearfield.Array
---@field links nearfield.Lists
---@field bottoms nearfield.Array
---@field depths nearfield.Array their persistence
---@field passes nearfield.Array
---@field peaks? boolean whether the values were turned over
---@field residuals? nearfield.Array

---@param values nearfield.Array
---@param most integer
---@return nearfield.Array
local function thinned(values, most)
  return values:slice(1, -1, #values // most | 1)
end

---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param read function `native.survey` or `native.settle`
---@return nearfield.Array
local function at_bottoms(minima, chosen, read)
  return read(minima.who, minima.sampled, minima.values, minima.bottoms:take(chosen):as_column():columns { 1, 1, 1 })
end

---@param minima nearfield.Minima
---@return boolean
local function takes_splines(minima)
  return not minima.sampled.lattice and select(2, minima.sampled.points:shape()) <= MOST_FOR_SPLINES
end

--- Where a spline is lowest near each of some minima, and whether that is a firm floor, deeper than the spline errs.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@return nearfield.Array floors each a place, the spline's radius and its error
---@return nearfield.Array
local function settle(minima, chosen)
  local floors = at_bottoms(minima, chosen, native.settle)
  local errors = floors:column((select(2, floors:shape())))
  return floors, floors:column(1):isfinite() & minima.depths:take(chosen):gt(errors)
end

--- How many points each pool holds, up to about a hundred, when its water is a margin below its pass.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param margin number|nearfield.Array
---@return nearfield.Array
local function pool_sizes(minima, chosen, margin)
  local bottoms = minima.bottoms:take(chosen)
  return native.around(minima.who, minima.links, minima.values, bottoms,
    minima.values:take(bottoms) + minima.depths:take(chosen) - margin)
end

--- The size of the noise that would explain each point's roughness, and the typical size.
---@param minima nearfield.Minima
---@return nearfield.Array
---@return number
local function roughness(minima)
  minima.residuals = minima.residuals or native.residuals(minima.who, minima.sampled, minima.values)
  local sample = thinned(minima.residuals, MOST_RESIDUALS)
  sample = sample:take(sample:isfinite())
  return minima.residuals, #sample > 0 and sample:median() / MEDIAN_SIZE or 0
end

--- The noise level around each of some minima, and overall.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@return nearfield.Array
---@return number
local function estimate_noise(minima, chosen)
  local residuals, common = roughness(minima)
  -- Most pits are shallow and visibly noisy, and need no closer look.
  local bottoms, around = minima.bottoms:take(chosen), arrays.full(common + 0.0, #chosen)
  local unsure = (minima.depths:take(chosen):ge(SHALLOW * common) | residuals:take(bottoms):lt(common / 2)):find()
  around:put(unsure, native.around(minima.who, minima.links, residuals, bottoms:take(unsure)) / MEDIAN_SIZE)
  return (around:gt(LOUDER * common) | around:lt(QUIETER * common)):choose(around * LOCAL_MARGIN, common), common
end

--- The deepest pit that noise digs among so many minima, in standard deviations. On a line its pass is as high as
--- its bottom is low; elsewhere there is a way round.
---@param count number
---@param dimension integer
---@return number
local function deepest_pit(count, dimension)
  local extreme = math.sqrt(2 * math.log(30 * math.max(count, 1)))
  return extreme + (dimension == 1 and extreme or 0.8)
end

--- The deepest pit that noise could dig at each of the chosen minima, and its level; nothing for a clean field. One
--- that is sampled coarsely is rough too, but its minima are round or deep.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param given number?
---@return nearfield.Array?
---@return number?
local function find_limits(minima, chosen, given)
  local levels, common = arrays.full(given or 0, #chosen), given
  if not given then
    local roundness = at_bottoms(minima, thinned(chosen, MOST_BOTTOMS), native.survey):column(ROUNDNESS)
    if roundness:gt(CLEANLY_ROUND):mean() >= CLEAN_SHARE then return nil end
    levels, common = estimate_noise(minima, chosen)
  end
  local shallow = minima.depths:take(chosen):lt(SHALLOW * levels):sum()
  if not given and shallow < #chosen / 4 then return nil end
  if not given and takes_splines(minima) then
    if select(2, settle(minima, thinned(chosen, MOST_TRIED))):mean() >= CLEAN_SHARE then return nil end
  end
  return deepest_pit(shallow, select(2, minima.sampled.points:shape())) * levels, common
end

--- Which of the chosen minima owe their depth to a point or two that stand out, if there are several such.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param limits nearfield.Array? the deepest pit of ordinary noise at each
---@return nearfield.Array
local function find_spikes(minima, chosen, limits)
  local fewest = limits and FEWEST_SPIKES or FEWEST_CLEAN_SPIKES
  local is_spike = pool_sizes(minima, chosen, limits and limits * SPIKE_MARGIN or 0):le(MOST_IN_SPIKE)
  if is_spike:sum() >= fewest then
    local residuals, common = roughness(minima)
    local at_bottom = residuals:take(minima.bottoms:take(chosen))
    is_spike = is_spike & at_bottom:gt((SHARP * minima.depths:take(chosen)):maximum(limits and 0 or 5 * common))
  end
  return is_spike & (is_spike:sum() >= fewest)
end

--- Which of the chosen minima are one step deep among values that were rounded or counted, and may be no more.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@return nearfield.Array?
local function find_steps(minima, chosen)
  local depths = minima.depths:take(chosen)
  local step, sample = depths:min(), thinned(minima.values, FEWEST_FOR_STEPS * 4)
  local steps = (sample - sample:min()) / step
  if steps:max() > 1e6 or (steps - steps:round()):abs():max() > 1e-3 then return nil end
  return depths:lt(1.5 * step) & (pool_sizes(minima, chosen, step / 2):lt(WIDE_POOL) | (steps:max() > FEW_STEPS))
end

--- Which of the chosen minima may drain along a floor that runs between the points.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param noise number
---@return nearfield.Array
local function find_leaks(minima, chosen, noise)
  local at_pass = native.survey(minima.who, minima.sampled, minima.values, minima.passes:take(chosen)):column(DIP)
  local bottom = at_bottoms(minima, chosen, native.survey)
  local doubt = (DIP_MARGIN * at_pass):maximum(bottom:column(DIP))
  doubt = doubt:minimum(RISE_MARGIN * bottom:column(RISE))
  doubt = doubt * bottom:column(ROUNDNESS):gt(ROUND):choose(ROUND_SHARE, 1)
  return minima.depths:take(chosen):le(doubt + SHALLOW * noise)
end

--- Which of some doubtful minima lie at a floor of their own, where a spline through their neighbours is lowest.
---@param minima nearfield.Minima
---@param doubtful nearfield.Array
---@param sure nearfield.Array
---@return nearfield.Array
local function find_floors(minima, doubtful, sure)
  local floors, is_own = settle(minima, doubtful)
  if not is_own:any() then return is_own end
  local sampled, width = minima.sampled, select(2, floors:shape())
  local others = at_bottoms(minima, sure, native.settle)
  local axes, candidates = arrays.sequence(width - 2), is_own:find()
  candidates = candidates:take(doubtful:take(candidates):order())
  -- Each floor goes to the first to reach it: a sure minimum, or else the lowest.
  local places = arrays.stack { others:column(1):isfinite():as_column():choose(others:columns(axes),
    sampled.points:take(minima.bottoms:take(sure))), floors:take(candidates):columns(axes) }
  local nearest, distances = require("nearfield").knn(places,
    { k = math.min(#places - 1, 8), period = sampled.periods })
  local own = arrays.sequence(#sure + 1, #places)
  local is_taken = nearest:take(own):lt(own:as_column())
    & distances:take(own):lt(SAME_FLOOR * floors:take(candidates):columns { width - 1 })
  is_own:put(candidates, ~is_taken:any("rows"))
  return is_own
end

---@param minima nearfield.Minima
---@param noise number? its standard deviation, if known
---@return nearfield.Array keep
---@return string[] notes
function significance.choose(minima, noise)
  local values, notes = minima.values, {}
  local keep = minima.depths:gt(ROUNDING * math.max(values:max(), -values:min()))
  local open = (keep & minima.depths:isfinite()):find()
  -- In order of row, the searches around them find more in the cache.
  open = open:take(minima.bottoms:take(open):order())
  ---@param mask nearfield.Array?
  ---@param reason string
  local function merge(mask, reason)
    if not (mask and mask:any()) then return end
    keep:put(open:take(mask), false)
    local count = minima.peaks and summary.count(mask:sum(), "peak") or summary.count(mask:sum(), "minimum", "minima")
    table.insert(notes, ("merged %s %s"):format(count, reason))
    open = open:take(~mask --[[@as nearfield.Array]])
  end
  local given, limits = noise, nil
  if #open > 0 and given ~= 0 and (given or #values >= FEWEST_FOR_NOISE) then
    limits, noise = find_limits(minima, open, given)
    local steps = not given and #values >= FEWEST_FOR_STEPS and find_steps(minima, open) or nil
    if limits then
      local is_pit = minima.depths:take(open):lt(limits)
      if steps then is_pit, steps = is_pit | steps, nil end
      limits = limits:take(~is_pit)
      merge(is_pit, ("no deeper than noise of about %.2g explains"):format(noise))
    end
    merge(steps, "only one step deep, among rounded values")
    if not given and #open > 0 then merge(find_spikes(minima, open, limits), "at outliers") end
  end
  if #open == 0 then return keep, notes end
  local leaks = find_leaks(minima, open, noise or 0)
  if leaks:any() and not limits and takes_splines(minima) then
    local sure = keep:copy()
    sure:put(open:take(leaks), false)
    leaks:put(leaks:find(), ~find_floors(minima, open:take(leaks), sure:find()))
  end
  merge(leaks, "that may drain between the points")
  return keep, notes
end

return significance
