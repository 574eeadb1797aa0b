--- Results as plain tables, for JSON.
local significance = require "nearfield.twosample.significance"

local record = {}

local TEST_FIELDS = { "statistic", "parts", "seen_by", "k", "columns", "sizes", "noise", "null", "scores", "notes" }
local REGION_FIELDS = { "kind", "p", "z", "at_floor", "rows", "benchmark_rows", "size", "observed", "expected",
  "excess", "signal", "purity", "columns", "cuts", "selection" }

--- Copies the named fields.
---@param from table
---@param names string[]
---@param to? table
---@return table
local function pick(from, names, to)
  to = to or {}
  for _, name in ipairs(names) do to[name] = from[name] end
  return to
end

--- A test and its regions, whose corners are lists in the order of its `columns`.
---@param test nearfield.TwoSample
---@param regions? nearfield.Regions
---@return table
function record.of_test(test, regions)
  local plain = pick(test, significance.FIELDS, pick(test, TEST_FIELDS))
  plain.without_noise = test.without_noise and pick(test.without_noise, significance.FIELDS)
  plain.regions = regions and {}
  for i, region in ipairs(regions or {}) do
    plain.regions[i] = pick(region, REGION_FIELDS)
    for _, corner in ipairs { "low", "high", "center" } do
      local values = {}
      for j, column in ipairs(test.columns) do values[j] = region[corner][column] end
      plain.regions[i][corner] = values
    end
  end
  return plain
end

---@param results nearfield.TwoSamples
---@return table
function record.of_many(results)
  local plain = pick(results, { "p", "z", "correction", "notes" }, { trials = {} })
  for i, result in ipairs(results) do
    plain.trials[i] = pick(result, require("nearfield.twosample.many").FIELDS)
  end
  return plain
end

return record
