--- The minima of a surface's mean, and how sure each is.
local arrays = require "nearfield.data.array"
local descent = require "nearfield.sample.pockets.descent"
local nf = require "nearfield"

local finder = {}

finder.MOST_CANDIDATES = 300
local STARTS_PER_AXIS, NEAR_PASSES, PASS_POINTS = 64, 4, 9
local WIDEST_BOX, WIDEST_ERROR = 0.2, 0.3
local LEAST_PROBABILITY = 0.4
-- Of the height of the upper quartile above the lowest value, which a few high peaks do not change.
local USUAL_PERSISTENCE = 0.02

finder.OPTIONS = {
  { "persistence", "number", min = 0, help = "how deep a pocket must be to count, in the values' units" },
  { "tolerance", "number", default = 0.05, min = 0.001, max = 0.1,
    help = "how well a pocket is to be placed, as a share of each input's range" },
}

---@alias nearfield.PocketSettings { persistence: number?, tolerance: number }

--- Where a pocket may lie.
---@class nearfield.PocketLimits
---@field allowed? fun(points: nearfield.Array): nearfield.Array
---@field cells? nearfield.Array the step between settings along each axis, 0 if it is continuous
---@field snap? fun(points: nearfield.Array): nearfield.Array to the nearest settings; it comes with `cells`

--- A minimum of the mean. Places are in the unit cube.
---@class nearfield.Candidate
---@field at nearfield.Array
---@field value number in the user's values, as `persistence` is
---@field persistence number
---@field spills_to? integer the deeper candidate that it overflows into
---@field counts boolean whether it is deep enough, and lies where runs succeed
---@field number? integer among the pockets, if it is one
---@field probability number
---@field error number[] the sd of each coordinate
---@field star nearfield.Array the place, and then the lowest point on each face of each box
---@field scores number[] for each row of the star, how many sd it lies above the place; infinite off the domain

---@class nearfield.Survey
---@field surface nearfield.Surface
---@field candidates nearfield.Candidate[] lowest first
---@field minima nearfield.Array their places
---@field pockets nearfield.Candidate[] those that count and are likely
---@field persistence number the least that counts
---@field tolerance number
---@field labels nearfield.Array the pocket that each of an even spread of points drains to

---@param points nearfield.Array
---@param point nearfield.Array
---@return nearfield.Array distances the largest difference along an axis
function finder.distances(points, point)
  return (points - point):abs():max("rows")
end

