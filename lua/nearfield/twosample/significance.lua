--- From an observed statistic and its permutation null to p and Z.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local summary = require "nearfield.summary"
local tally = require "nearfield.twosample.tally"

local significance = {}

---@type nearfield.Option
significance.TAIL = { "tail", "string", default = "both", choices = { "both", "upper", "lower" },
  help = "which values of the statistic count as extreme" }
---@type nearfield.Option
significance.PERMUTATIONS = { "permutations", "integer", default = 1000, min = 1, max = 100000000,
  help = "how many times to deal the pooled rows out again" }

local SCHEMA = options.schema("nf.significance", {
  significance.TAIL,
  { "tolerance", "number", min = 0, help = "values this close to the observed one tie with it" },
})

--- The fields that state a result's significance, in plain numbers.
significance.FIELDS = { "ts", "p", "z", "standardized", "at_floor", "extrapolated_p", "permutations", "stopped" }

---@class nearfield.Significance
---@field ts number the observed statistic
---@field p number counted among the permutations, so never 0
---@field z number Φ⁻¹(1 − p/2)
---@field at_floor boolean no permutation was as extreme, so p is only a bound
---@field standardized number (ts − mean) / sd of the null
---@field extrapolated_p number what p would be if the null were normal, which tends to overstate
---@field permutations integer how many were counted
---@field stopped boolean the count ended early
---@field null nearfield.Array the statistic for each permutation, or for the first 100,000
---@field notes string[]
local Significance = { __name = "nearfield.significance" }

--- "p = 0.2, Z = 1.28", or the bounds at the floor.
---@param result { p: number, z: number, at_floor: boolean }
---@return string
function significance.describe(result)
  local format = result.at_floor and "p ≤ %.3g, Z ≥ %.2f" or "p = %.3g, Z = %.2f"
  return format:format(result.p, result.z)
end

--- The lines that every summary of a test holds.
---@param result nearfield.Significance
---@return any[][]
function significance.facts(result)
  local null = result.null
  return {
    { "TS", result.ts },
    { "null", ("mean %.3g, sd %.3g, from %s"):format(null:mean(), #null > 1 and null:std() or 0,
      summary.count(result.permutations, "permutation")) },
    { "standardized", ("%.2f"):format(result.standardized) },
    { "significance", significance.describe(result) },
  }
end

function Significance:__tostring()
  return summary.text("Permutation test", significance.facts(self), self.notes)
end

--- Z = Φ⁻¹(1 − p/2).
---@param p number
---@return number
function significance.z_of(p)
  return math.abs(nf.normal.quantile(p / 2))
end

--- The result of a finished count.
---@param counts nearfield.Tally
---@return nearfield.Significance
function significance.of(counts)
  local ts, tail, null, beyond = counts.ts, counts.tail, counts:null(), counts:beyond()
  local mean, sd, sides = null:mean(), #null > 1 and null:std() or 0, tail == "both" and 2 or 1
  local stopped = counts:is_done()
  local p = math.min(1.0, sides * (stopped and beyond / counts.count or (beyond + 1) / (counts.count + 1)))
  local standardized = math.abs(ts - mean) > counts.tolerance and (ts - mean) / sd or 0.0
  local toward = tail == "upper" and standardized or tail == "lower" and -standardized
    or math.abs(standardized)
  local result = { ts = ts, p = p, z = significance.z_of(p), at_floor = beyond == 0, standardized = standardized,
    extrapolated_p = sides * nf.normal.cdf(-toward), permutations = counts.count, stopped = stopped, null = null,
    notes = {} }
  if result.at_floor then
    result.notes[1] = ("p is at its floor: none of the %d permutations was as extreme, and more would lower it")
      :format(counts.count)
  elseif stopped then
    result.notes[1] = ("stopped early, once %d permutations were as extreme"):format(beyond)
  end
  return setmetatable(result, Significance)
end

--- How close to the observed statistic a value may be by rounding alone.
---@param ts number
---@param null nearfield.Array
---@return number
function significance.rounding(ts, null)
  return 1e-13 * math.abs(ts) + 1e-9 * (null - ts):abs():median()
end

--- The result for a null that is already at hand.
---@param ts number
---@param null nearfield.Array
---@param tail string
---@param tolerance? number by default, the rounding error of double precision
---@return nearfield.Significance
function significance.count(ts, null, tail, tolerance)
  local counts = tally.new { ts = ts, tail = tail, tolerance = tolerance or significance.rounding(ts, null) }
  counts:add(null)
  return significance.of(counts)
end

--- p and Z for an observed statistic, counted among its values under permutation.
---@param ts number
---@param null nearfield.Array|number[]
---@param given? { tail: string?, tolerance: number? }
---@return nearfield.Significance
function significance.significance(ts, null, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  options.argument(who, ts, { "the observed statistic", "number" })
  null = points.values(null, who, "the null")
  if #null == 0 then errors.raise(who, "the null is empty") end
  return significance.count(ts, null, settings.tail, settings.tolerance)
end

return significance
