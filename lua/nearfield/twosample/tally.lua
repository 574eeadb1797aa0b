--- Counts, in constant memory, the permutations that are as extreme as the observed statistic.
local nf = require "nearfield"

local tally = {}

--- How many of the null's first values are kept.
tally.KEPT = 100000

---@class nearfield.Tally
---@field ts number
---@field tail string
---@field tolerance number values this close to ts tie with it
---@field stop? integer how many extreme permutations are enough
---@field count integer permutations so far
---@field above integer those at or above ts
---@field below integer
---@field kept nearfield.Array[]
local Tally = {}
Tally.__index = Tally

---@param observed { ts: number, tail: string, tolerance: number }
---@param stop? integer
---@return nearfield.Tally
function tally.new(observed, stop)
  return setmetatable({ ts = observed.ts, tail = observed.tail, tolerance = observed.tolerance, stop = stop,
    count = 0, above = 0, below = 0, kept = {} }, Tally)
end

--- The count that decides p: that of the tail which is tested, or of the smaller one.
---@param above? integer further ones, not yet added
---@param below? integer
---@return integer
function Tally:beyond(above, below)
  above, below = self.above + (above or 0), self.below + (below or 0)
  return self.tail == "upper" and above or self.tail == "lower" and below or math.min(above, below)
end

--- Whether Besag and Clifford's rule has ended the count, or would with some further extreme permutations.
---@param above? integer
---@param below? integer
---@return boolean
function Tally:is_done(above, below)
  return self.stop ~= nil and self:beyond(above, below) >= self.stop
end

--- Adds permutations that were counted elsewhere. They must not reach the stopping rule.
---@param count integer
---@param above integer
---@param below integer
function Tally:merge(count, above, below)
  self.count, self.above, self.below = self.count + count, self.above + above, self.below + below
end

--- Adds the next permutations, up to the one at which the rule stops.
---@param values nearfield.Array
function Tally:add(values)
  if self:is_done() then return end
  local is_above, is_below = values:ge(self.ts - self.tolerance), values:le(self.ts + self.tolerance)
  if self:is_done(is_above:sum(), is_below:sum()) then
    local above, below = is_above:astype("integer"):cumsum(), is_below:astype("integer"):cumsum()
    local last = 1
    while not self:is_done(above[last], below[last]) do last = last + 1 end
    values, is_above, is_below = values:slice(1, last), is_above:slice(1, last), is_below:slice(1, last)
  end
  local room = tally.KEPT - self.count
  if room > 0 then table.insert(self.kept, #values <= room and values or values:slice(1, room)) end
  self:merge(#values, is_above:sum(), is_below:sum())
end

--- The first values of the null.
---@return nearfield.Array
function Tally:null()
  return #self.kept == 1 and self.kept[1] or nf.stack(self.kept)
end

return tally
