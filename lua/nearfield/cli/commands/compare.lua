--- nearfield compare: the two-sample test on files.
local by_column = require "nearfield.cli.columns"
local console = require "nearfield.cli.console"
local json = require "nearfield.io.json"
local many = require "nearfield.twosample.many"
local nf = require "nearfield"
local reading = require "nearfield.cli.reading"
local record = require "nearfield.twosample.record"
local slurm = require "nearfield.study.slurm"

local WHO = "nearfield compare"

--- The noise that the flags give both samples.
---@param given table
---@return nearfield.Noise?
local function noise_of(given)
  local model = given.errors
    and nf.noise.errors(by_column.by_name(WHO, "--errors", given.errors, function(name) return name end, "pt=pt_error"))
  for _, kind in ipairs { "absolute", "relative" } do
    local widths = given[kind .. "_noise"]
    if widths then
      local term = nf.noise[kind](by_column.numbers(WHO, "--" .. kind .. "-noise", widths))
      model = model and model + term or term
    end
  end
  return model
end

--- Reads a file, and only the compared columns of it if nothing else is needed.
---@param path string
---@param side integer 1 for the benchmark, 2 for a trial sample
---@param given table
---@param options table
---@return any
local function read(path, side, given, options)
  local columns = not (options.weights or given.errors or given.scored and side == 2) and options.columns or nil
  for _, column in ipairs(type(columns) == "table" and columns or {}) do
    if type(column) ~= "string" then columns = nil end
  end
  return reading.read(path, side, given, columns)
end

---@param given table
---@param options table
local function compare_many(given, options)
  if given.scored then console.usage_error("%s: --scored takes one trial file, not %d", WHO, #given.trial) end
  local trials = {}
  for _, path in ipairs(given.trial) do trials[path] = read(path, 2, given, options) end
  local results = nf.twosamples(read(given.benchmark, 1, given, options), trials, options)
  print(given.json and json.encode(record.of_many(results)) or results:describe())
  console.notes(results.notes)
  if given.report then nf.report(results, given.report, { inputs = { given.benchmark, table.unpack(given.trial) } }) end
  if given.plot then results:plot(given.plot) end
end

---@param given table
---@param options table
local function compare_one(given, options)
  options.correction, options.reuse = nil, nil
  local test = nf.twosample(read(given.benchmark, 1, given, options), read(given.trial[1], 2, given, options), options)
  if not given.json then print(test:describe()) end
  console.notes(test.notes)
  local regions = given.regions
    and test:regions { level = given.level, permutations = given.region_permutations } or nil
  if given.json then
    print(json.encode(record.of_test(test, regions)))
  elseif regions then
    print(regions:describe())
  end
  console.notes(regions and regions.notes)
  if given.scored then nf.write(given.scored, test:scored(regions or {})) end
  if given.report then
    nf.report(test, given.report, { regions = regions or false, inputs = { given.benchmark, given.trial[1] } })
  end
  if given.plot then test:plot(given.plot, { regions = regions or {} }) end
end

local FLAGS = {
  { "json", "boolean", help = "print the result as JSON" },
  { "plot", "string", file = "output", help = "draw the result in this PNG, SVG or PDF file" },
  { "report", "string", file = "output", help = "write the finding, pictures and tables to this HTML page" },
  { "scored", "string", file = "output", help = "write the trial rows to this file, with their score and region" },
  { "regions", "boolean", default = true, help = "look for regions where the samples differ" },
  { "level", "number", above = 0, max = 1, help = "the largest corrected p of a region (default: 0.05)" },
  { "region_permutations", "integer", min = 1, help = "how many the regions' p-values rest on (default: 1000)" },
  { "period", "list", help = "periodic columns, such as phi1,phi2 (a period of 2pi) or longitude=360" },
  { "absolute_noise", "list", help = "the sd of Gaussian noise in both samples: 0.5, or pt=0.5,eta=0.01" },
  { "relative_noise", "list", help = "the same, as a share of each value" },
  { "errors", "list", items = "string", help = "columns that hold each row's noise, such as pt=pt_error" },
  table.unpack(reading.FLAGS),
}
table.move(slurm.FLAGS, 1, #slurm.FLAGS, #FLAGS + 1, FLAGS)

return {
  summary = "test whether two samples differ, and show where",
  description = "Reads tables, matches their columns by name, and runs the nearest-neighbour two-sample test.",
  arguments = {
    { "benchmark", "string", help = "the file of the reference sample" },
    { "trial", "string", many = true, help = "the file to test against it; with several, p is corrected for that" },
  },
  flags = FLAGS,
  schema = many.SCHEMA,
  run = function(given, options)
    if given.report then require("nearfield.report.write").check_path(WHO, given.report) end
    options.noise, options.executor = noise_of(given), slurm.from_flags(WHO, given)
    options.period = given.period and by_column.numbers(WHO, "--period", given.period, 2 * math.pi)
    return (#given.trial > 1 and compare_many or compare_one)(given, options)
  end,
}
