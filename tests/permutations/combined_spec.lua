local nf = require "nearfield"
local brute = require "permutations.brute"
local combine = require "nearfield.twosample.combine"
local scan = require "nearfield.twosample.scan"
local statistics = require "nearfield.twosample.statistics"
local support = require "support"

local function prepare(benchmark, trial, statistic, about)
  return statistics.prepare("nf.test", benchmark, trial, { k = 5, seed = 2, statistic = statistic }, about)
end

local function names_of(statistic)
  local benchmark, trial = brute.gaussians(30, 30, 2)
  local names = {}
  for i, part in ipairs(nf.twosample(benchmark, trial, { statistic = statistic }).parts) do names[i] = part.name end
  table.sort(names)
  return table.concat(names, "; ")
end

local function mean_gap(b, t) return t:mean() - b:mean() end

describe("the option statistic", function()
  it("takes names, tables of options, functions and lists", function()
    assert.equal("energy; henze, k = 20; kl, k = 20; kl, k = 5; mmd, width = 0.1; mmd, width = 0.5; mmd, width = 1; "
      .. "scan", names_of("combined"))
    assert.equal("mmd, width = 0.1; mmd, width = 0.5; mmd, width = 1", names_of("mmd"))
    assert.equal("kl, k = 1; kl, k = 5; kl, k = 9", names_of { { "kl", k = 1 }, "kl", { "kl", k = 9 }, "kl" })
    assert.equal("function 2; gap; scan", names_of { "scan", mean_gap, gap = { mean_gap, tail = "upper" } })
    local benchmark, trial = brute.gaussians(30, 30, 2)
    local test = nf.twosample(benchmark, trial, { statistic = { "mmd", width = 2 } })
    assert.same({ "mmd, width = 2" }, { test.statistic, test.parts })
  end)

  it("leaves the costly KL out of the combination beside a very small benchmark", function()
    local benchmark, trial = brute.gaussians(20, 401, 2)
    local measurement <close> = prepare(benchmark, trial, "combined")
    assert.equal(7, #measurement.parts)
    for _, part in ipairs(measurement.parts) do assert.not_equal("kl, k = 20", part.name) end
  end)

  it("gives a function the rows in the data's units", function()
    local benchmark, trial = brute.gaussians(30, 20, 2)
    local test = nf.twosample(benchmark * 50, trial * 50, { statistic = mean_gap, permutations = 20 })
    support.close(50 * mean_gap(benchmark, trial), test.ts, 1e-10)
  end)

  it("explains what is wrong with it", function()
    local benchmark, trial = brute.gaussians(7, 7, 2)
    for _, case in ipairs {
      { { "kl", "enrgy" }, 'did you mean "energy"' }, { {}, "empty" }, { { "kl", 3 }, "a statistic must be" },
      { { "mmd", widht = 1 }, 'did you mean "width"' }, { { "mmd", width = 0 }, "at least" },
      { { "kl", k = 7 }, "k = 7" }, { { "henze", k = 14 }, "k = 14" }, { "scan", "at least 16 rows" },
      { { "kl", mine = function() return 0 / 0 end }, '"mine" must return a finite number' },
    } do
      support.fails(function() nf.twosample(benchmark, trial, { statistic = case[1] }) end, "nf.twosample", case[2])
    end
  end)

  it("has a key unless it holds a function", function()
    assert.equal(statistics.key { "scan", { "kl", k = 3 } }, statistics.key { "scan", { "kl", k = 3 } })
    assert.not_equal(statistics.key { "scan", { "kl", k = 3 } }, statistics.key { "scan", { "kl", k = 4 } })
    assert.is_nil(statistics.key { "scan", mine = { mean_gap } })
  end)
end)

describe("the combined score", function()
  it("turns a gamma law into normal deviates", function()
    local shape = combine.fit(nf.random(1):exponential(200000), 0)
    local tails = nf.array { 0.1, 1e-3, 1e-6 }
    support.close(-nf.normal.quantile(tails),
      combine.scores({ { tail = "upper", weight = 3 } }, { shape }, { -tails:log() }), { relative = 0.06 })
  end)

  it("weighs the evidence of its members", function()
    local normal = { mean = 0, sd = 1, skewness = 0 }
    local scores, shares = combine.scores({ { tail = "upper", weight = 1 }, { tail = "both", weight = 2 } },
      { normal, normal }, { nf.array { 2, 1e5 }, nf.array { -3, 0 } })
    local sum = math.exp(2) + math.exp(4.5) + 1
    support.close({ math.sqrt(2 * math.log(sum / 3)), 1e5 }, scores, { relative = 1e-9 })
    support.close({ math.exp(2) / sum, 1 - math.exp(2) / sum }, shares)
  end)

  it("is the same however the permutations are split, for any threads", function()
    local benchmark, trial = brute.gaussians(90, 70, 3)
    local one <close> = prepare(benchmark, trial, { "combined", mean_gap })
    local whole = one:null(1, 1100)
    support.with_threads(3, function()
      local other <close> = prepare(benchmark, trial, { "combined", mean_gap })
      assert.equal(one.ts, other.ts)
      assert.is_true(whole:equals(nf.stack { other:null(1, 1), other:null(2, 600), other:null(601, 1100) }))
    end)
    assert.equal(one.ts, one:observe(benchmark, trial))
  end)

  it("measures each permutation as it measures the samples dealt that way", function()
    local benchmark, trial = brute.gaussians(40, 30, 2)
    local dealt = {}
    local function keep(b, t)
      dealt = { b, t }
      return 0
    end
    local measurement <close> = prepare(benchmark, trial, { "kl", "henze", "energy", keep })
    for permutation = 1, 5 do
      local value = measurement:null(permutation, permutation)[1]
      support.close(value, measurement:observe(dealt[1], dealt[2]), 1e-4)
    end
  end)

  it("has a null close to a unit normal", function()
    local benchmark, trial = brute.gaussians(150, 150, 3)
    local measurement <close> = prepare(benchmark, trial, "combined")
    local null = measurement:null(1, 4000)
    support.close({ 0, 1, 2.33 }, { null:mean(), null:std(), null:quantile(0.99) }, 0.25)
  end)

  it("copes with the smallest samples, and with samples far apart", function()
    local benchmark, trial = brute.gaussians(5, 6, 1)
    assert.is_true(nf.twosample(benchmark, trial, { statistic = "combined" }).p > 0.01)
    benchmark, trial = brute.gaussians(100, 100, 2)
    local test = nf.twosample(benchmark, trial + 100, { statistic = "combined" })
    assert.same({ 1 / 1001, true }, { test.p, test.at_floor })
  end)

  it("gives uniform p-values under the null", function()
    local random, values = nf.random(4), nf.zeros(200)
    for i = 1, #values do
      values[i] = nf.twosample(random:normal(30, 2), random:normal(18, 2), { statistic = "combined", seed = i }).p
    end
    -- Kolmogorov's bound at level 0.1%.
    support.close(nf.linspace(0, 1, #values), values:sort(), 1.95 / math.sqrt(#values))
  end)

  it("says which statistic saw the difference", function()
    local random = nf.random(5)
    local benchmark, trial = random:normal(400, 4), random:normal(400, 4)
    local function seen_by(changed, statistic)
      local test = nf.twosample(benchmark, changed, { statistic = statistic or "combined" })
      assert.is_true(test.p < 0.01)
      support.contains(tostring(test), test.seen_by)
      return test.seen_by
    end
    assert.is_true(({ energy = true, ["mmd, width = 1"] = true })[seen_by(trial + 0.2)])
    assert.is_true(({ ["kl, k = 5"] = true, ["mmd, width = 0.1"] = true })[
      seen_by(nf.stack { trial:slice(1, 385), random:normal(15, 4) * 0.05 + 1 })])
    local function digits(_, t) return (t:column(1) * 100 % 1):mean() end
    local marked = trial + (0.4 - trial * 100 % 1 / 2) / 100
    assert.equal("digits", seen_by(marked, { "combined", digits = digits }))
  end)
end)

describe("periodic columns", function()
  it("give each statistic the same value wherever the circle is cut", function()
    local random, about = nf.random(6), { period = nf.array { 0, 3 } }
    local benchmark, trial = random:normal(30, 2), random:normal(30, 2)
    local function turned(points) return nf.beside { points:column(1), (points:column(2) + 1.3) % 3 } end
    for _, statistic in ipairs { "kl", "henze", "scan", "energy", { "mmd", width = 0.5 } } do
      local first <close> = prepare(benchmark, trial, statistic, about)
      support.close(first.ts, first:observe(turned(benchmark), turned(trial), about), 1e-6)
      assert.is_true(math.abs(first.ts - first:observe(turned(benchmark), turned(trial))) > 1e-5)
    end
  end)
end)

describe("the scan for regions", function()
  it("finds 40 events among 20,000 + 20,000, on the permutations of the scan statistic", function()
    local random = nf.random(7)
    local benchmark = random:normal(20000, 4)
    local trial = nf.stack { random:normal(20000, 4), random:normal(40, 4) * 0.1 + 1 }
    local balls <close> = scan.new("nf.test", benchmark, trial, { k = 5, seed = 2 })
    local best = { score = -math.huge }
    for i = 1, 6 do
      local sized = balls:balls(i)
      local at = sized.excess:argmax()
      if sized.excess[at] > best.score then best = { sized.centers[at], sized.size, score = sized.excess[at] } end
    end
    assert.is_true(balls:members(best[1], best[2]):gt(40000):sum() >= 28)
    local excess, deficit = balls:maxima(1, 200)
    assert.is_true(excess:ge(best.score):sum() <= 2)
    local measurement <close> = prepare(benchmark, trial, "scan")
    assert.is_true(excess:maximum(deficit):equals(measurement:null(1, 200)))
  end)
end)
