local nf = require "nearfield"
local support = require "support"

describe("nf.twosamples", function()
  local random = nf.random(1)
  local b, trials = random:normal(1000, 2), {}
  for i = 1, 8 do trials[i] = random:normal(300 + i, 2) + (i == 3 and 1 or i == 6 and 0.35 or 0) end

  it("corrects each sample's own p as Holm, or Benjamini and Hochberg, do", function()
    local p = nf.zeros(8)
    for i = 1, 8 do p[i] = nf.twosample(b, trials[i]).p end
    local holm = nf.twosamples(b, trials, { reuse = false })
    local fdr = nf.twosamples(b, trials, { reuse = false, correction = "fdr" })
    local sorted, rank = p:sort(), nf.sequence(8)
    for i = 1, 8 do
      assert.equal(p[i], holm[i].p)
      support.close(math.min(1, (sorted * (9 - rank))[sorted:le(p[i])]:max()), holm[i].corrected_p)
      support.close((sorted * 8 / rank)[sorted:ge(p[i])]:min(), fdr[i].corrected_p)
    end
    support.close(8 * 2 / 1001, holm.p)
    assert.equal(8, #holm:frame())
  end)

  it("borrows a null only to clear a sample", function()
    local results, borrowed = nf.twosamples(b, trials), 0
    for i, result in ipairs(results) do
      local own = nf.twosample(b, trials[i])
      support.close(own.ts, result.ts)
      support.close(own.p, result.p, result.test and 0 or 0.15)
      assert.is_true(result.test ~= nil or result.p > 0.1)
      borrowed = borrowed + (result.test and 0 or 1)
    end
    assert.is_true(borrowed >= 3)
    support.contains(results, "against the null of an earlier one")
  end)

  it("reaches a claim after the correction, and names a sample that is wrong", function()
    local results = nf.twosamples(b:slice(1, 50), { far = trials[1]:slice(1, 50) + 9, near = trials[2] },
      { sigma = 3.5 })
    assert.is_true(results[1].name == "far" and results.z >= 3.5)
    support.fails(function() nf.twosamples(b, { a = trials[1], c = { 1, 2 } }) end, "trial c")
    support.fails(function() nf.twosamples(b, {}) end, "no trial samples")
  end)
end)

describe("the summary of many samples", function()
  it("starts with the most unusual, and says once what holds for all", function()
    local random = nf.random(1)
    local function events(shift) return nf.frame { event = nf.sequence(80), x = random:normal(80) + shift } end
    local results = nf.twosamples(events(0), { early = events(0), late = events(3) }, { reuse = false })
    assert.truthy(tostring(results):find("late.*early"))
    assert.equal(1, #results.notes)
    support.contains(results:plot():svg(), "late")
  end)
end)
