--- The statistics that a test can use. Each measures scaled samples, and deals their labels out again.
local native = require "nearfield.native.twosample"

local statistics = {}

---@class nearfield.Measurement
---@field ts number
---@field log_ratios nearfield.Array log(r_B / r_T) at each trial point
---@field null nearfield.Array
---@field tolerance number the rounding error of the null

---@class nearfield.Statistic
---@field tail string
---@field observe fun(who: string, b: nearfield.Array, t: nearfield.Array, settings: table): number, nearfield.Array
---@field permute fun(who: string, b: nearfield.Array, t: nearfield.Array, settings: table): nearfield.Measurement

---@type nearfield.Option
statistics.OPTION = { "statistic", "string", default = "kl", choices = { "kl" }, help = "the test statistic" }

--- The nearest-neighbour estimate of the Kullback–Leibler divergence. A wider trial sample can push it down.
---@type nearfield.Statistic
statistics.kl = {
  tail = "both",
  observe = function(who, benchmark, trial, settings)
    return native.statistic(benchmark, trial, { name = who, k = settings.k, period = settings.periods })
  end,
  permute = function(who, benchmark, trial, settings)
    local pool <close> = native.pool(benchmark, trial,
      { name = who, k = settings.k, period = settings.periods, permutations = settings.permutations })
    local ts, log_ratios = pool:observed()
    return { ts = ts, log_ratios = log_ratios, null = pool:null(settings.seed, 1, settings.permutations),
      tolerance = pool:tolerance() }
  end,
}

--- Log ratios with mean 0 and sd 1.
---@param log_ratios nearfield.Array
---@return nearfield.Array
function statistics.standardize(log_ratios)
  local sd = log_ratios:std()
  return (log_ratios - log_ratios:mean()) / (sd > 1e-12 and sd or math.huge)
end

return statistics
