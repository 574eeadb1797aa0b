--- What a goal sees: the runs so far, in the unit cube, and the models of them.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local cube = require "nearfield.study.cube"
local errors = require "nearfield.errors"
local krige = require("nearfield.gp.krige").krige
local normal = require("nearfield.data.random").normal
local options = require "nearfield.options"
local surrogates = require "nearfield.sample.surrogate"

local views = {}

local POINTS = { "the points", "array|list" }

--- Runs keep out of where success is less likely than this share of its chance elsewhere.
views.SAFE = 0.85

--- A finished run.
---@class nearfield.Trial
---@field run nearfield.Run
---@field images number[][] its point, and those that the symmetries add
---@field measurement? nearfield.Measurement absent if it failed
---@field cost? number

---@class nearfield.SampleView
---@field sampler nearfield.Sampler
---@field domain nearfield.Domain
---@field dimension integer
---@field budget? integer
---@field count integer of finished runs
---@field seed integer for this pick
---@field pending? nearfield.Array the runs in flight
---@field cache table lasts while the finished runs stay the same
---@field trials nearfield.Trial[]
---@field measured? nearfield.Measured
---@field x nearfield.Array the good runs and their images; nil if there are none
---@field y nearfield.Array
---@field varies boolean whether the good runs differ in their values
---@field failed? nearfield.Array
---@field model nearfield.Kriging
---@field believer nearfield.Kriging the model, told its own mean where runs are in flight or have failed
---@field visited? nearfield.Array every point that is run or in flight
---@field visited_index nearfield.Index
---@field success_model nearfield.Kriging
---@field cost_model? nearfield.Kriging
local View = {}

-- Fields that are worked out when first read: those that rest on finished runs alone, and the others.
local lasting, passing = {}, {}

local metatable = { __name = "nearfield.view" }

function metatable.__index(view, key)
  if View[key] then return View[key] end
  local store, compute = lasting[key] and view.cache or view, lasting[key] or passing[key]
  if compute and rawget(store, key) == nil then store[key] = compute(view) or false end
  return rawget(store, key) or nil
end

