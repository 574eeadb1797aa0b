--- The set where the output is on one side of a level, and the part of it that is certified.
local arrays = require "nearfield.data.array"
local distributions = require "nearfield.sample.distribution"
local errors = require "nearfield.errors"
local normal = require("nearfield.data.random").normal
local options = require "nearfield.options"
local scaled_models = require "nearfield.sample.scaled_model"
local summary = require "nearfield.summary"
local taming = require "nearfield.sample.taming"

local regions = {}

local WHO = "nf.goal.level"
local SURVEYED, WATCHED, DRAWS, DRAWS_BY_RISK, MOST_DRAWS = 1 << 14, 250, 1000, 20, 20000
local WEIGHED, MOST_GRID = 1 << 17, 1 << 24
-- No draw crosses the level where the margin is wider than the first, and none below the second certifies.
local SAFE_MARGIN, LEAST_MARGIN = 7, 1
-- A point is in the estimated set only if its run is likely to succeed, and certified only if that is all but sure.
local LIKELY, SURE = 0.5, 0.95

---@class nearfield.LevelSettings
---@field level number
---@field side "below"|"above"
---@field confidence number
---@field distribution? any
---@field tolerance? number

--- The model that a level is judged by, with the level on that model's scale.
---@class nearfield.LevelModel
---@field model nearfield.Kriging
---@field options? table of `nf.krige`
---@field scale? nearfield.OutputScale
---@field level number
---@field side "below"|"above"
---@field calibration number the factor on its standard deviation

--- The likeliest scale and kernel, but no kernel smoother than Matérn 5/2: a Gaussian one is too sure of itself.
---@param view nearfield.SampleView
---@param settings nearfield.LevelSettings
---@return nearfield.LevelModel
function regions.model(view, settings)
  if view.cache.level_model then return view.cache.level_model end
  local model, scale = taming.fit(view, view.y:mean() >= view.y:median() and 1 or -1, settings.level)
  local given = model.kernel:find("gaussian") and { kernel = "matern52" }
  if given then model = view:fit(given, taming.apply(scale, view.y)) end
  view.cache.level_model = { model = model, options = given, scale = scale, side = settings.side,
    level = taming.apply(scale, arrays.array { settings.level })[1], calibration = math.max(model.calibration, 1) }
  return view.cache.level_model
end

--- How far inside the set each point is, in calibrated standard deviations.
---@param judged nearfield.LevelModel
---@param points nearfield.Array
---@param believer? nearfield.Kriging to predict in place of its own model
---@return nearfield.Array
function regions.margins(judged, points, believer)
  local mean, variance = (believer or judged.model):predict(points)
  local depth = judged.side == "below" and judged.level - mean or mean - judged.level
  return depth / (variance:sqrt() * judged.calibration):maximum(1e-150)
end

---@class nearfield.Region
---@field level number
---@field side "below"|"above"
---@field confidence number
---@field margin number the standard deviations by which a certified point clears the level
---@field share number of the domain that is certified
---@field estimated_share number of the domain that is more likely in the set than not
---@field probability? number of the certified part, under the distribution
---@field notes string[]
---@field view nearfield.SampleView
---@field judged nearfield.LevelModel
local Region = { __name = "nearfield.region" }
Region.__index = Region

--- The margins of points of the unit cube. Where runs are apt to fail there is no output to be in the set.
---@param points nearfield.Array
---@return nearfield.Array
function Region:unit_margins(points)
  local view = self.view
  local margins = regions.margins(self.judged, points)
  if not view.failed then return margins end
  margins = view:is_safe(points, SURE):choose(margins, margins:minimum(LEAST_MARGIN / 2))
  return view:is_safe(points, LIKELY):choose(margins, -math.huge)
end

---@param self nearfield.Region
---@param queries any
---@return nearfield.Array
local function user_margins(self, queries)
  local domain = self.view.domain
  local points = domain:to_unit(scaled_models.numbers(domain, queries, "found.region"))
  local is_inside = (points - 0.5):abs():le(0.5 + 1e-9):all("rows")
  return is_inside:choose(self:unit_margins(points:clamp(0, 1)), -math.huge)
end

--- Which points are in the certified region.
---@param points nearfield.Points
---@return nearfield.Array mask
function Region:contains(points)
  return user_margins(self, points):ge(self.margin)
end

--- The probability that each point, taken alone, is in the set. It is above one half in the estimated set.
---@param points nearfield.Points
---@return nearfield.Array
function Region:chance(points)
  return normal.cdf(user_margins(self, points))
end

--- The certified centres of a grid's cells, in the user's units.
---@param lines? integer along each axis; 100 unless given
---@return nearfield.Array
function Region:points(lines)
  local domain, axes = self.view.domain, {}
  lines = options.argument("region:points", lines, { "the lines", "integer", min = 2, default = 100 })
  if lines ^ domain.dimension > MOST_GRID then
    errors.raise("region:points", "%d lines on %d axes give over %d points", lines, domain.dimension, MOST_GRID)
  end
  for j = 1, domain.dimension do axes[j] = (arrays.sequence(lines) - 0.5) / lines end
  local grid = domain:snap(arrays.grid(axes))
  grid = grid:take((select(2, grid:groups())))
  return domain:to_user(grid:take(self:unit_margins(grid):ge(self.margin)))
