--- Goals for the structure that a hierarchy finds in the model: by draws, by ambiguities, and by class entropy.
local arrays = require "nearfield.data.array"
local goals = require "nearfield.sample.goal"
local nf = require "nearfield"
local options = require "nearfield.options"
local summary = require "nearfield.summary"
local surrogates = require "nearfield.sample.surrogate"

local structure = {}

local MOST_POINTS, USUAL_LINES, LEAST_LINES = 2048, { 101, 21, 11 }, 4
local DOUBTED_POINTS, OTHER_POINTS, MOST_CLASSES = 200, 100, 8
local SURE, STEADY_RUNS, LEAST_RUNS_BY_AXIS = 0.9, 5, 10

local OPTIONS = {
  { "hierarchy", "hierarchy", help = "what finds the structures (default: the classes of the downhill flow)" },
  { "level", "string", help = "the level that holds them (default: the last that groups the points)" },
  { "lines", "integer", min = 3, max = 1000, help = "of the field's grid along each axis (default: by the dimension)" },
  { "draws", "integer", default = 32, min = 2, max = 10000, help = "how many draws of the field judge a structure" },
}

--- The hierarchy's run on the model's mean.
---@class nearfield.Mined
---@field points nearfield.Array of the field, in the unit cube
---@field run nearfield.HierarchyRun
---@field level? string
---@field stability? nearfield.Stability

---@param values nearfield.Array
---@param field nearfield.Objects
---@return table<string, nearfield.Array>
local function features_of(values, field)
  local gradient = nf.gradient(field, values)
  return { value = values, gradient = gradient, flow = -gradient }
end

--- A grid where one is affordable, and scattered points in more dimensions.
---@param who string
---@param view nearfield.SampleView
---@param lines? integer
---@return nearfield.Array
local function points_of(who, view, lines)
  local dimension, axes = view.dimension, {}
  if lines then options.argument(who, lines ^ dimension, { "the number of grid points", "number", max = 1e6 }) end
  local count = lines or USUAL_LINES[dimension] or math.floor(MOST_POINTS ^ (1 / dimension))
  if not lines and count < LEAST_LINES then return view.domain:snap(nf.sobol(MOST_POINTS, dimension)):unique() end
  for j = 1, dimension do axes[j] = arrays.linspace(0, 1, count) end
  return view.domain:snap(arrays.grid(axes)):unique()
end

---@param view nearfield.SampleView
---@param settings table
---@return nearfield.Mined
local function mined_of(view, settings)
  if view.cache[settings] then return view.cache[settings] end
  local points, own = points_of(settings.who, view, settings.lines), settings.hierarchy
  -- A user's steps speak of the user's units; the flow's angles need axes of one width.
  local field = nf.field(nf.frame(own and view.domain:to_user(points) or points, view.domain.names))
  field = field:with(features_of((view.model:predict(points, { variance = false })), field))
  local level = settings.level or not own and "basins" or nil
  view.cache[settings] = { points = points, level = level,
    run = (own or nf.flow_hierarchy):run(field, {}, { only = level }) }
  return view.cache[settings]
end

---@param view nearfield.SampleView
---@param settings table
---@return nearfield.Stability
local function stability_of(view, settings)
  local mined, taken = mined_of(view, settings), 0
  if mined.stability then return mined.stability end
  local seed = view.sampler.settings.seed
  local draws = view.model:draw(mined.points, { n = settings.draws, seed = seed, method = "paths" })
  mined.stability = nf.stability(mined.run, { level = mined.level, draws = settings.draws, feature = features_of,
    model = function()
      taken = taken + 1
      return draws:column(taken)
    end })
  return mined.stability
end

---@param view nearfield.SampleView
---@param settings table
---@return number? share of the draws that have as many structures as the mean, if most points are stable too
local function agreement(view, settings)
  local found = stability_of(view, settings)
  local share = found.counts:eq(found.count):mean()
  return share >= SURE and found.stability:mean() >= SURE and share or nil
end

---@param view nearfield.SampleView
---@param settings table
---@return string?
local function settled(view, settings)
  local share = view.count >= LEAST_RUNS_BY_AXIS * view.dimension and agreement(view, settings)
  if not share then return nil end
  local count = stability_of(view, settings).count
  for back = 1, STEADY_RUNS do
    local earlier = view:earlier(back)
    if not (earlier and agreement(earlier, settings)) then return nil end
    if stability_of(earlier, settings).count ~= count then return nil end
  end
  return ("%.0f%% of the draws have %s"):format(100 * share, summary.count(count, "structure"))
end

