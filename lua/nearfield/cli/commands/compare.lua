--- nearfield compare: the two-sample test on two files.
local console = require "nearfield.cli.console"
local json = require "nearfield.io.json"
local nf = require "nearfield"
local significance = require "nearfield.twosample.significance"
local test = require "nearfield.twosample.test"

local REGION_FIELDS = { "rows", "size", "benchmark", "expected", "excess", "strength", "score" }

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

---@param result nearfield.TwoSample
---@param regions nearfield.Regions
---@return table
local function record_of(result, regions)
  local record = pick(result, { "statistic", "k", "columns", "sizes", "noise", "null", "scores", "notes" })
  record.without_noise = result.without_noise and pick(result.without_noise, significance.FIELDS)
  record.regions = {}
  for i, region in ipairs(regions) do
    record.regions[i] = pick(region, REGION_FIELDS)
    for _, corner in ipairs { "low", "high", "center" } do
      local values = {}
      for j, column in ipairs(result.columns) do values[j] = region[corner][column] end
      record.regions[i][corner] = values
    end
  end
  return pick(result, significance.FIELDS, record)
end

--- The noise that the flags give both samples.
---@param given table
---@return nearfield.Noise?
local function noise_of(given)
  local model
  for _, kind in ipairs { "absolute", "relative" } do
    local widths = given[kind .. "_noise"]
    if widths then
      local term = nf.noise[kind](#widths == 1 and widths[1] or widths)
      model = model and model + term or term
    end
  end
  return model
end

return {
  summary = "test whether two samples differ, and show where",
  description = "Reads two tables, matches their columns by name, and runs the nearest-neighbour two-sample test.",
  arguments = {
    { "benchmark", "string", help = "the file of the reference sample" },
    { "trial", "string", help = "the file of the sample to test against it" },
  },
  flags = {
    { "absolute_noise", "list", help = "the sd of Gaussian noise in both samples: one, or one for each column" },
    { "relative_noise", "list", help = "the same, as a share of each value" },
    { "json", "boolean", help = "print the result as JSON" },
    { "plot", "string", help = "draw the null and the scored samples in this PNG, SVG or PDF file" },
  },
  schema = test.SCHEMA,
  run = function(given, options)
    options.noise = noise_of(given)
    local result = nf.twosample(nf.read(given.benchmark), nf.read(given.trial), options)
    local regions = result:regions()
    print(given.json and json.encode(record_of(result, regions)) or result:describe() .. "\n" .. regions:describe())
    console.notes(result.notes)
    console.notes(regions.notes)
    if given.plot then result:plot(given.plot, { regions = regions }) end
  end,
}