--- The rows of those matrices that exist, if any does.
---@param ... nearfield.Array?
---@return nearfield.Array?
local function stacked(...)
  local parts = {}
  for i = 1, select("#", ...) do parts[#parts + 1] = select(i, ...) end
  return parts[1] and arrays.stack(parts)
end

--- The images of the trials for which `value_of` gives a number, and those numbers.
---@param view nearfield.SampleView
---@param value_of fun(trial: nearfield.Trial): number|false|nil
---@return nearfield.Array? x, nearfield.Array? y
local function gather(view, value_of)
  local x, y = {}, {}
  for _, trial in ipairs(view.trials) do
    local value = value_of(trial)
    for _, point in ipairs(value and trial.images or {}) do x[#x + 1], y[#y + 1] = point, value end
  end
  return x[1] and arrays.array(x), y[1] and arrays.array(y)
end

function lasting.trials(view)
  return table.move(view.sampler.trials, 1, view.count, 1, {})
end

function lasting.measured(view)
  local function field(name)
    return gather(view, function(trial) return trial.measurement and (trial.measurement[name] or 0) end)
  end
  local x, y = field("value")
  if not x then return nil end
  local known = select(2, field("error"))
  return { x = x, y = y, sides = select(2, field("side")), noise = known:max() > 0 and known * known or nil }
end

function lasting.x(view) return view.measured and view.measured.x end
function lasting.y(view) return view.measured and view.measured.y end
function lasting.varies(view) return view.y and view.y:min() < view.y:max() end
function lasting.failed(view) return (gather(view, function(trial) return not trial.measurement and 1 end)) end

function lasting.model(view)
  local own = view.sampler.goal.surrogate
  return view:fit(type(own) == "function" and own(view) or own)
end

---@param view nearfield.SampleView
---@return nearfield.Array
local function unit_widths(view)
  return arrays.full(1.0, view.dimension)
end

-- Failures that strike at random come out as noise, and so keep no place out.
function lasting.success_model(view)
  local x, y = gather(view, function(trial) return trial.measurement and 1 or -1 end)
  return krige(assert(x), assert(y), { kernel = "exponential", form = "radial", ranges = unit_widths(view) })
end

function lasting.cost_model(view)
  local x, y = gather(view, function(trial) return trial.cost and trial.cost > 0 and math.log(trial.cost) end)
  return x and y and krige(x, y, { kernel = "matern52", ranges = unit_widths(view) })
end

function passing.believer(view) return view:believing(view.model) end
function passing.visited(view) return stacked(view.x, view.failed, view.pending) end
function passing.visited_index(view) return require("nearfield.neighbors.search").index(view.visited) end

--- A model of the good runs. The user's options override these.
---@param given? table options of `nf.krige`
---@param values? nearfield.Array to model in place of `y`
---@return nearfield.Kriging
function View:fit(given, values)
  options.argument("view:fit", given or {}, { "the options", "table" })
  if values and #options.argument("view:fit", values, { "the values", "array" }) ~= #(self.y or {}) then
    errors.raise("view:fit", "there must be as many values as in view.y")
  end
  local measured = self.measured
  if not measured then return errors.raise(self.sampler.who, "there is no model before a run has succeeded") end
  local merged = collections.merged({ ranges = unit_widths(self) }, given or {}, self.sampler.surrogate)
  return surrogates.fit(self.sampler.who,
    { x = self.x, y = values or self.y, noise = measured.noise, sides = measured.sides }, merged)
end

--- A model that is also told its own mean where runs are in flight or have failed.
---@param model nearfield.Kriging
---@return nearfield.Kriging
function View:believing(model)
  local unknown = stacked(self.pending, self.failed)
  return unknown and surrogates.believing(model, unknown) or model
end

--- The view as it was some runs ago, if the values varied then.
---@param runs integer
---@return nearfield.SampleView?
function View:earlier(runs)
  runs = options.argument("view:earlier", runs, { "the number of runs", "integer", min = 0 })
  local view = self.count > runs and views.new(self.sampler, self.count - runs, {})
  return view and view.varies and view or nil
end

--- Points that fill the cube, other ones for each pick.
---@param count integer
---@return nearfield.Array
function View:candidates(count)
  return self.domain:snap(cube.sobol(count, self.dimension, { seed = self.seed }))
end

--- The distance from each point to the nearest run, finished or in flight.
---@param points nearfield.Array
---@return nearfield.Array
function View:distance(points)
  options.argument("view:distance", points, POINTS)
  if not self.visited then return arrays.full(math.sqrt(self.dimension), #points) end
  return select(2, self.visited_index:knn { k = 1, queries = points }):column(1)
end

--- The probability that a run succeeds at each point.
---@param points nearfield.Array
---@return nearfield.Array
function View:chance(points)
  options.argument("view:chance", points, POINTS)
  if not (self.failed and self.x) then return arrays.full(1.0, #points) end
  local mean, variance = self.success_model:predict(points)
  return normal.cdf(mean / (variance + self.success_model.noise + 1e-12):sqrt())
end

--- Where runs succeed about as often as they do near the good runs.
---@param points nearfield.Array
---@param share? number of that chance; `views.SAFE` unless given
---@return nearfield.Array mask
function View:is_safe(points, share)
  options.argument("view:is_safe", points, POINTS)
  if not self.failed then return arrays.full(true, #points) end
  return self:chance(points):ge((share or views.SAFE) * self:chance(self.x):median())
end

--- What a run is expected to cost at each point, or nil if all are taken to cost the same.
---@param points nearfield.Array
---@return nearfield.Array?
function View:cost(points)
  options.argument("view:cost", points, POINTS)
  if type(self.sampler.settings.cost) ~= "function" then
    return self.cost_model and self.cost_model:predict(points, { variance = false }):exp()
  end
  local costs = {}
  for i, point in ipairs(points:totable()) do costs[i] = self.sampler:price(self.domain.space:from_unit(point)) end
  return arrays.array(costs)
end

--- The point to run that gains most for its cost, and its gain. Nil if none gains anything.
---@param gain fun(points: nearfield.Array): nearfield.Array
---@param given? { candidates: any, only: any, around: any, refine: boolean? }
---@return number[]? point, number gain
function View:best(gain, given)
  options.argument("view:best", gain, { "the gain", "function" })
  options.argument("view:best", given or {}, { "the options", "table" })
  return require("nearfield.sample.search").best(self, gain, given)
end

-- Goals look back over a few runs to see whether their answer still moves.
local KEPT_CACHES = 12

---@param sampler nearfield.Sampler
---@param count integer of its finished runs
---@param asked nearfield.Asked[] the runs in flight
---@return nearfield.SampleView
function views.new(sampler, count, asked)
  local caches, pending = sampler.caches, {}
  for kept in pairs(caches) do
    if kept < #sampler.trials - KEPT_CACHES then caches[kept] = nil end
  end
  caches[count] = caches[count] or {}
  for _, each in ipairs(asked) do table.move(each.images, 1, #each.images, #pending + 1, pending) end
  return setmetatable({ sampler = sampler, domain = sampler.domain, dimension = sampler.domain.dimension,
    budget = sampler.settings.budget, count = count, cache = caches[count],
    pending = pending[1] and arrays.array(pending),
    seed = (sampler.settings.seed * 1000003 + count + #asked) % (1 << 53) }, metatable)
end

require("nearfield.methods").guard("view", View)

return views
