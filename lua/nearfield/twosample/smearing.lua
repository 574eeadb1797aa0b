--- Applies noise models to two samples: to make their noise alike, and to see how far noise moves the statistic.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local noise = require("nearfield.twosample.noise").noise
local options = require "nearfield.options"
local progress = require("nearfield.progress").progress
local samples = require "nearfield.twosample.samples"
local scaling = require "nearfield.twosample.scaling"

local smearing = {}

---@type nearfield.Option[]
smearing.OPTIONS = {
  { "noise", "noise|function|table", help = "a model from nf.noise, or { benchmark =, trial = } for one each" },
  { "noise_draws", "integer", min = 2, max = 1000000,
    help = "how many times to add noise and measure again (default: 100, or one for every 1000 permutations)" },
}

-- A small p needs the tail of the changes as well as that of the null.
local FEWEST_DRAWS, MOST_DRAWS, PERMUTATIONS_PER_DRAW = 100, 10000, 1000

local EACH = options.schema("nf.twosample noise", {
  { "benchmark", "noise|function", help = "the benchmark's noise" },
  { "trial", "noise|function", help = "the trial sample's noise" },
})

---@class nearfield.BoundTerm
---@field draw nearfield.NoiseDraw
---@field key? string
---@field is_common? boolean
---@field errors? nearfield.Array a row for each tested point

---@class nearfield.Smearing
---@field models table<string, nearfield.Noise> by side
---@field terms table<string, nearfield.BoundTerm[]>
---@field pair nearfield.Samples
---@field random nearfield.Random
local Smearing = {}
Smearing.__index = Smearing

--- Reads the option `noise`.
---@param who string
---@param given any
---@return nearfield.Smearing
function smearing.new(who, given)
  local is_one = type(given) == "function" or options.class_of(given)
  local models = is_one and { benchmark = given, trial = given } or EACH:check(given, who .. ': in "noise"')
  if not next(models) then errors.raise(who, 'option "noise" must hold a model for benchmark, trial or both') end
  for side, model in pairs(models) do
    if type(model) == "function" then models[side] = noise.custom(model) end
  end
  return setmetatable({ models = models, terms = {} }, Smearing)
end

--- The error columns of either model, which are not to be compared.
---@return string[]
function Smearing:error_columns()
  local names = {}
  for _, model in pairs(self.models) do
    for _, term in ipairs(model.terms) do
      for _, name in ipairs(term.error_columns or {}) do table.insert(names, name) end
    end
  end
  return names
end

--- Negative weights move rows between the samples, and with them noise that is not the new sample's.
---@param pair nearfield.Samples
local function refuse_if_mixed(pair)
  if pair.is_mixed then
    errors.raise(pair.who, "with negative weights, both samples need the same noise model, without error columns")
  end
end

--- The errors of a sample's tested points.
---@param side string
---@param names string[]
---@return nearfield.Array
function Smearing:read_errors(side, names)
  local pair, sample, columns = self.pair, self.pair[side], {}
  refuse_if_mixed(pair)
  for j, name in ipairs(names) do
    local sd = pair:column_beside(sample, name)
    if sd:min() < 0 then
      errors.raise(pair.who, 'the error column "%s" of %s has a negative value', name, sample.label)
    end
    columns[j] = sample.chosen and sd:take(sample.chosen) or sd
  end
  return nf.beside(columns)
end

--- Fits the models to the columns and rows of the prepared samples.
---@param pair nearfield.Samples
function Smearing:bind(pair)
  self.pair, self.random = pair, nf.random { seed = pair.settings.seed, stream = "twosample.noise" }
  for _, side in ipairs(samples.SIDES) do
    self.terms[side] = {}
    for i, term in ipairs(self.models[side] and self.models[side].terms or {}) do
      local draw, key = term.bind(pair)
      self.terms[side][i] = { draw = draw, key = key, is_common = term.is_common,
        errors = term.error_columns and self:read_errors(side, term.error_columns) }
    end
  end
end

---@param x nearfield.Array
---@param terms nearfield.BoundTerm[]
---@param error_rows? nearfield.Array whose errors each point takes, if not its own
---@return nearfield.Array
function Smearing:add(x, terms, error_rows)
  local noisy = x
  for _, term in ipairs(terms) do
    noisy = noisy + term.draw(x, self.random, term.errors and error_rows and term.errors:take(error_rows)
      or term.errors)
  end
  if noisy:find_nonfinite() then errors.raise(self.pair.who, "the noise is too large for a number") end
  return noisy
end

--- The terms that blur one sample and not the other. A common shift blurs nothing.
---@param terms nearfield.BoundTerm[]
---@param others nearfield.BoundTerm[]
---@return nearfield.BoundTerm[]
local function unmatched(terms, others)
  local available, rest = {}, {}
  for _, other in ipairs(others) do
    if other.key then available[other.key] = (available[other.key] or 0) + 1 end
  end
  for _, term in ipairs(terms) do
    if (available[term.key] or 0) > 0 then
      available[term.key] = available[term.key] - 1
    elseif not term.is_common then
      table.insert(rest, term)
    end
  end
  return rest
end

--- A sample's points with the noise that only the other sample has.
---@param side string
---@param other string
---@return nearfield.Array
function Smearing:with_noise_of(side, other)
  local terms, nearest = unmatched(self.terms[other], self.terms[side]), nil
  for _, term in ipairs(terms) do
    -- Errors usually depend on the place, so a point borrows those of the nearest point of the other sample.
    if term.errors and not nearest then
      nearest = nf.knn(self.pair[other].scaled,
        { k = 1, queries = self.pair[side].scaled, period = self.pair.scaled_periods }):column(1)
    end
  end
  return self:add(self.pair[side].points, terms, nearest)
end

--- Whether one sample is blurred by noise that the other lacks.
---@return boolean
function Smearing:differs()
  local b, t = self.terms.benchmark, self.terms.trial
  return #unmatched(b, t) + #unmatched(t, b) > 0
end

--- Smears each sample with the other's noise, so that one law before noise gives one law after it.
function Smearing:equalize()
  local pair = self.pair
  refuse_if_mixed(pair)
  pair.benchmark.points, pair.trial.points = self:with_noise_of("benchmark", "trial"),
    self:with_noise_of("trial", "benchmark")
  pair:rescale()
end

--- The changes in the statistic when noise is added, centred: their mean only mirrors the observed fluctuation.
---@param measurement nearfield.twosample.Measurement
---@return nearfield.Array
function Smearing:changes(measurement)
  local pair, settings = self.pair, self.pair.settings
  local values = nf.zeros(settings.noise_draws
    or math.max(FEWEST_DRAWS, math.min(MOST_DRAWS, settings.permutations // PERMUTATIONS_PER_DRAW)))
  local bar <close> = progress("noise", #values)
  for i = 1, #values do
    local b = self:add(pair.benchmark.points, self.terms.benchmark)
    local t = self:add(pair.trial.points, self.terms.trial)
    local scale, periods = scaling.fit(settings.scale, nf.stack { b, t }, pair.varying, pair.periods)
    values[i] = measurement:observe(scale(b), scale(t), pair:about(periods, b, t))
    bar:step()
  end
  return values - values:mean()
end

--- The models in words.
---@return string
function Smearing:describe()
  local b, t = tostring(self.models.benchmark or "none"), tostring(self.models.trial or "none")
  return b == t and b or ("benchmark: %s; trial: %s"):format(b, t)
end

return smearing
