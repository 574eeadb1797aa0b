--- Ways in which a trial sample can differ from a unit Gaussian benchmark, for the power study.
local nf = require "nearfield"

---@alias nearfield.bench.Change fun(random: nearfield.Random, rows: integer, d: integer, amount: number): any

---@type table<string, nearfield.bench.Change>
local changes = {}

--- Gaussian points with their first column redone.
---@param redo fun(x: nearfield.Array, amount: number, random: nearfield.Random, points: nearfield.Array): any
---@return nearfield.bench.Change
local function of_first_column(redo)
  return function(random, rows, dimension, amount)
    local points = random:normal(rows, dimension)
    return nf.beside { redo(points:column(1), amount, random, points), points:columns(nf.sequence(2, dimension)) }
  end
end

--- Gaussian points, each kept with a chance.
---@param chance fun(points: nearfield.Array, amount: number): nearfield.Array
---@return nearfield.bench.Change
local function thinned(chance)
  return function(random, rows, dimension, amount)
    local points = random:normal(4 * rows, dimension)
    return points[random:uniform(#points):lt(chance(points, amount))]:slice(1, rows)
  end
end

changes.shift = of_first_column(function(x, amount) return x + amount end)

function changes.width(random, rows, dimension, amount)
  return random:normal(rows, dimension) * (1 + amount)
end

changes.correlation = of_first_column(function(x, amount, _, points)
  return x * math.sqrt(1 - amount ^ 2) + points:column(2) * amount
end)

function changes.bump(random, rows, dimension, amount)
  local points = random:normal(rows, dimension)
  return random:uniform(rows):lt(amount):as_column():choose(points * 0.1 + 1, points)
end

changes.tail = of_first_column(function(x, amount, random)
  return random:uniform(#x):lt(amount):choose(3 + random:exponential(#x), x)
end)

changes.ripple = thinned(function(points, amount)
  local waves = ({ [2] = 6, [4] = 4 })[select(2, points:shape())] or 2.5
  return (1 + amount * (points:column(1) * waves):sin()) / 2
end)

-- The weights of the combined test were chosen without those below.

changes["one narrower"] = of_first_column(function(x, amount) return x * (1 - amount) end)

changes.skew = of_first_column(function(x, amount)
  return (x + amount * (x * x - 1)) / math.sqrt(1 + 2 * amount ^ 2)
end)

function changes.heavy(random, rows, dimension, amount)
  local spread = (random:normal(rows) * amount - amount ^ 2):exp()
  return random:normal(rows, dimension) * spread:as_column()
end

changes.hole = thinned(function(points, amount)
  return (points:columns { 1, 2 } - 0.5):norm("rows"):gt(amount):astype("number")
end)

changes.bend = of_first_column(function(x, amount, _, points)
  return x * math.sqrt(1 - amount ^ 2) + (points:column(2) ^ 2 - 1) * (amount / math.sqrt(2))
end)

return changes
