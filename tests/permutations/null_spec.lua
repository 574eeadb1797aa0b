local nf = require "nearfield"
local native = require "nearfield.native.twosample"
local brute = require "permutations.brute"
local support = require "support"

local settings = brute.settings
local SEED = 7

-- Every way to compute a null: with full lists, lists that most walks run off, and none.
local function plans(k)
  return {
    { method = "walk" }, { method = "walk", longest = 2 * k + 1 }, { method = "walk", longest = 0 },
    { method = "search" }, { method = "search", longest = k }, { method = "search", longest = 0 },
  }
end

local function null_of(benchmark, trial, k, plan, first, last)
  local pool <close> = native.pool(benchmark, trial, settings(k, plan))
  return pool:null(SEED, first, last)
end

-- Checks each permutation against brute force, and then that no level or plan changes a bit.
local function check(benchmark, trial, k, first, last, period)
  local pool <close> = native.pool(benchmark, trial, settings(k, { period = period }))
  local null = pool:null(SEED, first, last)
  local recompute = brute.relabeler(nf.stack { benchmark, trial }, k, period)
  for i = first, last do support.close(recompute(pool:labels(SEED, i)), null[i - first + 1], pool:tolerance()) end
  support.each_level(function()
    for _, plan in ipairs(plans(k)) do
      plan.period = period
      support.close(null, null_of(benchmark, trial, k, plan, first, last), 0)
    end
  end)
end

describe("the permutation null", function()
  it("has a rounding bound below 1e-6", function()
    local benchmark, trial = brute.gaussians(5, 5, 1)
    assert.is_true(native.pool(benchmark, trial, settings(1)):tolerance() < 1e-6)
  end)

  it("equals brute force in every lane of a batch and across batches", function()
    local benchmark, trial = brute.gaussians(80, 70, 2)
    check(benchmark, trial, 5, 1, 600)
  end)

  it("equals brute force on random problems", function()
    support.property(20, function(seed)
      local k, dimension = math.random(10), math.random(9)
      local benchmark, trial = brute.gaussians(k + math.random(0, 120), k + math.random(120), dimension, seed)
      local period = seed % 3 == 0 and nf.random(seed):integers(0, 2, dimension) * 1.5 or nil
      local first = math.random(5000)
      check(benchmark, trial, k, first, first + 30, period)
    end)
  end)

  for _, k in ipairs { 1, 8, 9, 16, 32, 33, 128, 130 } do
    it("equals brute force for k = " .. k, function()
      local benchmark, trial = brute.gaussians(k + 50, k + 30, 3, k)
      check(benchmark, trial, k, 500, 530)
    end)
  end

  it("equals brute force on the smallest samples", function()
    for _, case in ipairs { { 1, 2, 1 }, { 2, 2, 1 }, { 3, 3, 2 }, { 5, 6, 5 }, { 1, 40, 1 }, { 40, 2, 1 } } do
      local benchmark, trial = brute.gaussians(case[1], case[2], 2)
      check(benchmark, trial, case[3], 1, 60)
    end
  end)

  it("equals brute force on a grid with copies, where distances tie", function()
    local grid = nf.grid { nf.linspace(1, 8, 8), nf.linspace(1, 8, 8) }
    check(grid, nf.stack { grid, grid:slice(1, 9) }, 3, 1, 40)
  end)

  it("equals brute force when distances span many orders of magnitude", function()
    for _, case in ipairs { { 2, 1e-9 }, { 300, 1e-9 }, { 3, 1e-200 } } do
      local wide, trial = brute.gaussians(30, 25, case[1])
      local tight = nf.random(2):normal(12, case[1]) * case[2]
      check(nf.stack { wide, tight }, trial, 3, 1, 40)
    end
    local benchmark, trial = brute.gaussians(60, 20, 2)
    check(benchmark * 1e200, trial * 1e200, 2, 1, 20)
    check(benchmark * 1e-200, trial * 1e-200, 2, 1, 20)
    check(benchmark + 1e9, trial + 1e9, 2, 1, 20)
  end)

  for _, sizes in ipairs { { 200, 1000 }, { 60, 1200 }, { 20, 2000 }, { 8, 4000 } } do
    for _, order in ipairs { { 1, 2 }, { 2, 1 } } do
      local benchmark_size, trial_size = sizes[order[1]], sizes[order[2]]
      it(("is exact for %d against %d points"):format(benchmark_size, trial_size), function()
        local benchmark, trial = brute.gaussians(benchmark_size, trial_size, 2)
        local points = nf.stack { benchmark, trial }
        local pool <close> = native.pool(benchmark, trial, settings(5))
        local null = pool:null(SEED, 501, 524)
        for i = 1, #null do
          local is_trial = pool:labels(SEED, 500 + i)
          support.close(native.statistic(points[~is_trial], points[is_trial], settings(5)), null[i], pool:tolerance())
        end
        local is_trial = pool:labels(SEED, 501)
        if trial_size < 2000 then
          support.close(brute.statistic(points[~is_trial], points[is_trial], 5), null[1], pool:tolerance())
        end
        local other = pool:plan() == "walk" and "search" or "walk"
        local second <close> = native.pool(benchmark, trial, settings(5, { method = other, permutations = 24 }))
        support.each_level(function()
          support.close(null, pool:null(SEED, 501, 524), 0)
          support.close(null:slice(1, 3), second:null(SEED, 501, 503), 0)
        end)
      end)
    end
  end

  it("gives the same bits by walks and by searches on a pool of many boxes", function()
    for _, sizes in ipairs { { 1500, 20000 }, { 20000, 1500 } } do
      local benchmark, trial = brute.gaussians(sizes[1], sizes[2], 2)
      local period = nf.array { 0, 2 }
      support.close(null_of(benchmark, trial, 2, { method = "walk", period = period }, 1, 20),
        null_of(benchmark, trial, 2, { method = "search", period = period }, 1, 20), 0)
    end
  end)

  it("searches, with short lists, when the sizes are far apart", function()
    for _, sizes in ipairs { { 40, 20000 }, { 20000, 40 } } do
      local benchmark, trial = brute.gaussians(sizes[1], sizes[2], 2)
      local pool <close> = native.pool(benchmark, trial, settings(5))
      local method, length = pool:plan()
      assert.equal("search", method)
      assert.is_true(length < 15)
    end
  end)

  it("does not depend on threads or on how the range is cut", function()
    local benchmark, trial = brute.gaussians(500, 300, 3)
    local whole = support.with_threads(1, function() return null_of(benchmark, trial, 5, {}, 1, 9000) end)
    local parts = {}
    for i, range in ipairs { { 1, 1 }, { 2, 511 }, { 512, 511 }, { 512, 513 }, { 514, 9000 } } do
      parts[i] = support.with_threads(3, function()
        return null_of(benchmark, trial, 5, { permutations = 10 ^ i // 1 }, range[1], range[2])
      end)
    end
    assert.is_true(whole:equals(nf.stack(parts)))
    assert.equal(9000, #whole:unique())
  end)

  it("ties with the observed value exactly where it deals the observed labels", function()
    local benchmark, trial = brute.gaussians(3, 3, 4)
    local pool <close> = native.pool(benchmark, trial, settings(2))
    local observed, null, ties = pool:observed(), pool:null(SEED, 1, 300), 0
    for i = 1, #null do
      local is_observed = pool:labels(SEED, i):slice(4, 6):all()
      assert.equal(is_observed, math.abs(null[i] - observed) <= pool:tolerance())
      ties = ties + (is_observed and 1 or 0)
    end
    assert.is_true(ties > 0)
  end)
end)
