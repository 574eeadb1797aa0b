--- The goal of a level set: where the output is below a threshold, or above it.
local arrays = require "nearfield.data.array"
local distributions = require "nearfield.sample.distribution"
local goals = require "nearfield.sample.goal"
local nf = require "nearfield"
local options = require "nearfield.options"
local regions = require "nearfield.sample.region"
local summary = require "nearfield.summary"
local surrogates = require "nearfield.sample.surrogate"

local level = {}

local SURVEYED, WEIGHED, STEADY_RUNS, MAP_LINES = 8192, 256, 3, 151
-- Picks take the model to be this much less sure than it says, which sends some runs to look for other parts.
local DISTRUST = 2

local SCHEMA = options.schema("nf.goal.level", {
  { "side", "string", default = "below", choices = { "below", "above" }, help = "which side of the level is wanted" },
  { "confidence", "number", default = 0.95, min = 0.5, max = 0.9999, help = "that all the region is on that side" },
  { "distribution", "table|frame|array", help = "an nf.distribution for some parameters, or a sample of them all" },
  { "tolerance", "number", default = 0.02, above = 0,
    help = "settled when this share of the set, or of the rest if that is less, is in doubt" },
})
local WHO = SCHEMA.who

--- Points that stand for the inputs, the mass of each that may be on the wrong side, and the smaller side's mass.
---@param view nearfield.SampleView
---@param settings nearfield.LevelSettings
---@return nearfield.Array points, nearfield.Array doubts, number smaller_side
local function survey(view, settings)
  local population = distributions.population(WHO, view.domain, settings.distribution, SURVEYED, view.seed)
  local points, judged = population.points, regions.model(view, settings)
  local weights = view:is_safe(points):choose(population.weights, 0.0)
  local margins = regions.margins(judged, points, view:believing(judged.model)) / DISTRUST
  local inside = margins:gt(0):choose(weights, 0.0):sum()
  return points, weights * nf.normal.cdf(-margins:abs()), math.min(inside, weights:sum() - inside)
end

--- The run that is expected to remove most doubt, over all the points that it is correlated with.
---@param view nearfield.SampleView
---@param settings nearfield.LevelSettings
---@return number[]?, string?
local function propose(view, settings)
  local points, doubts = survey(view, settings)
  local total = doubts:sum()
  if total < 1e-200 then return nil end
  local rows, masses = distributions.thin(doubts, WEIGHED)
  points = points:take(rows)
  local judged = regions.model(view, settings)
  local model = view:believing(judged.model)
  local covariance, variance = model:covariance(points), select(2, model:predict(points)):maximum(1e-150)
  local explained = covariance * covariance / variance / (variance + surrogates.noise(judged.model)):as_column()
  local removed = (1 - (1 - explained:minimum(1)):sqrt()):dot(masses)
  local point, gain = view:best(function() return removed end, { only = points })
  if not point then return nil end
  local chance = nf.normal.cdf(regions.margins(judged, arrays.array { point }, model)[1])
  return point, ("%.0f%% likely to be %s the level; should settle %.2g%% of what is in doubt"):format(100 * chance,
    settings.side, math.min(100 * gain / total, 99))
end

---@param view nearfield.SampleView
---@param settings nearfield.LevelSettings
---@return string?
local function settled(view, settings)
  for back = 0, STEADY_RUNS - 1 do
    local earlier = view:earlier(back)
    if not earlier then return nil end
    if earlier.cache.is_clear == nil then
      local _, doubts, smaller_side = survey(earlier, settings)
      -- A level that is never met leaves no side to measure against, and takes more runs to believe.
      local is_searched = smaller_side > 0 or earlier.count >= 10 * view.dimension + 10
      earlier.cache.is_clear = is_searched and doubts:sum() <= settings.tolerance * math.max(smaller_side, 1e-6)
    end
    if not earlier.cache.is_clear then return nil end
  end
  return ("under %g%% of the set is in doubt"):format(100 * settings.tolerance)
end

--- The borders of the estimated set and of the certified region.
---@param view nearfield.SampleView
---@param found nearfield.Found
---@return any[]
local function layers(view, found)
  local region, line = found.region, arrays.linspace(0, 1, MAP_LINES)
  if view.dimension == 1 then
    local inside = region:points(MAP_LINES)
    return { nf.plot.hline(region.level, { label = "level", color = "gray", dash = "dashed" }), #inside > 0
      and nf.plot.points(inside:column(1), arrays.zeros(#inside) + region.level, { label = "certified", size = 3.5 })
      or nil }
  end
  local grid, drawn = arrays.grid { line, line }, {}
  local margins = region:unit_margins(view.domain:snap(grid)):clamp(-100, 100)
  for _, border in ipairs { { 0, "estimated border", "black" }, { region.margin, "certified", "red" } } do
    local outlines = margins:min() < border[1] and border[1] < margins:max()
      and nf.contours(grid, margins, { levels = { border[1] } }):outlines()
    drawn[#drawn + 1] = outlines and nf.plot.lines(view.domain:to_user(outlines.points), { label = border[2],
      color = border[3], ids = (arrays.sequence(#outlines.points) - 1):locate(outlines.sizes:cumsum()) }) or nil
  end
  return drawn
end

--- Maps where the output is below a level, and certifies a region of it as a whole.
---@param threshold number
---@param given? { side: string?, confidence: number?, distribution: any, tolerance: number? }
---@return nearfield.Goal
function level.level(threshold, given)
  local settings = SCHEMA:check(given)
  settings.level = options.argument(WHO, threshold, { "the level", "number" })
  return goals.define {
    name = ("the set %s %s"):format(settings.side, summary.value(settings.level)),
    start = function(domain)
      -- A mistake in the distribution should show before any run is paid for.
      distributions.population(WHO, domain, settings.distribution, 2, 1)
    end,
    propose = function(view) return propose(view, settings) end,
    settled = function(view) return settled(view, settings) end,
    report = function(view, found)
      found.region = regions.new(view, settings)
      found.notes[#found.notes + 1] = found.region.notes[1]
      local facts = found.region:facts()
      if not settings.distribution then return facts end
      found.region:weigh(found, settings.distribution)
      facts[#facts + 1] = { "probability", ("%.4g, from %.4g to %.4g"):format(found.probability,
        table.unpack(found.probability_interval)) }
      return facts
    end,
    layers = layers,
  }
end

return level
