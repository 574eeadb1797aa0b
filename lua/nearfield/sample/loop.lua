--- nf.sample: a sampler and a study's driver, each feeding the other.
local drivers = require "nearfield.study.driver"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local progress = require "nearfield.progress"
local records = require "nearfield.study.record"
local samplers = require "nearfield.sample.sampler"
local summary = require "nearfield.summary"

local loop = {}

local WHO = "nf.sample"
-- A simulator that never works is broken, and the rest of the budget would only show it again.
local MOST_FIRST_FAILURES = 20

local DRIVER_OPTIONS = {}
for i, option in ipairs(drivers.OPTIONS) do
  DRIVER_OPTIONS[i] = option[1] ~= "jobs" and option
    or { "jobs", "integer", default = 1, min = option.min, max = option.max, help = "runs in flight at a time" }
end

local SCHEMA = options.schema(WHO, samplers.OPTIONS, DRIVER_OPTIONS)

--- Tells the sampler what the study holds, and restarts the picks that were cut short.
---@param sampler nearfield.Sampler
---@param driver nearfield.Driver
---@return integer stored how many runs were taken as they are
local function resume(sampler, driver)
  local stored = 0
  for _, run in ipairs(table.move(driver.history, 1, #driver.history, 1, {})) do
    local is_pick = run.why ~= nil and run.status ~= "withdrawn" and sampler.domain:locate(run.values) ~= nil
    if is_pick then
      sampler:expect(run.values, run.why)
      driver:add { { values = run.values, replicate = run.replicate } }
    end
    if not records.UNFINISHED[run.status] then
      sampler:record(run, not is_pick)
      stored = stored + 1
    end
  end
  return stored
end

---@param sampler nearfield.Sampler
local function check_alive(sampler)
  if #sampler.trials < MOST_FIRST_FAILURES or sampler:view().measured then return end
  local run = sampler.trials[1].run
  errors.raise(WHO, "all of %d runs failed; the first, at %s: %s", #sampler.trials, run.parameters, run.reason)
end

--- Starts the next pick or, if there is none for now, waits.
---@param sampler nearfield.Sampler
---@param driver nearfield.Driver
---@return nearfield.Run? finished
local function advance(sampler, driver)
  local values, why = sampler:ask()
  if not values then return driver:wait() end
  local run = driver:add({ { values = values, why = why } })[1]
  return not records.UNFINISHED[run.status] and run or nil
end

---@param sampler nearfield.Sampler
---@param driver nearfield.Driver
---@param settings table
local function run_all(sampler, driver, settings)
  local bar <close> = progress.progress("sample", settings.budget or math.maxinteger)
  while true do
    -- Results that are already in are heard before the next pick.
    local finished = driver:wait(driver.in_flight < settings.jobs and 0 or nil) or advance(sampler, driver)
    if not finished and driver.in_flight == 0 then return end
    if finished then
      sampler:record(finished)
      check_alive(sampler)
      bar:step(sampler.chosen, summary.count(sampler.chosen, "run"))
    end
  end
end

--- Runs a function, a command or a recipe where a goal learns most, one pick after another.
--- With a study, a loop that was stopped goes on where it was.
---@param given table
---@return nearfield.Found
function loop.sample(given)
  local settings = SCHEMA:check(given)
  local sampler = samplers.new(WHO, settings)
  if not (settings.budget or settings.spend or settings.settle and sampler.goal.settled) then
    errors.raise(WHO, 'nothing would stop this loop; give a "budget"')
  end
  local driver <close> = drivers.open(WHO, settings, sampler.domain.space.columns)
  local stored = resume(sampler, driver)
  run_all(sampler, driver, settings)
  local found = sampler:result()
  found.study, found.runs.study = driver.path, driver.path
  if stored > 0 then
    table.insert(found.notes, 1, ("%s came from %s"):format(summary.count(stored, "run"), driver.path))
  end
  table.move(driver.notes, 1, #driver.notes, #found.notes + 1, found.notes)
  driver:save_origin(require("nearfield.sample.answer")(found))
  driver:close()
  return found
end

return loop
