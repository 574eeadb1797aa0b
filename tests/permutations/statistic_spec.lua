local nf = require "nearfield"
local native = require "nearfield.native.twosample"
local brute = require "permutations.brute"
local support = require "support"

local settings = brute.settings

local function column(values) return nf.array(values):as_column() end

describe("the observed statistic", function()
  it("has the values worked out by hand", function()
    support.close(0.466238960372816, native.statistic(column { 0, 4, 10 }, column { 1, 2, 7 }, settings(1)), 1e-14)
    local negative = native.statistic(column { 1, 11, 21 }, column { 0, 10, 20 }, settings(1))
    support.close(-1.897119984885881, negative, 1e-14)
  end)

  it("equals brute force in double precision, and the pool gives the same bits", function()
    support.property(25, function(seed)
      local k, dimension = math.random(8), math.random(6)
      local benchmark, trial = brute.gaussians(k + math.random(0, 150), k + math.random(150), dimension, seed)
      local period = seed % 3 == 0 and nf.random(seed):integers(0, 2, dimension) * 1.5 or nil
      local expected, expected_ratios = brute.statistic(benchmark, trial, k, period)
      local ts, ratios = native.statistic(benchmark, trial, settings(k, { period = period }))
      support.close(expected, ts, 1e-11)
      support.close(expected_ratios, ratios, 1e-10)
      for _, plan in ipairs { {}, { method = "search" }, { longest = 2 * k }, { longest = 0 } } do
        plan.period = period
        local pool <close> = native.pool(benchmark, trial, settings(k, plan))
        local pooled, pooled_ratios = pool:observed()
        assert.equal(ts, pooled)
        assert.is_true(ratios:equals(pooled_ratios))
      end
    end)
  end)

  it("is exact when no list reaches the other sample", function()
    local benchmark, trial = brute.gaussians(300, 300, 2)
    local pool <close> = native.pool(benchmark, trial + 100, settings(5))
    support.close(brute.statistic(benchmark, trial + 100, 5), pool:observed(), 1e-12)
  end)

  it("gives the distances from trial points or from queries", function()
    local benchmark, trial = brute.gaussians(90, 70, 3)
    local to_benchmark, to_trial = native.distances(benchmark, trial, settings(4))
    support.close(brute.reach(benchmark, trial, 4), to_benchmark, 1e-14)
    support.close(brute.reach(trial, trial, 5), to_trial, 1e-14)
    local queries = nf.random(2):normal(20, 3)
    to_benchmark, to_trial = native.distances(benchmark, trial, settings(4), queries)
    support.close(brute.reach(benchmark, queries, 4), to_benchmark, 1e-14)
    support.close(brute.reach(trial, queries, 4), to_trial, 1e-14)
    assert.equal(0, #native.distances(benchmark, trial, settings(4), nf.zeros(0, 3)))
  end)

  it("names the point whose distance is zero", function()
    support.fails(function() native.statistic(column { 0, 4, 10 }, column { 1, 4, 7 }, settings(1)) end,
      "nf.test", "trial point 2", "benchmark", "zero")
    support.fails(function() native.statistic(column { 0, 4, 10 }, column { 1, 7, 7 }, settings(1)) end,
      "trial point 2", "other trial", "zero")
    support.fails(function() native.pool(column { 0, 4, 4 }, column { 1, 2, 7 }, settings(1)) end,
      "nf.test", "benchmark point 2", "zero")
  end)

  it("refuses what it cannot use", function()
    local benchmark, trial = brute.gaussians(6, 5, 2)
    for _, call in ipairs { native.statistic, native.distances, native.pool } do
      support.fails(function() call(benchmark, trial, settings(5)) end, "nf.test", "k = 5")
      support.fails(function() call(benchmark, trial, settings(0)) end, "k = 0")
      support.fails(function() call(nf.zeros(0, 2), trial, settings(1)) end, "0 benchmark points")
      support.fails(function() call(benchmark, nf.zeros(5, 3), settings(1)) end, "same columns")
      support.fails(function() call(benchmark, trial / 0, settings(1)) end, "row 1, column 1 is not finite")
      support.fails(function() call(benchmark, trial, settings(1, { period = nf.array { 1 } })) end, "period")
      support.fails(function() call(benchmark, trial, settings(1, { period = nf.array { 1, -1 } })) end, "period")
    end
    local pool = native.pool(benchmark, trial, settings(2))
    support.fails(function() pool:null(1, 0, 5) end, "numbered from 1")
    support.fails(function() pool:null(1, 5, 3) end, "ends before")
    pool:close()
    support.fails(function() pool:null(1, 1, 5) end, "closed")
  end)
end)
