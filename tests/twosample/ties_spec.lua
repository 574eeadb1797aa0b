local nf = require "nearfield"
local rejected = require("twosample.trials").rejected
local support = require "support"

local function rounded(x, step)
  return (x / step):round() * step
end

local LAWS = {
  continuous = function(random, n, shift) return random:normal(n, 2) + shift end,
  ["one decimal"] = function(random, n, shift) return rounded(random:normal(n, 2) + shift, 0.1) end,
  counts = function(random, n, shift) return random:poisson(2 + 2 * shift, n, 1) end,
  ["counts beside rounded values"] = function(random, n, shift)
    return nf.beside { random:poisson(2 + 2 * shift, n), rounded(random:normal(n), 0.1) }
  end,
  ["two significant digits"] = function(random, n, shift)
    local x = (random:normal(n, 1) + shift):exp()
    return rounded(x, 10.0 ^ (x:log10():floor() - 1))
  end,
  ["a spike"] = function(random, n, shift)
    return random:uniform(n, 1):lt(0.3 + shift / 2):choose(0.511, random:exponential(n, 1))
  end,
  ["heaps at round values"] = function(random, n, shift)
    local x = 12 * (random:normal(n, 1) + shift)
    return random:uniform(n, 1):lt(0.4):choose(rounded(x, 5), rounded(x, 1))
  end,
}

local COPIES = {
  ["each row twice"] = function(_, _, t) return nf.stack { t, t } end,
  ["drawn with replacement"] = function(random, _, t) return t:take(random:integers(1, #t, #t)) end,
  ["the benchmark itself"] = function(_, b) return b end,
}

describe("identical rows", function()
  for name, law in pairs(LAWS) do
    it(name .. ": keep the false-alarm rate, and a shift is found", function()
      assert.is_true(rejected(30, function(random) return law(random, 200, 0), law(random, 200, 0) end) <= 0.17)
      assert.is_true(rejected(10, function(random) return law(random, 300, 0), law(random, 300, 1) end) >= 0.8)
    end)
  end

  for name, copy in pairs(COPIES) do
    for _, law in ipairs { "continuous", "one decimal" } do
      it(("%s, %s: give no discovery, and a note"):format(name, law), function()
        local function draw(random)
          local b = LAWS[law](random, 400, 0)
          return b, copy(random, b, LAWS[law](random, 400, 0))
        end
        assert.is_true(rejected(20, draw) <= 0.2)
        local b, t = draw(nf.random(1))
        local test = nf.twosample(b, t, { permutations = 9 })
        support.contains(test.notes[1], "copies")
        assert.equal(#t, #test.scores)
        assert.is_true(test.scores:isfinite():all())
      end)
    end
  end

  it("are jittered anew for each data set, so that one seed has no bias", function()
    local random, standardized = nf.random(1), nf.zeros(60)
    local function flags() return random:uniform(200):lt(0.05):astype("integer") end
    for i = 1, #standardized do standardized[i] = nf.twosample(flags(), flags(), { permutations = 99 }).standardized end
    support.close({ 0, 1 }, { standardized:mean(), standardized:std() }, 0.3)
  end)

  it("lose nothing when a sample holds each row twice", function()
    local random = nf.random(1)
    local b, t = random:normal(100, 2), random:normal(80, 2)
    local test = nf.twosample(b, nf.stack { t, t })
    support.close(nf.ts(b, t), test.ts)
    support.close(test.scores:slice(1, 80), test.scores:slice(81))
  end)

  it("are spread at a limit far from zero", function()
    local random = nf.random(1)
    local function clipped() return random:normal(20000):minimum(0) + 1e7 end
    assert.is_true(nf.twosample(clipped(), clipped(), { permutations = 99 }).p > 0.02)
  end)

  it("get a note when only one sample is rounded", function()
    local random = nf.random(1)
    local test = nf.twosample(random:normal(500, 2), rounded(random:normal(500, 2), 0.1), { permutations = 9 })
    support.contains(table.concat(test.notes), "only the trial sample seems rounded")
  end)

  it("are the only reason to jitter or thin", function()
    local b, t = nf.sequence(0, 38, 2), nf.sequence(1, 39, 2)
    assert.equal(nf.ts(b, t, { ties = "keep" }), nf.ts(b, t))
  end)

  it("can be merged or jittered on request, and are refused where they would give a zero distance", function()
    local random = nf.random(1)
    local b, t = random:poisson(30, 300), random:poisson(30, 300)
    local merged = nf.twosample(b, t, { ties = "merge", k = 1 }).sizes
    assert.equal(#nf.stack { b, t }:unique(), merged.benchmark + merged.trial)
    assert.same({ benchmark = 300, trial = 300 }, nf.twosample(b, b, { ties = "jitter" }).sizes)
    support.fails(function() nf.twosample(b, t, { ties = "keep" }) end, "nf.twosample")
  end)
end)
