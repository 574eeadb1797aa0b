local nf = require "nearfield"
local support = require "support"
local tally = require "nearfield.twosample.tally"

describe("a long count", function()
  local random = nf.random(1)
  local b, t = random:normal(40, 2), random:normal(30, 2) + 0.7

  it("keeps only the first values of the null, but counts them all", function()
    local test = nf.twosample(b, t, { permutations = 150000 })
    local null = nf.null(b, t, { permutations = 150000 })
    assert.is_true(test.null:equals(null:slice(1, tally.KEPT)))
    assert.equal(150000, test.permutations)
    support.close(2 * (null:ge(test.ts):sum() + 1) / 150001, test.p)
  end)

  it("stops at the permutation that Besag and Clifford's rule names", function()
    local null = nf.null(b, t, { permutations = 150000 })
    for _, enough in ipairs { 1, 7, 50 } do
      local test = nf.twosample(b, t, { permutations = 150000, stop_after = enough })
      local last = math.max(null:ge(test.ts):find()[enough], null:le(test.ts):find()[enough])
      assert.same({ last, true, false }, { test.permutations, test.stopped, test.at_floor })
      support.close(math.min(1, 2 * enough / last), test.p)
    end
  end)

  it("gives a p that is valid at every level, over all orders of the null", function()
    -- The observed value and five permuted ones are exchangeable: each has each rank equally often.
    local found = {}
    local function visit(values, first)
      if first == #values then
        local counts = tally.new({ ts = values[1], tail = "upper", tolerance = 0 }, 2)
        counts:add(nf.array(values):slice(2))
        table.insert(found, require("nearfield.twosample.significance").of(counts).p)
      end
      for i = first, #values - (first == #values and 1 or 0) do
        values[first], values[i] = values[i], values[first]
        visit(values, first + 1)
        values[first], values[i] = values[i], values[first]
      end
    end
    visit({ 1, 2, 3, 4, 5, 6 }, 1)
    local all = nf.array(found)
    assert.equal(720, #all)
    for _, level in ipairs(all:unique()) do support.close(level, all:le(level):mean()) end
  end)

  it("runs as many permutations as a claim needs, and few when there is none to make", function()
    local test = nf.twosample(b, t + 50, { sigma = 4 })
    assert.same({ 31575, true }, { test.permutations, test.at_floor })
    assert.is_true(test.z >= 4 and test.z < 4.001)
    assert.is_true(nf.twosample(b, t + 50, { sigma = 4, statistic = "henze" }).permutations < 16000)
    assert.is_true(nf.twosample(b, t - 0.7, { sigma = 5 }).permutations < 2000)
    support.fails(function() nf.twosample(b, t, { sigma = 5, permutations = 9 }) end, "not both")
  end)
end)
