--- nf.gpclassify: from a user's points, labels and options to a classifier.
local errors = require "nearfield.errors"
local kernel = require "nearfield.gp.kernel"
local labels = require "nearfield.gp.classify.labels"
local models = require "nearfield.gp.classify.model"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local problem = require "nearfield.gp.classify.problem"

local classify = {}

local SAMPLED_ROWS = 600

local SAMPLING = require "nearfield.gp.posterior_options"

classify.schema = options.schema("nf.gpclassify", {
  { "method", "string", default = "auto", choices = { "auto", "hmc", "laplace" },
    help = ('"auto" samples up to %d rows, and takes Laplace\'s approximation above'):format(SAMPLED_ROWS) },
  { "kernel", "string|kernel", choices = kernel.NAMES, help = "the kernel (default: the Gaussian)" },
  { "refine", "boolean",
    help = "move Laplace's mode to the variational mean (default: if the variance is estimated)" },
  options.SEED,
}, kernel.OPTIONS, SAMPLING, points.OPTIONS)

---@param who string
---@param data nearfield.LabeledData
---@param settings table
---@return "hmc"|"laplace"
local function method_for(who, data, settings)
  local method = settings.method
  for _, option in ipairs(SAMPLING) do
    if settings[option[1]] then
      if method == "laplace" then errors.raise(who, 'option "%s" belongs to method = "hmc"', option[1]) end
      method = "hmc"
    end
  end
  if settings.refine ~= nil then
    if method == "hmc" then errors.raise(who, 'option "refine" belongs to method = "laplace"') end
    method = "laplace"
  end
  if method ~= "auto" then return method end
  local rows, count = #data.x, #data.classes
  local is_too_many = rows > problem.most_rows("laplace", count) and rows <= problem.most_rows("hmc", count)
  if rows <= SAMPLED_ROWS or is_too_many then return "hmc" end
  table.insert(data.notes, ('with more than %d rows, the method is "laplace"'):format(SAMPLED_ROWS))
  return "laplace"
end

--- `nf.gpclassify` under another function's name, with options that are checked already.
---@param who string
---@param x nearfield.Points
---@param given any the labels
---@param settings table
---@return nearfield.GPClassifier
function classify.fit(who, x, given, settings)
  local data = labels.read(who, x, given, settings)
  local method = method_for(who, data, settings)
  if not (settings.kernel or settings.power or settings.rho or settings.eta) then settings.kernel = "gaussian" end
  local terms = kernel.resolve(who, settings, data.columns)
  local posed = problem.new(who, data, terms, method)
  local fit = { seed = settings.seed, is_refined = settings.refine or settings.refine == nil and not terms[1].variance }
  if method == "hmc" then
    fit.run, fit.order = require("nearfield.gp.classify.sampler").run(who, posed, settings)
  else
    fit.values = require("nearfield.gp.classify.laplace").estimate(who, posed)
  end
  return models.new(who, posed, fit)
end

--- Fits a Gaussian process classifier to labelled points, estimating whatever the options do not fix.
---@param x nearfield.Points
---@param classes any a number, text or boolean for each row, or the name of a column of `x`
---@param given? table
---@return nearfield.GPClassifier
function classify.gpclassify(x, classes, given)
  return classify.fit(classify.schema.who, x, classes, classify.schema:check(given))
end

return classify
