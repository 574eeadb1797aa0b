--- The statistic of a test, single or combined: its observed value, and any range of its permutations.
local combine = require "nearfield.twosample.combine"
local errors = require "nearfield.errors"
local gauges = require "nearfield.twosample.gauges"
local members = require "nearfield.twosample.members"
local native = require "nearfield.native.twosample"
local nf = require "nearfield"
local significance = require "nearfield.twosample.significance"
local summary = require "nearfield.summary"

local statistics = {}

---@type nearfield.Option
statistics.OPTION = { "statistic", "string|function|list|table", default = "kl", choices = members.NAMES,
  help = "the test statistic, or a list of those to combine" }

-- The pilot's permutations are far beyond any that a test counts.
local PILOT_FIRST, PILOT_SIZE = (1 << 60) + 1, 1024

---@class nearfield.twosample.Part
---@field name string
---@field ts number
---@field standardized number
---@field p number its own, counted on the pilot, and not corrected for the others
---@field at_floor boolean
---@field share number of the combined evidence

---@class nearfield.twosample.Measurement
---@field name string
---@field ts number
---@field tail string
---@field tolerance number values of the null this close to ts tie with it
---@field log_ratios nearfield.Array log(r_B / r_T) at each trial point, whatever the statistic
---@field notes string[]
---@field parts? nearfield.twosample.Part[] of a combination, strongest first
---@field seen_by? string the name of the first
---@field package who string
---@field package settings table
---@field package members nearfield.twosample.Member[]
---@field package gauges nearfield.twosample.Gauges
---@field package shapes? nearfield.twosample.Shape[] of a combination's members
local Measurement = {}
Measurement.__index = Measurement

function Measurement:__close()
  self.gauges:__close()
end

--- The statistic for permutations first..last. Each depends only on the data, the seed and its number.
---@param first integer
---@param last integer
---@return nearfield.Array
function Measurement:null(first, last)
  local values = {}
  for i, gauge in ipairs(self.gauges) do values[i] = gauge.null(self.settings.seed, first, last) end
  if not self.shapes or last < first then return values[1] end
  return combine.normalize((combine.scores(self.members, self.shapes, values)))
end

--- A combination's observed score, the range that rounding errors give it, and its members' shares.
---@param set nearfield.twosample.Gauges
---@return number ts, number tolerance, number[] shares
function Measurement:score(set)
  local values = {}
  for i, gauge in ipairs(set) do
    local outwards = gauge.ts < self.shapes[i].mean and -gauge.tolerance or gauge.tolerance
    values[i] = nf.array { gauge.ts, gauge.ts + outwards, gauge.ts - outwards }
  end
  local scores, shares = combine.scores(self.members, self.shapes, values)
  scores = combine.normalize(scores)
  return scores[1], scores:max() - scores:min() + 1e-12, shares
end

--- The same statistic of other samples, such as these with noise added.
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param about? nearfield.twosample.About
---@return number
function Measurement:observe(benchmark, trial, about)
  about = about or {}
  if self.name == "kl" then
    return (native.statistic(benchmark, trial, { name = self.who, k = self.members[1].k, period = about.period }))
  end
  local set <close> = gauges.open(self.who, benchmark, trial, { k = self.settings.k, permutations = 1 }, about,
    self.members)
  return self.shapes and self:score(set) or set[1].ts
end

--- Fixes each member's tails on the pilot, and says what each sees.
function Measurement:calibrate()
  local parts, places = {}, {}
  self.shapes = {}
  for i, gauge in ipairs(self.gauges) do
    local pilot = gauge.null(self.settings.seed, PILOT_FIRST, PILOT_FIRST + PILOT_SIZE - 1)
    local alone = significance.count(gauge.ts, pilot, self.members[i].tail, gauge.tolerance)
    self.shapes[i] = combine.fit(pilot, gauge.tolerance)
    parts[i] = { name = self.members[i].name, ts = gauge.ts, standardized = alone.standardized, p = alone.p,
      at_floor = alone.at_floor }
  end
  local shares
  self.ts, self.tolerance, shares = self:score(self.gauges)
  for i, part in ipairs(parts) do part.share, places[part] = shares[i], i end
  table.sort(parts, function(a, b)
    if a.share ~= b.share then return a.share > b.share end
    if a.standardized ~= b.standardized then return math.abs(a.standardized) > math.abs(b.standardized) end
    return places[a] < places[b]
  end)
  self.tail, self.parts, self.seen_by = "upper", parts, parts[1].name
end

--- Measures two scaled samples. Declare the result `<close>`.
---@param who string
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param settings table with `statistic`, `k`, `seed`, and about how many `permutations` there will be
---@param about? nearfield.twosample.About
---@return nearfield.twosample.Measurement
function statistics.prepare(who, benchmark, trial, settings, about)
  local list = members.list(who, settings.statistic, settings.k, { benchmark = #benchmark, trial = #trial })
  if #list == 1 and list[1].kind == "scan" and #benchmark + #trial < 16 then
    errors.raise(who, "the scan needs at least 16 rows in the two samples, which have %d", #benchmark + #trial)
  end
  local set = gauges.open(who, benchmark, trial, settings, about or {}, list)
  local name = type(settings.statistic) == "string" and settings.statistic or #list > 1 and "combined" or list[1].name
  local self = setmetatable({ who = who, settings = settings, members = list, gauges = set, name = name, notes = {},
    ts = set[1].ts, tail = list[1].tail, tolerance = set[1].tolerance, log_ratios = select(2, set.pool:observed()) },
    Measurement)
  if #list > 1 then self:calibrate() end
  return self
end

--- Text that is equal for equal values of the option, or nil if it holds a function.
---@param statistic string|function|table
---@return string?
function statistics.key(statistic)
  if type(statistic) ~= "table" then return type(statistic) ~= "function" and tostring(statistic) or nil end
  local items = {}
  for key, value in pairs(statistic) do
    local text = statistics.key(value)
    if not text then return nil end
    table.insert(items, key .. "=" .. text)
  end
  table.sort(items)
  return "{" .. table.concat(items, ",") .. "}"
end

--- A table of what each member of a combination saw.
---@param parts nearfield.twosample.Part[]
---@return string
function statistics.describe(parts)
  local rows = { { "statistic", "share", "standardized", "p alone" } }
  for i, part in ipairs(parts) do
    rows[i + 1] = { part.name, ("%.0f%%"):format(100 * part.share), ("%.2f"):format(part.standardized),
      (part.at_floor and "≤ %.2g" or "%.2g"):format(part.p) }
  end
  return summary.table(rows, "left")
end

--- Log ratios with mean 0 and sd 1.
---@param log_ratios nearfield.Array
---@return nearfield.Array
function statistics.standardize(log_ratios)
  local sd = log_ratios:std()
  return (log_ratios - log_ratios:mean()) / (sd > 1e-12 and sd or math.huge)
end

return statistics
