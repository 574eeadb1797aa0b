--- Picks the run that settles most of the doubts about the pockets.
local arrays = require "nearfield.data.array"
local doubts = require "nearfield.sample.pockets.doubts"
local finder = require "nearfield.sample.pockets.finder"
local nf = require "nearfield"
local surrogates = require "nearfield.sample.surrogate"
local surveys = require "nearfield.sample.pockets.survey"

local choice = {}

local CLOUD_BY_AXIS, OTHER_POINTS, FIRST_BY_AXIS = 256, 40, 6
-- A model knows nothing of a pocket that no run has touched, so this share of the runs only fill space.
local FILLING, GOLDEN = 0.15, (math.sqrt(5) - 1) / 2
local HIDDEN_WEIGHT, NEGLIGIBLE = 0.35, 0.02
-- As a share of the usual variance. Without it, a run right beside another would seem to give an exact slope.
local MISFIT = 0.1
-- A pocket that turned up in this last share of the budget could not be confirmed, so the search for more lets up.
local CLOSING, CLOSING_WEIGHT = 0.35, 0.3
-- The share of turns at which a ridge is looked for: towards how many lower runs, how far towards each, with how much
-- room in spacings of the runs, and how far from every pocket.
local RIDGING, RIDGE_WAYS, RIDGE_PLACES, RIDGE_ROOM, RIDGE_AWAY = 0.5, 2, { 0.3, 0.45, 0.6 }, 0.35, 0.22
-- A run is alone if no lower one lies within so many spacings.
local RIDGE_REACH = 1.1
-- No ridge is sought from above this quantile of the runs, or where the model rules it out by so many sd.
local RIDGE_HEIGHT, RIDGE_SCORE = 0.8, 2.5
-- How much the distance to a wall counts as room, usually and in a steep bowl; and the runs by axis that show one.
local WALL_WEIGHT, BOWL_WALL_WEIGHT, BOWL_FROM = 2.8, 12, 3

--- The widest gap. A run by a wall covers less of the domain. But values with a long upper tail come from a bowl,
--- and runs on its steep sides tell a model most.
---@param view nearfield.SampleView
---@param cloud nearfield.Array
---@param why string
---@return number[]? point, string why
local function fill(view, cloud, why)
  local is_bowl = #view.x >= BOWL_FROM * view.dimension and surveys.surface(view).warp.side > 0
  local weight = is_bowl and BOWL_WALL_WEIGHT or WALL_WEIGHT
  return view:best(function(points)
    return view:distance(points):minimum(points:minimum(1 - points):min("rows") * weight + 1e-6)
  end, { only = cloud }), why
end

