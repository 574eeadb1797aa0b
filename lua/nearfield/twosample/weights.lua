--- Event weights. Weighted rows cannot be dealt out again, so each sample is first made an unweighted sample of
--- its weighted law, by keeping each row with a chance in proportion to its weight.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"

local weights = {}

---@type nearfield.Option
weights.OPTION = { "weights", "string|table",
  help = "the column of event weights, in either sample or both; or { benchmark =, trial = }" }

local EACH = options.schema("nf.twosample weights", {
  { "benchmark", "string|array|list", help = "the benchmark's weights, or their column" },
  { "trial", "string|array|list", help = "the trial sample's weights, or their column" },
})

-- Of a sample's absolute weight. Beyond it, the error of the normalization is no longer small.
local MOST_NEGATIVE = 0.25

--- Where each sample's weights are: a column's name or the values, by side.
---@param who string
---@param given string|table|nil the option
---@param inputs table<string, any> the samples, by side
---@return table<string, any>
function weights.sources(who, given, inputs)
  if type(given) ~= "string" then
    if given and given[1] then errors.raise(who, 'option "weights" must say whose they are, as { benchmark = w }') end
    return EACH:check(given --[[@as table]], who .. ': in "weights"')
  end
  local sources = {}
  for side, input in pairs(inputs) do
    sources[side] = options.class_of(input) == "frame" and input:has(given) and given or nil
  end
  if not next(sources) then errors.raise(who, 'neither sample has the column of weights "%s"', given) end
  return sources
end

--- A weight for each of a sample's finite rows.
---@param pair nearfield.Samples
---@param sample nearfield.Sample
---@param source any
---@return nearfield.Array
function weights.read(pair, sample, source)
  local who = pair.who
  local values
  if type(source) == "string" then
    values = pair:column_beside(sample, source)
  else
    values = points.values(source, who, "the weights of " .. sample.label)
    if #values ~= sample.size then
      errors.raise(who, "%s has %d rows, but %d weights", sample.label, sample.size, #values)
    end
    values = sample.rows and values:take(sample.rows) or values
  end
  local total = values:abs():sum()
  if total == 0 then errors.raise(who, "the weights of %s are all zero", sample.label) end
  local negative = -values:minimum(0):sum() / total
  if negative > MOST_NEGATIVE then
    errors.raise(who, "%.1f%% of the weight of %s is negative, and the test holds only up to %.0f%%", 100 * negative,
      sample.label, 100 * MOST_NEGATIVE)
  end
  return values
end

--- Draws two unweighted samples that have one law if the weighted ones do. A row of negative weight joins the
--- other sample, since B₊ − B₋ = T says the same as B₊ = T + B₋.
---@param benchmark nearfield.Array the weights of its points
---@param trial nearfield.Array
---@param seed integer
---@return nearfield.Array[] rows the pooled points in each new sample, in rising order
function weights.unweight(benchmark, trial, seed)
  local signed = nf.stack { benchmark / benchmark:sum(), -trial / trial:sum() }
  local chance, rows = nf.random { seed = seed, stream = "twosample.weights" }:uniform(#signed), {}
  for i, sign in ipairs { 1, -1 } do
    local own = sign * signed
    rows[i] = own:gt(chance * own:max()):find()
  end
  return rows
end

return weights
