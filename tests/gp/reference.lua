--- Kriging straight from its formulas, in plain Lua and dense solves, for the specs to compare with.
local nf = require "nearfield"

local reference = {}

reference.SHAPES = {
  matern52 = function(r) return (1 + 5 ^ 0.5 * r + 5 * r * r / 3) * math.exp(-5 ^ 0.5 * r) end,
  matern32 = function(r) return (1 + 3 ^ 0.5 * r) * math.exp(-3 ^ 0.5 * r) end,
  exponential = function(r) return math.exp(-r) end,
  gaussian = function(r) return math.exp(-r * r / 2) end,
  powexp = function(r) return math.exp(-r ^ 1.5) end,
  spherical = function(r) return r < 1 and 1 - 1.5 * r + 0.5 * r ^ 3 or 0 end,
}

--- The correlation of two points, each a list.
function reference.correlation(name, form, lengths, periods)
  local shape = reference.SHAPES[name]
  return function(a, b)
    local product, square = 1, 0
    for j, length in ipairs(lengths) do
      local step, period = math.abs(a[j] - b[j]), periods and periods[j] or 0
      local r = (period > 0 and period / math.pi * math.abs(math.sin(math.pi * step / period)) or step) / length
      product, square = product * shape(r), square + r * r
    end
    return form == "radial" and shape(math.sqrt(square)) or product
  end
end

local function matrix(rows, columns, entry)
  local all = {}
  for i, a in ipairs(rows) do
    all[i] = {}
    for j, b in ipairs(columns) do all[i][j] = entry(a, b, i == j and i) end
  end
  return nf.array(all)
end

--- The mean, variance and covariance at `q`. `how` may hold `noise` (by row) and `basis` (a function of a point).
function reference.predict(covariance, x, y, q, how)
  local sites, queries, basis = x:totable(), q:totable(), how and how.basis or function() return { 1 } end
  local terms = basis(sites[1])
  local function trend_at(points)
    return matrix(points, nf.sequence(#terms):totable(), function(p, j) return basis(p)[j] end)
  end
  local K = matrix(sites, sites, function(a, b, i) return covariance(a,
    b) + (i and how and how.noise and how.noise[i] or 0) end)
  local F = trend_at(sites)
  local system = nf.stack { nf.beside { K, F }, nf.beside { F:transpose(), nf.zeros(#terms, #terms) } }
  local sides = nf.stack { matrix(sites, queries, covariance), trend_at(queries):transpose() }
  local weights = system:solve(sides):transpose()
  local joint, variance = matrix(queries, queries, covariance) - weights:dot(sides), {}
  for i = 1, #queries do variance[i] = joint:get(i, i) end
  return weights:dot(nf.stack { y, nf.zeros(#terms) }), nf.array(variance), joint
end

--- Random sites, smooth values and queries in the unit cube.
function reference.sample(seed, count, dimension, queries)
  local random = nf.random(seed)
  local x = random:uniform(count, dimension)
  return x, reference.truth(x), random:uniform(queries or 7, dimension)
end

function reference.truth(x)
  return (4 * x:column(1)):sin() + (x * x):sum("rows")
end

function reference.rmse(a, b)
  return (a - b):norm() / math.sqrt(#a)
end

function reference.with(settings, changes)
  local all = {}
  for _, part in ipairs { settings, changes } do
    for key, value in pairs(part) do all[key] = value end
  end
  return all
end

--- Central differences of `f(points)`, a column for each coordinate.
function reference.slopes(f, q)
  local columns, dimension = {}, select(2, q:shape())
  for j = 1, dimension do
    local step = nf.sequence(dimension):eq(j):choose(1e-6, 0.0)
    columns[j] = (f(q + step) - f(q - step)) / 2e-6
  end
  return nf.beside(columns)
end

return reference
