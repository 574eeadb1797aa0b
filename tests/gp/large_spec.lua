local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local close, rmse, with = support.close, reference.rmse, reference.with

describe("local kriging", function()
  local FIXED = { kernel = "matern32", form = "radial", lengths = { 0.2, 0.5 }, variance = 2, nugget = 0.05 }

  it("is exact kriging on each query's nearest sites, as the kernel measures them", function()
    local x, y, q = reference.sample(1, 200, 2, 11)
    local noise = nf.linspace(0, 0.1, 200)
    for _, more in ipairs { {}, { trend = "quadratic" }, { mean = 1 }, { period = { 1, 0 } } } do
      local index = nf.knn(x / FIXED.lengths, { k = 21, queries = q / FIXED.lengths,
        period = more.period and { 5, 0 } })
      support.each_level(function()
        local model = nf.krige(x, y, with(with(FIXED, more), { neighbors = 21, noise = noise }))
        local mean, variance = model:predict(q)
        local of_mean, of_variance = model:gradient(q)
        for i = 1, #q do
          local near = nf.krige(x[index[i]], y[index[i]], with(with(FIXED, more), { noise = noise[index[i]] }))
          close({ near:gradient(q:slice(i, i)) },
            { of_mean:slice(i, i), of_variance:slice(i, i), { mean[i] }, { variance[i] } }, 1e-8)
        end
      end)
    end
  end)

  it("has the exact likelihood and leave-one-out when every site is a neighbour", function()
    local x, y = reference.sample(2, 31, 2)
    local exact = nf.krige(x, y, with(FIXED, { mean = 1 }))
    local near = nf.krige(x, y, with(FIXED, { mean = 1, method = "local", neighbors = 30 }))
    close({ exact:likelihood() }, { near:likelihood() }, 1e-8)
    close({ exact:loo() }, { near:loo() }, 1e-9)
  end)

  it("is chosen above 5000 sites, finds the noise, and is the same on any thread count", function()
    local x, y, q = reference.sample(3, 5001, 2, 500)
    y = y + 0.1 * nf.random(4):normal(#y)
    local model = nf.krige(x, y, { kernel = "matern52" })
    assert.equal("local", model.method)
    close(0.1, math.sqrt(model.noise), 0.005)
    assert.is_true(rmse(model:predict(q), reference.truth(q)) < 0.015)
    assert.is_true(model.neighbors > 48)
    local function results() return { model:likelihood(), model:predict(q) } end
    close(support.with_threads(1, results), support.with_threads(3, results), 0)
    close(9, model:add({ 50, 50 }, 9):predict { { 50, 50 } }[1], 0.5)
  end)

  it("fits nearly as the exact likelihood does", function()
    local x = nf.random(5):uniform(500, 2)
    local y = nf.krige({ { 50, 50 } }, { 0 }, with(FIXED, { mean = 0 })):draw(x):column(1)
    local exact = nf.krige(x, y, { kernel = "matern32", form = "radial" })
    local near = nf.krige(x, y, { kernel = "matern32", form = "radial", method = "local" })
    close({ exact.lengths, exact.noise }, { near.lengths, near.noise }, { relative = 0.2 })
  end)
end)

describe("large jobs", function()
  it("need memory for the result only", function()
    local run = support.run { "-e", [[
      local nf = require "nearfield"
      local function peak() return tonumber(io.open("/proc/self/status"):read("a"):match("VmHWM:%s*(%d+)")) end
      local x = nf.random(1):uniform(200, 2)
      local model, q = nf.krige(x, x:sum("rows"):sin()), nf.random(2):uniform(100000, 2)
      local before = peak()
      model:predict(q)
      print(peak() - before)]] }
    -- The matrix of all queries and sites would take 160,000 kB.
    assert.is_true(tonumber(run.stdout) < 60000, run.stdout .. run.stderr)
  end)

  it("stop on Ctrl-C", function()
    local run = support.execute { "timeout", "--preserve-status", "-s", "INT", "-k", "20", "0.5",
      support.program, "-e", [[
      local nf = require "nearfield"
      local x = nf.random(1):uniform(12000, 4)
      nf.krige(x, x:sum("rows"):sin(), { method = "exact" })]] }
    assert.equal(130, run.status)
  end)
end)

describe("nf.variogram", function()
  it("agrees with a loop over pairs", function()
    local x, y = reference.sample(6, 150, 2)
    x = (x * 10):round()
    for _, period in ipairs { 0, 11 } do
      local count, distance, gamma = nf.zeros(3), nf.zeros(3), nf.zeros(3)
      for i = 1, #y do
        for j = 1, i - 1 do
          local step = (x[i] - x[j]):abs()
          local h = (period > 0 and step:minimum(period - step) or step):norm()
          local bin = h > 0 and h <= 5 and math.ceil(h / 2)
          if bin then
            count[bin], distance[bin], gamma[bin] = count[bin] + 1, distance[bin] + h,
              gamma[bin] + (y[i] - y[j]) ^ 2 / 2
          end
        end
      end
      for _, settings in ipairs { { width = 2, cutoff = 5 }, { bins = { 0, 2, 4, 5 } } } do
        local found = nf.variogram(x, y, with(settings, { period = period }))
        close({ count, distance / count, gamma / count }, { found.count, found.distance, found.gamma }, 1e-10)
      end
    end
  end)

  it("prints, makes a frame, and refuses bad bins", function()
    local x, y = reference.sample(7, 100, 2)
    support.contains(tostring(nf.variogram(x, y)), "Variogram in 15 bins")
    assert.same({ "count", "distance", "gamma" }, nf.variogram(x, y):frame():names())
    support.fails(function() nf.variogram(x, y, { bins = { 2, 1 } }) end, "rising")
    support.fails(function() nf.variogram({ 1, 1 }, { 1, 2 }) end, "at one place")
  end)
end)

describe("the summary of a large model", function()
  it("rests on a share of the sites, with the errors that loo gives them", function()
    local x = nf.random(1):uniform(60000, 2)
    local y = (7 * x):sin():sum("rows") + 0.1 * nf.random(2):normal(#x)
    local model = nf.krige(x, y, { kernel = "gaussian", lengths = 0.3, variance = 1, noise = 0.01, neighbors = 6 })
    local all, some = model:loo(), model.left_out.mean
    local used = some:isfinite()
    assert.is_true(all:isfinite():all() and all[used]:equals(some[used]))
    assert.near(20000, used:sum(), 20)
    assert.near(((all - y) ^ 2):mean() ^ 0.5, model.loo_rmse, 0.002)
  end)
end)
