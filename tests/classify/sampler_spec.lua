local diagnostics = require "nearfield.gp.posterior_diagnostics"
local native = require "nearfield.native.gp"
local nf = require "nearfield"
local prior = require "nearfield.gp.posterior_prior"
local samples = require "classify.samples"
local support = require "support"

--- Asserts that draws have the mean and sd of a grid's weights, to four standard errors.
local function check_moments(grid, weights, draws)
  local mean = (grid * weights):sum() / weights:sum()
  local sd = math.sqrt(((grid - mean) ^ 2 * weights):sum() / weights:sum())
  local _, ess = diagnostics.assess(draws, 4)
  assert.is_true(ess > 300)
  support.close(mean, draws:mean(), 4 * sd / math.sqrt(ess))
  support.close(sd, draws:std(), 4 * sd / math.sqrt(ess))
end

describe("the classifier's sampler", function()
  it("matches quadrature over a length and the latents of two sites", function()
    -- Repeated trials at two sites, which lean opposite ways and so favour a short length.
    local x, labels = { 0, 0, 0, 0, 0, 1, 1, 1, 1, 1 }, { 1, 1, 1, 1, 0, 0, 0, 0, 0, 0 }
    local model = nf.gpclassify(x, labels, { variance = 4, draws = 1000 })
    local center, t = math.log(0.3 * nf.array(x):std() * math.sqrt(12)), nf.linspace(-6, 6, 49)
    local z, logs = nf.grid { t, t }, nf.linspace(center - 7, center + 7, 71)
    local weights, sums = nf.zeros(#logs), nf.zeros(3)
    for k, logarithm in ipairs(logs) do
      local r = math.exp(-0.5 * math.exp(-2 * logarithm))
      local first = 2 * z:column(1)
      local p = 1 / (1 + (-first):exp())
      local q = 1 / (1 + (-r * first - 2 * math.sqrt(1 - r * r) * z:column(2)):exp())
      local density = p ^ 4 * (1 - p) * (1 - q) ^ 5 * (z:norm("rows") ^ 2 / -2 - (logarithm - center) ^ 2 / 4.5):exp()
      weights[k] = density:sum()
      sums = sums + { (density * p):sum(), (density * first):sum(), (density * first ^ 2):sum() }
    end
    sums = sums / weights:sum()
    check_moments(logs, weights, model.posterior.parameters[2].draws:log())
    local mean, variance = model:latent { 0 }
    support.close(sums[1], model:predict { 0 }:get(1, 2), 0.03)
    support.close(sums[2], mean[1], 0.2)
    support.close(sums[3] - sums[2] ^ 2, variance[1], 0.25)
  end)

  it("matches quadrature over the variance and the latents of a softmax", function()
    local counts, labels = { 12, 5, 1 }, {}
    for class, count in ipairs(counts) do
      for _ = 1, count do labels[#labels + 1] = class end
    end
    local model = nf.gpclassify(nf.zeros(#labels), labels, { lengths = 1, draws = 1000 })
    -- Only two contrasts of the three latents matter.
    local t, logs = nf.linspace(-5, 5, 81), nf.linspace(math.log(1e-3), 8, 76)
    local plane = nf.grid { t, t }
    local contrasts = plane:dot(nf.array { { 1, -1, 0 }, { 1, 1, -2 } } / nf.array { 2, 6 }:sqrt():as_column())
    local weights, sums = nf.zeros(#logs), nf.zeros(3)
    for k, logarithm in ipairs(logs) do
      local scale, offset, constant = 1.5, logarithm - math.log(50), 6
      local odds, square = (contrasts * scale):exp(), scale ^ 2 / (constant + math.exp(logarithm))
      local p = odds / odds:sum("rows"):as_column()
      local density = square * ((p:log() * counts):sum("rows") - plane:norm("rows") ^ 2 * square / 2
        - offset ^ 2 * (offset < 0 and 1 / 4 or 1.5) / 2):exp()
      weights[k], sums = density:sum(), sums + (p * density:as_column()):sum("columns")
    end
    check_moments(logs, weights, model.posterior.parameters[1].draws:log())
    support.close(sums / weights:sum(), model:predict { 0 }[1], 0.025)
  end)

  it("returns Neal's prior when the labels say nothing", function()
    -- With a tiny variance, each squared length over the shared one is chi-squared with one degree of freedom.
    local x = nf.array { { 0, 0 }, { 1, 1 } }
    local found = nf.gpclassify(x, { 1, 2 }, { variance = 1e-7, draws = 1500 }).posterior.parameters
    local t = nf.linspace(-12, 12, 481)
    check_moments(t, 1 / t:cosh(), (found[2].draws / found[3].draws):log())
  end)

  it("conserves energy as its steps shrink, so its forces are the gradient", function()
    local kernels = { "gaussian", "powexp", nf.kernel("matern52") + nf.kernel("gaussian", { columns = 1 }) }
    for case, kernel in ipairs(kernels) do
      local x, labels = samples.clouds(case, 70, 2, nil, 2 + case % 2)
      local posed = nf.gpclassify(x, labels, { method = "laplace", kernel = kernel }).problem
      local freedoms, values = {}, {}
      for i = 1, #posed.freedoms do
        values[i] = ({ variance = 3, length = 4, power = 1.4 })[posed.layout.slots[i].kind]
        freedoms[i] = { 0.01, 1e3, values[i], 1, 1 }
      end
      local plan = prior.hierarchical(posed.layout.slots, freedoms, values)
      local size = #plan.start
      local spread = nf.sequence(size):as_column():eq(nf.zeros(size, size) + nf.sequence(size)):choose(0.1, 0)
      support.each_level(function()
        local chains <close> = native.latent_chains("test", posed.labeled, { freedoms = plan.freedoms, seed = 1,
          descents = plan.descents, starts = nf.zeros(6, size) + plan.start:log() })
        local at, accepted = native.move_chains("test", chains,
          { step = 0.01, steps = 80, fineness = 1, spread = spread })
        assert.is_true(accepted:min() > 0.95)
        assert.is_true((at - plan.start:log()):abs():max() > 0.1)
      end)
    end
  end)

  it("ranks idle inputs last, whatever their units", function()
    support.property(2, function(seed)
      local x, labels = samples.clouds(seed, 90, 3, 2)
      local model = nf.gpclassify(x * { 1, 1e4, 1e-3, 50 }, labels,
        { method = "hmc", seed = seed, draws = 80, warmup = 50 })
      assert.equal(3, model.ranking[1] + model.ranking[2])
      assert.is_true(model.relevance[3] + model.relevance[4] < 0.25)
    end)
  end)

  it("mixes under its defaults, and is confident about classes that lie far apart", function()
    local x, labels = samples.clouds(1, 60, 9)
    local queries, truth = samples.clouds(2, 300, 9)
    local model = nf.gpclassify(x * { 100, 0.01 }, labels)
    assert.is_true(samples.log_loss(model:predict(queries * { 100, 0.01 }), truth) < 0.04)
    assert.is_true(model.rhat <= 1.05 and model.ess >= 100 and model.step > 0)
    assert.same({}, model.notes)
    local own = model.posterior.rho[1]
    assert.is_true(own.low < model.rho[1] and model.rho[1] < own.high)
    support.close(1 / (2 * model.lengths[1] ^ 2), model.rho[1], { relative = 1e-3 })
    assert.equal(4 * model.posterior.draws, #model.posterior:frame())
  end)

  it("says when the chains are too short", function()
    local x, labels = samples.clouds(1, 30, 3)
    support.contains(nf.gpclassify(x, labels, { draws = 8, warmup = 10 }).notes[1], "have not fully mixed")
  end)
end)

describe("the chains' diagnostics", function()
  it("give an autoregression its known effective size", function()
    local values = nf.random(1):normal(2000, 4)
    for i = 2, #values do values:put({ i }, values[i - 1] * 0.6 + values[i] * 0.8) end
    local rhat, ess = diagnostics.assess(values:reshape(8000), 4)
    support.close(1, rhat, 0.01)
    support.close(8000 * 0.4 / 1.6, ess, { relative = 0.15 })
  end)

  it("see a chain that is shifted, wider, drifting or stuck", function()
    local values = nf.random(1):normal(500, 4)
    for _, spoilt in ipairs { values + { 0, 0, 0, 1.5 }, values * { 1, 1, 1, 5 },
      values + nf.linspace(0, 3, 500):as_column(), nf.zeros(500, 4) + { 1, 2, 3, 4 } } do
      assert.is_true(diagnostics.assess(spoilt:reshape(2000), 4) > 1.1)
    end
  end)
end)

describe("kriging's sampler", function()
  local x = nf.linspace(0, 1, 9):as_column()
  local y = (x * 5):sin():column(1) + 0.2 * nf.random(1):normal(9)

  it("matches quadrature over a length and the variance, with the mean integrated out", function()
    local model = nf.krige(x, y, { method = "hmc", kernel = "gaussian", noise = 0.04, draws = 600 })
    local spread, query = (model.state.sites.values ^ 2):mean(), nf.array { { 1.2 } }
    local grid = nf.grid { nf.linspace(-6, 9, 31), nf.linspace(-7, 4, 56) }
    local weights, moments = nf.zeros(#grid), nf.zeros(#grid, 2)
    local noise = nf.sequence(9):as_column():eq(nf.zeros(9, 9) + nf.sequence(9)):choose(0.04, 0)
    for k = 1, #grid do
      local u, v = grid:get(k, 1), grid:get(k, 2)
      local variance, length = spread * math.exp(u), 0.3 * math.exp(v)
      local covariance = samples.covariance(x, x, variance, length) + noise
      local cross = samples.covariance(query, x, variance, length)[1]
      local solved = covariance:solve(nf.beside { y, nf.full(1, 9), cross })
      local sums, products = solved:sum("columns"), (solved * y:as_column()):sum("columns")
      weights[k] = math.exp(-(samples.log_determinant(covariance) + math.log(sums[2])
        + products[1] - sums[1] ^ 2 / sums[2] + u ^ 2 / (u < 0 and 4 or 16) + v ^ 2 / 2.25) / 2)
      local mean = products[3] + (1 - sums[3]) * sums[1] / sums[2]
      moments:put({ k }, { mean, mean ^ 2 + variance - (solved:column(3) * cross):sum() + (1 - sums[3]) ^ 2 / sums[2] })
    end
    check_moments(grid:column(1), weights, (model.posterior.parameters[1].draws / spread):log())
    check_moments(grid:column(2), weights, (model.posterior.parameters[2].draws / 0.3):log())
    local expected, mean, variance = (moments * weights:as_column()):sum("columns") / weights:sum(),
      model:predict(query)
    support.close(expected[1], mean[1], 0.15)
    support.close(expected[2] - expected[1] ^ 2, variance[1], { relative = 0.3 })
  end)

  it("gives a model whose methods all describe the same mixture", function()
    local model = nf.krige(x, y, { method = "hmc", noise = "estimate", draws = 40, warmup = 40 })
    local queries = nf.array { 0.3, 1.3 }
    local slope, widening, mean, variance = model:gradient(queries)
    local above, below = { model:predict(queries + 1e-6) }, { model:predict(queries - 1e-6) }
    support.close((above[1] - below[1]) / 2e-6, slope:reshape(2), 1e-5)
    support.close((above[2] - below[2]) / 2e-6, widening:reshape(2), 1e-5)
    support.close(variance[2], model:covariance(queries):get(2, 2), 1e-9)
    local draws = model:draw(queries, { n = 6400 })
    support.close(mean, draws:mean("rows"), 0.06)
    support.close(variance, draws:var("rows"), { relative = 0.15 })
    support.close(mean + 1.959963985 * variance:sqrt(), select(2, model:interval(queries, 0.95)), 1e-8)
    support.contains(tostring(model), "R-hat")
    local folder <close> = support.folder()
    model:save(folder:file("m.json"))
    local loaded = nf.load(folder:file("m.json"))
    assert.is_true(loaded:predict(queries):equals((model:predict(queries))))
    assert.equal(model.posterior.rhat, loaded.posterior.rhat)
    assert.equal(10, #loaded:copy():add(1.3, 0.2))
    assert.equal(9, #loaded)
  end)

  it("interpolates exact data, and copes with constant values and one row", function()
    local exact = (x * 5):sin():column(1)
    local model = nf.krige(x, exact, { method = "hmc" })
    support.close(exact, model:predict(x), 1e-4)
    assert.is_true(model.posterior.rhat < 1.1)
    support.close({ 2 }, nf.krige(x, nf.full(2, 9), { method = "hmc" }):predict { 0.4 })
    support.close({ 3 }, nf.krige({ 1 }, { 3 }, { method = "hmc" }):predict { 0.4 })
  end)

  it("mixes along the narrow ridge of a very smooth function", function()
    local sites = nf.functions.branin:scale(nf.latin(60, 2))
    local model = nf.krige(sites, nf.functions.branin(sites), { method = "hmc", kernel = "gaussian", draws = 60 })
    assert.is_true(model.posterior.rhat < 1.15)
  end)

  it("refuses what does not go with it", function()
    support.fails(function() nf.krige(x, y, { draws = 100 }) end, 'option "draws" belongs to method = "hmc"')
    support.fails(function() nf.krige(x, y, { method = "hmc", neighbors = 3 }) end, "neighbors")
    support.fails(function() nf.krige(nf.sequence(2001), nf.sequence(2001), { method = "hmc" }) end,
      "at most 2000 rows")
  end)
end)