---@param schema nearfield.Schema
---@param given? table
---@param name string
---@param propose fun(view: nearfield.SampleView, settings: table): number[]?, string?
---@return nearfield.Goal
local function define(schema, given, name, propose)
  local settings = schema:check(given)
  if settings.level then
    local names = (settings.hierarchy or nf.flow_hierarchy).names
    options.argument(schema.who, settings.level, { 'option "level"', "string", choices = names })
  end
  settings = setmetatable({ who = schema.who }, { __index = settings })
  return goals.define {
    name = name,
    start = function(domain, budget) return math.min(5 * domain.dimension, math.max((budget or math.huge) // 2, 2)) end,
    propose = function(view) return propose(view, settings) end,
    settled = function(view) return settled(view, settings) end,
    report = function(view, found)
      local judged = stability_of(view, settings)
      found.structure, found.stability = mined_of(view, settings).run, judged
      return { { "structures", ('%d at the level "%s", as in %.0f%% of the draws'):format(judged.count, judged.level,
        100 * judged.counts:eq(judged.count):mean()) },
        { "stable points", ("%.0f%%"):format(100 * judged.stability:ge(SURE):mean()) } }
    end,
  }
end

--- A score on the field's points, as a function of any points.
---@param mined nearfield.Mined
---@param values nearfield.Array
---@param points nearfield.Points
---@return nearfield.Array
local function nearest(mined, values, points)
  return values:take(nf.knn(mined.points, { k = 1, queries = points }):column(1))
end

--- The run that takes most variance off the points that change their structure from draw to draw.
---@param view nearfield.SampleView
---@param settings table
---@return number[]? point, string? why
local function by_draws(view, settings)
  local mined, doubt = mined_of(view, settings), 1 - stability_of(view, settings).stability
  if doubt:max() == 0 then return nil end
  -- Evenly spaced shares of the total doubt, so that a point is taken as often as it is doubted.
  local shares = (arrays.sequence(DOUBTED_POINTS) - 0.5) * (doubt:sum() / DOUBTED_POINTS)
  local doubted, model = mined.points:take(shares:locate(doubt:cumsum()) + 1), view.believer
  local point = view:best(function(points)
    local joint = model:covariance(arrays.stack { doubted, points })
    local shared = joint:slice(1, #doubted):transpose():slice(#doubted + 1, -1)
    local _, variance = model:predict(points)
    return (shared * shared):sum("rows") / (variance + surrogates.noise(model) + model.jitter + 1e-300)
  end, { only = arrays.stack { doubted:unique(), view:candidates(OTHER_POINTS) } })
  return point, ("tells most about the points that change their structure, %.2g%% in a draw"):format(100 * doubt:mean())
end

---@param view nearfield.SampleView
---@param settings table
---@return number[]? point, string? why
local function by_ambiguity(view, settings)
  local mined = mined_of(view, settings)
  local level = settings.level or not settings.hierarchy and "classes" or stability_of(view, settings).level
  local margins = nf.ambiguities(mined.run[level]).features.margin
  options.argument(settings.who, #margins, { "the number of objects that choose", "integer", min = #mined.points,
    max = #mined.points })
  if not margins:isfinite():any() then return nil end
  local ambiguity = (-margins / (margins:take(margins:isfinite()):mean() + 1e-300)):exp()
  local point = view:best(function(points)
    return nearest(mined, ambiguity, points) * select(2, view.believer:predict(points))
  end, { only = mined.points:take(margins:isfinite()) })
  if not point then return nil end
  return point, ("a link here beat one to another class by only %.2g"):format(nearest(mined, margins, { point })[1])
end

---@param view nearfield.SampleView
---@param settings table
---@return number[]? point, string? why
local function by_entropy(view, settings)
  local mined = mined_of(view, settings)
  local labels = nearest(mined, mined.run:labels(mined.level), view.x):groups()
  -- The classes with the fewest runs count as one.
  labels = labels:reduce(labels, "count"):order { descending = true }:order():minimum(MOST_CLASSES):take(labels)
  if labels:max() == 1 then return nil end
  local classifier = nf.gpclassify(view.x, labels, { method = "laplace", isotropic = true })
  local function entropy(points)
    local chances = classifier:predict(points):maximum(1e-300)
    return -(chances * chances:log()):sum("rows") / math.log(2)
  end
  -- Entropy stays high on a border however often it is run, so the distance to the runs counts too.
  local point = view:best(function(points) return entropy(points) * view:distance(points) end, { only = mined.points })
  return point, point and ("the class here is unsure: %.2g bits"):format(entropy({ point })[1])
end

local STRUCTURE = options.schema("nf.goal.structure", OPTIONS)
local AMBIGUITY = options.schema("nf.goal.ambiguity", OPTIONS)
local ENTROPY = options.schema("nf.goal.entropy", OPTIONS)

--- Runs where draws of the model disagree about the structures that a hierarchy finds.
---@param given? { hierarchy: nearfield.Hierarchy?, level: string?, lines: integer?, draws: integer? }
---@return nearfield.Goal
function structure.structure(given)
  return define(STRUCTURE, given, "a hierarchy's structure", by_draws)
end

--- Runs where a hierarchy's choice of a link was nearly tied, and the model is unsure.
---@param given? { hierarchy: nearfield.Hierarchy?, level: string?, lines: integer?, draws: integer? }
---@return nearfield.Goal
function structure.ambiguity(given)
  return define(AMBIGUITY, given, "a hierarchy's ambiguities", by_ambiguity)
end

--- Runs where a classifier of the runs' structures is least sure.
---@param given? { hierarchy: nearfield.Hierarchy?, level: string?, lines: integer?, draws: integer? }
---@return nearfield.Goal
function structure.entropy(given)
  return define(ENTROPY, given, "a hierarchy's class entropy", by_entropy)
end

return structure
