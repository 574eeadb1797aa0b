--- Statistics of a whole array, of each column or row, and of labelled groups of rows.
local creation = require "nearfield.data.array.creation"
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"
local options = require "nearfield.options"

---@class nearfield.Array
local Array = native.methods

---@alias nearfield.Along "columns"|"rows" one result for each column, or for each row

--- One way to split an array's values into sets that each give a result.
---@class nearfield.Split
---@field values nearfield.Array
---@field count integer|nearfield.Array the size of each set
---@field reduce fun(reduction: string, centres?: nearfield.Array): nearfield.Array
---@field runs? fun(): nearfield.Array, nearfield.Array the sets end to end, and their lengths

local AXIS = { "the axis", "string", choices = { "columns", "rows" } }

---@param who string
---@param array nearfield.Array
---@param axis? nearfield.Along
---@return nearfield.Split
local function split_along(who, array, axis)
  local rows, columns = array:shape()
  if axis ~= nil then
    options.argument(who, axis, AXIS)
  elseif columns ~= 1 then
    array, rows, columns = native.view(array, 0, rows * columns), rows * columns, 1
  end
  local by_rows = axis == "rows"
  local count, sets = by_rows and columns or rows, by_rows and rows or columns
  local reduce = by_rows and native.reduce_rows or native.reduce_columns
  return {
    values = array,
    count = count,
    reduce = function(reduction, centres) return reduce(array, reduction, centres) end,
    runs = function()
      return (by_rows or sets == 1) and array or array:transpose(), native.full("integer", count, sets)
    end,
  }
end

--- Sums and extremes of integers and masks are integers while numbers hold them exactly.
---@param results nearfield.Array
---@param values nearfield.Array
---@return nearfield.Array
local function keep_whole(results, values)
  local is_exact = values:type() ~= "number" and native.reduce_columns(results:abs():reshape(), "max")[1] < 2 ^ 53
  return is_exact and results:astype("integer") or results
end

---@type table<string, fun(split: nearfield.Split, share?: number): nearfield.Array>
local statistics = {}

function statistics.sum(split) return keep_whole(split.reduce("sum"), split.values) end
function statistics.min(split) return keep_whole(split.reduce("min"), split.values) end
function statistics.max(split) return keep_whole(split.reduce("max"), split.values) end
function statistics.mean(split) return split.reduce("sum") / split.count end
function statistics.norm(split) return split.reduce("squares"):sqrt() end
function statistics.std(split) return statistics.var(split):sqrt() end
function statistics.median(split) return statistics.quantile(split, 0.5) end
function statistics.any(split) return split.reduce("squares"):ne(0) end

function statistics.var(split)
  return split.reduce("squares", statistics.mean(split)) / native.elementwise.maximum(split.count - 1, 0)
end

function statistics.quantile(split, share)
  local values, lengths = split.runs()
  return native.quantiles(values:astype("number"), lengths, share --[[@as number]])
end

function statistics.argmin(split)
  local values, lengths = split.runs()
  return native.extreme_positions(values, lengths, "min")
end

function statistics.argmax(split)
  local values, lengths = split.runs()
  return native.extreme_positions(values, lengths, "max")
end

local DEFINED_WHEN_EMPTY = { sum = true, norm = true, any = true }

---@param name string
---@param array nearfield.Array
---@param axis? nearfield.Along
---@param share? number
---@return any result one value without an axis, or else a vector
local function compute(name, array, axis, share)
  local who = "array:" .. name
  local split = split_along(who, array, axis)
  if split.count == 0 and not DEFINED_WHEN_EMPTY[name] then errors.raise(who, "the array is empty") end
  local results = statistics[name](split, share)
  if axis then return results end
  return results[1]
end

for _, name in ipairs { "var", "std", "norm", "median" } do
  rawset(Array, name, function(array, axis) return compute(name, array, axis) end)
end

-- On a small array of numbers, splitting it would cost more than these statistics do.
for _, name in ipairs { "sum", "mean", "min", "max", "argmin", "argmax" } do
  rawset(Array, name, function(array, axis)
    return axis == nil and native.reduce_numbers(array, name) or compute(name, array, axis)
  end)
end

--- Whether any value is true or non-zero.
---@param axis? nearfield.Along
---@return any
function Array:any(axis)
  return compute("any", self:type() == "boolean" and self or self:astype("boolean"), axis)
end

