--- The model file: JSON with a model's data, its recipe and its fitted parameters.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.gp.file_checks"
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local models = require "nearfield.gp.model"
local options = require "nearfield.options"
local search = require "nearfield.gp.search"
local sites = require "nearfield.gp.sites"
local trend = require "nearfield.gp.trend"

local file = {}

local FORMAT, VERSION = "nearfield.kriging", 1
local PATH = { "the path", "string" }

---@param model nearfield.Kriging
---@param path string
---@param parts? { posterior: table?, scales: table? } the sampler's draws, or the scales of adaptive sampling
function file.save(model, path, parts)
  local who, basis = "model:save", model.state.sites.trend
  disk.write(options.argument(who, path, PATH), json.encode({ format = FORMAT, version = VERSION,
    recipe = model.recipe, parameters = model.state.parameters, report = model.report, notes = model.data_notes,
    basis = { centers = basis.centers, scales = basis.scales, offset = basis.offset },
    data = model.observed, posterior = parts and parts.posterior, scales = parts and parts.scales },
    { who = who }) .. "\n", who)
end

local between, list, one_of, record = checks.between, checks.list, checks.one_of, checks.record
local terms_of, unless = checks.terms_of, checks.unless
local AMOUNT, COUNT, FINITE, SIZE = checks.AMOUNT, checks.COUNT, checks.FINITE, checks.SIZE
local SWITCH, TEXT = checks.SWITCH, checks.TEXT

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
  local fitted = saved.parameters.terms
  if outline(search.variant(saved.recipe, search.name_of(fitted))) ~= outline(fitted) then
    checks.refuse("model.parameters.terms", "those of the recipe")
  end
end

--- Reads a model or a classifier that its `save` wrote.
---@param path string
---@return nearfield.Kriging|nearfield.GPClassifier
function file.load(path)
  local who = "nf.load"
  local saved = json.decode(disk.read(options.argument(who, path, PATH), who), { who = who, file = path })
  local format = type(saved) == "table" and saved.format
  local classifiers = format ~= FORMAT and require "nearfield.gp.classify.file"
  if classifiers and format ~= classifiers.FORMAT then errors.raise(who, "%s is not a Nearfield model", path) end
  local version = classifiers and classifiers.VERSION or VERSION
  if saved.version ~= version then
    errors.raise(who, "%s has version %s of the model format, and this Nearfield reads version %d", path,
      errors.describe(saved.version), version)
  end
  if classifiers then return classifiers.restore(who, path, saved) end
  checks.verify(who, path, check, saved)
  local function numbers(values) return values and arrays.array(values, { type = "number" }) end
  local observed = { x = numbers(saved.data.x), y = numbers(saved.data.y), noise = numbers(saved.data.noise) }
  local basis = trend.new(saved.recipe, observed)
  basis.centers, basis.scales = numbers(saved.basis.centers), numbers(saved.basis.scales)
  basis.offset = saved.basis.offset
  local model = models.assemble(who, { recipe = saved.recipe, observed = observed, data_notes = saved.notes },
    sites.new(saved.recipe, observed, basis), saved.parameters, saved.report)
  if saved.scales then return require("nearfield.sample.scaled_model").restore(who, path, model, saved.scales) end
  if saved.posterior == nil then return model end
  return require("nearfield.gp.posterior_file").restore_kriging(who, path, model, saved.posterior)
end

return file
