local nf = require "nearfield"
local samples = require "classify.samples"
local support = require "support"

local function identity(n)
  return nf.sequence(n):as_column():eq(nf.zeros(n, n) + nf.sequence(n)):astype("number")
end

local function block_diagonal(block, count)
  local rows, columns = block:shape()
  local whole = nf.zeros(rows * count, columns * count)
  for c = 0, count - 1 do
    for i = 1, rows do
      for j = 1, columns do whole:set(c * rows + i, c * columns + j, block:get(i, j)) end
    end
  end
  return whole
end

--- Newton's method on all latents of a softmax at once, with plain dense matrices.
local function dense_softmax(x, labels, count, variance, lengths, query)
  local n, size = #x, #x * count
  local prior = block_diagonal(samples.covariance(x, x, variance, lengths), count)
  local target, f, precision = nf.zeros(size), nf.zeros(size), prior:solve(identity(size))
  for i = 1, n do target[(labels[i] - 1) * n + i] = 1 end
  local p, hessian
  for _ = 1, 12 do
    local odds = f:exp():reshape(count, n)
    p = (odds / odds:sum("columns")):reshape(size)
    hessian = identity(size) * p
    for a = 1, size do
      for b = (a - 1) % n + 1, size, n do hessian:set(a, b, hessian:get(a, b) - p[a] * p[b]) end
    end
    f = f + (precision + hessian):solve(target - p - precision:dot(f))
  end
  local curvature = (precision + precision:transpose()) / 2 + hessian
  local reach = block_diagonal(samples.covariance(query, x, variance, lengths), count):dot(precision)
  local covariance = identity(count) * variance + reach:dot(curvature:solve(reach:transpose()))
    - reach:dot(prior):dot(reach:transpose())
  return (target * p:log()):sum() - (f * precision:dot(f)):sum() / 2
    - (samples.log_determinant(prior) + samples.log_determinant(curvature)) / 2, reach:dot(f), covariance
end

describe("Laplace's approximation", function()
  it("agrees with dense Newton steps on the softmax", function()
    local x, labels = samples.clouds(1, 12, 2)
    local query = nf.array { { 0.7, 0.4 } }
    local loglik, mean, covariance = dense_softmax(x, labels, 3, 3, { 0.8, 1.1 }, query)
    local draws = nf.random(1):multivariate(100000, mean, (covariance + covariance:transpose()) / 2):exp()
    support.each_level(function()
      local model = nf.gpclassify(x, labels, { method = "laplace", variance = 3, lengths = { 0.8, 1.1 } })
      local means, variances = model:latent(query)
      support.close(loglik, model.loglik, 1e-8)
      support.close(mean, means[1], 1e-8)
      support.close((covariance * identity(3)):sum("rows"), variances[1], 1e-8)
      support.close((draws / draws:sum("rows"):as_column()):mean("columns"), model:predict(query)[1], 4e-3)
    end)
  end)

  it("averages the logistic function over the latent, narrow or wide", function()
    local x, labels = samples.clouds(2, 20, 3, nil, 2)
    local t = nf.linspace(-9, 9, 20001)
    for _, variance in ipairs { 0.5, 6, 900 } do
      local model = nf.gpclassify(x, labels, { method = "laplace", variance = variance, lengths = 2 })
      local found, means, variances = model:predict(x), model:latent(x)
      for i = 1, 5 do
        local weights = (t * t / -2):exp()
        local expected = (weights / (1 + (-means[i] - t * math.sqrt(variances[i])):exp())):sum() / weights:sum()
        support.close({ 1 - expected, expected }, found[i], 1e-8)
      end
    end
  end)

  it("has the gradient of finite differences", function()
    support.property(8, function(seed)
      local x, labels = samples.clouds(seed, 25, 2, nil, 2 + seed % 2)
      local name = ({ "gaussian", "matern52", "powexp", "matern32" })[seed // 2 % 4 + 1]
      local function fit(values)
        return nf.gpclassify(x, labels, { method = "laplace", kernel = name, variance = values[1],
          lengths = { values[2], values[3] }, power = name == "powexp" and values[4] or nil })
      end
      local values = nf.array { 40 * math.random(), 0.5 + 2 * math.random(), 0.5 + 2 * math.random(), 1.5 }
      local _, gradient = fit(values):likelihood()
      for a, slope in ipairs { gradient.variance, gradient.lengths[1], gradient.lengths[2], gradient.power[1] } do
        local nudge = nf.sequence(4):eq(a):choose(math.exp(1e-4), 1)
        support.close((fit(values * nudge).loglik - fit(values / nudge).loglik) / 2e-4, slope, 1e-6)
      end
    end)
  end)

  it("climbs to a peak of the evidence, and finds the idle inputs", function()
    for classes = 2, 3 do
      local x, labels = samples.clouds(3, 120, 2.5, 2, classes)
      local model = nf.gpclassify(x, labels, { method = "laplace" })
      local _, gradient = model:likelihood()
      assert.is_true(nf.array(gradient.lengths):abs():max() < 0.7 and math.abs(gradient.variance) < 0.7)
      assert.is_true(model.relevance[3] + model.relevance[4] < 0.1)
    end
  end)

  it("refines the mode to near the true mean of a lone latent", function()
    local t = nf.linspace(-8, 8, 4001)
    for _, sd in ipairs { 2, 10, 30 } do
      local weights = (t * t / -2):exp() / (1 + (-sd * t):exp())
      local exact = sd * (weights * t):sum() / weights:sum()
      local function mean(refine)
        return nf.gpclassify({ 0, 100 }, { "a", "b" },
          { variance = sd ^ 2, lengths = 1, refine = refine }):latent { 100 }[1]
      end
      assert.is_true(math.abs(mean(true) / exact - 1) < 0.25)
      assert.is_true(math.abs(mean(true) - exact) < math.abs(mean(false) - exact))
    end
  end)

  it("is confident about classes that lie far apart", function()
    local x, labels = samples.clouds(4, 90, 9)
    local queries, truth = samples.clouds(5, 300, 9)
    assert.is_true(samples.log_loss(nf.gpclassify(x, labels, { method = "laplace" }):predict(queries), truth) < 0.03)
  end)
end)
