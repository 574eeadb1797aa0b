local nf = require "nearfield"
local native = require "nearfield.native.twosample"
local brute = require "permutations.brute"
local support = require "support"

local settings = brute.settings
local SEED = 3

local function observed_labels(benchmark, trial) return nf.sequence(#benchmark + #trial):gt(#benchmark) end

-- Calls body(pool, points, period, labels as observed) on random problems, a third of them periodic.
local function on_random_pools(cases, most, body)
  support.property(cases, function(seed)
    local dimension = math.random(5)
    local benchmark, trial = brute.gaussians(math.random(10, most), math.random(10, most), dimension, seed)
    local period = seed % 3 == 0 and nf.random(seed):integers(0, 2, dimension) * 1.5 or nil
    local pool <close> = native.pool(benchmark, trial, settings(3, { period = period, shortest = 19 }))
    body(pool, nf.stack { benchmark, trial }, period, observed_labels(benchmark, trial))
  end)
end

-- Compares the observed value, and some permutations across two batches, with expect(labels) on each level.
local function check(pool, statistic, labels, expect, tolerance)
  local expected, observed = {}, expect(labels)
  for i = 1, 6 do expected[i] = expect(pool:labels(SEED, 347 + 41 * i)) end
  support.each_level(function()
    local values = { statistic:observed() }
    support.close(observed, #values > 1 and values or values[1], tolerance)
    support.close(expected, statistic:null(SEED, 388, 593):slice(1, -1, 41), tolerance)
  end)
end

describe("KL at several k", function()
  it("gives from one list the bits that each k gives alone", function()
    for _, sizes in ipairs { { 150, 130 }, { 30, 3000 }, { 3000, 30 } } do
      local benchmark, trial = brute.gaussians(sizes[1], sizes[2], 2)
      local pool <close> = native.pool(benchmark, trial, settings(5, { other_ks = nf.array { 1, 20 } }))
      for _, k in ipairs { 1, 5, 20 } do
        local alone <close> = native.pool(benchmark, trial, settings(k))
        assert.equal(alone:observed(), (pool:observed(k)))
        assert.is_true(alone:null(SEED, 1, 40):equals(pool:null(SEED, 1, 40, k)))
      end
      support.fails(function() pool:observed(7) end, "not made for this k")
    end
  end)
end)

describe("Schilling and Henze's count", function()
  it("equals brute force", function()
    on_random_pools(9, 150, function(pool, points, period, labels)
      local k = math.random(19)
      local neighbors = brute.neighbors(points, period):columns(nf.sequence(2, k + 1):totable())
      check(pool, pool:henze(k), labels, function(is_trial)
        return is_trial[neighbors]:reshape(#neighbors, k):eq(is_trial:as_column()):mean()
      end, 1e-14)
    end)
  end)

  it("counts past the range of its counters", function()
    local benchmark, trial = brute.gaussians(3000, 3000, 2)
    local pool <close> = native.pool(benchmark, trial, settings(1, { shortest = 17 }))
    local k = 17
    local neighbors = nf.knn(nf.stack { benchmark, trial }, { k = k })
    check(pool, pool:henze(k), observed_labels(benchmark, trial), function(is_trial)
      return is_trial[neighbors]:reshape(#neighbors, k):eq(is_trial:as_column()):mean()
    end, 1e-14)
  end)

  it("does not favour a sample among equally distant neighbours", function()
    -- With k = 1 and ties given to the benchmark, trial points would rarely have their own kind as neighbour.
    local grid = nf.grid { nf.linspace(1, 60, 60), nf.linspace(1, 60, 60) }:take(nf.random(1):permutation(3600))
    local pool <close> = native.pool(grid:slice(1, 900), grid:slice(901, -1), settings(1, { shortest = 1 }))
    local henze = pool:henze(1)
    local null = henze:null(SEED, 1, 500)
    support.close(null:mean(), henze:observed(), 4 * null:std())
  end)
end)

describe("the scan", function()
  it("equals brute force, ball by ball and in its maxima", function()
    on_random_pools(6, 220, function(pool, points, period, labels)
      local scan, neighbors, balls = pool:scan(), brute.neighbors(points, period), {}
      local trial_size = labels:sum()
      for scale, size in ipairs(scan:sizes()) do
        local centers, counts, excess, deficit = scan:balls(scale)
        local ball = { members = neighbors:take(centers):columns(nf.sequence(size):totable()) }
        ball.excess, ball.deficit = brute.ball_scores(#points, trial_size, size)
        assert.equal(size <= 64 and #points or #points // 2 ^ math.ceil(math.log(size / 64, 2)), #centers:unique())
        support.close(labels[ball.members]:sum("rows"), counts, 0)
        support.close({ ball.excess[counts + 1], ball.deficit[counts + 1] }, { excess, deficit }, 1e-9)
        support.close(ball.members:row(#centers), scan:members(centers[#centers], size), 0)
        balls[scale] = ball
      end
      check(pool, scan, labels, function(is_trial)
        local best = { -math.huge, -math.huge }
        for _, ball in ipairs(balls) do
          local counts = is_trial[ball.members]:sum("rows"):astype("integer") + 1
          best = { math.max(best[1], ball.excess[counts]:max()), math.max(best[2], ball.deficit[counts]:max()) }
        end
        return best
      end, 1e-9)
    end)
  end)

  it("counts the largest balls, full of either sample", function()
    local benchmark, trial = brute.gaussians(17000, 17000, 1)
    local pool <close> = native.pool(benchmark, trial + 100, settings(1))
    local scan <close> = pool:scan()
    local sizes = scan:sizes()
    local _, counts, excess, deficit = scan:balls(#sizes)
    assert.same({ 16384, 16384, 0 }, { sizes[#sizes], counts:max(), counts:min() })
    assert.same({ excess:max(), deficit:max() }, { scan:observed() })
  end)

  it("has no balls in a pool of fewer than 16 points", function()
    local benchmark, trial = brute.gaussians(7, 8, 2)
    local scan = native.pool(benchmark, trial, settings(1)):scan()
    assert.same({ {}, 0, 0 }, { scan:sizes(), scan:observed() })
  end)
end)

describe("energy distance and MMD", function()
  it("equal their definitions on small samples", function()
    on_random_pools(9, 150, function(pool, points, period, labels)
      for _, width in ipairs { 0, 0.2, 1 } do
        local mmd <close> = pool:mmd(width)
        check(pool, mmd, labels, brute.discrepancy(points, width * mmd:length(), period), mmd:tolerance())
      end
    end)
  end)

  it("measure widths in median distances", function()
    local benchmark, trial = brute.gaussians(200, 200, 2)
    local pool <close> = native.pool(benchmark * 7, trial * 7, settings(1))
    support.close(7 * 2 * math.sqrt(math.log(2)), pool:mmd(1):length(), { relative = 0.15 })
  end)

  it("stay close to their definitions through landmarks", function()
    local benchmark, trial = brute.gaussians(1300, 800, 2)
    local points, period = nf.stack { benchmark, trial }, nf.array { 0, 4 }
    local pool <close> = native.pool(benchmark, trial, settings(1, { period = period }))
    for width, share in pairs { [0] = 0.1, [0.5] = 0.01 } do
      local mmd <close> = pool:mmd(width)
      local exact, null = brute.discrepancy(points, width * mmd:length(), period), mmd:null(SEED, 1, 500)
      -- What the landmarks leave out adds nearly the same to every permutation.
      local missing = exact(pool:labels(SEED, 100)) - null[100]
      assert.is_true(missing >= 0 and missing < 2 * share * null:mean())
      check(pool, mmd, observed_labels(benchmark, trial), function(is_trial) return exact(is_trial) - missing end,
        { absolute = share * null:std(), relative = share / 5 })
    end
  end)

  it("keep most close pairs when the kernel is too narrow for landmarks", function()
    local benchmark, trial = brute.gaussians(1100, 1000, 4)
    local pool <close> = native.pool(benchmark, trial, settings(1))
    local mmd, expected = pool:mmd(0.05), {}
    local exact = brute.discrepancy(nf.stack { benchmark, trial }, 0.05 * mmd:length())
    for i = 1, 30 do expected[i] = exact(pool:labels(SEED, i)) end
    local errors = mmd:null(SEED, 1, 30) - expected
    assert.is_true(errors:norm() / math.sqrt(30) < 0.6 * nf.array(expected):std())
  end)

  it("stay finite beside a wild outlier", function()
    for _, size in ipairs { 50, 1100 } do
      local benchmark, trial = brute.gaussians(size, size, 2)
      trial:set(1, 1, 1e200)
      local pool <close> = native.pool(benchmark, trial, settings(1))
      for _, width in ipairs { 0, 1 } do assert.is_true(pool:mmd(width):null(SEED, 1, 20):ge(0):all()) end
    end
  end)
end)

describe("every statistic", function()
  it("gives the same bits for any threads and any cut of the range", function()
    for _, size in ipairs { 100, 2200 } do
      local benchmark, trial = brute.gaussians(size, size, 2)
      local pool <close> = native.pool(benchmark, trial, settings(1, { shortest = 4 }))
      for _, statistic in ipairs { pool:henze(4), pool:scan(), pool:mmd(0), pool:mmd(0.02) } do
        local whole = support.with_threads(1, function() return statistic:null(SEED, 1, 8300) end)
        assert.is_true(whole:equals(support.with_threads(3, function()
          return nf.stack { statistic:null(SEED, 1, 1), statistic:null(SEED, 2, 700), statistic:null(SEED, 701, 8300) }
        end)))
      end
    end
  end)

  it("fails cleanly once its pool is closed", function()
    local benchmark, trial = brute.gaussians(20, 20, 2)
    local pool = native.pool(benchmark, trial, settings(1))
    local scan = pool:scan()
    pool:close()
    support.fails(function() scan:null(SEED, 1, 2) end, "closed")
  end)
end)