--- A run with no lower one near, yet by no pocket, either lies on a slope or behind a ridge that the model has
--- smoothed away, as it does a jump. A run on the way to the nearest lower ones tells which.
---@param view nearfield.SampleView
---@param survey nearfield.Survey
---@return number[]? point, string? why
local function seek_ridge(view, survey)
  local x, heights, tests, from = view.x, survey.surface:mean(view.x), {}, {}
  local spacing = (#x) ^ (-1 / view.dimension)
  local near, distances = nf.knn(x, { k = math.min(#x - 1, 8 * view.dimension) })
  local is_lower = heights:take(near):lt(heights:as_column())
  local is_odd = is_lower:choose(1, 0):argmax("rows"):gt(view.dimension)
    | is_lower:choose(distances, math.huge):min("rows"):gt(RIDGE_REACH * spacing)
  is_odd = is_odd & heights:le(heights:quantile(RIDGE_HEIGHT))
  for _, pocket in ipairs(survey.pockets) do is_odd = is_odd & finder.distances(x, pocket.at):gt(RIDGE_AWAY) end
  for _, row in ipairs(is_odd:find()) do
    local lower = near[row]:take(is_lower[row])
    for k = 1, math.min(#lower, RIDGE_WAYS) do
      for _, share in ipairs(RIDGE_PLACES) do
        from[#from + 1], tests[#tests + 1] = row, (x[row] + (x[lower[k]] - x[row]) * share):totable()
      end
    end
  end
  if not tests[1] then return nil end
  local mean, variance = survey.surface.model:predict(tests)
  local scores = (heights:take(from) - mean) / (variance:sqrt() + 1e-300)
  local point = view:best(function(points)
    local gaps = view:distance(points)
    return (gaps:gt(RIDGE_ROOM * spacing) & scores:lt(RIDGE_SCORE)):choose(gaps, 0)
  end, { only = tests })
  if not point then return nil end
  local row = from[finder.distances(arrays.array(tests), arrays.array(point)):argmin()]
  return point, "looks for a ridge that would make a pocket near " .. view.domain:describe(x[row])
end

--- For each doubt and point, the weight times the share of the comparison's variance that a run there removes.
---@param model nearfield.Kriging
---@param open nearfield.Doubts
---@param points nearfield.Array
---@return nearfield.Array
local function gains(model, open, points)
  local labels, firsts = open.centres:groups()
  local all = arrays.stack { open.rims, open.centres:take(firsts), points }
  local covariance, n, rim, centre = model:covariance(all), #all, arrays.sequence(#open.rims), labels + #open.rims
  local shared = (covariance:take(rim) - covariance:take(centre)):transpose()
  local places = arrays.sequence(n - #points + 1, n)
  local flat = shared:reshape(n * #rim)
  local variance = flat:take((rim - 1) * #rim + rim) - flat:take((centre - 1) * #rim + rim)
  local own = covariance:reshape(n * n):take((places - 1) * n + places):maximum(0)
  own = own + own:mean() * MISFIT + surrogates.noise(model) + model.jitter
  shared = shared:take(places)
  return (shared / variance:maximum(1e-300) * shared / own:maximum(1e-300):as_column()):minimum(1) * open.weights
end

---@param view nearfield.SampleView
---@param survey nearfield.Survey
---@param centre nearfield.Array
---@return string
local function reason(view, survey, centre)
  local distances, place = finder.distances(survey.minima, centre), view.domain:describe(centre)
  if distances:min() > 0 then return "a pocket could hide near " .. place end
  local probability = survey.candidates[distances:argmin()].probability
  if probability >= 0.9 then return "places the pocket near " .. place end
  return ("tests a pocket of probability %.2f near %s"):format(probability, place)
end

--- The next point, and why.
---@param view nearfield.SampleView
---@param settings nearfield.PocketSettings
---@return number[]? point, string why
function choice.pick(view, settings)
  local cloud = nf.sobol(CLOUD_BY_AXIS * view.dimension, view.dimension, { seed = view.seed })
  local made = view.count + (view.pending and #view.pending or 0)
  local turn = made * GOLDEN % 1
  local is_closing = view.budget and view.sampler.chosen >= (1 - CLOSING) * view.budget
  if #view.visited < math.min(FIRST_BY_AXIS * view.dimension, (view.budget or math.huge) / 2) then
    return fill(view, cloud, "fills a gap, while the runs are too few for a model")
  elseif turn < FILLING and not is_closing then
    return fill(view, cloud, "fills a gap, in case the model misses a pocket")
  end
  local survey = surveys.expected(view, settings)
  -- In more dimensions nearly every run has room for a ridge beside it, and placing a pocket takes more runs.
  if turn > 1 - RIDGING / math.max(view.dimension - 1, 1) and #view.x > 2 then
    local point, why = seek_ridge(view, survey)
    if point then return point, why --[[@as string]] end
  end
  local known, hidden, model = doubts.known(survey), doubts.hidden(survey, cloud), survey.surface.model
  if known.total + hidden.total < NEGLIGIBLE then return fill(view, cloud, "fills a gap, as nothing is in doubt") end
  local weight = HIDDEN_WEIGHT * math.sqrt(math.min(hidden.total, 1)) * (is_closing and CLOSING_WEIGHT or 1)
  local open = { total = known.total + hidden.total, rims = arrays.stack { known.rims, hidden.rims },
    centres = arrays.stack { known.centres, hidden.centres },
    weights = arrays.stack { known.weights, hidden.weights * weight } }
  local leading = open.weights:order { descending = true }:slice(1, math.min(#open.weights, OTHER_POINTS))
  local least_distance = surrogates.noise(model) > 0 and 0 or survey.tolerance / 5
  local scored, parts
  local point = view:best(function(points)
    scored, parts = points, gains(model, open, points)
    return view:distance(points):gt(least_distance):choose(parts:sum("rows"), 0)
  end, { only = arrays.stack { open.rims, open.centres:unique(), ((open.rims + open.centres) / 2):take(leading),
    cloud:slice(1, OTHER_POINTS) } })
  if not point then return nil, "" end
  local row = finder.distances(scored, arrays.array(point)):argmin()
  return point, reason(view, survey, open.centres:row(parts:row(row):argmax()))
end

return choice
