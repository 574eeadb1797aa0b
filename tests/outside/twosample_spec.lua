local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

local COLUMNS = { "pt1", "eta1", "pt2", "eta2" }

--- Holds a pair of samples against SciPy's statistic and null.
local function check(b, t, columns, unscaled, scaled, mean, sd)
  support.close(unscaled, nf.ts(b, t, { columns = columns, scale = "none" }), 1e-11)
  local test = nf.twosample(b, t, { columns = columns })
  support.close(scaled, test.ts, 1e-11)
  support.close({ mean, sd }, { test.null:mean(), test.null:std() }, { absolute = 0.0015, relative = 0.02 })
  return test
end

describe("the two-sample test on outside data", function()
  local muons, electrons = support.outside("cms_zmumu.csv"), support.outside("cms_zee.csv")

  it("tells CMS muon pairs from electron pairs", function()
    local test = check(nf.read(muons), nf.read(electrons), COLUMNS, 0.773594749289, 1.347486939996, 0.023, 0.006)
    assert.is_true(test.at_floor)
  end)

  it("finds no difference between halves of one file, with or without its other columns", function()
    local all = nf.read(muons)
    local odd, even = all:slice(1, -1, 2), all:slice(2, -1, 2)
    local test = check(odd, even, COLUMNS, 0.010845186366, 0.001577724095, 0, 0.014)
    assert.is_true(test.p > 0.5)
    assert.equal(0, #test:regions())
    test = nf.twosample(odd, even, { period = { phi1 = 2 * math.pi, phi2 = 2 * math.pi } })
    assert.equal(12, #test.columns)
    assert.is_true(test.p > 0.01)
  end)

  it("tells MAGIC gamma rays from hadrons, and merges the copies", function()
    local all = nf.read(support.outside("magic04.data"))
    local test = check(all:where { class = "h" }, all:where { class = "g" }, nil, 3.389696585937, 3.373289101722,
      0.34, 0.016)
    support.contains(table.concat(test.notes), "115 rows left out")
  end)

  it("runs from the command line", function()
    local run = support.run { "compare", muons, electrons, "--columns", "pt1,eta1,pt2,eta2", "--json" }
    local result = json.decode(run.stdout)
    support.close(1.347486939996, result.ts, 1e-11)
    assert.is_true(result.regions[1].excess > 1000)
    support.contains(support.run({ "compare", muons, electrons }).stderr, "pt1, eta1, phi1")
  end)
end)
