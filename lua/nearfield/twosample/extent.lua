--- Describes one region in the user's terms: rows, counts, extent and cuts, before any merging, jitter or smearing.
local cuts = require "nearfield.twosample.cuts"
local nf = require "nearfield"
local periodic = require "nearfield.twosample.periodic"

local extent = {}

local Region = { __name = "nearfield.region" }

-- With less of either sample outside the regions, the benchmark is normalized to the whole trial sample.
local LEAST_OUTSIDE = 0.1

---@class nearfield.Region
---@field kind "excess"|"deficit" of trial rows
---@field p number corrected for having looked everywhere, at every scale and for both kinds
---@field z number
---@field at_floor boolean
---@field rows nearfield.Array the user's row numbers in the trial sample
---@field benchmark_rows nearfield.Array
---@field size integer how many trial rows
---@field observed number their number, or their weight
---@field expected number what the benchmark predicts, normalized to the whole trial sample
---@field excess number observed − expected
---@field signal number the same, normalized outside all regions, where a signal adds nothing
---@field purity number the signal's share of the rows; for a deficit, the share that is missing
---@field low table the least value in each column, by position and by name
---@field high table
---@field center table
---@field columns (string|integer)[] those that set it apart, the most telling first
---@field cuts nearfield.Cut[] one for each of those
---@field selection { text: string, observed: number, expected: number } the cuts in words, and what passes them

---@class nearfield.Surveyor
---@field pair nearfield.Samples
---@field given nearfield.Array the pooled given rows
---@field points nearfield.Array the pooled tested points
---@field start nearfield.Array where each periodic column starts
---@field stand_ins nearfield.Array for each of `given`, one of `points`
---@field correction number the benchmark's normalization outside the regions, over that at equal totals
local Surveyor = {}
Surveyor.__index = Surveyor

---@param pair nearfield.Samples
---@param taken nearfield.Array the pooled tested points of all regions
---@return nearfield.Surveyor
function extent.surveyor(pair, taken)
  local scaled, given = pair:pooled("scaled"), pair:pooled("given")
  local self = setmetatable({ pair = pair, given = given, points = pair:pooled(), start = given:min("columns"),
    stand_ins = nf.stack { pair:stand_ins(pair.benchmark, scaled, 0),
      pair:stand_ins(pair.trial, scaled, #pair.benchmark.points) } }, Surveyor)
  local is_outside = nf.full(true, #scaled)
  is_outside:put(taken, false)
  local observed, expected, total = self:count(is_outside:take(self.stand_ins))
  self.correction = math.min(observed, expected) >= LEAST_OUTSIDE * total and observed / expected or 1
  return self
end

--- The weight of some rows of a sample, and of all.
---@param sample nearfield.Sample
---@param mask nearfield.Array
---@return number part, number whole
local function weigh(sample, mask)
  if not sample.weights then return mask:sum(), #mask end
  return sample.weights[mask]:sum(), sample.weights:sum()
end

---@param mask nearfield.Array over the pooled given rows
---@return nearfield.Array benchmark, nearfield.Array trial
function Surveyor:sides(mask)
  local size = #self.pair.benchmark.given
  return mask:slice(1, size), mask:slice(size + 1)
end

---@param mask nearfield.Array over the pooled given rows
---@return number observed, number expected, number total
function Surveyor:count(mask)
  local in_benchmark, in_trial = self:sides(mask)
  local benchmark, all_benchmark = weigh(self.pair.benchmark, in_benchmark)
  local observed, all_trial = weigh(self.pair.trial, in_trial)
  return observed, benchmark * all_trial / all_benchmark, all_trial
end

--- One value for each column, by position and by name, with periodic ones back in the data's range.
---@param values nearfield.Array
---@return table
function Surveyor:by_column(values)
  local list = periodic.wrap(values, self.pair.periods, self.start):totable()
  for j, name in ipairs(self.pair.names or {}) do list[name] = list[j] end
  return list
end

--- Gathers bounds into one cut for each column.
---@param bounds nearfield.Bound[]
---@param middle nearfield.Array the centre of each periodic column's range, as the bounds see it
---@return nearfield.Cut[]
function Surveyor:gather(bounds, middle)
  local pair, list, by_position = self.pair, {}, {}
  for _, bound in ipairs(bounds) do
    local j = bound.column
    if not by_position[j] then
      local half = pair.periods and pair.periods[j] > 0 and pair.periods[j] / 2 or nil
      by_position[j] = { column = pair.names and pair.names[j] or j, low = half and middle[j] - half,
        high = half and middle[j] + half }
      table.insert(list, by_position[j])
    end
    local cut = by_position[j]
    cut[bound.side] = (bound.side == "low" and math.max or math.min)(bound.value, cut[bound.side] or bound.value)
  end
  for j, cut in pairs(by_position) do
    local period = pair.periods and pair.periods[j] or 0
    for _, side in ipairs(period > 0 and { "low", "high" } or {}) do
      cut[side] = cut[side] - (cut[side] - self.start[j]) // period * period
    end
  end
  return list
end

---@param sample nearfield.Sample
---@param mask nearfield.Array
---@return nearfield.Array
local function rows_of(sample, mask)
  return sample.rows and sample.rows[mask] or mask:find()
end

--- All of a region but its significance.
---@param is_member nearfield.Array over the pooled tested points
---@param sign integer 1 for an excess, -1 for a deficit
---@return table
function Surveyor:describe(is_member, sign)
  local pair, is_inside = self.pair, is_member:take(self.stand_ins)
  local in_benchmark, in_trial = self:sides(is_inside)
  local observed, expected = self:count(is_inside)
  local background = self.correction * expected
  local center, middle = periodic.centering(self.points[is_member], pair.periods)
  local x = center(sign > 0 and in_trial:any() and pair.trial.given[in_trial]
    or is_inside:any() and self.given[is_inside] or self.points[is_member])
  local bounds = cuts.find(center(self.points), is_member, sign, pair)
  local region = { kind = sign > 0 and "excess" or "deficit", rows = rows_of(pair.trial, in_trial),
    benchmark_rows = rows_of(pair.benchmark, in_benchmark), size = in_trial:sum(), observed = observed,
    expected = expected, excess = observed - expected, signal = observed - background,
    purity = math.min(1.0, math.abs(observed - background) / math.max(observed, background, 1e-300)),
    low = self:by_column(x:min("columns")), high = self:by_column(x:max("columns")),
    center = self:by_column(x:mean("columns")), cuts = self:gather(bounds, middle), columns = {} }
  for i, cut in ipairs(region.cuts) do region.columns[i] = cut.column end
  local passed, predicted = self:count(cuts.select(center(self.given), bounds))
  region.selection = { text = cuts.describe(region.cuts), observed = passed, expected = predicted }
  return setmetatable(region, Region)
end

return extent
