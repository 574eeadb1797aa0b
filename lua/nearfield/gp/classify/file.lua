--- A classifier's file: JSON with its data, its kernel, and what the fit found.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.gp.file_checks"
local disk = require "nearfield.io.disk"
local json = require "nearfield.io.json"
local layouts = require "nearfield.gp.layout"
local models = require "nearfield.gp.classify.model"
local options = require "nearfield.options"
local problem = require "nearfield.gp.classify.problem"
local sampled = require "nearfield.gp.posterior_file"

local file = {}

file.FORMAT, file.VERSION = "nearfield.gpclassifier", 1

---@param model nearfield.GPClassifier
---@param path string
function file.save(model, path)
  local who = "classifier:save"
  disk.write(options.argument(who, path, { "the path", "string" }), json.encode({ format = file.FORMAT,
    version = file.VERSION, data = model.problem.data, terms = model.problem.layout.terms, fit = model.fit },
    { who = who }) .. "\n", who)
end

local between, list, record, unless = checks.between, checks.list, checks.record, checks.unless

local LABEL = checks.rule("a number, text or boolean",
  function(label) return type(label) ~= "table" and label == label end)

---@param saved table
local function check_data(saved)
  record { columns = record { dimension = between(1, 1e5, "integer") }, classes = list(LABEL, 1),
    codes = list(checks.COUNT, 1) } (
    saved.data, "model.data")
  local inputs, rows = saved.data.columns.dimension, #saved.data.codes
  record {
    data = record { x = list(list(checks.FINITE, inputs, inputs), rows, rows), notes = list(checks.TEXT, 0),
      codes = list(between(1, #saved.data.classes, "integer"), 1),
      columns = record { extra = between(0, 0), names = unless(nil, list(checks.TEXT, inputs, inputs)),
        response = unless(nil, checks.TEXT) } },
    terms = checks.terms_of(between(1, inputs, "integer"), function(own) return unless(false, own) end),
    fit = record { seed = sampled.SEED, is_refined = checks.SWITCH },
  } (saved, "model")
end

---@param saved table
local function check(saved)
  check_data(saved)
  local fit, rows, classes = saved.fit, #saved.data.codes, #saved.data.classes
  local layout = layouts.new(saved.terms, saved.data.columns.dimension)
  local values = sampled.values(layout, #layout.slots - 1)
  if fit.run == nil then return values(fit.values, "model.fit.values") end
  record { run = sampled.run(values), order = list(between(1, rows, "integer"), rows, rows) } (fit, "model.fit")
  record { values = list(values, 1) } (fit.run.states, "model.fit.run.states")
  local count, cells = #fit.run.states.values, rows * (classes > 2 and classes or 1)
  list(list(between(-1e6, 1e6), cells, cells), count, count)(fit.run.states.latents, "model.fit.run.states.latents")
end

---@param values table
---@param kind? string
---@return nearfield.Array
local function array_of(values, kind)
  return arrays.array(values, { type = kind or "number" })
end

--- The classifier that a decoded file of this format and version holds.
---@param who string
---@param path string
---@param saved table
---@return nearfield.GPClassifier
function file.restore(who, path, saved)
  checks.verify(who, path, check, saved)
  local data, fit, run = saved.data, saved.fit, saved.fit.run
  data.x, data.codes = array_of(data.x), array_of(data.codes, "integer")
  fit.values = not run and array_of(fit.values) or nil
  if run then
    run.values, fit.order = array_of(run.values), array_of(fit.order, "integer")
    run.states = { values = array_of(run.states.values), latents = array_of(run.states.latents) }
  end
  return models.new(who, problem.new(who, data, saved.terms, run and "hmc" or "laplace"), fit)
end

return file