--- Whether every value is true or non-zero.
---@param axis? nearfield.Along
---@return any
function Array:all(axis)
  local any_false = compute("any", ~(self:type() == "boolean" and self or self:astype("boolean")), axis)
  if axis then return ~any_false end
  return not any_false
end

--- The quantile at a share from 0 to 1, interpolated linearly between the sorted values.
---@param share number
---@param axis? nearfield.Along
---@return any
function Array:quantile(share, axis)
  options.argument("array:quantile", share, { "the share", "number", min = 0, max = 1 })
  return compute("quantile", self, axis, share)
end

--- Running sums down each column.
---@return nearfield.Array
function Array:cumsum()
  return keep_whole(native.running_sum(self), self)
end

---@param array nearfield.Array
---@param labels nearfield.Array
---@param counts nearfield.Array
---@return nearfield.Array
local function group_medians(array, labels, counts)
  local sorted = array:take(labels:order():slice(#labels - counts:sum() + 1))
  local medians = {}
  for j = 1, select(2, array:shape()) do
    medians[j] = native.quantiles(sorted:column(j):astype("number"), counts, 0.5)
  end
  return array:is_matrix() and creation.beside(medians) or medians[1]
end

local GROUP_STATISTIC = {
  "the statistic", "string", choices = { "count", "sum", "mean", "min", "max", "var", "std", "median" },
}

--- A statistic of each group of rows. An empty group gives a count and sum of 0, and NaN otherwise.
---@param labels nearfield.Values the group of each row, from 1; 0 leaves a row out
---@param statistic "count"|"sum"|"mean"|"min"|"max"|"var"|"std"|"median"
---@param groups? integer how many there are, if more than the largest label
---@return nearfield.Array results a row for each group
function Array:reduce(labels, statistic, groups)
  local who = "array:reduce"
  options.argument(who, statistic, GROUP_STATISTIC)
  local given = creation.from(labels, who)
  local whole = given:type() == "integer" and given or native.convert(given, "integer")
  if not whole or #whole ~= #self or select(2, whole:shape()) ~= 1 then
    errors.raise(who, "the labels must be %d whole numbers, one for each row", #self)
  end
  ---@cast whole nearfield.Array
  groups = options.argument(who, groups or #whole > 0 and math.max(whole:max(), 0) or 0,
    { "the number of groups", "integer", min = 0 })
  if statistic == "sum" then return keep_whole(native.reduce_groups(self, "sum", nil, whole, groups), self) end
  local counts = native.tally(whole, groups)
  if statistic == "count" then return counts end
  if statistic == "median" then return group_medians(self, whole, counts) end
  local count = self:is_matrix() and counts:as_column() or counts
  local results = statistics[statistic] {
    values = self,
    count = count,
    reduce = function(reduction, centres) return native.reduce_groups(self, reduction, centres, whole, groups) end,
  }
  if counts:all() then return results end
  return count:gt(0):choose(results, 0 / 0)
end

local histogram_schema = options.schema("array:histogram", {
  { "bins", "integer|list|array", default = 30, min = 1, max = 1000000000,
    help = "the number of even bins, or their edges" },
  { "weights", "list|array", help = "a weight for each value" },
})

--- Counts of the finite values in bins. A bin holds its lower edge, and the last its upper edge too.
---@param given? { bins?: integer|nearfield.Values, weights?: nearfield.Values }
---@return nearfield.Array counts
---@return nearfield.Array edges
function Array:histogram(given)
  local who, chosen = "array:histogram", histogram_schema:check(given)
  local values, edges = native.view(self, 0, #self * select(2, self:shape())), chosen.bins
  if type(edges) == "number" then
    local finite = values:find_nonfinite() and values:take(values:isfinite()) or values
    if #finite == 0 then errors.raise(who, "there are no finite values") end
    local low, high = finite:min(), finite:max()
    local margin = low == high and math.max(0.5, math.abs(low) / 1024) or 0
    edges = creation.linspace(low - margin, high + margin, edges + 1)
  end
  edges = creation.from(edges, who)
  local bins = #edges - 1
  if bins < 1 or edges:is_matrix() then errors.raise(who, "the edges must be a list of two or more") end
  local labels = values:le(edges[bins + 1]):choose(values:locate(edges:slice(1, bins)), 0)
  if not chosen.weights then return native.tally(labels, bins), edges end
  local weights = creation.from(chosen.weights, who)
  if #weights ~= #values then errors.raise(who, "there must be %d weights, not %d", #values, #weights) end
  return weights:reduce(labels, "sum", bins), edges
end
