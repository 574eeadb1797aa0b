--- nearfield krige: fit a file, and predict at the points of another.
local console = require "nearfield.cli.console"
local describe = require "nearfield.gp.describe"
local interpolate = require "nearfield.gp.interpolate"
local json = require "nearfield.io.json"
local krige = require "nearfield.gp.krige"
local nf = require "nearfield"
local options = require "nearfield.options"
local reading = require "nearfield.cli.reading"

local WHO = "nearfield krige"

local FIELDS = { "names", "kernel", "form", "lengths", "power", "variance", "nugget", "noise", "jitter", "beta",
  "loglik", "loo_rmse", "calibration", "relevance", "method", "neighbors", "notes" }

---@param path string
---@param place integer
---@param given table
---@return nearfield.Frame
local function read_frame(path, place, given)
  if path:find("%.study$") then return nf.study(path):runs() end
  local content = reading.read(path, place, given)
  return options.class_of(content) == "frame" and content or nf.frame(content)
end

--- Lists typed for options that take a number, a value for each column, or NAME=VALUE items.
---@param given table
---@param settings table
local function add_lists(given, settings)
  for _, name in ipairs { "lengths", "power", "rho", "eta", "period" } do
    settings[name] = given[name] and require("nearfield.cli.columns").numbers(WHO, "--" .. name, given[name],
      name == "period" and 2 * math.pi or nil)
  end
end

---@param given table
---@param settings table
---@return nearfield.Kriging
local function model_of(given, settings)
  add_lists(given, settings)
  if not given.y then
    if not given.data:lower():find("%.json$") or next(settings) then
      console.usage_error("%s: name the column to predict with --y", WHO)
    end
    return nf.load(given.data)
  end
  local data = read_frame(given.data, 1, given)
  settings.trend = given.trend and (#given.trend == 1 and tostring(given.trend[1]) or given.trend)
  local y = math.type(given.y) == "integer" and not data:has(tostring(given.y)) and data:names()[given.y]
  return krige.fit(WHO, data, y or tostring(given.y), krige.schema:check(settings, WHO))
end

---@param model nearfield.Kriging
---@param given table
---@return nearfield.Frame?
local function queries_of(model, given)
  if given.at and given.grid then console.usage_error("%s: give --at or --grid, not both", WHO) end
  if not given.grid then return given.at and read_frame(given.at, 2, given) end
  local names = {}
  for column = 1, model.dimension do names[column] = describe.column(model, column) end
  return nf.frame(interpolate.grid(WHO, model, { grid = given.grid })):rename(names)
end

---@param model nearfield.Kriging
---@param queries nearfield.Frame
---@param level number
---@return table<string, nearfield.Array>
local function predictions_at(model, queries, level)
  local mean, variance = model:predict(queries)
  local half = require("nearfield.gp.calibration").half_width(model, variance, level)
  return { mean = mean, variance = variance, low = mean - half, high = mean + half }
end

--- The queries with the predictions after them. A column of theirs is never overwritten.
---@param queries nearfield.Frame
---@param predicted table<string, nearfield.Array>
---@return nearfield.Frame
local function table_of(queries, predicted)
  for _, name in ipairs { "mean", "variance", "low", "high" } do
    local title = name
    while queries:has(title) do title = "kriged_" .. title end
    queries = queries:with { [title] = predicted[name] }
  end
  return queries
end

---@param given table
---@param settings table
local function run(given, settings)
  if given.report then require("nearfield.report.write").check_path(WHO, given.report) end
  local model = model_of(given, settings)
  if given.save then model:save(given.save) end
  local queries = queries_of(model, given)
  if given.out and not queries then console.usage_error("%s: --out needs --at or --grid", WHO) end
  local predicted = queries and predictions_at(model, queries, given.level or 0.95)
  local rows = queries and predicted and table_of(queries, predicted)
  if given.out then nf.write(given.out, rows) end
  if given.json then
    local record = { rows = #model, predictions = not given.out and predicted or nil }
    for _, field in ipairs(FIELDS) do record[field] = model[field] end
    print(json.encode(record))
  elseif rows and not given.out then
    nf.write("-", rows, { format = "csv" })
  else
    print(describe.summary(model))
  end
  console.notes(model.notes)
  if given.report then
    nf.report(model, given.report, { inputs = { given.data, given.at }, tables = { Predictions = rows } })
  end
  if given.plot then model:plot(given.plot) end
end

return {
  summary = "fit a Gaussian process to a file, and predict",
  description = "Prints the fit's summary or, with --at or --grid, a CSV table of the points with their mean, "
    .. "variance and interval.",
  arguments = { { "data", "string", help = "a table or a .study file; or, without --y, a model from --save" } },
  flags = {
    { "y", "integer|string", help = "the column to predict, by name or number; the others are the inputs" },
    { "at", "string", file = true, help = "predict at the points in this file" },
    { "grid", "integer|list", min = 2, help = "predict on a grid with this many lines in each input" },
    { "level", "number", above = 0, below = 1, help = "the probability of the intervals (default: 0.95)" },
    { "out", "string", file = "output", help = "write the predictions to this file, and print the summary" },
    { "save", "string", file = "output", help = "write the model to this JSON file" },
    { "plot", "string", file = "output", help = "draw the fit and its diagnostics in this PNG, SVG or PDF file" },
    { "report", "string", file = "output", help = "write the finding, pictures and tables to this HTML page" },
    { "json", "boolean", help = "print the fit and the predictions as JSON" },
    { "trend", "list", items = "string", help = "constant, linear, quadratic, or the columns of the trend" },
    { "lengths", "list", help = "fix the lengths: one for all, one for each input, or such as x=450" },
    { "power", "list", help = "fix the powers of the powexp kernel, in the same way" },
    { "rho", "list", help = "fix ρ in ζ Π exp(−ρ |Δ|^η)" },
    { "eta", "list", help = "fix η" },
    { "period", "list", help = "periodic columns, such as phi (a period of 2pi) or longitude=360" },
    table.unpack(reading.FLAGS),
  },
  schema = krige.schema,
  run = run,
}
