--- Whether chains have mixed: R-hat and the effective sample size, on split chains of normal scores.
local arrays = require "nearfield.data.array"
local nf = require "nearfield"

local diagnostics = {}

--- Each value's rank as a standard normal quantile. Ties, which rejected moves make, share theirs.
---@param values nearfield.Array
---@return nearfield.Array
local function normal_scores(values)
  local ranks = arrays.zeros(#values)
  ranks:put(values:order(), arrays.sequence(#values))
  local labels, firsts = values:groups()
  ranks = ranks:reduce(labels, "mean", #firsts):take(labels)
  return nf.normal.quantile((ranks - 3 / 8) / (#values + 1 / 4))
end

--- A column for each half of each chain, less its mean; the variance within them; and that of all.
---@param values nearfield.Array
---@param chains integer
---@return nearfield.Array halves, number within, number total
local function split(values, chains)
  local scores = normal_scores(values):reshape(#values // chains, chains)
  local half = #scores // 2
  local halves = arrays.beside { scores:slice(1, half), scores:slice(-half, -1) }
  local means, within = halves:mean("columns"), halves:var("columns"):mean()
  return halves - means, within, within * (half - 1) / half + means:var()
end

--- Geyer's sum of autocorrelations, taken in pairs for as long as those stay positive and falling.
---@param halves nearfield.Array
---@param within number
---@param total number
---@return number
local function effective_size(halves, within, total)
  local length, columns = halves:shape()
  local function correlation(lag)
    if lag == 0 then return 1 end
    local products = halves:slice(1, length - lag) * halves:slice(lag + 1, length)
    return 1 - (within - products:sum() / (length * columns)) / total
  end
  local time, last = -1, math.huge
  for lag = 0, length - 2, 2 do
    last = math.min(last, correlation(lag) + correlation(lag + 1))
    if last <= 0 then break end
    time = time + 2 * last
  end
  return length * columns / math.max(time, 1 / math.log(length * columns, 10))
end

--- R-hat is the worse of that for the values and that for their distances from the median.
---@param values nearfield.Array the first draw of every chain, then the second, and so on
---@param chains integer
---@return number rhat, number ess
function diagnostics.assess(values, chains)
  local halves, within, total = split(values, chains)
  if within < 1e-12 then return math.huge, 1.0 end
  local _, within_tails, total_tails = split((values - values:median()):abs(), chains)
  return math.sqrt(math.max(total / within, total_tails / math.max(within_tails, 1e-12))),
    effective_size(halves, within, total)
end

return diagnostics
