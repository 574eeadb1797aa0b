--- Runs the permutations of a test: as many as were asked for, or as a claim of so many sigma needs.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local progress = require("nearfield.progress").progress
local significance = require "nearfield.twosample.significance"
local tally = require "nearfield.twosample.tally"

local counting = {}

local USUAL_PERMUTATIONS, USUAL_STOP = 1000, 50
-- Ranges grow while they are quick. Short ones let the count stop early, and keep the progress bar moving.
local FIRST_RANGE, LONGEST_RANGE, QUICK_SECONDS = 1024, 65536, 0.15

---@type nearfield.Option[]
counting.OPTIONS = {
  { "permutations", "integer", min = 1, max = 1000000000000,
    help = "how many times to deal the pooled rows out again (default: 1000)" },
  { "sigma", "number", above = 0, max = 7, help = "run as many permutations as a claim of this Z needs" },
  { "stop_after", "integer", min = 0,
    help = "stop once this many permutations were as extreme; 0 for never (default: 50 with sigma, else 0)" },
  { "jobs", "integer", min = 1, max = 10000, help = "split the permutations over this many processes at a time" },
  { "study", "string", file = true, help = "store finished permutations in this file, so that a killed run resumes" },
  { "executor", "executor", help = "where the permutations run, such as nf.slurm{}" },
}

--- The fewest permutations at which p can reach a given Z.
---@param sigma number
---@param tail string
---@return integer
local function permutations_for(sigma, tail)
  return math.ceil((tail == "both" and 2 or 1) / (2 * nf.normal.cdf(-sigma)))
end

--- Fills in `permutations` and `stop_after`.
---@param who string
---@param settings table checked options
function counting.settle(who, settings)
  if settings.sigma and settings.permutations then
    errors.raise(who, 'give "sigma" or "permutations", not both: sigma sets the number of permutations')
  end
  settings.permutations = settings.permutations
    or math.max(USUAL_PERMUTATIONS, settings.sigma and permutations_for(settings.sigma, "both") or 0)
  settings.stop_after = settings.stop_after or settings.sigma and USUAL_STOP or 0
end

--- The null of the statistic, and that null widened by noise.
---@class nearfield.Counter
---@field measurement nearfield.twosample.Measurement
---@field changes? nearfield.Array what noise does to the statistic
---@field tallies nearfield.Tally[]
local Counter = {}
Counter.__index = Counter

---@param measurement nearfield.twosample.Measurement
---@param stop integer 0 for never
---@param changes? nearfield.Array
---@return nearfield.Counter
function counting.new(measurement, stop, changes)
  local tallies = {}
  for i = 1, changes and 2 or 1 do tallies[i] = tally.new(measurement, stop > 0 and stop or nil) end
  return setmetatable({ measurement = measurement, changes = changes, tallies = tallies }, Counter)
end

---@return boolean
function Counter:is_done()
  return self.tallies[1]:is_done() and self.tallies[#self.tallies]:is_done()
end

--- Counts the values of consecutive permutations.
---@param first integer the number of the first
---@param values nearfield.Array
function Counter:add(first, values)
  local changes = self.changes
  self.tallies[1]:add(values)
  if changes then self.tallies[2]:add(values + changes:take((nf.sequence(#values) + (first - 2)) % #changes + 1)) end
end

--- Computes and counts a range of permutations.
---@param first integer
---@param last integer
function Counter:run(first, last)
  local bar <close> = progress("permutations", last - first + 1)
  local next, length = first, FIRST_RANGE
  while next <= last and not self:is_done() do
    local started, stop = nf.clock(), math.min(last, next + length - 1)
    self:add(next, self.measurement:null(next, stop))
    bar:step(stop - first + 1)
    next = stop + 1
    if nf.clock() - started < QUICK_SECONDS then length = math.min(2 * length, LONGEST_RANGE) end
  end
end

--- The significance against each null.
---@return nearfield.Significance plain, nearfield.Significance? widened
function Counter:results()
  return significance.of(self.tallies[1]), self.tallies[2] and significance.of(self.tallies[2])
end

--- How many permutations to run for a statistic with this tail.
---@param settings table
---@param tail string
---@return integer
function counting.total(settings, tail)
  return settings.sigma and math.max(USUAL_PERMUTATIONS, permutations_for(settings.sigma, tail))
    or settings.permutations
end

return counting
