--- A fitted classifier, and what can be asked of it.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local layouts = require "nearfield.gp.layout"
local observations = require "nearfield.gp.observations"
local posterior = require "nearfield.gp.posterior"

local models = {}

---@class nearfield.ClassEngine
---@field predict fun(who: string, queries: nearfield.Array, moments: boolean?): nearfield.native.gp.ClassPrediction
---@field loglik? number

--- What a method found: Laplace's parameters by slot, or the sampler's run.
---@class nearfield.ClassFit
---@field seed integer
---@field is_refined boolean whether Laplace's mode gives way to the variational mean
---@field values? nearfield.Array
---@field run? nearfield.ChainRun
---@field order? nearfield.Array of the sites in the run's latents

---@class nearfield.GPClassifier
---@field classes nearfield.Label[]
---@field method "hmc"|"laplace"
---@field link "logistic"|"softmax"
---@field names string[] of the inputs
---@field terms nearfield.KernelTerm[] with the sampler, these and the next three are posterior medians
---@field variance number
---@field lengths number[] of the kernel's first part
---@field rho number[] by input
---@field relevance number[] each input's share of ρ, measured in spreads of its column
---@field ranking integer[] the inputs, most relevant first
---@field loglik? number Laplace's evidence
---@field posterior? nearfield.Posterior the sampler's; the next three are its own
---@field rhat? number
---@field ess? number
---@field step? number
---@field notes string[]
---@field problem nearfield.ClassProblem
---@field fit nearfield.ClassFit
---@field engine nearfield.ClassEngine
local Classifier = { __name = "nearfield.gpclassifier" }
Classifier.__index = Classifier

function Classifier:__len()
  return #self.problem.data.x
end

function Classifier:__tostring()
  return require("nearfield.gp.classify.describe").summary(self)
end

--- Sets the fields that describe the kernel.
---@param self nearfield.GPClassifier
---@param values nearfield.Array a row by slot for each draw
local function describe_kernel(self, values)
  local posed, medians = self.problem, values:median("columns"):totable()
  medians[#medians + 1] = 0.0
  self.terms, self.variance, self.lengths = layouts.filled(posed.layout, medians), 0.0, {}
  for _, term in ipairs(self.terms) do self.variance = self.variance + term.variance end
  local part = self.terms[1].parts[1]
  for k, column in ipairs(part.columns) do
    self.lengths[k] = posed.units[column] > 0 and (part.lengths[k] or part.lengths[1]) or math.huge
  end
  self.rho = posterior.rho(posed.layout, values, posed.units):median("columns"):totable()
  local scaled = posterior.rho(posed.layout, values,
    (arrays.array(posed.spreads) * posed.units):totable()):median("columns")
  self.relevance = (scaled / math.max(scaled:sum(), 1e-300)):totable()
  self.ranking = scaled:order { descending = true }:totable()
end

---@param who string
---@param posed nearfield.ClassProblem
---@param fit nearfield.ClassFit
---@return nearfield.GPClassifier
function models.new(who, posed, fit)
  local data, run = posed.data, fit.run
  local self = setmetatable({ problem = posed, fit = fit, classes = { table.unpack(data.classes) }, names = {},
    method = run and "hmc" or "laplace", link = posed.labeled.functions > 1 and "softmax" or "logistic" }, Classifier)
  for column = 1, data.columns.dimension do
    self.names[column] = require("nearfield.gp.describe").column(data.columns --[[@as any]], column)
  end
  describe_kernel(self, run and run.values or fit.values:reshape(1, #fit.values))
  if run then
    self.engine = require("nearfield.gp.classify.sampler").engine(posed, fit)
    self.posterior = posterior.new(posed.layout, run, self.names, posed.units)
    self.rhat, self.ess, self.step = self.posterior.rhat, self.posterior.ess, run.step
  else
    self.engine = require("nearfield.gp.classify.laplace").engine(who, posed, fit)
    self.loglik = self.engine.loglik
  end
  self.notes = require("nearfield.gp.classify.describe").notes(self)
  return self
end

---@param self nearfield.GPClassifier
---@param who string
---@param queries nearfield.Points
---@return nearfield.Array
local function read_queries(self, who, queries)
  return observations.queries(who, self.problem.data.columns, queries)
end

---@param self nearfield.GPClassifier
---@param who string
---@param queries nearfield.Points
---@return nearfield.Array
local function probabilities(self, who, queries)
  local at = read_queries(self, who, queries)
  if #self.classes == 1 or #at == 0 then return arrays.full(1.0, #at, #self.classes) end
  local found = self.engine.predict(who, at).probabilities
  if self.link == "softmax" then return found / found:sum("rows"):as_column() end
  -- Rounding must not make a class impossible.
  found = found:clamp(2 ^ -53, 1 - 2 ^ -53)
  return arrays.beside { 1 - found, found }
end

--- The probabilities of the classes: a row for each query, and a column for each of `classes`.
---@param queries nearfield.Points
---@return nearfield.Array
function Classifier:predict(queries)
  return probabilities(self, "classifier:predict", queries)
end

--- The most probable class at each query, and its probability.
---@param queries nearfield.Points
---@return nearfield.Label[] labels, nearfield.Array probabilities
function Classifier:label(queries)
  local found, labels = probabilities(self, "classifier:label", queries), {}
  if #found == 0 then return labels, arrays.zeros(0) end
  for row, place in ipairs(found:argmax("rows")) do labels[row] = self.classes[place] end
  return labels, found:max("rows")
end

--- The mean and variance of the latent functions: vectors for two classes, or else a column for each class.
---@param queries nearfield.Points
---@return nearfield.Array mean, nearfield.Array variance
function Classifier:latent(queries)
  local who = "classifier:latent"
  local at = read_queries(self, who, queries)
  local found = self.engine.predict(who, at, true)
  if self.link == "softmax" then return found.mean, found.variance end
  return found.mean:reshape(#at), found.variance:reshape(#at)
end

--- Laplace's log evidence, and its derivatives in the logarithms of the parameters.
---@return number loglik
---@return { variance: number, lengths: number[], power: number[], terms: nearfield.KernelTerm[] }
function Classifier:likelihood()
  local who = "classifier:likelihood"
  if not self.loglik then errors.raise(who, 'only method = "laplace" gives the evidence') end
  local gradient = require("nearfield.gp.classify.laplace").gradient(who, self.problem, self.fit.values)
  local terms = layouts.filled(self.problem.layout, gradient:totable())
  local part = terms[1].parts[1]
  return self.loglik, { variance = terms[1].variance, lengths = part.lengths, power = part.powers, terms = terms }
end

--- Writes the classifier and its data as JSON, for `nf.load`.
---@param path string
function Classifier:save(path)
  require("nearfield.gp.classify.file").save(self, path)
end

--- A picture of the class probabilities along one input, or of the classes over two.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any panels
function Classifier:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.gp.classify.pictures").plot(self), path)
end

require("nearfield.methods").guard("classifier", Classifier)

return models
