--- nf.sampler: says which setting to run next, and hears what came of it.
local arrays = require "nearfield.data.array"
local cube = require "nearfield.study.cube"
local domains = require "nearfield.sample.domain"
local errors = require "nearfield.errors"
local fill = require "nearfield.sample.goals.fill"
local frames = require "nearfield.data.frame"
local measurements = require "nearfield.sample.measurement"
local options = require "nearfield.options"
local point_sets = require "nearfield.data.points"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"
local views = require "nearfield.sample.view"

local samplers = {}

samplers.MOST_RUNS = 5000
-- A result answers a question if it is this near in the cube, since a laboratory rounds its settings.
local NEAR_ENOUGH = 0.01
local BOOKKEEPING = { status = true, reason = true, why = true, seed = true, replicate = true }

---@type nearfield.Option[]
samplers.OPTIONS = {
  { "over", "table", required = true, help = "a range or a list for each parameter" },
  { "goal", "goal", help = "what the runs are for (default: nf.goal.variance())" },
  { "budget", "integer", min = 0, max = samplers.MOST_RUNS, help = "the most runs to choose" },
  { "settle", "boolean", help = "stop once the goal is settled (default: only if there is no budget)" },
  { "start", "integer", min = 1, max = samplers.MOST_RUNS, help = "runs that fill space before the goal takes over" },
  { "earlier", "frame|list", help = "results that are already known" },
  { "output", "string|function", help = "the output to model, or a function of the outputs and the parameters" },
  { "error", "string", help = "the output that holds each run's standard error" },
  { "noise", "number|string", min = 0, choices = { "none", "estimate" }, help = "the variance of every run's error" },
  { "cost", "string|function", help = 'the output that holds the cost, "seconds", or a function of the parameters' },
  { "spend", "number", above = 0, help = "stop once the chosen runs have cost this much" },
  { "symmetry", "list|function", help = "parameters that may be exchanged, or a map that keeps the output" },
  { "surrogate", "table", help = "the options kernel, form, isotropic and trend of nf.krige" },
}

local SCHEMA = options.schema("nf.sampler", samplers.OPTIONS, { options.SEED })
local SURROGATE = { "form", "isotropic", "kernel", "trend" }

--- A setting that was handed out, and is not yet answered.
---@class nearfield.Asked
---@field values table<string, any>
---@field images number[][]
---@field why string

---@class nearfield.Sampler
---@field who string
---@field settings table
---@field goal nearfield.Goal
---@field domain nearfield.Domain
---@field surrogate table options of `nf.krige`
---@field trials nearfield.Trial[] the finished runs inside the domain
---@field outside nearfield.Run[] the other finished runs
---@field asked nearfield.Asked[]
---@field chosen integer finished runs that it chose itself
---@field spent number their cost
---@field caches table<integer, table> by the count of runs
---@field stopped? string why `ask` last gave nothing
---@field package design nearfield.Array
local Sampler = { __name = "nearfield.sampler" }
Sampler.__index = Sampler

