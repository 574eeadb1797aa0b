---@meta nearfield.native.twosample

-- The samples are finite number matrices of equal width, already scaled. "Pooled rows" are the benchmark's
-- rows followed by the trial's. Permutations are numbered from 1.
local twosample = {}

---@class nearfield.native.twosample.Settings
---@field name string the public function, which starts each error message
---@field k integer at most #benchmark and #trial - 1
---@field period? nearfield.Array one period for each column, 0 where it has none
---@field other_ks? nearfield.Array further values of k at which a pool serves the KL statistic
---@field shortest? integer the fewest neighbours that a pool keeps for a point, for `Pool:henze`
---@field permutations? integer about how many a pool will serve (1000). Like the next two, it changes only the cost.
---@field method? "cheapest"|"walk"|"search" how a pool finds neighbours in the smaller sample
---@field longest? integer the most neighbours that a pool keeps for a point

---The distances from each trial point to its k-th neighbour in the benchmark, and in the trial sample without
---itself. With `queries`, from each query to both whole samples. Distances may be zero.
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param settings nearfield.native.twosample.Settings
---@param queries? nearfield.Array
---@return nearfield.Array to_benchmark, nearfield.Array to_trial
function twosample.distances(benchmark, trial, settings, queries) end

---TS in double precision, and log(r_B / r_T) for each trial point. A zero r_B or r_T is an error.
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param settings nearfield.native.twosample.Settings
---@return number ts, nearfield.Array log_ratios
function twosample.statistic(benchmark, trial, settings) end

---The pooled neighbour lists. Free them early with `<close>` or `:close()`.
---@class nearfield.native.twosample.Pool
local Pool = {}

---Searches the pooled rows once. It is an error if more than k rows coincide, since some permutation would
---then have a zero distance.
---@param benchmark nearfield.Array
---@param trial nearfield.Array
---@param settings nearfield.native.twosample.Settings
---@return nearfield.native.twosample.Pool
function twosample.pool(benchmark, trial, settings) end

---What `twosample.statistic` gives, read from the lists.
---@param k? integer one of `other_ks`, in place of the settings' k
---@return number ts, nearfield.Array log_ratios
function Pool:observed(k) end

---TS for permutations first..last. Each depends only on the seed, its number and the data.
---@param seed integer
---@param first integer
---@param last integer
---@param k? integer as in `Pool:observed`
---@return nearfield.Array
function Pool:null(seed, first, last, k) end

---A bound on the rounding error of a permuted TS, below 1e-6. One that is this close to the observed TS ties
---with it, and counts in both tails.
---@return number
function Pool:tolerance() end

---Which pooled rows one permutation of `Pool:null` puts in the trial sample.
---@param seed integer
---@param permutation integer
---@return nearfield.Array is_trial booleans
function Pool:labels(seed, permutation) end

---How the pool works: its method, and the length of its lists.
---@return "walk"|"search" method, integer length
function Pool:plan() end

---Deals labels without any points, uniformly over the deals of the given sizes.
---@param benchmark_size integer
---@param trial_size integer
---@param seed integer
---@param permutation integer
---@return nearfield.Array is_trial booleans, one for each pooled row
function twosample.labels(benchmark_size, trial_size, seed, permutation) end

function Pool:close() end

---Another statistic on a pool's permutations. It works while the pool is open, and is closed as a pool is.
---@class nearfield.native.twosample.Statistic
local Statistic = {}

---The share of the k nearest neighbours that are from a point's own sample.
---@param k integer at most the settings' `shortest`
---@return nearfield.native.twosample.Statistic
function Pool:henze(k) end

---The squared MMD with a Gaussian kernel of sd `width` × `Statistic:length()`, or for 0 the energy distance.
---@param width number
---@return nearfield.native.twosample.Statistic
function Pool:mmd(width) end

---The greatest score of an excess, and of a deficit, in balls of many sizes.
---@return nearfield.native.twosample.Statistic
function Pool:scan() end

---@return number value, number deficit the second only for a scan
function Statistic:observed() end

---As `Pool:null`. A scan gives a matrix, with a column for excesses and one for deficits.
---@param seed integer
---@param first integer
---@param last integer
---@return nearfield.Array
function Statistic:null(seed, first, last) end

---Values this close tie.
---@return number
function Statistic:tolerance() end

---An MMD's median distance between pooled points.
---@return number
function Statistic:length() end

---A scan's sizes of ball, rising.
---@return integer[]
function Statistic:sizes() end

---A scan's balls of one size, as observed.
---@param scale integer the position of the size
---@return nearfield.Array centers, nearfield.Array trial_counts, nearfield.Array excess, nearfield.Array deficit
function Statistic:balls(scale) end

---The pooled rows in a ball of any size around any row, nearest first.
---@param center integer
---@param size integer
---@return nearfield.Array
function Statistic:members(center, size) end

function Statistic:close() end

return twosample
