local nf = require "nearfield"
local native = require "nearfield.native.twosample"
local brute = require "permutations.brute"
local support = require "support"

local function pool_of(benchmark_size, trial_size)
  local benchmark, trial = brute.gaussians(benchmark_size, trial_size, 2)
  return native.pool(benchmark, trial, brute.settings(1))
end

-- Pearson's statistic for equally likely cells must lie within 5 sd of its mean.
local function check_uniform(keys, cells)
  local counts, seen, statistic = {}, 0, 0
  for _, key in ipairs(keys) do counts[key] = (counts[key] or 0) + 1 end
  for _, count in pairs(counts) do
    seen, statistic = seen + 1, statistic + (count - #keys / cells) ^ 2 / (#keys / cells)
  end
  assert.equal(cells, seen)
  support.close(cells - 1, statistic, 5 * math.sqrt(2 * (cells - 1)))
end

describe("dealing labels", function()
  it("gives each sample its size", function()
    for _, sizes in ipairs { { 1, 2 }, { 300, 300 }, { 777, 1234 }, { 3, 5000 }, { 5000, 3 }, { 4000, 150 } } do
      local pool <close> = pool_of(sizes[1], sizes[2])
      for permutation = 1, 1100, 37 do
        assert.equal(sizes[2], #pool:labels(1, permutation):find())
        assert.equal(sizes[2], #native.labels(sizes[1], sizes[2], 1, permutation):find())
      end
    end
  end)

  it("makes every deal equally likely", function()
    -- On these points each deal has its own TS.
    for _, case in ipairs { { 4, 4, 70 }, { 2, 7, 36 }, { 9, 3, 220 }, { 1, 30, 31 } } do
      local pool <close> = pool_of(case[1], case[2])
      check_uniform(pool:null(3, 1, 200000):totable(), case[3])
      local singles = {}
      for i = 1, 10000 do singles[i] = native.labels(case[1], case[2], 3, i):tobytes() end
      check_uniform(singles, case[3])
    end
  end)

  it("keeps lanes, words and batches independent", function()
    local pool <close> = pool_of(2, 3)
    local deals = pool:null(5, 1, 30000):groups()
    for _, lag in ipairs { 1, 64, 512 } do
      check_uniform((deals:slice(1, -1 - lag) * 10 + deals:slice(1 + lag, -1)):totable(), 100)
    end
  end)

  it("treats all points of a large pool alike", function()
    local pool <close> = pool_of(700, 300)
    local counts, deals = nf.zeros(1000), 400
    for permutation = 1, deals do counts = counts + pool:labels(2, 3 * permutation):astype("number") end
    support.close(1, counts:var() / (deals * 0.3 * 0.7), 0.2)
  end)

  it("depends on the seed and the number, and not on the vector level", function()
    local pool <close> = pool_of(400, 333)
    local labels = pool:labels(1, 700)
    support.each_level(function() assert.is_true(labels:equals(pool:labels(1, 700))) end)
    assert.is_false(labels:equals(pool:labels(2, 700)))
    assert.is_false(labels:equals(pool:labels(1, 701)))
    assert.equal(2, #pool:null(-1, math.maxinteger - 1, math.maxinteger))
  end)
end)
