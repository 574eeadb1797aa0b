--- The multi-layer model: a covariance for each level of a hierarchy, added together under a hierarchical prior.
local arrays = require "nearfield.data.array"
local classify = require "nearfield.gp.classify"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local kernel = require "nearfield.gp.kernel"
local krige = require "nearfield.gp.krige"
local layers = require "nearfield.sample.hierarchy.layers"
local layouts = require "nearfield.gp.layout"
local native = require "nearfield.native.gp"
local options = require "nearfield.options"
local posterior = require "nearfield.gp.posterior"
local runs = require "nearfield.sample.hierarchy.runs"
local summary = require "nearfield.summary"

local SAMPLING = require "nearfield.gp.posterior_options"

local SCHEMA = options.schema("nf.multilayer", {
  { "levels", "list", help = 'names of levels, each alone or as { level, feature, … } (default: "field" and all)' },
  { "kernel", "string", default = "gaussian", choices = kernel.NAMES, help = "the shape of every factor" },
  { "classes", "boolean", help = "whether the values are labels (default: if they are not numbers)" },
  options.SEED,
}, SAMPLING)

local MOST_PROBES = 60

---@class nearfield.Multilayer
---@field levels string[]
---@field importance table<string, number> by level: the posterior mean of its share of the variation among the points
---@field shares nearfield.Marginal[] the posterior of those shares, in the order of `levels`
---@field model nearfield.SampledKriging|nearfield.GPClassifier
---@field inputs nearfield.Frame what the model reads, for each of the field's objects
---@field notes string[]
local Multilayer = { __name = "nearfield.multilayer" }
Multilayer.__index = Multilayer

--- The model's predictions at every object of the field.
---@return nearfield.Array, nearfield.Array? a mean and a variance, or the classes' probabilities
function Multilayer:predict()
  return self.model:predict(self.inputs)
end

--- Each level's importance, with its 95% interval.
---@return nearfield.Frame
function Multilayer:frame()
  local rows = {}
  for k, own in ipairs(self.shares) do
    rows[k] = { level = own.name, importance = own.mean, low = own.low, high = own.high }
  end
  return frames.frame(rows, { "level", "importance", "low", "high" })
end

function Multilayer:__tostring()
  local rows, found = { { "level", "importance", "95% interval" } }, assert(self.model.posterior)
  for k, own in ipairs(self.shares) do
    rows[k + 1] = { own.name, ("%.1f%%"):format(100 * own.mean),
      ("%.1f%% to %.1f%%"):format(100 * own.low, 100 * own.high) }
  end
  return summary.text(("Multi-layer model of %s on %s; R-hat %.3f, effective sample size %.0f\n%s"):format(
    summary.count(#self.levels, "level"), summary.count(#self.model, "point"), found.rhat, found.ess,
    summary.table(rows)), nil, self.notes)
end

--- Each level's importance, with its interval.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any figure
function Multilayer:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.sample.hierarchy.pictures").multilayer(self), path)
end

--- For each draw and term, the variance that the term gives among the points: its own, less its mean covariance.
--- A term with very long lengths is nearly a constant, and explains nothing however large its variance is.
---@param who string
---@param model nearfield.SampledKriging|nearfield.GPClassifier
---@param inputs nearfield.Array
---@return nearfield.Array
local function variations_of(who, model, inputs)
  local source = require("nearfield.data.random").random { stream = "multilayer" }
  local probes = inputs:take(source:permutation(#inputs, math.min(#inputs, MOST_PROBES)))
  local columns, first = {}, 1
  for t, term in ipairs(model.terms) do
    local layout, draws = layouts.new({ term }, select(2, inputs:shape())), {}
    for i = 1, #layout.slots - 1 do draws[i] = model.posterior.parameters[first + i - 1].draws end
    first, draws[#draws + 1] = first + #draws, draws[1] * 0
    local values, process = arrays.beside(draws), { covariance = layout.covariance, points = probes, offset = 0,
      sites = native.embed(layout.covariance, probes), values = arrays.zeros(#probes) }
    columns[t] = arrays.zeros(#values)
    for k = 1, #values do
      process.parameters = values:row(k)
      columns[t][k] = values:get(k, 1) - native.prior(who, process --[[@as any]], probes):mean()
    end
  end
  return arrays.beside(columns):maximum(1e-300)
end

---@param who string
---@param field nearfield.Objects
---@param response any
---@return any values, boolean are_numbers
local function values_of(who, field, response)
  local values = type(response) == "string" and field:feature(response, who) or response
  options.argument(who, values, { "the values", "array|list" })
  if #values ~= #field then
    errors.raise(who, "there must be a value for each of the field's %d objects; there are %d", #field, #values)
  end
  return values, type(values[1]) == "number"
end

--- Models values or labels on a run's field by a sum of covariances, one for each level, and ranks the levels.
---@param run nearfield.HierarchyRun
---@param response any a value or label for each of the field's objects, NaN where unknown, or the name of a feature
---@param given? table
---@return nearfield.Multilayer
local function multilayer(run, response, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  runs.check(who, run)
  local values, are_numbers = values_of(who, run.field, response)
  local made = layers.new(who, run, settings, response)
  local chosen = { method = "hmc", kernel = made.kernel, seed = settings.seed, missing = "drop" }
  for _, option in ipairs(SAMPLING) do chosen[option[1]] = settings[option[1]] end
  local model
  if settings.classes or settings.classes == nil and not are_numbers then
    model = classify.fit(who, made.inputs, values, classify.schema:check(chosen))
  else
    chosen.noise = "estimate"
    model = krige.fit(who, made.inputs, values, krige.schema:check(chosen)) --[[@as nearfield.SampledKriging]]
  end
  local variations = variations_of(who, model, made.inputs:matrix())
  local self = setmetatable({ levels = made.names, importance = {}, shares = {}, model = model, inputs = made.inputs,
    notes = { table.unpack(model.notes) } }, Multilayer)
  for t, name in ipairs(made.names) do
    self.shares[t] = posterior.marginal(name, variations:column(t) / variations:sum("rows"), model.posterior.chains)
    self.importance[name] = self.shares[t].mean
  end
  return self
end

require("nearfield.methods").guard("multilayer", Multilayer)

return { multilayer = multilayer }
