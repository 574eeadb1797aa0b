--- nf.krige: from a user's options to a recipe, and from there to a model.
local errors = require "nearfield.errors"
local fit = require "nearfield.gp.fit"
local kernel = require "nearfield.gp.kernel"
local models = require "nearfield.gp.model"
local observations = require "nearfield.gp.observations"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local trend = require "nearfield.gp.trend"

local krige = {}

local MOST_QUADRATIC_INPUTS = 30

krige.OPTIONS = {
  { "trend", "string|table|array|frame",
    help = '"constant" (the default), "linear", "quadratic", or the columns of the trend, by name or as values' },
  { "mean", "number", help = "a known mean, in place of a trend" },
  { "nugget", "number|string", min = 0, choices = { "estimate" },
    help = 'variance that belongs to the process but to no distance, or "estimate"' },
  { "noise", "number|string|list|array", min = 0,
    help = 'variance of measurement errors: one for all, one for each row, a column, "none" or "estimate"' },
  { "method", "string", default = "auto", choices = { "auto", "exact", "local", "hmc" },
    help = ('"auto" is exact up to %d sites, or twice that with over three inputs; "hmc" samples the parameters')
      :format(fit.EXACT_SITES) },
  { "neighbors", "integer", min = 1, max = models.MOST_NEIGHBORS, help = "predict from this many nearest sites" },
  { "ranges", "list|array", help = "the width of the region of interest in each column (default: that of the data)" },
  options.SEED,
}

krige.KERNEL = { "kernel", "string|kernel", choices = kernel.NAMES,
  help = "the kernel (default: the likeliest of the Gaussian, the Matérns and the exponential)" }

local SAMPLING = require "nearfield.gp.posterior_options"

krige.schema = options.schema("nf.krige", { krige.KERNEL }, kernel.OPTIONS, krige.OPTIONS, SAMPLING, points.OPTIONS)

---@param who string
---@param settings table
---@param columns nearfield.KrigingColumns
---@return number[]?
local function checked_ranges(who, settings, columns)
  if not settings.ranges then return nil end
  local ranges = points.values(settings.ranges, who, 'option "ranges"')
  if #ranges ~= columns.dimension or ranges:min() <= 0 then
    errors.raise(who, 'option "ranges" needs a width above 0 for each of the %d columns', columns.dimension)
  end
  return ranges:totable()
end

---@param who string
---@param settings table
---@param columns nearfield.KrigingColumns
---@return nearfield.KrigingRecipe
local function recipe_of(who, settings, columns)
  if settings.mean and settings.trend then errors.raise(who, 'give a known "mean" or a "trend", not both') end
  if settings.trend == "quadratic" and columns.dimension > MOST_QUADRATIC_INPUTS then
    errors.raise(who, "a quadratic trend takes at most %d inputs, not %d", MOST_QUADRATIC_INPUTS, columns.dimension)
  end
  local terms, noise = kernel.resolve(who, settings, columns), settings.noise
  local is_optional = noise == nil and settings.nugget == nil
  local chooses = not (settings.kernel or settings.lengths or terms[1].parts[1].kernel == "powexp")
  return { columns = columns, terms = terms, chooses_kernel = chooses, chooses_form = chooses and not settings.form,
    nugget = settings.nugget ~= "estimate" and (settings.nugget or 0) + 0.0,
    noise = not is_optional and noise ~= "estimate" and (type(noise) == "number" and noise + 0.0 or 0.0),
    noise_is_optional = is_optional, mean = settings.mean,
    trend = trend.DEGREES[settings.trend] and settings.trend or "constant",
    method = settings.method == "hmc" and "exact" or settings.method,
    neighbors = settings.neighbors, ranges = checked_ranges(who, settings, columns), seed = settings.seed }
end

--- `nf.krige` under another function's name, with options that are checked already.
---@param who string
---@param x nearfield.Points
---@param y nearfield.Points|string
---@param settings table
---@return nearfield.Kriging
function krige.fit(who, x, y, settings)
  local given, notes = { y = y, noise = settings.noise, trend = settings.trend }, {}
  if type(given.noise) == "number" or given.noise == "none" or given.noise == "estimate" then given.noise = nil end
  if trend.DEGREES[given.trend] then given.trend = nil end
  for key, words in pairs { noise = { "none", "estimate" }, trend = { "constant", "linear", "quadratic" } } do
    local word = given[key]
    if type(word) == "string" and not (options.class_of(x) == "frame" and x:has(word)) then
      errors.raise(who, 'option "%s" cannot be "%s", which is no column of x; %s', key, word,
        errors.suggest(word, words))
    end
  end
  local observed, columns = observations.read(who, x, given, settings, notes)
  local recipe = recipe_of(who, settings, columns)
  if settings.method == "hmc" then
    return require("nearfield.gp.posterior_kriging").fit(who, recipe, observed, notes, settings)
  end
  for _, option in ipairs(SAMPLING) do
    if settings[option[1]] then errors.raise(who, 'option "%s" belongs to method = "hmc"', option[1]) end
  end
  return models.fit(who, recipe, observed, notes)
end

--- Fits a Gaussian process to values at points, estimating whatever the options do not fix.
---@param x nearfield.Points
---@param y nearfield.Points|string a value for each row, or the name of a column of `x`
---@param given? table
---@return nearfield.Kriging
function krige.krige(x, y, given)
  return krige.fit("nf.krige", x, y, krige.schema:check(given))
end

return krige
