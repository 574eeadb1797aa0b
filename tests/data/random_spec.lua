local nf = require "nearfield"
local support = require "support"

-- Kolmogorov's distance from the uniform law, in units whose 99.9% point is 1.95.
local function distance_from_uniform(values)
  return (values:sort() - nf.sequence(#values) / #values):abs():max() * math.sqrt(#values)
end

describe("random numbers", function()
  it("depend on the seed and stream, not on the threads", function()
    local function draw() return nf.random(7):multivariate(50000, { 0, 0 }, { { 2, 1 }, { 1, 2 } }) end
    assert.is_true(support.with_threads(1, draw):equals(support.with_threads(3, draw)))
    assert.are_not.equal(nf.random(7):uniform(), nf.random(8):uniform())
    assert.are_not.equal(nf.random(7):uniform(), nf.random { seed = 7, stream = "other" }:uniform())
  end)

  it("follow their laws", function()
    local random = nf.random(1)
    assert.is_true(distance_from_uniform(random:uniform(100000)) < 1.95)
    assert.is_true(distance_from_uniform(nf.normal.cdf(random:normal(100000))) < 1.95)
    assert.is_true(distance_from_uniform((-random:exponential(100000)):exp()) < 1.95)
    assert.same({ -1, 0, 1 }, random:integers(-1, 1, 100):unique():totable())
  end)

  it("give Poisson counts their probabilities", function()
    for _, mean in ipairs { 0.7, 9, 10, 60 } do
      local counts, probability = nf.random(1):poisson(mean, 100000), math.exp(-mean)
      for k = 0, math.floor(2 * mean) do
        support.close(probability, counts:eq(k):mean(), 4.5 * math.sqrt(probability / #counts) + 2 / #counts)
        probability = probability * mean / (k + 1)
      end
    end
  end)

  it("deal every order equally often", function()
    local random, codes = nf.random(1), {}
    for i = 1, 3000 do
      local pair = random:permutation(3, 2)
      codes[i] = pair[1] * 3 + pair[2]
    end
    local labels = nf.array(codes):groups()
    support.close(nf.full(500, 6), labels:reduce(labels, "count"), 80)
  end)

  it("have the covariance asked for, in any units, even a singular one", function()
    local units = nf.array { 1e-9, 1e9 }
    local scales = units * units:as_column()
    local draws = nf.random(1):multivariate(100000, units, scales * { { 1, 0.6 }, { 0.6, 1 } })
    support.close({ { 1, 0.6 }, { 0.6, 1 } }, draws:covariance() / scales, 0.02)
    support.close({ 1, 1 }, draws:mean("columns") / units, 0.02)
    local line = nf.random(1):multivariate(10, { 0, 0 }, { { 1, 1 }, { 1, 1 } })
    support.close(line:column(1), line:column(2), 1e-12)
    support.fails(function() nf.random(1):multivariate(1, { 0, 0 }, { { 1, 2 }, { 2, 1 } }) end, "semi-definite")
  end)
end)

describe("the normal quantile", function()
  it("inverts the distribution function far into the tail", function()
    local x = nf.linspace(-37, 2, 500)
    support.close(x, nf.normal.quantile(nf.normal.cdf(x)), { absolute = 1e-14, relative = 2e-15 })
    support.close(1.959963984540054, nf.normal.quantile(0.975), 1e-15)
    assert.equal(-math.huge, nf.normal.quantile(0))
  end)
end)
