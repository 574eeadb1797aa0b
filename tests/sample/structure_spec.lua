local cases = require "sample.cases"
local nf = require "nearfield"

local LAKES = nf.hierarchy {
  { "near", function(at) return nf.aggregate(at.field, nf.near.grid(1.5)) end },
  { "lakes", function(at) return nf.classify(at.near:subgraph(at.field.features.value:lt(0.2))) end },
}

local function two_wells(p)
  return 16 * (p.x ^ 2 - 0.25) ^ 2 / (1 + 8 * p.x ^ 4) + p.y ^ 2
end

describe("nf.goal.structure", function()
  it("settles on the structures that a user's hierarchy finds in the function itself", function()
    local found = cases.drive({ over = { x = nf.range(-1, 1), y = nf.range(-2, 2) }, budget = 70, settle = true,
      goal = nf.goal.structure { hierarchy = LAKES, draws = 12 } }, two_wells)
    local points = found.structure.field.points
    local is_wet = two_wells { x = points:column(1), y = points:column(2) }:lt(0.2)
    assert.equal(2, points:max())
    assert.equal(2, #found.structure.lakes)
    assert.is_true(found.structure:labels():gt(0):eq(is_wet):mean() > 0.98)
    assert.matches("settled", found.stopped)
  end)

  it("needs no grid in six dimensions", function()
    local over = {}
    for name in ("abcdef"):gmatch "." do over[name] = nf.range(0, 1) end
    local nearest = nf.near.k(8, { mode = "symmetric" })
    local low = LAKES:with { near = function(at) return nf.aggregate(at.field, nearest) end }
    local found = cases.drive({ over = over, budget = 16, start = 14,
      goal = nf.goal.structure { hierarchy = low, draws = 3 } }, function(p) return p.a - 0.3 end)
    assert.near(0.5, found.structure:labels():gt(0):mean(), 0.02)
  end)

  it("names a level that the hierarchy lacks", function()
    assert.error_matches(function() nf.goal.structure { hierarchy = LAKES, level = "lake" } end, "lakes")
  end)
end)

for name, reason in pairs { ambiguity = "beat one to another class", entropy = "bits" } do
  describe("nf.goal." .. name, function()
    it("runs by the border between two basins", function()
      local found = cases.drive({ over = cases.SQUARE, budget = 32, start = 24,
        goal = nf.goal[name] { lines = 15, draws = 4 } },
        function(p) return math.cos(4.5 * p.x) + p.y ^ 2 + 0.1 * p.x end)
      assert.equal(2, found.stability.count)
      assert.matches(reason, found.runs:row(25).why)
      assert.is_true(found.runs:column("x"):slice(25, 32):abs():median() < 0.3)
    end)
  end)
end
