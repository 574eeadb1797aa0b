-- Whole jobs that reach the parts of the engine which the small calls of calls.lua do not, for failing allocations.
local nf = require "nearfield"

local function normal(rows, columns, seed) return nf.random(seed):normal(rows, columns) end
local function bumps(x) return (x * 3):sin():sum("rows") end

local function linked(rule, rows, columns)
  return function() return nf.aggregate(normal(rows, columns), rule) end
end

local function shaped(shape, columns)
  return function() return nf.redescribe(nf.classify(nf.aggregate(normal(80, columns), nf.near.k(4))), shape) end
end

local function compared(trial_rows, given)
  given.permutations = 40
  return function() return nf.twosample(normal(1100, 2), normal(trial_rows, 2, 2) + 0.3, given) end
end

local function kriged(given)
  return function()
    local x = normal(40, 2)
    local model = nf.krige(x, bumps(x), given)
    return model:predict(x + 0.1), model:draw(x + 0.1)
  end
end

return {
  ["neighbours"] = function() return nf.knn(normal(3000, 3), { k = 7 }) end,
  ["neighbours among copies"] = function() return nf.knn(normal(3000, 2):round(), { k = 3 }) end,
  ["neighbours on a ring"] = function() return nf.radius(normal(2000, 2), { radius = 0.1, period = { 3, 0 } }) end,
  ["Delaunay in 2-D"] = linked(nf.near.delaunay(), 300, 2),
  ["Delaunay in 3-D"] = linked(nf.near.delaunay(), 100, 3),
  ["Delaunay in 4-D"] = linked(nf.near.delaunay(), 30, 4),
  ["Gabriel"] = linked(nf.near.gabriel(), 100, 5),
  ["relative"] = linked(nf.near.relative(), 100, 2),
  ["spanning"] = linked(nf.near.spanning(), 300, 3),
  ["hulls in 2-D"] = shaped(nf.shape.hull, 2),
  ["hulls in 3-D"] = shaped(nf.shape.hull, 3),
  ["regions"] = shaped(nf.shape.region, 2),
  ["curves"] = shaped(nf.shape.curve, 2),
  ["scattered fields"] = function()
    local x = normal(300, 2)
    return nf.pockets(x, bumps(x)), nf.contours(x, bumps(x)), nf.gradient(x, bumps(x))
  end,
  ["the combined statistic"] = compared(1100, { statistic = "combined" }),
  ["a small trial sample"] = compared(12, {}),
  ["noise"] = compared(200, { noise = nf.noise.absolute(0.1), noise_draws = 4 }),
  ["local kriging"] = kriged { method = "local", neighbors = 8, kernel = "matern52" },
  ["sampled kriging"] = kriged { method = "hmc", chains = 2, draws = 8, warmup = 10 },
  ["the sampled classifier"] = function()
    local x = normal(30, 2)
    return nf.gpclassify(x, bumps(x):gt(0), { method = "hmc", chains = 2, draws = 8, warmup = 10 }):predict(x)
  end,
  ["sorting"] = function() return normal(40000):order() end,
  ["files"] = function()
    for _, path in ipairs { "job.csv", "job.npy" } do
      nf.write(path, nf.frame(normal(5000, 2)):with { tag = path == "job.csv" and "a" or 1 })
      nf.read(path)
    end
  end,
}
