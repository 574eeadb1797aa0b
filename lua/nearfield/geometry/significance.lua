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
local MOST_RESIDUALS, MOST_BOTTOMS = 30011, 200
local FEWEST_FOR_NOISE, FEWEST_SPIKES = 20, 2
local DIP, RISE, ROUNDNESS = 1, 2, 3

---@class nearfield.Minima
---@field who string
---@field sampled nearfield.Sampling
---@field values nearfield.Array
---@field links nearfield.Lists
---@field bottoms nearfield.Array
---@field depths nearfield.Array their persistence
---@field passes nearfield.Array

---@param values nearfield.Array
---@param most integer
---@return nearfield.Array
local function thinned(values, most)
  return values:slice(1, -1, #values // most | 1)
end

---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@return nearfield.Array survey with the columns DIP, RISE and ROUNDNESS
local function survey_bottoms(minima, chosen)
  local ways = minima.bottoms:take(chosen):as_column():columns { 1, 1, 1 }
  return native.survey(minima.who, minima.sampled, minima.values, ways)
end

--- The noise level around each of some minima, and overall.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@return nearfield.Array
---@return number
local function estimate_noise(minima, chosen)
  local residuals = native.residuals(minima.who, minima.sampled, minima.values)
  local sample = thinned(residuals, MOST_RESIDUALS)
  sample = sample:take(sample:isfinite())
  local common = #sample > 0 and sample:median() / MEDIAN_SIZE or 0
  -- Most pits are shallow and visibly noisy, and need no closer look.
  local bottoms, around = minima.bottoms:take(chosen), arrays.full(common + 0.0, #chosen)
  local unsure = (minima.depths:take(chosen):ge(SHALLOW * common) | residuals:take(bottoms):lt(common / 2)):find()
  around:put(unsure, native.medians(minima.who, minima.links, residuals, bottoms:take(unsure)) / MEDIAN_SIZE)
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

--- Adds to the pits the minima that owe their depth to one point, if there are several: the outliers of the noise.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param limits nearfield.Array the deepest pit of ordinary noise at each
---@return nearfield.Array
local function with_spikes(minima, chosen, limits)
  local depths, values, row = minima.depths:take(chosen), minima.values, require("nearfield.native.graph").row
  local is_pit, spikes = depths:lt(limits), {}
  for _, i in ipairs((~is_pit):find()) do
    local bottom = minima.bottoms[chosen[i]]
    local step = values:take(row(minima.links, bottom)):min() - values[bottom]
    spikes[#spikes + 1] = step > depths[i] / 3 and depths[i] - step < limits[i] and i or nil
  end
  if #spikes >= FEWEST_SPIKES then is_pit:put(spikes, true) end
  return is_pit
end

--- Which of the chosen minima noise could have made, and its level. A clean field that is sampled coarsely is rough
--- too, but its minima are round or deep.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param given number?
---@return nearfield.Array
---@return number
local function find_pits(minima, chosen, given)
  local depths, none = minima.depths:take(chosen), arrays.full(false, #chosen)
  ---@type any, any
  local levels, common = given, given
  if not given then
    if #minima.values < FEWEST_FOR_NOISE then return none, 0 end
    local roundness = survey_bottoms(minima, thinned(chosen, MOST_BOTTOMS)):column(ROUNDNESS)
    if roundness:gt(CLEANLY_ROUND):mean() >= 0.4 then return none, 0 end
    levels, common = estimate_noise(minima, chosen)
  end
  local shallow = depths:lt(SHALLOW * levels):sum()
  if not given and shallow < #chosen / 4 then return none, 0 end
  local limits = deepest_pit(shallow, select(2, minima.sampled.points:shape())) * levels
  return given and depths:lt(limits) or with_spikes(minima, chosen, limits), common
end

--- Which of the chosen minima may drain along a floor that runs between the points.
---@param minima nearfield.Minima
---@param chosen nearfield.Array
---@param noise number
---@return nearfield.Array
local function find_leaks(minima, chosen, noise)
  local at_pass = native.survey(minima.who, minima.sampled, minima.values, minima.passes:take(chosen)):column(DIP)
  local bottom = survey_bottoms(minima, chosen)
  local doubt = (DIP_MARGIN * at_pass):maximum(bottom:column(DIP))
  doubt = doubt:minimum(RISE_MARGIN * bottom:column(RISE))
  doubt = doubt * bottom:column(ROUNDNESS):gt(ROUND):choose(ROUND_SHARE, 1)
  return minima.depths:take(chosen):le(doubt + SHALLOW * noise)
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
  ---@param mask nearfield.Array
  ---@param reason string
  local function merge(mask, reason)
    local merged = open:take(mask)
    keep:put(merged, false)
    open = open:take(~mask --[[@as nearfield.Array]])
    if #merged == 0 then return end
    table.insert(notes, ("merged %s %s"):format(summary.count(#merged, "minimum", "minima"), reason))
  end
  if #open > 0 and noise ~= 0 then
    local is_pit
    is_pit, noise = find_pits(minima, open, noise)
    merge(is_pit, ("no deeper than noise of about %.2g explains"):format(noise))
  end
  if #open > 0 then merge(find_leaks(minima, open, noise or 0), "that may drain between the points") end
  return keep, notes
end

return significance
