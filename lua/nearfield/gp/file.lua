--- The model file: JSON with a model's data, its recipe and its fitted parameters.
local arrays = require "nearfield.data.array"
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local kernel = require "nearfield.gp.kernel"
local models = require "nearfield.gp.model"
local options = require "nearfield.options"
local sites = require "nearfield.gp.sites"
local trend = require "nearfield.gp.trend"

local file = {}

local FORMAT, VERSION = "nearfield.kriging", 1
local PATH = { "the path", "string" }

---@param model nearfield.Kriging
---@param path string
function file.save(model, path)
  local who, basis = "model:save", model.state.sites.trend
  disk.write(options.argument(who, path, PATH), json.encode({ format = FORMAT, version = VERSION,
    recipe = model.recipe, parameters = model.state.parameters, report = model.report, notes = model.data_notes,
    basis = { centers = basis.centers, scales = basis.scales, offset = basis.offset },
    data = model.observed }, { who = who }) .. "\n", who)
end

---@alias nearfield.FileCheck fun(value: any, place: string)

---@param place string
---@param wanted string
local function refuse(place, wanted)
  error({ problem = ("%s must be %s"):format(place, wanted) })
end

---@param wanted string
---@param holds fun(value: any): any
---@return nearfield.FileCheck
local function rule(wanted, holds)
  return function(value, place) return holds(value) or refuse(place, wanted) end
end

---@param least number
---@param most number
---@param kind? string as `math.type` gives it
---@return nearfield.FileCheck
local function between(least, most, kind)
  return rule(("a %s from %g to %g"):format(kind and "whole number" or "number", least, most), function(value)
    return type(value) == "number" and value >= least and value <= most and (not kind or math.type(value) == kind)
  end)
end

---@param choices any[]
---@return nearfield.FileCheck
local function one_of(choices)
  local is_allowed = {}
  for _, choice in ipairs(choices) do is_allowed[choice] = true end
  return rule("one of " .. table.concat(choices, ", "), function(value) return is_allowed[value] end)
end

---@param absent false|nil
---@param check nearfield.FileCheck
---@return nearfield.FileCheck
local function unless(absent, check)
  return function(value, place) return value == absent or check(value, place) end
end

---@param check nearfield.FileCheck
---@param least integer
---@param most? integer
---@return nearfield.FileCheck
local function list(check, least, most)
  return function(value, place)
    if type(value) ~= "table" or next(value) and value[1] == nil or #value < least or #value > (most or #value) then
      refuse(place, ("a list of %s%d"):format(most == least and "" or "at least ", least))
    end
    for i = 1, #value do check(value[i], place) end
  end
end

---@param fields table<string, nearfield.FileCheck>
---@return nearfield.FileCheck
local function record(fields)
  return function(value, place)
    if type(value) ~= "table" then refuse(place, "an object") end
    for key, check in pairs(fields) do check(value[key], place .. "." .. key) end
  end
end

local TEXT = rule("text", function(value) return type(value) == "string" end)
local SWITCH = rule("true or false", function(value) return type(value) == "boolean" end)
local FINITE = rule("a finite number", function(value) return type(value) == "number" and value - value == 0 end)
local AMOUNT, SIZE, COUNT = between(0, 1e308), between(1e-308, 1e308), between(0, 1e15, "integer")

---@param column nearfield.FileCheck
---@param open fun(check: nearfield.FileCheck): nearfield.FileCheck wraps the checks of what may be left to estimate
---@return nearfield.FileCheck
local function terms_of(column, open)
  local fields = record { kernel = one_of(kernel.NAMES), form = one_of(kernel.FORMS), columns = list(column, 1),
    periods = list(AMOUNT, 1), lengths = list(open(SIZE), 1), powers = list(open(between(1e-308, 2)), 0) }
  return list(record { variance = open(SIZE), parts = list(function(part, place)
    fields(part, place)
    local count, powers = #part.columns, #part.powers
    if #part.periods ~= count or #part.lengths ~= 1 and #part.lengths ~= count
      or (part.kernel == "powexp") ~= (powers > 0) or powers > 1 and powers ~= count then
      refuse(place, "kernels with a length, period and power for each column")
    end
  end, 1) }, 1)
