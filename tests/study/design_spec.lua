local harness = require "study.harness"
local nf = require "nearfield"
local spaces = require "nearfield.study.space"
local support = require "support"

local function settings(given)
  given.run, given.jobs = function() return 0 end, 1
  return nf.sweep(given)
end

local function least_distance(points)
  return select(2, nf.knn(points, { k = 1 })):min()
end

describe("nf.sobol", function()
  it("gives SciPy's points when it is not scrambled", function()
    local plain = { scramble = false }
    assert.same({ { 0, 0, 0 }, { 0.5, 0.5, 0.5 }, { 0.75, 0.25, 0.25 }, { 0.25, 0.75, 0.75 }, { 0.375, 0.375, 0.625 } },
      nf.sobol(5, 3, plain):totable())
    local far = nf.sobol(1, 100, { scramble = false, skip = 54321 })
    assert.same({ 38699, 44907, 39749, 36907 }, (far:columns { 2, 7, 40, 100 } * 65536):totable()[1])
  end)

  it("puts one point in each box of a net, and extends itself", function()
    support.property(3, function(seed)
      local points = nf.sobol(256, 100, { seed = seed })
      assert.is_true(points:min() > 0 and points:max() < 1)
      for j = 1, 100 do assert.equal(256, #(points:column(j) * 256):floor():unique()) end
      for bits = 0, 8 do
        assert.equal(256, #(points:columns { 1, 2 } * { 2 ^ bits, 2 ^ (8 - bits) }):floor():unique())
      end
      assert.is_true(points:slice(101, 256):equals(nf.sobol(156, 100, { seed = seed, skip = 100 })))
      assert.is_false(points:equals(nf.sobol(256, 100, { seed = seed + 1 })))
    end)
    support.fails(function() nf.sobol(1, 101) end, "nf.sobol", "at most 100")
  end)
end)

describe("nf.latin", function()
  it("has one point in each slice, further apart than in any of 200 random hypercubes", function()
    for _, shape in ipairs { { 20, 2 }, { 40, 5 } } do
      local count, dimension = shape[1], shape[2]
      local points, random, best = nf.latin(count, dimension), nf.random(1), 0
      for j = 1, dimension do support.close((nf.sequence(count) - 0.5) / count, points:column(j):sort()) end
      for _ = 1, 200 do
        local columns = {}
        for j = 1, dimension do columns[j] = random:permutation(count) / count end
        best = math.max(best, least_distance(nf.beside(columns)))
      end
      assert.is_true(least_distance(points) > 1.15 * best)
    end
    assert.same({ { 0.5, 0.5 } }, nf.latin(1, 2):totable())
  end)
end)

describe("ranges", function()
  it("step onto the decimals that one would type", function()
    assert.same({ 0.7, 0.75, 0.8, 0.85, 0.9, 0.95 }, nf.range(0.7, 0.95, { step = 0.05 }).values)
    assert.same({ -0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3 }, nf.range(-0.3, 0.3, 7).values)
    assert.same({ 1e-9, 1e-6, 1e-3, 1, 1e3 }, nf.logrange(1e-9, 1e3, 5).values)
    assert.same({ 1, 10, 100 }, nf.integers(1, 100, { log = true, count = 3 }).values)
    assert.same({ 1, 4, 7 }, nf.integers(1, 9, { step = 3 }).values)
  end)

  it("refuse ends and options that make no sense", function()
    support.fails(function() nf.range(2, 1) end, "nf.range", "at least 2")
    support.fails(function() nf.logrange(0, 1) end, "above 0")
    support.fails(function() nf.integers(1.5, 3) end, "a whole number")
    support.fails(function() nf.range(0, 1, { step = 1e-12 }) end, "more than")
    support.fails(function() nf.range(0, 1, { step = 0.1, count = 3 }) end, "cannot go with")
  end)

  it("map to and from the unit cube", function()
    local space = spaces.new("spec", {
      x = nf.range(-1, 3), rate = nf.logrange(1e-4, 1), n = nf.integers(2, 5), kind = { "a", "b" }, fixed = 7,
    })
    assert.same({ "kind", "n", "rate", "x" }, space.names)
    support.close({ kind = "b", n = 2, rate = 0.01, x = 0, fixed = 7 }, space:from_unit { 0.6, 0.24, 0.5, 0.25 })
    support.property(20, function()
      local values = space:from_unit { math.random(), math.random(), math.random(), math.random() }
      support.close(values, space:from_unit(space:to_unit(values)))
    end)
    assert.is_nil(space:to_unit { kind = "c", n = 2, rate = 1, x = 0, fixed = 7 })
  end)
end)

describe("designs", function()
  it("make a grid with a constraint and replicates", function()
    local runs = settings {
      over = { b = { "p", "q" }, a = nf.integers(1, 2), c = true }, replicates = 2,
      where = function(p) return p.a == 1 or p.b == "q" end,
    }
    assert.same({ "a", "b", "c", "replicate", "value", "status", "reason", "seed" }, runs:names())
    assert.same({ 1, 1, 1, 1, 2, 2 }, harness.list(runs, "a"))
    assert.same({ "p", "p", "q", "q", "q", "q" }, runs:column("b"))
    assert.same({ 1, 2, 1, 2, 1, 2 }, harness.list(runs, "replicate"))
    assert.equal(6, #runs:column("seed"):unique())
  end)

  it("sample as many settings as asked for under a constraint", function()
    for _, design in ipairs { "random", "latin", "sobol" } do
      local function sample(count)
        return settings {
          over = { x = nf.range(0, 1), y = nf.logrange(1e-3, 1) }, design = design, samples = count,
          where = function(p) return p.y < p.x end,
        }
      end
      local runs = sample(30)
      assert.equal(30, #runs)
      assert.is_true(runs:column("y"):lt(runs:column("x")):all())
      if design ~= "latin" then assert.same(sample(10):totable(), runs:slice(1, 10):totable()) end
    end
  end)

  it("take listed settings, and note repeats", function()
    local runs = settings { over = { { x = 2, s = "b" }, { x = 1, s = "a" }, { x = 2.0, s = "b" } } }
    assert.same({ 2, 1 }, harness.list(runs, "x"))
    support.contains(runs.notes[1], "left out 1 repeated setting")
    assert.same(runs:totable(), settings { over = runs:select { "x", "s" } }:totable())
    support.contains(settings { over = { x = { 1, 2 } }, samples = 5 }.notes[1], "only 2 distinct settings")
  end)

  it("name what is wrong with a space", function()
    for message, given in pairs {
      ['a count or a step in the range of "x"'] = { over = { x = nf.range(0, 1) } },
      ["has no values"] = { over = { x = {} } },
      ["a finite number"] = { over = { x = { 0 / 0 } } },
      ["without gaps"] = { over = { x = { from = 1, to = 2 } } },
      ["zero byte"] = { over = { x = "a\0b" } },
      ["a column of the results"] = { over = { status = 1 } },
      ["use letters"] = { over = { ["a b"] = 1 } },
      ['needs "samples"'] = { over = { x = 1 }, design = "sobol" },
      ["no setting meets"] = { over = { x = 1 }, where = function() return false end },
      ["the grid has 1000000000000 runs"] = { over = { x = nf.integers(1, 1e6), y = nf.integers(1, 1e6) } },
      ['did you mean "jobs"'] = { over = { x = 1 }, job = 2 },
    } do
      support.fails(function() settings(given) end, "nf.sweep", message)
    end
  end)
end)
