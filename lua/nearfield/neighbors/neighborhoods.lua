--- The result of a radius search: a list of neighbours for each query, stored one after another.
local arrays = require "nearfield.data.array"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.Neighborhoods
---@field radius number
---@field index nearfield.Array the rows found, query after query
---@field distance nearfield.Array one for each of `index`
---@field counts nearfield.Array how many each query found
---@field notes string[]
---@field private ends? nearfield.Array where each query's list ends, made on first use
---@operator len: integer
local Neighborhoods = { __name = "nearfield.neighborhoods" }
Neighborhoods.__index = Neighborhoods

---@return integer
function Neighborhoods:__len()
  return #self.counts
end

---@private
---@return nearfield.Array
function Neighborhoods:list_ends()
  self.ends = self.ends or self.counts:cumsum():astype("integer")
  return self.ends
end

--- The rows that one query found, in rising order, and their distances.
---@param query integer
---@return nearfield.Array index, nearfield.Array distance
function Neighborhoods:neighbors(query)
  query = options.argument("neighborhoods:neighbors", query, { "the query", "integer", min = 1, max = #self })
  local last = self:list_ends()[query]
  local places = arrays.sequence(last - self.counts[query] + 1, last)
  return self.index:take(places), self.distance:take(places)
end

--- Every pair as three vectors: the query, the row that it found, and their distance.
---@return nearfield.Array query, nearfield.Array index, nearfield.Array distance
function Neighborhoods:pairs()
  local query = arrays.sequence(0, #self.index - 1)
  return #query > 0 and query:locate(self:list_ends()) + 1 or query, self.index, self.distance
end

---@return string
function Neighborhoods:__tostring()
  local facts = { { "queries", #self }, { "pairs", #self.index } }
  if #self > 0 then
    facts[3] = { "neighbours", ("%d to %d, %s on average"):format(self.counts:min(), self.counts:max(),
      summary.value(#self.index / #self)) }
  end
  return summary.text("Neighbours within " .. summary.value(self.radius), facts, self.notes)
end

require("nearfield.methods").guard("neighborhoods", Neighborhoods)

return Neighborhoods
