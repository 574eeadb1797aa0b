--- One score from several statistics. Each is turned into a normal deviate by a map that is fixed on a pilot set of
--- permutations, so the score is again a statistic of the labels, and its permutation test is exact.
local nf = require "nearfield"

local combine = {}

local LOWER_SHARES = { both = 0.5, upper = 0, lower = 1 }

---@class nearfield.twosample.Shape
---@field mean number
---@field sd number infinite for a constant statistic, which then never counts
---@field skewness number

--- The moments of a statistic under permutation.
---@param pilot nearfield.Array
---@param tolerance number differences this small are rounding errors
---@return nearfield.twosample.Shape
function combine.fit(pilot, tolerance)
  local mean = pilot:mean()
  local reach = (pilot - mean):abs():max()
  if pilot:max() - pilot:min() <= tolerance then return { mean = mean, sd = math.huge, skewness = 0 } end
  local sd = ((pilot - mean) / reach):std() * reach
  local standard = (pilot - mean) / sd
  return { mean = mean, sd = sd, skewness = (standard * standard * standard):mean() }
end

--- How far into one tail each value lies, in normal deviates: Wilson and Hilferty's map for a gamma law with the
--- same three moments. The shorter tail is taken as normal.
---@param values nearfield.Array
---@param shape nearfield.twosample.Shape
---@param sign integer 1 for the upper tail, -1 for the lower
---@return nearfield.Array
local function deviates(values, shape, sign)
  local standard, skewness = ((values - shape.mean) / (sign * shape.sd)):clamp(-1e6, 1e6), sign * shape.skewness
  if skewness < 1e-3 then return standard end
  local root = (standard * (skewness / 2) + 1):maximum(0) ^ (1 / 3)
  return (root - 1) * (6 / skewness) + skewness / 6
end

--- Spreads out the low scores, keeping their order. The null is then close to a unit normal, so that a result's
--- `standardized` does not overstate it.
---@param scores nearfield.Array
---@return nearfield.Array
function combine.normalize(scores)
  return scores - (scores * -2.3):exp() * 2
end

--- The score √(2 log mean exp(z² / 2)) of each permutation, with the mean weighted and z below 0 taken as 0; and
--- each member's share in that of the first.
---@param members nearfield.twosample.Member[]
---@param shapes nearfield.twosample.Shape[]
---@param values nearfield.Array[] for each member
---@return nearfield.Array scores, number[] shares
function combine.scores(members, shapes, values)
  local terms, owners, total = {}, {}, 0
  for i, member in ipairs(members) do
    local lower = member.lower or LOWER_SHARES[member.tail]
    for sign = -1, 1, 2 do
      local weight = member.weight * (sign < 0 and lower or 1 - lower)
      if weight > 0 then
        local z = deviates(values[i], shapes[i], sign):maximum(0)
        table.insert(terms, z * z / 2 + math.log(weight))
        table.insert(owners, i)
      end
    end
    total = total + member.weight
  end
  local logs = nf.beside(terms)
  local greatest = logs:max("rows")
  local evidence = (logs - greatest:as_column()):exp()
  local sums = evidence:sum("rows")
  local scores = ((sums:log() + greatest - math.log(total)) * 2):maximum(0):sqrt()
  return scores, (evidence:row(1) / sums[1]):reduce(nf.array(owners), "sum", #members):totable()
end

return combine