end

--- The rows of a summary.
---@return string[][]
function Region:facts()
  return { { ("%s %s"):format(self.side, summary.value(self.level)),
    ("%.4g%% of the domain"):format(100 * self.estimated_share) },
    { "certified", ("%.4g%% of the domain, all of it at once with %g%% confidence"):format(100 * self.share,
      100 * self.confidence) } }
end

function Region:__tostring()
  return summary.text("Region over " .. table.concat(self.view.domain.names, ", "), self:facts(), self.notes)
end

--- Joint draws of the model's error toward the outside of the set, in its own standard deviations.
---@param self nearfield.Region
---@param points nearfield.Array
---@param count integer
---@return nearfield.Array points × draws
local function outward_errors(self, points, count)
  local model = self.judged.model
  local mean, variance = model:predict(points)
  local draws = model:draw(points, { n = count, seed = self.view.seed })
  local sd = variance:sqrt():maximum(1e-6 * math.sqrt(variance:max()) + 1e-150)
  return (draws - mean:as_column()) / (self.side == "below" and sd or -sd):as_column()
end

--- The margin that no draw's error exceeds, with the stated confidence, anywhere near the set's border.
---@param self nearfield.Region
---@param points nearfield.Array
---@param margins nearfield.Array
---@return number
local function joint_margin(self, points, margins)
  local alone = math.max(normal.quantile(self.confidence), LEAST_MARGIN)
  -- A border may be thinner than the survey can see, so the points nearest to it are watched whatever their margin.
  local inside = margins:gt(0):find()
  local nearest = inside:take(margins:take(inside):order():slice(1, math.min(WATCHED, #inside)))
  local doubtful = (margins:gt(alone) & margins:lt(SAFE_MARGIN)):find()
  local rows = arrays.stack { nearest, doubtful:slice(1, math.min(2 * WATCHED, #doubtful)) }:unique()
  if #rows == 0 then return SAFE_MARGIN end
  local count = math.min(math.max(DRAWS, math.ceil(DRAWS_BY_RISK / (1 - self.confidence))), MOST_DRAWS)
  return math.max(outward_errors(self, points:take(rows), count):max("columns"):quantile(self.confidence), alone)
end

--- The set's probability under the distribution, and an interval for it from joint draws and the sum's own error.
---@param self nearfield.Region
---@param population nearfield.Population
---@param margins nearfield.Array
---@return number estimate, number[] interval
local function weigh(self, population, margins)
  local is_in = margins:gt(0)
  local estimate, doubts = is_in:choose(population.weights, 0.0):sum(), normal.cdf(-margins:abs() / 2):maximum(1e-100)
  local rows, masses = distributions.thin(doubts * population.weights, 2 * WATCHED)
  local is_drawn_in = outward_errors(self, population.points:take(rows), DRAWS):lt(margins:take(rows):as_column())
  local changes = is_drawn_in:choose(1.0, 0.0) - is_in:take(rows):choose(1.0, 0.0):as_column()
  local draws = (estimate + (changes * (masses / doubts:take(rows)):as_column()):sum("columns")
    + distributions.error(population, is_in) * normal.quantile((arrays.sequence(DRAWS) - 0.5) / DRAWS)):clamp(0, 1)
  local tail = (1 - self.confidence) / 2
  return estimate, { math.min(draws:quantile(tail), estimate), math.max(draws:quantile(1 - tail), estimate) }
end

--- Adds the probabilities under a distribution of the inputs to a result.
---@param found nearfield.Found
---@param distribution any
function Region:weigh(found, distribution)
  local population = distributions.population(WHO, self.view.domain, distribution,
    (options.class_of(distribution) or distribution[1]) and math.maxinteger or WEIGHED, 1)
  local margins = self:unit_margins(population.points)
  found.probability, found.probability_interval = weigh(self, population, margins)
  self.probability = margins:ge(self.margin):choose(population.weights, 0.0):sum()
  local outside = population.is_outside:choose(population.weights, 0.0):sum()
  if outside > 0.01 * math.min(found.probability, 1 - found.probability) then
    table.insert(found.notes, ("inputs fall outside the ranges with probability %.2g; they count as the nearest point "
      .. "inside"):format(outside))
  end
end

---@param view nearfield.SampleView
---@param settings nearfield.LevelSettings
---@return nearfield.Region
function regions.new(view, settings)
  local self = setmetatable({ view = view, level = settings.level, side = settings.side,
    confidence = settings.confidence, notes = {}, judged = regions.model(view, settings) }, Region)
  local survey = distributions.population(WHO, view.domain, nil, SURVEYED, 1).points
  local margins = self:unit_margins(survey)
  -- Too few runs say nothing of how the output varies, and so certify nothing.
  local is_informed = view.varies and #self.judged.model.y >= 2 * view.dimension + 4
  self.margin = is_informed and joint_margin(self, survey, margins) or math.huge
  self.notes[1] = not is_informed and "too few runs differ for any region to be certified" or nil
  self.share, self.estimated_share = margins:ge(self.margin):mean(), margins:gt(0):mean()
  return self
end

return regions
