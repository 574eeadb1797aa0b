--- nf.sweep: one run for each setting of a design.
local designs = require "nearfield.study.design"
local drivers = require "nearfield.study.driver"
local options = require "nearfield.options"
local progress = require "nearfield.progress"
local records = require "nearfield.study.record"
local results = require "nearfield.study.results"
local summary = require "nearfield.summary"

local sweeps = {}

local WHO = "nf.sweep"
local REDRAW_SECONDS = 1

sweeps.SCHEMA = options.schema(WHO, designs.OPTIONS, drivers.OPTIONS)

--- Waits for the runs in flight.
---@param driver nearfield.Driver
---@param runs nearfield.Run[] those of the sweep, stored ones too
local function finish(driver, runs)
  local total, failed = driver.in_flight, 0
  for _, run in ipairs(runs) do
    if run.status ~= "ok" and not records.UNFINISHED[run.status] then failed = failed + 1 end
  end
  if failed > 0 then
    driver:note(('%s failed before; the option "redo" tries again'):format(summary.count(failed, "stored run")))
  end
  local bar <close> = progress.progress("sweep", total)
  while driver.in_flight > 0 do
    local run = driver:wait(REDRAW_SECONDS)
    if run and run.status ~= "ok" then failed = failed + 1 end
    bar:step(total - driver.in_flight, ("%d of %d done, %d failed"):format(#runs - driver.in_flight, #runs, failed))
  end
end

---@param who string
---@param given table
---@return nearfield.Runs
---@return integer shown how many of its notes, from the first, were printed on the way
function sweeps.run(who, given)
  local settings = sweeps.SCHEMA:check(given, who)
  local requests, names, notes = designs.requests(who, settings)
  local driver <close> = drivers.open(who, settings, names)
  local runs = driver:add(requests, true)
  local stored = #runs - driver.in_flight
  if stored > 0 then notes[#notes + 1] = ("%s came from %s"):format(summary.count(stored, "run"), driver.path) end
  finish(driver, runs)
  driver:close()
  local frame, shown = results.frame(runs), #driver.notes
  table.move(frame.notes, 1, #frame.notes, #notes + 1, notes)
  frame.notes = table.move(notes, 1, #notes, shown + 1, driver.notes)
  frame.study, frame.study_seed = driver.path, settings.seed
  return frame, shown
end

--- Runs a function, a command or a recipe for each setting of some parameters, and returns a frame of the runs.
--- With a study, runs that are stored are not done again.
---@param given table
---@return nearfield.Runs
function sweeps.sweep(given)
  local runs = sweeps.run(WHO, given)
  -- The recipe may write the table without printing its notes.
  if runs.failed > 0 then io.stderr:write("note: ", runs.notes[#runs.notes], "\n") end
  return runs
end

return sweeps
