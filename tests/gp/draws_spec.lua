local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local close, with = support.close, reference.with

--- Compares the draws' moments with the model's, in units of its standard deviations.
local function check_moments(model, q, draws, tolerance)
  local mean, variance = model:predict(q)
  local sd = variance:sqrt()
  local scale = sd:as_column():dot(sd:reshape(1, #sd))
  close(nf.zeros(#q), (draws:mean("rows") - mean) / sd, 0.12)
  close(model:covariance(q) / scale, draws:transpose():covariance() / scale, tolerance)
end

describe("draws", function()
  local x, y, q = reference.sample(1, 25, 2, 6)
  q = nf.stack { q, q:slice(1, 2) + 0.03 }
  local FIXED = { kernel = "matern52", lengths = { 0.4, 0.7 }, variance = 2, noise = 0 }

  it("have the model's mean and covariance", function()
    local model = nf.krige(x, y, with(FIXED, { trend = "linear", noise = 0.01 }))
    check_moments(model, q, model:draw(q, { n = 4000 }), 0.08)
  end)

  for name in pairs(reference.SHAPES) do
    it("have them as paths of the " .. name .. " kernel", function()
      for _, form in ipairs { "product", "radial" } do
        local model = nf.krige(x, y, with(FIXED, { kernel = name, form = form,
          power = name == "powexp" and 1.5 or nil }))
        check_moments(model, q, model:draw(q, { n = 2000, method = "paths", waves = 512 }), 0.2)
      end
    end)
  end

  it("have them as paths with noise, a nugget, periods, sums, trends and neighbours", function()
    for _, settings in ipairs {
      with(FIXED, { noise = nf.linspace(0, 0.3, 25), trend = "linear" }), with(FIXED, { nugget = 0.2,
        period = { 1, 0 } }),
      with(FIXED, { neighbors = 20, noise = 0.05 }),
      { kernel = nf.kernel("gaussian", { lengths = 1, variance = 5 }) + nf.kernel("matern32", { lengths = 0.2,
        variance = 0.1 }) },
    } do
      local model = nf.krige(x, y, settings)
      check_moments(model, q, model:paths { n = 1000 }:at(q), 0.35)
    end
  end)

  it("have the variance of a fitted model at many points, jitter included", function()
    local camel, random = nf.functions.camel, nf.random(3)
    local sites, many = camel:scale(random:uniform(150, 2)), camel:scale(random:uniform(200, 2))
    local model = nf.krige(sites, camel(sites))
    local ratios = model:draw(many, { n = 1000, method = "paths" }):std("rows") ^ 2 / select(2, model:predict(many))
    close(1, ratios:mean(), 0.06)
  end)

  it("pass through exact data, and agree at a repeated query", function()
    local model = nf.krige(x, y, with(FIXED, { nugget = 0.1 }))
    for _, method in ipairs { "exact", "paths" } do
      local draws = model:draw(nf.stack { x, q, q }, { n = 2, method = method })
      close(nf.beside { y, y }, draws:slice(1, #x), 1e-5)
      close(draws:slice(#x + 1, #x + #q), draws:slice(-#q), 1e-10)
    end
  end)

  it("follow the seed, and not the thread count", function()
    local model, many = nf.krige(x, y), nf.random(2):uniform(3000, 2)
    local function draws(seed) return model:draw(many, { n = 2, seed = seed }) end
    assert.is_true(support.with_threads(1, draws):equals(support.with_threads(3, draws)))
    assert.is_false(draws(1):equals(draws(2)))
    assert.same({ 3000, 1 }, { model:draw(many):shape() })
  end)

  it("are functions with gradients, together or alone", function()
    for _, more in ipairs { { period = { 0, 2 }, trend = "linear" }, { neighbors = 12 } } do
      local paths = nf.krige(x, y, with(with(FIXED, { kernel = "gaussian", noise = 0.01 }), more)):paths { n = 3 }
      local gradients, values = paths:gradient(q)
      close(paths:at(q), values, 1e-9)
      close(values:slice(2, 3), paths:at(q:slice(2, 3)), 1e-9)
      close(reference.slopes(function(at) return paths:at(at):column(2) end, q), gradients:columns { 3, 4 }, 1e-5)
      close({ gradients:columns { 5, 6 }, values:columns { 3 } }, { paths:only(3):gradient(q) }, 1e-9)
    end
    local rough = nf.krige(x, y, with(FIXED, { nugget = 0.1 })):paths { n = 70 }
    for _, path in ipairs { 2, 32, 33, 70 } do
      local gradients, values = rough:gradient(q)
      close({ gradients:columns { 2 * path - 1, 2 * path }, values:columns { path } },
        { rough:only(path):gradient(q) }, 1e-9)
    end
  end)

  it("refuse a size that cannot be held", function()
    support.fails(function() nf.krige(x, y):draw(nf.zeros(5000, 2), { n = 1000000 }) end, "model:draw", "too many")
  end)
end)