--- Of minima in rising order, the rows that have no lower one close by.
---@param minima nearfield.Array
---@param apart number
---@return integer[]
local function distinct(minima, apart)
  local kept = { 1 }
  for i = 2, #minima do
    if #kept == finder.MOST_CANDIDATES then break end
    if finder.distances(minima:take(kept), minima:row(i)):min() >= apart then kept[#kept + 1] = i end
  end
  return kept
end

--- Steps to the centre of a box, and then to the middle of each face, for each of the radii.
---@param dimension integer
---@param radii number[]
---@return nearfield.Array
function finder.spokes(dimension, radii)
  local spokes, row = arrays.zeros(1 + 2 * dimension * #radii, dimension), 1
  for _, radius in ipairs(radii) do
    for axis = 1, dimension do
      spokes:set(row + 1, axis, -radius)
      spokes:set(row + 2, axis, radius)
      row = row + 2
    end
  end
  return spokes
end

--- Each centre with each spoke.
---@param centres nearfield.Array
---@param spokes nearfield.Array
---@return nearfield.Array hubs, nearfield.Array steps
function finder.stars(centres, spokes)
  local row = arrays.sequence(0, #centres * #spokes - 1)
  return centres:take(row // #spokes + 1), spokes:take(row % #spokes + 1)
end

--- A function that is higher all over a box's surface than at its centre has a minimum inside. So each candidate is
--- compared with the lowest point of the mean on each face.
---@param survey nearfield.Survey
---@param cells? nearfield.Array
local function certify(survey, cells)
  local surface, minima, dimension = survey.surface, survey.minima, survey.surface.dimension
  local radii = { survey.tolerance, 2 * survey.tolerance, math.max(3 * survey.tolerance, WIDEST_BOX) }
  local spokes = finder.spokes(dimension, radii)
  local hubs, steps = finder.stars(minima, spokes)
  local faces, slack = hubs + steps, steps:eq(0):choose(steps:abs():max("rows"):as_column(), 0)
  if cells then
    -- Between two settings there is no function to compare with.
    local is_discrete = cells:gt(0)
    faces = hubs + is_discrete:choose((steps:abs() / cells):ceil() * cells * steps:sign(), steps)
    slack = is_discrete:choose(0, slack)
  end
  local stars = descent.run(surface, faces:clamp(0, 1),
    { steps = 10, low = (faces - slack):clamp(0, 1), high = (faces + slack):clamp(0, 1) })
  local rise, sd = surface:rises(stars, #spokes)
  local is_open = (faces:lt(0) | faces:gt(1)):any("rows"):reshape(#minima, #spokes)
  local scores = is_open:choose(math.huge, rise / sd)
  local chances = nf.normal.cdf(scores):totable()
  for i, candidate in ipairs(survey.candidates) do
    local room = i > 1 and finder.distances(minima:slice(1, i - 1), candidate.at):min() or math.huge
    candidate.star, candidate.scores = stars:slice((i - 1) * #spokes + 1, i * #spokes), scores:row(i):totable()
    candidate.probability, candidate.error = 0, {}
    for box, radius in ipairs(radii) do
      local chance = radius < room and 1 or 0
      for axis = 1, dimension do
        local row = 2 * ((box - 1) * dimension + axis)
        chance = chance * chances[i][row] * chances[i][row + 1]
        -- On a parabola a face's score is the radius over twice the sd of the place.
        local score = math.max(math.min(candidate.scores[row], candidate.scores[row + 1]), 1e-9)
        candidate.error[axis] = math.min(candidate.error[axis] or WIDEST_ERROR, radius / (2 * score))
      end
      candidate.probability = math.max(candidate.probability, chance)
    end
  end
end

--- The height of the pass between each pair: the top of a line whose points slide downhill across it.
---@param surface nearfield.Surface
---@param from nearfield.Array
---@param to nearfield.Array
---@param limits nearfield.PocketLimits
---@return nearfield.Array
local function passes(surface, from, to, limits)
  local row = arrays.sequence(0, #from * PASS_POINTS - 1)
  local pair, share = row // PASS_POINTS + 1, (row % PASS_POINTS + 1) / (PASS_POINTS + 1)
  local line = (to - from):take(pair)
  local points, length = from:take(pair) + line * share:as_column(), line:norm("rows"):as_column()
  local slack = length / 3
  if limits.cells then
    -- A line from one setting to another stays where it is: sliding would let its two halves part.
    local is_fixed = limits.cells:gt(0) | (line * limits.cells):ne(0):any("rows"):as_column()
    points, slack = limits.snap(points), is_fixed:choose(0, slack)
  end
  local _, heights = descent.run(surface, points, { steps = 8, across = line / length,
    low = (points - slack):maximum(0), high = (points + slack):minimum(1) })
  return heights:reshape(#from, PASS_POINTS):max("rows")
end

--- Floods the passes between near candidates, lowest first. Where two lakes meet, the shallower one ends.
---@param survey nearfield.Survey
---@param limits nearfield.PocketLimits
local function flood(survey, limits)
  local surface, minima, candidates = survey.surface, survey.minima, survey.candidates
  if #minima == 1 then return end
  local near = nf.aggregate(minima, nf.near.k(math.min(#minima - 1, NEAR_PASSES), { mode = "symmetric" }))
  local edges = near:union(nf.aggregate(near.objects, nf.near.spanning())):edges()
  local from, to = minima:take(edges:column(1)), minima:take(edges:column(2))
  local heights = surface.warp.undo(passes(surface, from, to, limits))
  local function lake(i)
    while candidates[i].spills_to do i = candidates[i].spills_to end
    return i
  end
  for _, edge in ipairs(heights:order():totable()) do
    local a, b = lake(edges:get(edge, 1)), lake(edges:get(edge, 2))
    if a ~= b then
      local shallower = candidates[math.max(a, b)]
      shallower.spills_to, shallower.persistence = math.min(a, b), math.max(heights[edge] - shallower.value, 0)
    end
  end
end

--- The pocket of the candidate nearest each end of a descent, or the one that it overflows into, or 0.
---@param survey nearfield.Survey
---@param ends nearfield.Array
---@return nearfield.Array
local function pockets_at(survey, ends)
  local numbers = {}
  for i, candidate in ipairs(survey.candidates) do
    numbers[i] = candidate.number or numbers[candidate.spills_to] or 0
  end
  return arrays.array(numbers):astype("integer"):take(nf.knn(survey.minima, { k = 1, queries = ends }):column(1))
end

--- The pocket that each point drains to, or 0.
---@param survey nearfield.Survey
---@param points nearfield.Array
---@return nearfield.Array
function finder.basins(survey, points)
  if #points == 0 then return arrays.zeros(0):astype("integer") end
  local ends, _, labels = descent.drain(survey.surface, points, survey.tolerance)
  return pockets_at(survey, ends):take(labels)
end

--- Minima moved to the settings around them and on downhill along the continuous axes, lowest first.
---@param surface nearfield.Surface
---@param minima nearfield.Array
---@param limits nearfield.PocketLimits
---@return nearfield.Array minima, nearfield.Array heights
local function at_settings(surface, minima, limits)
  local half, is_discrete = limits.cells / 2, limits.cells:gt(0)
  local snapped = limits.snap(arrays.stack { minima, minima - half, minima + half }):unique()
  local ends, heights = descent.run(surface, snapped,
    { steps = 60, low = is_discrete:choose(snapped, 0), high = is_discrete:choose(snapped, 1) })
  return ends:take(heights:order()), heights:sort()
end

--- Every minimum of the mean that a descent from the data or from an even spread of starts reaches.
---@param surface nearfield.Surface
---@param settings nearfield.PocketSettings
---@param limits nearfield.PocketLimits
---@return nearfield.Survey
function finder.survey(surface, settings, limits)
  local spread, tolerance = nf.sobol(STARTS_PER_AXIS * surface.dimension, surface.dimension), settings.tolerance
  local levels = surface.warp.undo(surface:mean(spread))
  local starts = levels:min() < levels:max() and arrays.stack { spread, surface:sites() } or spread:slice(1, 1)
  local ends, heights, labels = descent.drain(surface, starts, tolerance)
  local bottoms = ends
  if limits.cells then bottoms, heights = at_settings(surface, ends, limits) end
  local kept = distinct(bottoms, 0.8 * tolerance)
  local minima, values = bottoms:take(kept), surface.warp.undo(heights:take(kept))
  local survey = { surface = surface, minima = minima, candidates = {}, pockets = {}, tolerance = tolerance,
    persistence = settings.persistence or USUAL_PERSISTENCE * math.max(levels:quantile(0.75) - values[1], 0) }
  for i = 1, #minima do survey.candidates[i] = { at = minima:row(i), value = values[i], persistence = math.huge } end
  certify(survey, limits.cells)
  flood(survey, limits)
  local is_allowed = limits.allowed and limits.allowed(minima)
  for i, candidate in ipairs(survey.candidates) do
    candidate.counts = #starts > 1 and candidate.persistence >= survey.persistence and (not is_allowed or is_allowed[i])
    if candidate.counts and (i == 1 or candidate.probability >= LEAST_PROBABILITY) then
      table.insert(survey.pockets, candidate)
      candidate.number = #survey.pockets
    end
  end
  survey.labels = pockets_at(survey, ends):take(labels:slice(1, math.min(#spread, #labels)))
  return survey
end

return finder
