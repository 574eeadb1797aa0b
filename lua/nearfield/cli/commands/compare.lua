--- nearfield compare: the two-sample test on files.
local console = require "nearfield.cli.console"
local json = require "nearfield.io.json"
local many = require "nearfield.twosample.many"
local nf = require "nearfield"
local record = require "nearfield.twosample.record"
local slurm = require "nearfield.study.slurm"

--- A flag's `NAME=VALUE` items as a table by column name or number.
---@param flag string
---@param items (string|number)[]
---@param read fun(text: string?): any the value for the text after "=", or nil if that is wrong
---@param example string
---@return table
local function by_column(flag, items, read, example)
  local values = {}
  for _, item in ipairs(items) do
    local name, text = tostring(item):match("^(.-)%s*=%s*([^=]*)$")
    values[name or item] = read(text)
    if not values[name or item] then
      console.usage_error('nearfield compare: %s cannot take "%s"; write it as %s', flag, item, example)
    end
  end
  return values
end

--- A number, or a multiple of pi such as "2pi".
---@param text string|number
---@return number?
local function number_of(text)
  local factor = tostring(text):match("^(.-)%*?pi$")
  if not factor then return tonumber(text) end
  return factor == "" and math.pi or tonumber(factor) and tonumber(factor) * math.pi
end

--- One number for all columns, a list with one for each, or a table by name.
---@param flag string
---@param items (string|number)[]
---@param default? number for a name alone
---@return number|table
local function numbers_of(flag, items, default)
  local list = {}
  for i, item in ipairs(items) do
    list[i] = number_of(item)
    if not list[i] then
      return by_column(flag, items, function(text) return text and number_of(text) or not text and default end,
        "one number, one for each column, or NAME=NUMBER")
    end
  end
  return #list == 1 and list[1] or list
end

--- The noise that the flags give both samples.
---@param given table
---@return nearfield.Noise?
local function noise_of(given)
  local model = given.errors
    and nf.noise.errors(by_column("--errors", given.errors, function(name) return name end, "pt=pt_error"))
  for _, kind in ipairs { "absolute", "relative" } do
    local widths = given[kind .. "_noise"]
    if widths then
      local term = nf.noise[kind](numbers_of("--" .. kind .. "-noise", widths))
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
  local datasets = given.dataset or {}
  return nf.read(path, { columns = columns, rows = given.rows, dataset = datasets[side] or datasets[1] })
end

---@param given table
---@param options table
local function compare_many(given, options)
  if given.plot or given.scored then
    console.usage_error("nearfield compare: --plot and --scored take one trial file, not %d", #given.trial)
  end
  local trials = {}
  for _, path in ipairs(given.trial) do trials[path] = read(path, 2, given, options) end
  local results = nf.twosamples(read(given.benchmark, 1, given, options), trials, options)
  print(given.json and json.encode(record.of_many(results)) or results:describe())
  console.notes(results.notes)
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
  if given.plot then test:plot(given.plot, { regions = regions or {} }) end
end

return {
  summary = "test whether two samples differ, and show where",
  description = "Reads tables, matches their columns by name, and runs the nearest-neighbour two-sample test.",
  arguments = {
    { "benchmark", "string", help = "the file of the reference sample" },
    { "trial", "string", many = true, help = "the file to test against it; with several, p is corrected for that" },
  },
  flags = {
    { "json", "boolean", help = "print the result as JSON" },
    { "plot", "string", file = true, help = "draw the null and the scored samples in this PNG, SVG or PDF file" },
    { "scored", "string", file = true, help = "write the trial rows to this file, with their score and region" },
    { "regions", "boolean", default = true, help = "look for regions where the samples differ" },
    { "level", "number", above = 0, max = 1, help = "the largest corrected p of a region (default: 0.05)" },
    { "region_permutations", "integer", min = 1, help = "how many the regions' p-values rest on (default: 1000)" },
    { "period", "list", help = "periodic columns, such as phi1,phi2 (a period of 2pi) or longitude=360" },
    { "absolute_noise", "list", help = "the sd of Gaussian noise in both samples: 0.5, or pt=0.5,eta=0.01" },
    { "relative_noise", "list", help = "the same, as a share of each value" },
    { "errors", "list", items = "string", help = "columns that hold each row's noise, such as pt=pt_error" },
    { "dataset", "list", items = "string", help = "the HDF5 dataset or group; or the benchmark's and the trial's" },
    { "rows", "integer|list", min = 1, help = "read only this many rows of each file, or FIRST,LAST,STEP" },
    table.unpack(slurm.FLAGS),
  },
  schema = many.SCHEMA,
  run = function(given, options)
    options.noise, options.executor = noise_of(given), slurm.from_flags("nearfield compare", given)
    options.period = given.period and numbers_of("--period", given.period, 2 * math.pi)
    return (#given.trial > 1 and compare_many or compare_one)(given, options)
  end,
}