function Sampler:__tostring()
  return summary.text("Sampler for " .. self.goal.name, { { "over", table.concat(self.domain.names, ", ") },
    { "finished", #self.trials }, { "in flight", #self.asked } })
end

--- The runs so far, as a goal sees them.
---@return nearfield.SampleView
function Sampler:view()
  return views.new(self, #self.trials, self.asked)
end

--- The cost of a setting, by the user's function.
---@param values table<string, any>
---@return number
function Sampler:price(values)
  return options.argument(self.who, self.settings.cost(values), { "the cost of a run", "number", above = 0 })
end

---@param self nearfield.Sampler
---@param run nearfield.Run
---@param is_chosen boolean
---@return number?
local function cost_of(self, run, is_chosen)
  local cost = self.settings.cost
  if type(cost) ~= "string" then return cost and self:price(run.values) end
  if cost == "seconds" and not run.results.seconds and run.seconds then return run.seconds end
  if run.results[cost] == nil and not (is_chosen and run.status == "ok") then return nil end
  return measurements.named(self.who, run.results, cost, "cost")
end

--- Takes a setting off the list of those in flight.
---@param self nearfield.Sampler
---@param values table<string, any>
---@return nearfield.Asked?
local function answer(self, values)
  local point, nearest, least = self.domain.space:to_unit(values), nil, NEAR_ENOUGH
  for i, asked in ipairs(point and self.asked or {}) do
    local gap = domains.gap(point --[[@as number[] ]], asked.images[1])
    if gap < least then nearest, least = i, gap end
  end
  return nearest and table.remove(self.asked, nearest)
end

--- Marks a setting as in flight.
---@param values table<string, any>
---@param why string
function Sampler:expect(values, why)
  table.insert(self.asked, { values = values, images = self.domain:images(values), why = why })
end

--- Takes in a finished run. It counts against the budget if it was expected.
---@param run nearfield.Run
---@param is_earlier? boolean whether it answers nothing that is in flight
function Sampler:record(run, is_earlier)
  local measurement, problem
  if run.status == "ok" then measurement, problem = measurements.read(self.who, self.settings, run) end
  local cost = cost_of(self, run, not is_earlier)
  local asked = not is_earlier and answer(self, run.values)
  run = setmetatable({ why = asked and asked.why or run.why or "given", status = problem and "nan", reason = problem },
    { __index = run })
  if asked then self.chosen, self.spent = self.chosen + 1, self.spent + (cost or 0) end
  if not self.domain:locate(run.values) then return table.insert(self.outside, run) end
  table.insert(self.trials,
    { run = run, images = self.domain:images(run.values), measurement = measurement, cost = cost })
end

--- A run from a setting and its outputs.
---@param self nearfield.Sampler
---@param setting table<string, any>
---@param results table<string, any>
---@param failure? string
---@return nearfield.Run
local function run_of(self, setting, results, failure)
  local space, values = self.domain.space, {}
  options.argument(self.who, setting, { "a setting", "table" })
  for _, name in ipairs(space.columns) do
    local value = setting[name]
    if value == nil then value = space.fixed[name] end
    if value == nil then errors.raise(self.who, 'a result lacks the parameter "%s"', name) end
    require("nearfield.study.space").check_value(self.who, name, value)
    values[name] = value
  end
  local run = { values = values, parameters = records.encode(values), results = results, replicate = 1,
    status = failure and "failed" or "ok", reason = failure }
  return run --[[@as nearfield.Run]]
end

---@param self nearfield.Sampler
---@param rows nearfield.Frame|table[]
---@param is_earlier? boolean
local function record_rows(self, rows, is_earlier)
  local frame, is_parameter = options.class_of(rows) == "frame" and rows or frames.frame(rows), {}
  for _, name in ipairs(self.domain.space.columns) do
    local column = #frame > 0 and self.domain.space.fixed[name] == nil
      and frames.find(self.who, frame:names(), name, "the results") or name
    is_parameter[column] = name
  end
  for i = 1, #frame do
    local row, setting, results = frame:row(i), {}, {}
    for name, value in pairs(row) do
      if is_parameter[name] then setting[is_parameter[name]] = value
      elseif not BOOKKEEPING[name] then results[name] = value end
    end
    local failure = (row.status or "ok") ~= "ok" and tostring(row.reason or row.status) or nil
    if not records.UNFINISHED[row.status] then self:record(run_of(self, setting, results, failure), is_earlier) end
  end
end

--- Gives the result of one setting, asked for or not, or a frame of parameters and outputs.
---@param setting table|nearfield.Frame
---@param result? number|table<string, any> the output `value`, or the outputs by name
function Sampler:tell(setting, result)
  if result == nil and (options.class_of(setting) == "frame" or type(setting) == "table" and setting[1]) then
    return record_rows(self, setting)
  end
  if type(result) == "number" then result = { value = result } end
  self:record(run_of(self, setting, options.argument(self.who, result, { "the result", "number|table" })))
end

--- Says that a setting gave no result, so that later picks keep away from such places.
---@param setting table<string, any>
---@param reason? string
function Sampler:fail(setting, reason)
  self:record(run_of(self, setting, {}, tostring(reason or "failed")))
end

--- Takes back a setting that will not be run.
---@param setting table<string, any>
function Sampler:withdraw(setting)
  if not answer(self, run_of(self, setting, {}).values) then errors.raise(self.who, "that setting is not in flight") end
end

--- Why the goal needs no more runs, if so.
---@return string?
function Sampler:settled()
  local view = views.new(self, #self.trials, {})
  if not (self.goal.settled and view.varies and view.count > #self.design) then return nil end
  return self.goal.settled(view) or nil
end

---@param self nearfield.Sampler
---@param view nearfield.SampleView
---@return string?
local function reason_to_stop(self, view)
  local settings, budget = self.settings, self.settings.budget or samplers.MOST_RUNS
  if self.chosen + #self.asked >= budget then
    return ("the budget of %s is used"):format(summary.count(budget, "run"))
  end
  if settings.spend then
    local spent = self.spent
    for _, asked in ipairs(self.asked) do spent = spent + (view:cost(arrays.array { asked.images[1] }) or { 0 })[1] end
    if spent >= settings.spend then return ("the cost has reached %s"):format(summary.value(settings.spend)) end
  end
  local why = settings.settle and self:settled()
  return why and "settled: " .. why or nil
end

---@param self nearfield.Sampler
---@param view nearfield.SampleView
---@return any point, string? why
local function propose(self, view)
  local made, size = view.count + #self.asked, #self.design
  if made < size then
    local point = view:best(function(points) return view:distance(points) end, { only = self.design })
    if point then return point, ("first design, %d of %d"):format(made + 1, size) end
  elseif view.varies then
    local point, why = self.goal.propose(view)
    if point then
      point = self.domain:snap(point_sets.like({ arrays.array(point):totable() }, { dimension = view.dimension },
       self.who, nil, "the goal's point"))
      if view:distance(point)[1] > domains.SAME then return point[1], why or self.goal.name end
    end
  end
  return fill.propose(view)
end

--- The next setting to run, and why. Nil, with the reason, when no more are wanted.
---@return table<string, any>? setting
---@return string why
function Sampler:ask()
  local view = self:view()
  self.stopped = reason_to_stop(self, view)
  if self.stopped then return nil, self.stopped end
  local point, why = propose(self, view)
  if not point then
    self.stopped = view.failed and "every setting that may succeed has been run" or "every setting has been run"
    return nil, self.stopped
  end
  self:expect(self.domain.space:from_unit(point), why --[[@as string]])
  return self.domain.space:from_unit(point), why --[[@as string]]
end

--- What the runs so far show.
---@return nearfield.Found
function Sampler:result()
  return require("nearfield.sample.result").new(self)
end

---@param self nearfield.Sampler
---@return nearfield.Array
local function first_design(self)
  local settings, dimension = self.settings, self.domain.dimension
  local start = settings.start or self.goal.start and self.goal.start(self.domain, settings.budget)
    or math.min(2 * dimension + 4, math.max((settings.budget or samplers.MOST_RUNS) // 2, 2))
  if type(start) == "number" then return cube.latin(start --[[@as integer]], dimension, { seed = settings.seed }) end
  return (point_sets.like(start --[[@as nearfield.Array]], { dimension = dimension }, self.who, nil, "the design"))
end

---@param who string
---@param settings table
---@return table
local function surrogate_of(who, settings)
  local chosen, known = { noise = settings.noise }, table.concat(SURROGATE, " ")
  for name, value in pairs(settings.surrogate or {}) do
    if not (" " .. known .. " "):find(" " .. tostring(name) .. " ", 1, true) then
      errors.raise(who, "the surrogate has no option %s; %s", errors.describe(name), errors.suggest(name, SURROGATE))
    end
    chosen[name] = value
  end
  require("nearfield.gp.krige").schema:check(chosen, who)
  return chosen
end

---@param who string
---@param settings table checked against `samplers.OPTIONS`, with a seed
---@return nearfield.Sampler
function samplers.new(who, settings)
  if settings.spend and not settings.cost then errors.raise(who, 'option "spend" needs the option "cost"') end
  if settings.noise and settings.error then errors.raise(who, 'give "noise" or "error", not both') end
  if settings.settle == nil then settings.settle = not (settings.budget or settings.spend) end
  local self = setmetatable({ who = who, settings = settings, surrogate = surrogate_of(who, settings),
    goal = settings.goal or require("nearfield.sample.goals.variance").variance(),
    domain = domains.new(who, settings.over, settings.symmetry),
    trials = {}, outside = {}, asked = {}, caches = {}, chosen = 0, spent = 0.0 }, Sampler)
  self.design = first_design(self)
  if settings.earlier and #settings.earlier > 0 then record_rows(self, settings.earlier, true) end
  return self
end

--- Chooses settings one at a time with `ask`, and hears their results with `tell`.
---@param given table
---@return nearfield.Sampler
function samplers.sampler(given)
  return samplers.new(SCHEMA.who, SCHEMA:check(given))
end

require("nearfield.methods").guard("sampler", Sampler)

return samplers
