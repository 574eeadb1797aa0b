--- The scan of label counts, ball by ball, for finding regions.
local gauges = require "nearfield.twosample.gauges"

local scan = {}

--- A ball is the pooled points nearest to one of them. Its score is −log(hypergeometric tail) − log(points / size).
---@class nearfield.twosample.Scan
---@field sizes integer[] of the balls, rising
---@field private seed integer
---@field private set nearfield.twosample.Gauges
---@field private handle nearfield.native.twosample.Statistic
local Scan = {}
Scan.__index = Scan

function Scan:__close()
  self.handle:close()
  self.set.pool:close()
end

---@class nearfield.twosample.Balls
---@field size integer
---@field centers nearfield.Array pooled rows
---@field trial nearfield.Array how many trial points each holds
---@field excess nearfield.Array scores
---@field deficit nearfield.Array

--- The balls of the i-th size, as observed.
---@param i integer
---@return nearfield.twosample.Balls
function Scan:balls(i)
  local centers, trial, excess, deficit = self.handle:balls(i)
  return { size = self.sizes[i], centers = centers, trial = trial, excess = excess, deficit = deficit }
end

--- The greatest score of any ball in each of the permutations first..last.
---@param first integer
---@param last integer
---@return nearfield.Array excess, nearfield.Array deficit
function Scan:maxima(first, last)
  local maxima = self.handle:null(self.seed, first, last)
  return maxima:column(1), maxima:column(2)
end

--- The pooled rows in a ball, nearest first.
---@param center integer
---@param size integer
---@return nearfield.Array
function Scan:members(center, size)
  return self.handle:members(center, size)
end

--- Finds the balls of two scaled samples. Declare the result `<close>`.
---@param who string
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param settings { k: integer, seed: integer }
---@param about? nearfield.twosample.About
---@return nearfield.twosample.Scan
function scan.new(who, benchmark, trial, settings, about)
  local set = gauges.open(who, benchmark, trial, { k = settings.k, permutations = 0 }, about or {}, {})
  local handle = set.pool:scan()
  return setmetatable({ set = set, handle = handle, sizes = handle:sizes(), seed = settings.seed }, Scan)
end

return scan
