--- Splits the permutations of a test into ranges, runs those as a study, and merges them in order. A permutation
--- depends only on the data, the seed and its number, so the result is that of one undivided run.
local digest = require("nearfield.native.run").digest
local disk = require "nearfield.io.disk"
local drivers = require "nearfield.study.driver"
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local nf = require "nearfield"
local progress = require("nearfield.progress").progress
local statistics = require "nearfield.twosample.statistics"
local tally = require "nearfield.twosample.tally"

local split = {}

-- The engine deals this many permutations at once.
local BATCH = 512
-- The driver counts the first ones itself, which is often enough to stop early.
local FIRST, RANGES, FIRST_WAVE = 2 * BATCH, 64, 4
-- A range is not worth a process of its own below this many points times permutations.
local LEAST_WORK = 1 << 20
local FORMAT = "two-sample ranges 1, Nearfield "

--- The ranges after the first permutations. None is long while the null's values are still kept.
---@param total integer
---@param points integer
---@return { first: integer, last: integer }[]
local function ranges_of(total, points)
  local ranges, first = {}, FIRST + 1
  local length = (math.max(BATCH, total // RANGES, LEAST_WORK // points) // BATCH + 1) * BATCH
  local kept = (tally.KEPT // BATCH + 1) * BATCH
  while first <= total do
    local last = math.min(total, first + length - 1, first <= kept and kept or total)
    table.insert(ranges, { first = first, last = last })
    first = last + 1
  end
  return ranges
end

--- A table as a list of its keys and values, since JSON cannot hold both positions and names in one.
---@param value any
---@return any
local function packed(value)
  if type(value) ~= "table" then return value end
  local list = {}
  for key, item in pairs(value) do table.insert(list, { key, packed(item) }) end
  return list
end

--- The inverse.
---@param value any
---@return any
function split.unpacked(value)
  if type(value) ~= "table" then return value end
  local entries = {}
  for _, entry in ipairs(value) do entries[entry[1]] = split.unpacked(entry[2]) end
  return entries
end

--- Leaves all that a job needs in a folder that is named after it.
---@param pair nearfield.Samples
---@param counter nearfield.Counter
---@param root string
---@return string folder
local function save_inputs(pair, counter, root)
  local settings, measured = pair.settings, counter.measurement
  local b, t = pair.benchmark.scaled, pair.trial.scaled
  local job = { k = settings.k, seed = settings.seed, periods = pair.scaled_periods, changes = counter.changes }
  local name = digest(table.concat({ digest(b:tobytes()), digest(t:tobytes()), #b, #t, json.encode(job),
    statistics.key(settings.statistic) }, " "))
  local folder = root .. "/" .. name:sub(1, 24)
  job.statistic, job.ts, job.tolerance = packed(settings.statistic), measured.ts, measured.tolerance
  disk.mkdir(folder, pair.who)
  nf.write(folder .. "/benchmark.npy", b)
  nf.write(folder .. "/trial.npy", t)
  disk.write(folder .. "/job.json", json.encode(job), pair.who)
  return folder
end

--- Where a job leaves the null's values, for a range that the result keeps.
---@param folder string
---@param range { first: integer, last: integer }
---@return string?
function split.null_path(folder, range)
  return range.first <= tally.KEPT and ("%s/null_%d_%d.npy"):format(folder, range.first, range.last) or nil
end

--- Adds a finished range to the count.
---@param counter nearfield.Counter
---@param run nearfield.Run
local function merge(counter, run)
  local range, counts = run.values, run.results --[[@as table]]
  local path = split.null_path(range.samples, range)
  if path and disk.stat(path) then return counter:add(range.first, nf.read(path)) end
  local needs_values = path ~= nil
  for i, each in ipairs(counter.tallies) do
    needs_values = needs_values or not each:is_done() and each:is_done(counts["above_" .. i], counts["below_" .. i])
  end
  -- Counts do not say at which permutation the rule stops.
  if needs_values then return counter:run(range.first, range.last) end
  for i, each in ipairs(counter.tallies) do
    if not each:is_done() then
      each:merge(range.last - range.first + 1, counts["above_" .. i], counts["below_" .. i])
    end
  end
end

--- Runs some ranges, and adds them to the count in order.
---@param who string
---@param driver nearfield.Driver
---@param counter nearfield.Counter
---@param requests nearfield.Request[]
---@param bar nearfield.Progress
---@return integer stored how many the study had already
local function run_wave(who, driver, counter, requests, bar)
  local runs = driver:add(requests)
  local stored = #runs - driver.in_flight
  for _, run in ipairs(runs) do
    while run.status == "pending" or run.status == "running" do driver:wait() end
    if run.status ~= "ok" then
      errors.raise(who, "permutations %d to %d failed (%s); running this again resumes from %s", run.values.first,
        run.values.last, run.reason or run.status, driver.path)
    end
    merge(counter, run)
    bar:step()
    if counter:is_done() then break end
  end
  while not counter:is_done() and driver:wait() do end
  return stored
end

--- Counts permutations 1 to `total`, in jobs.
---@param pair nearfield.Samples
---@param counter nearfield.Counter
---@param total integer
function split.run(pair, counter, total)
  local who, settings = pair.who, pair.settings
  if not statistics.key(settings.statistic) then
    errors.raise(who, 'a statistic written in Lua cannot be sent to jobs: leave out "jobs", "study" and "executor"')
  end
  counter:run(1, math.min(FIRST, total))
  local ranges = ranges_of(total, #pair.benchmark.points + #pair.trial.points)
  if counter:is_done() or #ranges == 0 then return end
  local recipe = nf.recipe(assert(package.searchpath("nearfield.twosample.range", package.path)))
  local driver <close> = drivers.open(who, { run = recipe, jobs = settings.jobs, executor = settings.executor,
    study = settings.study or "twosample.study", version = FORMAT .. nf.version, redo = true, seed = 1 },
    { "first", "last", "samples" })
  local folder = save_inputs(pair, counter, driver.path .. ".samples")
  local bar <close> = progress("ranges", #ranges)
  -- If the count may stop early, few jobs are started at first.
  local done, stored, wave = 0, 0, settings.stop_after > 0 and math.max(FIRST_WAVE, settings.jobs or 0) or #ranges
  while done < #ranges and not counter:is_done() do
    local requests = {}
    for i = done + 1, math.min(#ranges, done + wave) do
      table.insert(requests, { values = { first = ranges[i].first, last = ranges[i].last, samples = folder } })
    end
    stored = stored + run_wave(who, driver, counter, requests, bar)
    done, wave = done + #requests, 4 * wave
  end
  table.insert(pair.notes, ("the permutations are stored in %s, which already had %d of %d ranges")
    :format(driver.path, stored, done))
end

return split
