local nf = require "nearfield"
local support = require "support"

local function regions_of(b, t, settings, given)
  settings = settings or {}
  settings.permutations = 9
  return nf.twosample(b, t, settings):regions(given)
end

--- Which rows pass a region's cuts.
local function passing(x, cuts)
  local mask = nf.full(true, #x)
  for _, cut in ipairs(cuts) do
    local above, below = x:column(cut.column):ge(cut.low or -math.huge), x:column(cut.column):le(cut.high or math.huge)
    mask = mask & (cut.low and cut.high and cut.low > cut.high and above | below or above & below)
  end
  return mask
end

describe("regions", function()
  local random = nf.random(1)
  local b, background = random:normal(3000, 3), random:normal(2940, 3)
  local t = nf.stack { background, 0.1 * random:normal(60, 3) + 1.2 }

  it("hold a bump, with its counts and extent in the user's units", function()
    local units = { 1, 1000, 0.01 }
    local x = t * units
    local region = regions_of(b * units, x)[1]
    assert.same({ "excess", true }, { region.kind, region.at_floor })
    assert.is_true(region.rows:gt(2940):sum() >= 54 and region.size <= 90)
    support.close(x:take(region.rows):min("columns"), region.low)
    support.close(x:take(region.rows):max("columns"), region.high)
    support.close(#region.rows - #region.benchmark_rows, region.excess)
    support.close(60, region.signal, 15)
    support.close(region.rows:gt(2940):mean(), region.purity, 0.2)
    assert.equal(passing(x, region.cuts):sum(), region.selection.observed)
    support.close(passing(b * units, region.cuts):sum(), region.selection.expected)
    assert.is_true(passing(x, region.cuts):slice(2941):sum() >= 45)
  end)

  it("keep two bumps apart, and find a hole", function()
    local holed = background[(background - { -0.5, 0, 0 }):norm("rows"):gt(0.6)]
    local found = regions_of(b, nf.stack { holed, 0.1 * random:normal(150, 3) + 1.2, 0.1 * random:normal(50, 3) - 1.5 })
    support.close({ { 1.2, 1.2, 1.2 }, { -1.5, -1.5, -1.5 }, { -0.5, 0, 0 } },
      { found[1].center, found[2].center, found[3].center }, 0.2)
    assert.same({ "excess", "excess", "deficit" }, { found[1].kind, found[2].kind, found[3].kind })
    assert.is_true(found[3].excess < -80)
    support.contains(found, "deficit")
  end)

  it("do not report the rest of space as the mirror image of a bump or a hole", function()
    local large = nf.stack { background, 0.1 * random:normal(600, 3) + 1.2 }
    local found, mirrored = regions_of(b, large), regions_of(large, b)
    assert.same({ 1, "excess", 1, "deficit" }, { #found, found[1].kind, #mirrored, mirrored[1].kind })
  end)

  it("name the columns that set an excess apart", function()
    local ridge = random:normal(300, 3) * { 1, 0.2, 1 } + { 0, 3, 0 }
    local names = { names = { "a", "b", "c" } }
    local region = regions_of(nf.frame(b, names), nf.frame(nf.stack { background, ridge }, names))[1]
    assert.same({ "b" }, region.columns)
    support.close(2.5, region.cuts[1].low, 0.3)
    assert.equal(region.low[2], region.low.b)
  end)

  it("cross the end of a periodic column in one piece", function()
    local ring = nf.stack { 10 * random:uniform(2000, 2), (0.1 * random:normal(100, 2) + { 0, 5 }) % 10 }
    local found = regions_of(10 * random:uniform(2000, 2), ring, { period = { 10, 0 } })
    local region = found[1]
    assert.is_true(#found == 1 and region.rows:gt(2000):sum() >= 90)
    assert.is_true(region.low[1] > 9 and region.high[1] < 1)
    assert.equal(passing(ring, region.cuts):sum(), region.selection.observed)
  end)

  it("number the user's rows, through copies, dropped rows and weights", function()
    local messy = nf.stack { nf.full(0 / 0, 10, 3), t, t:slice(-5) }
    local region = regions_of(b, messy, { missing = "drop", weights = { trial = nf.full(2, #messy) } })[1]
    assert.is_true(region.rows:gt(2950):sum() >= 58)
    support.close(messy:take(region.rows):mean("columns"), region.center)
    support.close(2 * region.size, region.observed)
  end)

  it("are rarely found where there is nothing, and say how near one came", function()
    local alarms = 0
    for seed = 1, 40 do
      local found = regions_of(random:normal(150, 2), random:normal(100, 2), { seed = seed }, { permutations = 99 })
      assert.equal(found.least_p <= 0.05, #found > 0)
      alarms = alarms + math.min(1, #found)
    end
    assert.is_true(alarms <= 6)
    support.contains(regions_of(b, background), "No region is significant")
    assert.is_true(#regions_of(b, background, nil, { level = 1, limit = 2, permutations = 99 }) > 0)
    assert.equal(0, #regions_of({ 0, 4, 10 }, { 1, 2, 7 }, { k = 1 }))
    support.fails(function() regions_of(b, t, nil, { level = 1e-4 }) end, "at least 10000 permutations")
  end)

  it("label the scored rows, and are drawn", function()
    local test = nf.twosample(b, t, { permutations = 99, noise = nf.noise.absolute(0.01), noise_draws = 2 })
    local found = test:regions()
    local scored = test:scored(found)
    support.close(test.scores, scored:column("score"))
    support.close(found[1].rows, scored:column("region"):eq(1):find())
    support.contains(test:plot { regions = found }:svg(), "observed")
    support.contains(nf.twosample(b:column(1), t:column(1)):plot():svg(), "density")
  end)
end)
