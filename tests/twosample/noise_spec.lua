local nf = require "nearfield"
local rejected = require("twosample.trials").rejected
local samples = require "nearfield.twosample.samples"
local support = require "support"

describe("a noise model", function()
  local x = nf.zeros(20000, 2) + { 10, -2 }
  local pair = samples.read("spec", nf.frame(x, { names = { "a", "b" } }), x, {})
  local function offsets(model, errors)
    return model.terms[1].bind(pair)(x, nf.random(1), errors)
  end

  it("has the spread that it states", function()
    local within = { absolute = 1e-12, relative = 0.03 }
    support.close({ 0.5, 0.5 }, offsets(nf.noise.absolute(0.5)):std("columns"), within)
    support.close({ 0, 2 }, offsets(nf.noise.absolute { b = 2 }):std("columns"), within)
    support.close({ 1, 0.4 }, offsets(nf.noise.relative { 0.1, 0.2 }):std("columns"), within)
    support.close({ 3, 3 }, offsets(nf.noise.uniform(3)):max("columns"), within)
    local covariance = { { 1, 0.8 }, { 0.8, 2 } }
    support.close(covariance, offsets(nf.noise.covariance(covariance)):covariance(), 0.06)
    support.close({ 0, 3 }, offsets(nf.noise.errors { b = "db" }, nf.full(3, #x, 1)):std("columns"), within)
    support.close({ 10, -2 }, offsets(nf.noise.custom(function(p) return 2 * p end)):mean("columns"))
  end)

  it("may move a whole sample as one", function()
    assert.equal(2, #offsets(nf.noise.shift(1)))
    support.close({ 0, 0 }, offsets(nf.noise.shift(0.1, { relative = true })):std("columns"), 1e-9)
  end)

  it("refuses what cannot be noise", function()
    support.fails(function() nf.noise.absolute(-1) end, "nf.noise.absolute", "at least 0")
    support.fails(function() nf.noise.covariance { { 1, 2 }, { 2, 1 } } end, "negative eigenvalue")
    support.fails(function() offsets(nf.noise.relative { 1, 2, 3 }) end, "3 widths")
    support.fails(function() offsets(nf.noise.absolute { c = 1 }) end, '"c"')
    support.fails(function() offsets(nf.noise.custom(function() return { 1 } end)) end, "must return 20000 × 2")
  end)
end)

describe("a test with noise", function()
  it("gives both significances, and noise never raises it", function()
    local models = { nf.noise.relative(0.2), nf.noise.shift(0.3) + nf.noise.uniform(0.1),
      { trial = nf.noise.absolute(0.4) }, function(x, random) return x + random:exponential(x:shape()) end }
    support.property(8, function(seed)
      local random = nf.random(seed)
      local b, t = random:normal(200, 2) + 1, random:normal(200, 2) + 1.3
      local plain = nf.twosample(b, t, { permutations = 199 })
      local test = nf.twosample(b, t, { permutations = 199, noise = models[seed % 4 + 1], noise_draws = 10 })
      assert.same({ plain.ts, plain.p }, { test.without_noise.ts, test.without_noise.p })
      assert.is_true(test.p >= plain.p and math.abs(test.standardized) <= math.abs(plain.standardized))
      support.contains(test, "without noise")
    end)
  end)

  it("widens the null without moving it", function()
    local random = nf.random(1)
    local test = nf.twosample(random:normal(300, 2), random:normal(300, 2) + 0.3, { noise = nf.noise.absolute(0.5) })
    support.close(test.without_noise.null:mean(), test.null:mean())
    assert.is_true(test.null:std() > 1.2 * test.without_noise.null:std())
  end)

  it("does not take one sample's smearing for a discovery, but still finds a shift", function()
    local function draw(shift, noise)
      return function(random)
        return random:normal(400, 2) + random:normal(400, 2), random:normal(400, 2) + shift,
          { noise = noise, noise_draws = 10 }
      end
    end
    local noise = { benchmark = nf.noise.absolute(1) }
    assert.is_true(rejected(10, draw(0)) >= 0.8)
    assert.is_true(rejected(20, draw(0, noise)) <= 0.1)
    assert.is_true(rejected(5, draw(1.2, noise)) >= 0.8)
  end)

  describe("that shifts whole samples", function()
    local function shifted(dimension, true_sd, stated_sd)
      return function(random)
        local function draw() return random:normal(100, dimension) + true_sd * random:normal(dimension) end
        return draw(), draw(), { noise = nf.noise.shift(stated_sd), noise_draws = 20 }
      end
    end

    it("takes such shifts for no discovery, in many columns or where they are overstated", function()
      assert.is_true(rejected(20, shifted(12, 0.5, 0.5)) <= 0.15)
      assert.is_true(rejected(10, shifted(12, 0.3, 1)) == 0)
      assert.is_true(rejected(10, shifted(12, 0.5, 0.02)) >= 0.6)
    end)

    it("works on the smallest samples", function()
      assert.is_true(nf.twosample({ 0, 4, 10 }, { 1, 2, 7 }, { k = 1, noise = nf.noise.shift(1) }).p > 0.4)
    end)

    it("takes them for no region, but still finds a bump", function()
      local random = nf.random(1)
      local b, t = random:normal(600, 2), random:normal(600, 2) + 0.4
      local function regions(trial, noise)
        return nf.twosample(b, trial, { noise = noise, noise_draws = 20 }):regions()
      end
      assert.is_true(#regions(t, nf.noise.absolute(0.3)) > 0)
      assert.equal(0, #regions(t, nf.noise.shift(0.3)))
      local bump = regions(nf.stack { t - 0.4, 0.05 * random:normal(80, 2) + 1 }, nf.noise.shift(0.03))[1]
      assert.is_true(bump.at_floor and bump.rows:gt(600):sum() >= 70)
    end)
  end)

  it("takes each row's errors from columns, which it does not compare", function()
    local random = nf.random(1)
    local b = nf.frame { x = random:normal(1500) + 1.5 * random:normal(1500), dx = nf.full(1.5, 1500) }
    local t = nf.frame { x = random:normal(1500), dx = nf.zeros(1500) }
    local test = nf.twosample(b, t, { noise = nf.noise.errors { x = "dx" }, noise_draws = 10 })
    assert.same({ "x" }, test.columns)
    assert.is_true(test.without_noise.at_floor and test.p > 0.05)
    support.fails(function() nf.twosample(b, t, { noise = function(x) return x:round() end }) end, "rows identical")
    support.fails(function() nf.twosample(b, t, { noise = nf.noise.errors { x = "ex" } }) end, '"ex"')
  end)
end)
