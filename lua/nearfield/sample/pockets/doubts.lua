--- What is still in doubt about the pockets, as comparisons: is the function higher at a rim than at its centre?
local arrays = require "nearfield.data.array"
local finder = require "nearfield.sample.pockets.finder"
local nf = require "nearfield"

local doubts = {}

local MOST_KNOWN, MOST_HIDDEN, MOST_HIDING_PLACES = 40, 80, 100
-- The weights of a candidate's boxes, from the one that places it to the one that only shows it to exist.
local INNER, MIDDLE, OUTER = 0.2, 1, 0.6
-- A candidate is taken to be at least this likely. The factor is for each wall that it touches: a model's mean
-- falls back to its trend beyond the runs, so it often has false minima there.
local BENEFIT, AT_WALL = 0.4, 0.05
-- Placing a sure pocket can wait, because later runs nearby do part of it for nothing.
local DEFER = 0.6
-- A hiding place's box, in spacings of the runs and at most; and the factor on scores there, which are guesses.
local REACH, WIDEST_REACH, DISTRUST = 0.7, 0.2, 0.7

---@class nearfield.Doubts
---@field rims nearfield.Array
---@field centres nearfield.Array
---@field weights nearfield.Array
---@field total number about how many errors they stand for

---@param rims nearfield.Array
---@param centres nearfield.Array
---@param weights nearfield.Array
---@param most integer
---@return nearfield.Doubts
local function heaviest(rims, centres, weights, most)
  local rows = weights:order { descending = true }:slice(1, math.min(#weights, most))
  return { rims = rims:take(rows), centres = centres:take(rows), weights = weights:take(rows), total = weights:sum() }
end

--- Doubts about the minima that the model has: whether they exist, and where.
---@param survey nearfield.Survey
---@return nearfield.Doubts
function doubts.known(survey)
  local stars, weights, size = {}, {}, #survey.candidates[1].star
  local box = (arrays.sequence(size) + 2 * survey.surface.dimension - 2) // (2 * survey.surface.dimension) + 1
  for i, candidate in ipairs(survey.candidates) do
    local walls = (candidate.at:le(0) | candidate.at:ge(1)):sum()
    local depth = candidate.persistence < survey.persistence and candidate.persistence / survey.persistence or 1
    local worth = depth * math.max(candidate.probability, BENEFIT * AT_WALL ^ walls)
      * (1 - DEFER * candidate.probability ^ 2)
    stars[i] = candidate.star
    weights[i] = nf.normal.cdf(-arrays.array(candidate.scores):abs()) * worth
      * arrays.array { 0, INNER, MIDDLE, OUTER * (1 - candidate.probability) }:take(box)
  end
  local centres = survey.minima:take(arrays.sequence(0, size * #stars - 1) // size + 1)
  return heaviest(arrays.stack(stars), centres, arrays.stack(weights), MOST_KNOWN)
end

--- The places away from every candidate whose surroundings are least surely lower.
---@param survey nearfield.Survey
---@param cloud nearfield.Array
---@param spokes nearfield.Array
---@param reach number
---@return nearfield.Array
local function hiding_places(survey, cloud, spokes, reach)
  local is_away = select(2, nf.knn(survey.minima, { k = 1, queries = cloud, metric = "maximum" })):column(1):gt(reach)
  local places = is_away:any() and cloud:take(is_away) or cloud
  local centres, steps = finder.stars(places, spokes)
  local around = survey.surface:mean((centres + steps):clamp(0, 1)):reshape(#places, #spokes)
  local _, variance = survey.surface.model:predict(places)
  local order = ((around:column(1) - around:min("rows")) / (variance:sqrt() + 1e-300)):order()
  return places:take(order:slice(1, math.min(#order, MOST_HIDING_PLACES)))
end

--- Doubts about minima that the model lacks. The weights add up to 1.
---@param survey nearfield.Survey
---@param cloud nearfield.Array points that fill the cube
---@return nearfield.Doubts
function doubts.hidden(survey, cloud)
  local surface, dimension = survey.surface, survey.surface.dimension
  local reach = math.min(REACH * (#surface.model) ^ (-1 / dimension), WIDEST_REACH)
  local spokes = finder.spokes(dimension, { reach })
  local centres, steps = finder.stars(hiding_places(survey, cloud, spokes, reach), spokes)
  local rims = centres + steps
  local rise, sd = surface:rises(rims:clamp(0, 1), #spokes)
  local is_wall = (-rims):maximum(rims - 1):max("rows"):gt(reach / 2):reshape(#rise, #spokes)
  local holds = is_wall:choose(AT_WALL, nf.normal.cdf(rise / sd * DISTRUST))
  holds = arrays.sequence(#spokes):eq(1):choose(1, holds):maximum(1e-300)
  local chance, unsure = holds:log():sum("rows"):exp(), is_wall:choose(0, 1 - holds)
  local weights = unsure * (chance / (unsure:sum("rows") + 1e-300)):as_column()
  local found = heaviest(rims:clamp(0, 1), centres, weights:reshape(#rims), MOST_HIDDEN)
  found.weights, found.total = found.weights / (found.weights:sum() + 1e-300), chance:sum() / #cloud / reach ^ dimension
  return found
end

return doubts