end

--- Text that is the same for two kernels with the same slots.
---@param terms nearfield.KernelTerm[]
---@return string
local function outline(terms)
  local words = {}
  for t, term in ipairs(terms) do
    for _, part in ipairs(term.parts) do words[#words + 1] = ("%d:%d:%d"):format(t, #part.lengths, #part.powers) end
  end
  return table.concat(words, " ")
end

---@param saved table
local function check(saved)
  local function open(own) return unless(false, own) end
  record { columns = record { dimension = between(1, 1e5, "integer"), extra = between(0, 1e5, "integer") } } (
    saved.recipe, "recipe")
  record { y = list(FINITE, 1) } (saved.data, "data")
  local inputs, extra, rows = saved.recipe.columns.dimension, saved.recipe.columns.extra, #saved.data.y
  local width, column = inputs + extra, between(1, inputs, "integer")
  record {
    recipe = record {
      columns = record { names = unless(nil, list(TEXT, inputs, inputs)), response = unless(nil, TEXT),
        extra_names = unless(nil, list(TEXT, extra, extra)) },
      terms = terms_of(column, open), chooses_kernel = SWITCH, chooses_form = SWITCH, nugget = open(AMOUNT),
      noise = open(AMOUNT), noise_is_optional = SWITCH, mean = unless(nil, FINITE),
      trend = one_of { "constant", "linear", "quadratic" }, method = one_of { "auto", "exact", "local" },
      neighbors = unless(nil, between(1, models.MOST_NEIGHBORS, "integer")),
      ranges = unless(nil, list(SIZE, inputs, inputs)), seed = between(math.mininteger, math.maxinteger, "integer") },
    parameters = record { terms = terms_of(column, function(own) return own end), nugget = AMOUNT, noise = AMOUNT,
      jitter = AMOUNT },
    report = record { evaluations = COUNT, estimated = COUNT, is_flat = SWITCH, constant = list(column, 0),
      bounds = list(record { kind = TEXT, side = TEXT, columns = unless(nil, list(column, 1)) }, 0) },
    basis = record { centers = list(FINITE, width, width), scales = list(SIZE, width, width), offset = FINITE },
    data = record { x = list(list(FINITE, width, width), rows, rows), noise = unless(nil, list(AMOUNT, rows, rows)) },
    notes = list(TEXT, 0),
  } (saved, "model")
  if outline(saved.recipe.terms) ~= outline(saved.parameters.terms) then
    refuse("model.parameters.terms", "those of the recipe")
  end
end

--- Reads a model that `model:save` wrote.
---@param path string
---@return nearfield.Kriging
function file.load(path)
  local who = "nf.load"
  local saved = json.decode(disk.read(options.argument(who, path, PATH), who), { who = who, file = path })
  if type(saved) ~= "table" or saved.format ~= FORMAT then errors.raise(who, "%s is not a Nearfield model", path) end
  if saved.version ~= VERSION then
    errors.raise(who, "%s has version %s of the model format, and this Nearfield reads version %d", path,
      errors.describe(saved.version), VERSION)
  end
  local is_sound, failure = pcall(check, saved)
  if type(failure) == "table" then errors.raise(who, "%s is damaged: %s", path, failure.problem) end
  if not is_sound then error(failure, 0) end
  local function numbers(values) return values and arrays.array(values, { type = "number" }) end
  local observed = { x = numbers(saved.data.x), y = numbers(saved.data.y), noise = numbers(saved.data.noise) }
  local basis = trend.new(saved.recipe, observed)
  basis.centers, basis.scales = numbers(saved.basis.centers), numbers(saved.basis.scales)
  basis.offset = saved.basis.offset
  return models.assemble(who, { recipe = saved.recipe, observed = observed, data_notes = saved.notes },
    sites.new(saved.recipe, observed, basis), saved.parameters, saved.report)
end

return file
