local nf = require "nearfield"
local rejected = require("twosample.trials").rejected
local support = require "support"

--- A benchmark drawn off centre, with the weights that make it a unit Gaussian.
local function importance(random, n)
  local b = random:normal(n, 2) + { 0.7, 0 }
  return b, (-0.7 * b:column(1)):exp()
end

--- A unit Gaussian, with an extra lump that negative weights cancel.
local function cancelled(random, n)
  local lump = n // 4
  return nf.stack { random:normal(n, 2), 0.5 * random:normal(2 * lump, 2) + 1 },
    nf.stack { nf.full(1.0, n + lump), nf.full(-1.0, lump) }
end

describe("event weights", function()
  for name, weighted in pairs { ["that depend on position"] = importance, ["that are negative"] = cancelled } do
    it(name .. " keep the false-alarm rate, and a shift is found", function()
      local function draw(shift, is_used)
        return function(random)
          local b, w = weighted(random, 1000)
          return b, random:normal(400, 2) + shift, { weights = is_used and { benchmark = w } or nil }
        end
      end
      assert.is_true(rejected(40, draw(0, true)) <= 0.15)
      assert.is_true(rejected(8, draw(0, false)) >= 0.6)
      assert.is_true(rejected(8, draw(-1, true)) >= 0.8)
    end)
  end

  local random = nf.random(1)
  local b, t = nf.frame { x = random:normal(200) }, nf.frame { x = random:normal(150) }

  it("change nothing if they are equal, and their column is not compared", function()
    support.close(nf.ts(b, t), nf.ts(b:with { w = 0.01 }, t, { weights = "w" }))
  end)

  it("of zero leave a row out, and it still gets a score", function()
    local w = nf.sequence(150):le(100):astype("number")
    local test = nf.twosample(b, t, { weights = { trial = w } })
    support.close(nf.ts(b, t:slice(1, 100)), test.ts)
    assert.equal(150, #test.scores)
    support.contains(test.notes[1], "kept 100 of the 150 rows")
  end)

  it("are refused where the test would not hold", function()
    local function fails(settings, text) support.fails(function() nf.twosample(b, t, settings) end, text) end
    local function negative(count) return { trial = nf.sequence(150):gt(count):choose(1, -1) } end
    fails({ weights = negative(60) }, "40.0% of the weight of the trial sample is negative")
    fails({ weights = negative(20), noise = { trial = nf.noise.absolute(1) } }, "with negative weights")
    fails({ weights = "w" }, 'neither sample has the column of weights "w"')
    fails({ weights = { trial = { 1, 2 } } }, "150 rows, but 2 weights")
    fails({ weights = { trial = nf.zeros(150) } }, "all zero")
    fails({ weights = { 1, 2 } }, "whose they are")
  end)
end)
