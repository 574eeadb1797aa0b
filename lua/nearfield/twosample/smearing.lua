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
-- The share of the changes by common shifts that is modelled in each tail, and the most that are kept.
local TAIL, MOST_CHANGES = 0.1, 100000

local EACH = options.schema("nf.twosample noise", {
  { "benchmark", "noise|function", help = "the benchmark's noise" },
  { "trial", "noise|function", help = "the trial sample's noise" },
})

---@alias nearfield.Observer fun(b: nearfield.Array, t: nearfield.Array, about: nearfield.twosample.About): number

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
---@param random nearfield.Random
---@param error_rows? nearfield.Array whose errors each point takes, if not its own
---@return nearfield.Array
function Smearing:add(x, terms, random, error_rows)
  local noisy = x
  for _, term in ipairs(terms) do
    noisy = noisy + term.draw(x, random, term.errors and error_rows and term.errors:take(error_rows) or term.errors)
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
  return self:add(self.pair[side].points, terms, self.random, nearest)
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

--- A statistic of two samples in the data's units, with some of their noise if it is given.
---@param observe nearfield.Observer
---@param b nearfield.Array
---@param t nearfield.Array
---@param terms? table<string, nearfield.BoundTerm[]> by side
---@param random? nearfield.Random
---@return number
function Smearing:observe(observe, b, t, terms, random)
  local pair = self.pair
  if terms and random then b, t = self:add(b, terms.benchmark, random), self:add(t, terms.trial, random) end
  local scale, periods = scaling.fit(pair.settings.scale, nf.stack { b, t }, pair.varying, pair.periods)
  return observe(scale(b), scale(t), pair:about(periods, b, t))
end

--- The terms that move a whole sample as one, or the others; nil if there are none.
---@param is_common boolean
---@return table<string, nearfield.BoundTerm[]>?
function Smearing:terms_where(is_common)
  local chosen = { benchmark = {}, trial = {} }
  for side, list in pairs(chosen) do
    for _, term in ipairs(self.terms[side]) do
      if (term.is_common or false) == is_common then table.insert(list, term) end
    end
  end
  return #chosen.benchmark + #chosen.trial > 0 and chosen or nil
end

---@param permutations integer
---@return integer
function Smearing:draws(permutations)
  return self.pair.settings.noise_draws
    or math.max(FEWEST_DRAWS, math.min(MOST_DRAWS, permutations // PERMUTATIONS_PER_DRAW))
end

--- A vector over and over, to a given length.
---@param values nearfield.Array
---@param count integer
---@return nearfield.Array
function smearing.repeated(values, count)
  return values:take(nf.sequence(0, count - 1) % #values + 1)
end

--- Repeats a few values, with exponential tails in place of the outer ones. A counted p would otherwise
--- claim that nothing lies beyond the largest of a hundred.
---@param values nearfield.Array
---@param permutations integer how many values the result stands for
---@param random nearfield.Random
---@return nearfield.Array
local function with_tails(values, permutations, random)
  local count = math.min(math.max(permutations, #values), MOST_CHANGES)
  local drawn = smearing.repeated(values, count)
  local stretch = permutations > count and math.log(TAIL * permutations) / math.log(TAIL * count) or 1
  for _, sign in ipairs { 1, -1 } do
    local own = sign * values
    local start = own:quantile(1 - TAIL)
    local beyond = own[own:ge(start)]:mean() - start
    drawn = (sign * drawn):gt(start):choose(sign * (start + stretch * beyond * random:exponential(count)), drawn)
  end
  return drawn
end

--- The pooled points, with the trial sample's moved onto the benchmark's in each column that is shifted. Left apart,
--- they would make a wider law, on which a shift does less.
---@param terms table<string, nearfield.BoundTerm[]>
---@param random nearfield.Random
---@return nearfield.Array
function Smearing:aligned(terms, random)
  local b, t = self.pair.benchmark.points, self.pair.trial.points
  local offsets = self:add(self:add(t, terms.benchmark, random), terms.trial, random) - t
  local function spread(x) return x:quantile(0.9, "columns") - x:quantile(0.1, "columns") end
  local factor = (spread(b) * spread(t)):gt(0):choose(spread(b) / spread(t), 1)
  local moved = (t - t:median("columns")) * factor + b:median("columns")
  -- A trace of a shift keeps the two medians from being one point.
  return nf.stack { b, t + (moved - t) * offsets:abs():max("columns"):sign() + 0.01 * offsets }
end

--- What common shifts do to a statistic of samples that have one law. Unlike noise in each row, they raise it.
---@param observe nearfield.Observer
---@param permutations integer
---@return nearfield.Array? changes nil if there are no such terms
---@return number? unshifted the statistic's mean without them
function Smearing:shift_changes(observe, permutations)
  local terms = self:terms_where(true)
  if not terms then return nil end
  local random = nf.random { seed = self.pair.settings.seed, stream = "twosample.shifts" }
  local pooled, size = self:aligned(terms, random), #self.pair.benchmark.points
  local plain, shifted = nf.zeros(self:draws(permutations)), nf.zeros(self:draws(permutations))
  local bar <close> = progress("shifts", #plain)
  for i = 1, #plain do
    local dealt = pooled:take(random:permutation(#pooled))
    local b, t = dealt:slice(1, size), dealt:slice(size + 1)
    plain[i], shifted[i] = self:observe(observe, b, t), self:observe(observe, b, t, terms, random)
    bar:step()
  end
  return with_tails(shifted - plain, permutations, random), plain:mean()
end

--- The changes that noise in each row makes, centred: their mean only mirrors the observed fluctuation.
---@param observe nearfield.Observer
---@return nearfield.Array? changes nil if there are no such terms
function Smearing:blur_changes(observe)
  local pair, terms = self.pair, self:terms_where(false)
  if not terms then return nil end
  local values = nf.zeros(self:draws(pair.settings.permutations))
  local bar <close> = progress("noise", #values)
  for i = 1, #values do
    values[i] = self:observe(observe, pair.benchmark.points, pair.trial.points, terms, self.random)
    bar:step()
  end
  return values - values:mean()
end

--- What noise adds to the values of the null.
---@param measurement nearfield.twosample.Measurement
---@return nearfield.Array
function Smearing:changes(measurement)
  local function observe(...) return measurement:observe(...) end
  local blur = self:blur_changes(observe)
  local shifts, unshifted = self:shift_changes(observe, self.pair.settings.permutations)
  if not shifts then return blur --[[@as nearfield.Array]] end
  -- Samples that are closer than their shifts allow are no discovery, so the null moves no further than to them.
  local usual = shifts:median()
  local move = math.max(math.min(0, usual), math.min(measurement.ts - unshifted, math.max(0, usual)))
  return shifts + (move - usual) + (blur and smearing.repeated(blur, #shifts) or 0)
end

--- The models in words.
---@return string
function Smearing:describe()
  local b, t = tostring(self.models.benchmark or "none"), tostring(self.models.trial or "none")
  return b == t and b or ("benchmark: %s; trial: %s"):format(b, t)
end

return smearing
