local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local close, rmse, with = support.close, reference.rmse, reference.with

local function notes_of(model) return table.concat(model.notes, "\n") end

describe("the likelihood", function()
  local x, y = reference.sample(1, 45, 2)

  it("is the normal density of the data", function()
    local r = math.exp(-1)
    local model = nf.krige({ 0, 1 }, { 1, 3 }, { kernel = "exponential", lengths = 1, variance = 2, mean = 0,
      noise = 0 })
    close(-math.log(2 * math.pi * 2 * math.sqrt(1 - r * r)) - (10 - 6 * r) / (1 - r * r) / 4, model.loglik)
  end)

  for name in pairs(reference.SHAPES) do
    it("has the gradient of finite differences with the " .. name .. " kernel", function()
      for _, more in ipairs { { form = "product", trend = "linear" }, { form = "radial", period = { 0, 1.5 } },
        { form = "product", method = "local", neighbors = 9 } } do
        local function model_at(v)
          return nf.krige(x, y, with(more, { kernel = name, variance = v[1], lengths = { v[2], v[3] }, nugget = v[4],
            noise = v[5], power = name == "powexp" and v[6] or nil }))
        end
        local logs = nf.array { { 1.5, 0.4, 0.7, 0.02, 0.03, 1.6 } }:log()
        local slopes = reference.slopes(function(at) return nf.array { model_at(at:exp()[1]).loglik } end, logs)
        support.each_level(function()
          local _, found = model_at(logs:exp()[1]):likelihood()
          close(slopes[1], { found.variance, found.lengths[1], found.lengths[2], found.nugget, found.noise,
            found.power[1] or 0 }, 1e-5)
        end)
      end
    end)
  end

  it("is not bettered by other lengths near the fitted ones", function()
    local many, values = reference.sample(2, 150, 2)
    values = values + 0.1 * nf.random(3):normal(150)
    for _, settings in ipairs { { kernel = "matern32" }, { kernel = "exponential", nugget = "estimate",
      isotropic = true },
      { kernel = "gaussian", noise = nf.full(0.01, 150) }, { kernel = "matern52", variance = 3 } } do
      local model = nf.krige(many, values, settings)
      for _, factor in ipairs { 0.7, 0.9, 1.1, 1.4 } do
        local moved = nf.krige(many, values, with(settings, { lengths = nf.array(model.lengths) * factor }))
        assert.is_true(moved.loglik < model.loglik + 0.2)
      end
    end
  end)
end)

