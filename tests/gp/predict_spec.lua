local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local close, with = support.close, reference.with
local LENGTHS = { 0.3, 0.6, 0.45 }
local FIXED = { kernel = "matern52", lengths = LENGTHS, variance = 2, noise = 0 }

local function scaled(variance, correlation)
  return function(a, b) return variance * correlation(a, b) end
end

local function check(model, covariance, x, y, q, how)
  local mean, variance, joint = reference.predict(covariance, x, y, q, how)
  close({ mean, variance }, { model:predict(q, how and how.options) }, 1e-8)
  close(joint, model:covariance(q, how and how.options), 1e-8)
end

local function check_gradients(model, q)
  local of_mean, of_variance = model:gradient(q)
  close(reference.slopes(function(at) return (model:predict(at)) end, q), of_mean, 1e-5)
  close(reference.slopes(function(at) return select(2, model:predict(at)) end, q), of_variance, 1e-5)
end

describe("kriging with fixed parameters", function()
  local x, y, q = reference.sample(1, 21, 3)
  local matern = scaled(2, reference.correlation("matern52", "product", LENGTHS))

  for name in pairs(reference.SHAPES) do
    for _, form in ipairs { "product", "radial" } do
      it(("follows the formulas for the %s %s kernel, on every vector level"):format(form, name), function()
        support.each_level(function()
          local model = nf.krige(x, y, with(FIXED, { kernel = name, form = form,
            power = name == "powexp" and 1.5 or nil }))
          check(model, scaled(2, reference.correlation(name, form, LENGTHS)), x, y, q)
          check_gradients(model, q)
        end)
      end)
    end
  end

  it("measures periodic columns round the circle", function()
    for _, form in ipairs { "product", "radial" } do
      local model = nf.krige(x, y, with(FIXED, { period = { 0, 0.7, 1 }, form = form }))
      check(model, scaled(2, reference.correlation("matern52", form, LENGTHS, { 0, 0.7, 1 })), x, y, q)
      close(model:predict(q), model:predict(q + { 0, -1.4, 3 }), 1e-10)
      check_gradients(model, q)
    end
  end)

  it("adds and multiplies kernels over chosen columns", function()
    local kernel = nf.kernel("gaussian", { columns = { 1, 2 }, lengths = 0.5, variance = 2 })
      * nf.kernel("matern32", { columns = 3, lengths = 0.4, period = 0.8 })
      + nf.kernel("exponential", { columns = 2, lengths = 0.2, variance = 0.3 })
    local smooth = reference.correlation("gaussian", "radial", { 0.5, 0.5, math.huge })
    local round = reference.correlation("matern32", "radial", { math.huge, math.huge, 0.4 }, { 0, 0, 0.8 })
    local rough = reference.correlation("exponential", "radial", { math.huge, 0.2, math.huge })
    local model = nf.krige(x, y, { kernel = kernel, noise = 0 })
    check(model, function(a, b) return 2 * smooth(a, b) * round(a, b) + 0.3 * rough(a, b) end, x, y, q)
    check_gradients(model, q)
    assert.equal("gaussian * matern32 + exponential", model.kernel)
  end)

  it("takes the form ζ Π exp(−ρ |Δ|^η)", function()
    local rho, eta = { 3, 1, 5 }, { 2, 1, 1.5 }
    local model = nf.krige(x, y, { rho = rho, eta = eta, zeta = 1.5, noise = 0 })
    check(model, function(a, b)
      local sum = 0
      for j = 1, 3 do sum = sum + rho[j] * math.abs(a[j] - b[j]) ^ eta[j] end
      return 1.5 * math.exp(-sum)
    end, x, y, q)
    close(rho, model.rho)
  end)

  it("estimates linear and quadratic trends, in the user's units", function()
    local function linear(p) return { 1, p[1], p[2], p[3] } end
    local function quadratic(p)
      return { 1, p[1], p[2], p[3], p[1] ^ 2, p[1] * p[2], p[1] * p[3], p[2] ^ 2, p[2] * p[3], p[3] ^ 2 }
    end
    for name, basis in pairs { linear = linear, quadratic = quadratic } do
      local model = nf.krige(x, y, with(FIXED, { trend = name }))
      check(model, matern, x, y, q, { basis = basis })
      check_gradients(model, q)
    end
    local polynomial = 3 - 2 * x:column(2) + 5 * x:column(1) * x:column(3) + x:column(3) ^ 2
    close({ 3, 0, -2, 0, 0, 0, 5, 0, 0, 1 }, nf.krige(x, polynomial, with(FIXED, { trend = "quadratic" })).beta, 1e-9)
  end)

  it("takes the trend's columns as values or by name, and leaves out a redundant one", function()
    local function column(points) return (9 * points:column(1)):cos() end
    local how = { basis = function(p) return { 1, math.cos(9 * p[1]) } end, options = { trend = column(q) } }
    local model = nf.krige(x, y, with(FIXED, { trend = column(x) }))
    check(model, matern, x, y, q, how)
    support.fails(function() model:predict(q) end, "the trend needs its columns")
    local function named(points)
      return nf.frame(points):rename { "a", "b", "c" }:with { wave = column(points), one = 1 }
    end
    local by_name = nf.krige(named(x), y, with(FIXED, { trend = { "one", "wave" } }))
    close({ model:predict(q, how.options) }, { by_name:predict(named(q)) }, 1e-10)
    support.contains(by_name.notes[1], "left out term 2 of the trend")
  end)

  it("returns to a known mean far from the data", function()
    close({ { 7 }, { 2 } }, { nf.krige(x, y, with(FIXED, { mean = 7 })):predict { { 90, 90, 90 } } })
  end)

  it("smooths noise, but returns the datum under a nugget", function()
    local noise = nf.linspace(0.01, 0.3, #y)
    check(nf.krige(x, y, with(FIXED, { noise = noise })), matern, x, y, x:slice(1, 4), { noise = noise })
    local noisy = nf.krige(x, y, with(FIXED, { noise = 0.2 }))
    local rough = nf.krige(x, y, { kernel = "matern52", lengths = LENGTHS, variance = 2, nugget = 0.2 })
    close({ y, nf.zeros(#y) }, { rough:predict(x) }, 1e-12)
    local mean, variance = noisy:predict(q)
    close({ mean, variance + 0.2 }, { rough:predict(q) }, 1e-12)
    assert.equal(0, rough.noise)
  end)

  it("gives the usual interval when the variance is fixed", function()
    local model = nf.krige(x, y, with(FIXED, { noise = 0.1 }))
    local mean, variance = model:predict(q)
    close({ mean - 1.959963984540054 * variance:sqrt(), mean + 1.959963984540054 * variance:sqrt() },
      { model:interval(q) })
    close(mean - 0.6744897501960817 * (variance + 0.1):sqrt(), (model:interval(q, 0.5, { noise = true })))
  end)

  it("leaves one out as a refit without that row does", function()
    local settings = with(FIXED, { trend = "linear", noise = 0.05 })
    local mean, variance = nf.krige(x, y, settings):loo()
    for i = 1, #y do
      local others = nf.sequence(#y):ne(i)
      local own_mean, own_variance = nf.krige(x[others], y[others], settings):predict(x:slice(i, i))
      close({ own_mean[1], own_variance[1] + 0.05 }, { mean[i], variance[i] }, 1e-9)
    end
  end)

  it("is the same in tiles, on any number of threads", function()
    local many, values, queries = reference.sample(2, 500, 3, 300)
    local function results()
      local model = nf.krige(many, values, with(FIXED, { noise = 0.01 }))
      local loglik, gradient = model:likelihood()
      return { model:predict(queries), model:loo(), model:draw(queries, { n = 3 }), loglik, gradient.lengths }
    end
    local alone = support.with_threads(1, results)
    close(alone, support.with_threads(3, results), 0)
    local without_last = nf.krige(many:slice(1, -2), values:slice(1, -2), with(FIXED, { noise = 0.01 }))
    close(without_last:predict(many:slice(-1))[1], alone[2][500], 1e-9)
  end)

  it("answers no queries with nothing", function()
    local model = nf.krige(x, y)
    assert.same({ 0, 0, 0, 0 }, { #model:predict {}, #model:gradient {}, #model:covariance {}, #model:draw {} })
  end)
end)

describe("model:add", function()
  it("agrees with a refit", function()
    support.property(12, function(seed)
      local count = seed == 1 and 400 or math.random(3, 40)
      local x, y, q = reference.sample(seed, count, 3)
      local first, noise = math.random(1, count - 2), seed % 2 == 1 and nf.linspace(0.01, 0.1, count) or nil
      local function settings(last)
        return with(FIXED, { noise = noise and noise:slice(1, last), trend = seed % 3 == 0 and "linear" or nil })
      end
      local model = nf.krige(x:slice(1, first), y:slice(1, first), settings(first))
      model:add(x[first + 1]:totable(), y[first + 1], { noise = noise and noise[first + 1] })
      model:add(x:slice(first + 2), y:slice(first + 2), { noise = noise and noise:slice(first + 2) })
      local whole = nf.krige(x, y, settings(count))
      assert.equal(count, #model)
      close({ whole:predict(q) }, { model:predict(q) }, 1e-8)
      close({ whole.loglik, whole:loo() }, { model.loglik, model:loo() }, 1e-7)
    end)
  end)

  it("keeps estimated parameters unless asked, and leaves a copy alone", function()
    local x, y, q = reference.sample(3, 40, 2, 200)
    local model = nf.krige(x:slice(1, 8), y:slice(1, 8))
    local before, grown = model:predict(q), model:copy():add(x:slice(9), y:slice(9))
    close(before, model:predict(q), 0)
    assert.same(model.lengths, grown.lengths)
    model:add(x:slice(9), y:slice(9), { refit = true })
    assert.is_true(model.loglik > grown.loglik + 1)
    close(nf.krige(x, y):predict(q), grown:refit():predict(q), 0)
  end)

  it("takes a repeat, and then a conflict", function()
    local x, y, q = reference.sample(4, 15, 2)
    local model = nf.krige(x, y)
    local before = model:predict(q)
    close(before, model:add(x[3], y[3]):predict(q), 1e-9)
    assert.equal(16, #model:loo())
    assert.is_true(model:add(x[3], y[3] + 0.5).noise > 0.001)
  end)

  it("changes nothing when it fails", function()
    local x, y = reference.sample(4, 15, 2)
    local model = nf.krige(x, y, { noise = nf.full(0.1, 15) })
    support.fails(function() model:add({ 0.1, 0.2 }, 1) end, "model:add", "known noise")
    support.fails(function() model:add({ 0.1, 0.2, 0.3 }, 1) end, "must have 2 columns")
    assert.equal(15, #model)
  end)
end)