describe("a default fit", function()
  it("interpolates exact data, and smooths noisy data", function()
    support.property(5, function(seed)
      local x, y, q = reference.sample(seed, 80, 2, 300)
      local exact = nf.krige(x, y)
      assert.equal(0, exact.noise)
      close(y, (exact:predict(x)), 1e-6)
      assert.is_true(rmse(exact:predict(q), reference.truth(q)) < 1e-3)
      local noisy = nf.krige(x, y + 0.2 * nf.random(seed + 100):normal(80))
      close(0.2, math.sqrt(noisy.noise), 0.06)
      assert.is_true(rmse(noisy:predict(x), y) < 0.11)
    end)
  end)

  it("recovers the parameters of a known process", function()
    local x = nf.random(1):uniform(400, 2)
    local truth = { kernel = "matern32", form = "radial", lengths = { 0.1, 0.3 }, variance = 4, mean = 0, noise = 0 }
    local model = nf.krige(x, nf.krige({ { 50, 50 } }, { 0 }, truth):draw(x):column(1))
    assert.same({ "matern32", "radial" }, { model.kernel, model.form })
    close(truth.lengths, model.lengths, { relative = 0.3 })
  end)

  it("finds idle inputs", function()
    local x = nf.random(2):uniform(70, 5)
    local model = nf.krige(x, reference.truth(x:columns { 2, 4 }))
    close({ 0, 0, 0 }, { model.relevance[1], model.relevance[3], model.relevance[5] }, 1e-4)
    assert.is_true(model.lengths[1] > 20 * model.lengths[2])
  end)

  it("has intervals that cover about 95%", function()
    for _, case in ipairs { { nf.functions.borehole, 60, 0 }, { nf.functions.four_branch, 60, 0 },
      { nf.functions.branin, 60, 5 } } do
      local f, covered = case[1], 0
      for seed = 1, 10 do
        local random = nf.random(seed)
        local x, q = f:scale(random:uniform(case[2], f.dimension)), f:scale(random:uniform(300, f.dimension))
        local low, high = nf.krige(x, f(x) + case[3] * random:normal(#x)):interval(q, 0.95)
        covered = covered + (f(q):gt(low) & f(q):lt(high)):mean() / 10
      end
      close(0.945, covered, 0.045)
    end
  end)

  it("is not too sure between the lines of a grid", function()
    local f = nf.functions.branin
    local q = f:scale(nf.random(1):uniform(500, 2))
    for _, lines in ipairs { 4, 5, 7, 10 } do
      local x = f:grid(lines)
      local low, high = nf.krige(x, f(x)):interval(q, 0.95)
      assert.is_true((f(q):gt(low) & f(q):lt(high)):mean() > 0.9)
    end
  end)

  it("is the same for any thread count, through its stages", function()
    local x, y, q = reference.sample(5, 400, 3)
    local function predictions() return { nf.krige(x, y):predict(q) } end
    local alone = support.with_threads(1, predictions)
    close(alone, support.with_threads(3, predictions), 0)
    close(reference.truth(q), alone[1], 1e-3)
  end)

  it("keeps what is fixed, and estimates the rest", function()
    local x, y = reference.sample(6, 30, 2)
    local frame = nf.frame(x):rename { "u", "v" }:with { out = y }
    local model = nf.krige(frame, "out", { lengths = { v = 0.77 }, variance = 3 })
    assert.same({ 0.77, 3, "matern52" }, { model.lengths[2], model.variance, model.kernel })
    assert.is_true(model.loglik > nf.krige(x, y, { lengths = { 0.2, 0.77 }, variance = 3 }).loglik)
    local lengths = nf.krige(x, y, { isotropic = true, kernel = "matern52" }).lengths
    assert.equal(lengths[1], lengths[2])
    assert.is_true(nf.krige(x, y, { kernel = "powexp" }).power[1] > 1.9)
  end)

  it("prints what it found", function()
    local x, y = reference.sample(6, 30, 2)
    local text = tostring(nf.krige(nf.frame(x):rename { "u", "v" }:with { out = y }, "out"))
    for _, part in ipairs { "Kriging of out on 30 rows, 2 inputs", "leave-one-out RMSE", "jitter", "relevance",
      "length" } do
      support.contains(text, part)
    end
    local plane = nf.random(1):uniform(60, 2)
    support.contains(notes_of(nf.krige(plane, (6 * plane:column(1)):sin())), "the length of x2 is at its upper bound")
  end)
end)

describe("hard data", function()
  it("two points give the textbook answer", function()
    for _, settings in ipairs { { rho = 1, eta = 2 }, { kernel = "gaussian", lengths = 0.5 ^ 0.5 } } do
      close({ { 0.4152535732 }, { 0.1054764817 } },
        { nf.krige({ 0, 1 }, { 0, 2 }, with(settings, { noise = 0 })):predict { 0.25 } }, 1e-10)
    end
  end)

  it("two values at one site, or 1e-13 apart, are noise", function()
    for _, gap in ipairs { 0, 1e-13 } do
      for _, settings in ipairs { {}, { noise = 0 }, { kernel = "gaussian", lengths = 1, variance = 1 } } do
        local model = nf.krige({ 0, 0.25, 0.5, 0.5 + gap, 0.75, 1 }, { 0, 1, 2, 2.4, 3, 4 }, settings)
        assert.is_true(model.noise > 0.001)
        close(2.2, model:predict { 0.5 }[1], 0.19)
        support.contains(notes_of(model), "rows 3 and 4 have different values at one site")
      end
    end
  end)

  it("repeats of a value change nothing", function()
    local x, y, q = reference.sample(7, 20, 2)
    local model = nf.krige(nf.stack { x, x }, nf.stack { y, y })
    close({ nf.krige(x, y):predict(q) }, { model:predict(q) }, 1e-5)
    support.contains(notes_of(model), "merged 20 repeats")
  end)

  it("a long Gaussian length gets a small jitter, and no negative variance", function()
    local x = nf.linspace(0, 1, 40)
    local model = nf.krige(x, x:sin(), { kernel = "gaussian", lengths = 5, variance = 1, noise = 0 })
    assert.is_true(model.jitter > 0 and model.jitter < 1e-12)
    support.contains(notes_of(model), "jitter")
    local mean, variance = model:predict(nf.linspace(0, 1, 500))
    close(nf.linspace(0, 1, 500):sin(), mean, 1e-4)
    assert.is_true(variance:min() >= 0)
    support.contains(notes_of(nf.krige(x, x:sin(), { kernel = "gaussian", lengths = 5 })), "jitter")
    assert.same({}, nf.krige(x, x:sin(), { kernel = "exponential", lengths = 5 }).notes)
  end)

  it("a trend that fits exactly leaves no noise to note", function()
    local x = nf.random(1):uniform(20, 2)
    assert.is_nil(notes_of(nf.krige(x, 3 * x:column(1) + x:column(2), { trend = "linear" })):find("noise"))
  end)

  it("units and offsets do not matter", function()
    local u, q = nf.linspace(0, 1, 12), nf.linspace(0, 1, 101)
    local plain = nf.krige(u, (6 * u):sin()):predict(q)
    assert.is_true(rmse(plain, (6 * q):sin()) < 0.01)
    for _, unit in ipairs { 1e-7, 1e6, 1e-100, 1e100 } do
      close(plain, nf.krige(u * unit, (6 * u):sin()):predict(q * unit), 1e-6)
      close(plain, nf.krige(u, (6 * u):sin() * unit):predict(q) / unit, 1e-6)
    end
    close(plain, nf.krige(u + 1e6, (6 * u):sin() + 1e6):predict(q + 1e6) - 1e6, 1e-4)
  end)

  it("constant values, a constant column and one row give a model and a note", function()
    local x, y, q = reference.sample(8, 20, 2)
    local flat = nf.krige(x, nf.full(0.1, 20))
    close(nf.full(0.1, #q), (flat:predict(q)), 0)
    assert.is_true(select(2, flat:predict(q)):min() > 0)
    support.contains(tostring(flat), "the values are constant")
    local function widened(points) return nf.beside { points, nf.full(5.0, #points) } end
    local wide = nf.krige(widened(x), y)
    close(reference.truth(q), (wide:predict(widened(q))), 0.05)
    support.contains(tostring(wide), "constant column x3")
    local single = nf.krige({ { 1, 2 } }, { 3 })
    close({ 3, 3 }, (single:predict { { 1, 2 }, { 2, 2 } }))
    support.contains(tostring(single), "only one site")
    close(y, (nf.krige(x:slice(1, 1), y:slice(1, 1)):add(x:slice(2), y:slice(2)):predict(x)), 1e-5)
  end)

  it("few, clustered or degenerate points always give finite answers", function()
    support.property(60, function(seed)
      local random, count, dimension = nf.random(seed), math.random(1, 12), math.random(1, 4)
      local x = random:normal(count, dimension) * (10 ^ random:integers(-9, 0, count)):as_column()
      if seed % 3 == 0 then x = (x * 2):round() end
      local y = seed % 4 == 0 and x:sum("rows") or seed % 4 == 1 and random:integers(0, 1, count)
        or random:normal(count)
      local model = nf.krige(x, y, ({ {}, { trend = "quadratic" }, { noise = 0 }, { method = "local", neighbors = 3 },
        { nugget = "estimate" }, { kernel = "powexp" }, { noise = random:integers(0, 1, count) } })[seed % 7 + 1])
      local q = random:normal(5, dimension)
      model:add(q[1], 1, { noise = model.observed.noise and 0.1, refit = seed % 2 == 0 })
      local mean, variance = model:predict(q)
      assert.is_true(variance:min() >= 0)
      for _, values in ipairs { mean, variance, model:interval(q), model:draw(q), model:paths():at(q),
        (model:gradient(q)) } do
        assert.is_nil(values:find_nonfinite())
      end
      assert.is_nil(tostring(model):find("nan"))
    end)
  end)
end)

describe("bad input", function()
  local x, y = reference.sample(9, 10, 2)

  for message, call in pairs {
    ["y must have a row for each of the 10 points; it has 9"] = function() nf.krige(x, y:slice(2)) end,
    ["y must be one column"] = function() nf.krige(x, x) end,
    ["row 2, column 1 of y is missing"] = function() nf.krige({ 1, 2 }, { 1, 0 / 0 }) end,
    ['did you mean "lengths"'] = function() nf.krige(x, y, { length = 1 }) end,
    ['did you mean "matern52"'] = function() nf.krige(x, y, { kernel = "matern" }) end,
    ['did you mean "linear"'] = function() nf.krige(x, y, { trend = "liner" }) end,
    ["a value for each of the 2 columns"] = function() nf.krige(x, y, { lengths = { 1, 2, 3 } }) end,
    ["each of lengths must be above 0"] = function() nf.krige(x, y, { lengths = { 1, -2 } }) end,
    ["that of row 1 is negative"] = function() nf.krige(x, y, { noise = y - 100 }) end,
    ["not both"] = function() nf.krige(x, y, { mean = 0, trend = "linear" }) end,
    ["beyond three axes"] = function() nf.krige(nf.beside { x, x }, y, { kernel = "spherical" }) end,
    ["goes inside it"] = function() nf.krige(x, y, { kernel = nf.kernel("gaussian"), variance = 1 }) end,
    ["no column 3"] = function() nf.krige(x, y, { kernel = nf.kernel("gaussian", { columns = 3 }) }) end,
    ["the points are not a frame"] = function() nf.krige(x, "y") end,
    ["too large"] = function() nf.krige(x, y * 1e200) end,
    ["at most 20000 sites"] = function() nf.krige(nf.sequence(20001), nf.sequence(20001), { method = "exact" }) end,
    ["the level must be below 1"] = function() nf.krige(x, y):interval(x, 95) end,
    ["call it with a colon"] = function() nf.krige(x, y).predict(x) end,
  } do
    it("is named: " .. message, function() support.fails(call, message) end)
  end

  it("is dropped on request, from the points and the values alike", function()
    local points, values = x:copy(), y:copy()
    points:set(2, 1, 0 / 0)
    values[5] = math.huge
    local model, kept = nf.krige(points, values, { missing = "drop" }), { 1, 3, 4, 6, 7, 8, 9, 10 }
    close(nf.krige(x:take(kept), y:take(kept)):predict(x), model:predict(x), 0)
    support.contains(notes_of(model), "dropped 1 row of y")
  end)
end)

describe("kriging of a sweep", function()
  it("takes the parameters alone as inputs, and predicts at one setting", function()
    local runs = nf.sweep { over = { a = nf.range(0, 1), b = nf.range(0, 1) }, samples = 16, jobs = 1,
      run = function(p) return { drag = p.a + 2 * p.b, lift = p.a * p.b } end }
    local model = nf.krige(runs:where { status = "ok" }, "drag")
    assert.same({ "a", "b" }, model.names)
    assert.near(1.5, model:predict { a = 0.5, b = 0.5 }[1], 1e-2)
    assert.same({ "a", "lift" }, nf.krige(runs, "drag", { columns = { "a", "lift" } }).names)
    assert.same({ "a", "b" }, nf.krige(nf.frame(runs:drop("lift"):totable()), "drag").names)
  end)
end)
