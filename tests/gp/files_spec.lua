local json = require "nearfield.io.json"
local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local close = support.close

local x, y, q = reference.sample(1, 30, 2)
local function named(points) return nf.frame(points):rename { "u", "v" }:with { w = points:column(1) ^ 3 } end

describe("the model file", function()
  local folder
  setup(function() folder = support.folder() end)
  teardown(function() folder:remove() end)

  it("reloads to the same predictions, summary and further fits", function()
    for _, settings in ipairs { {}, { trend = "w", noise = nf.full(0.01, 30) }, { neighbors = 9, nugget = "estimate" },
      { kernel = "powexp", mean = 1, period = { v = 2 }, ranges = { 1, 1, 1 } },
      { kernel = nf.kernel("gaussian", { columns = "u" }) + nf.kernel("matern32", { isotropic = true }) } } do
      local model = nf.krige(named(x), y, settings)
      model:save(folder:file("m.json"))
      local loaded = nf.load(folder:file("m.json"))
      close({ model:predict(named(q)) }, { loaded:predict(named(q)) }, 0)
      close({ model:interval(named(q)) }, { loaded:interval(named(q)) }, 0)
      assert.equal(tostring(model), tostring(loaded))
      local more = { refit = true, noise = settings.noise and 0.01 }
      for _, either in ipairs { model, loaded } do either:add(named(q), reference.truth(q), more) end
      close(model.lengths, loaded.lengths, 0)
    end
  end)

  it("reloads a model that was added to", function()
    local model = nf.krige(x:slice(1, 20), y:slice(1, 20), { kernel = "matern52" }):add(x:slice(21), y:slice(21))
    model:save(folder:file("m.json"))
    close({ model:predict(q) }, { nf.load(folder:file("m.json")):predict(q) }, 1e-7)
  end)

  it("names a file that is something else, newer or cut off", function()
    nf.krige(x, y):save(folder:file("m.json"))
    local text = folder:read("m.json")
    local function load(content) return function() nf.load(folder:write("bad.json", content)) end end
    support.fails(load("[1, 2]"), "nf.load", "bad.json is not a Nearfield model")
    support.fails(load((text:gsub('"version": ?1', '"version":2'))), "version 2")
    support.fails(load(text:sub(1, #text // 2)), "nf.load", "bad.json")
    support.fails(function() nf.load(folder:file("none.json")) end, "nf.load", "none.json")
  end)

  it("gives a message or a working model, whatever value is damaged", function()
    local points = named(x:slice(1, 4))
    nf.krige(points, y:slice(1, 4), { trend = "w", kernel = "powexp", noise = nf.full(0.1,
      4) }):save(folder:file("m.json"))
    local saved, refused = json.decode(folder:read("m.json")), 0
    local DAMAGE = { -1, 0, 3, 1e308, 1e-308, 0.5, "text", true, false, {}, { 1 }, { a = 1 }, json.null }
    local function damage(holder)
      for key, value in pairs(holder) do
        for _ = 1, 3 do
          holder[key] = DAMAGE[math.random(#DAMAGE)]
          local path = folder:write("bad.json", json.encode(saved))
          local ok, message = pcall(function()
            local model = nf.load(path)
            return tostring(model), model:interval(points), model:draw(points), model:paths { waves = 8 }, model:refit()
          end)
          refused = refused + (ok and 0 or 1)
          assert.is_true(ok or message:find(": nf%.load: ") ~= nil or message:find(": model:%a+: ") ~= nil, message)
        end
        holder[key] = value
        if type(value) == "table" then damage(value) end
      end
    end
    math.randomseed(1)
    damage(saved)
    assert.is_true(refused > 100)
  end)
end)

describe("nf.interpolate", function()
  it("gives a field on a grid, with its variance and gradient", function()
    local field = nf.interpolate(x, y, { grid = { 9, 5 }, low = { 0.1, 0.1 }, high = { 0.9, 0.9 } })
    assert.equal(45, #field)
    close(reference.truth(field.points), field.features.value, 0.01)
    close(reference.slopes(reference.truth, field.points), field.features.gradient, 0.1)
    close(select(2, field.model:predict(field.points)), field.features.variance)
    assert.equal(1, #nf.classify(nf.aggregate(field, nf.near.grid(1))))
  end)

  it("takes vectors, named columns, given points, periods and a model", function()
    local frame = named(x):with { out = y }
    local field = nf.interpolate(frame, { "out", "w" }, { at = named(q) })
    close(nf.beside { reference.truth(q), q:column(1) ^ 3 }, field.features.value, 0.02)
    assert.same({ "u", "v" }, field.names)
    close(field.features.value, nf.interpolate(x, frame:matrix { "out", "w" }, { at = q }).features.value)
    local angles = nf.linspace(0, 5, 9)
    local ring = nf.interpolate(nf.krige(angles, angles:sin(), { period = 2 * math.pi }), { grid = 4 })
    close({ 0, 1, 0, -1 }, ring.features.value, 0.01)
    close({ 2 * math.pi }, ring.periods)
    support.fails(function() nf.interpolate(x, y, { grid = 100000 }) end, "nf.interpolate", "more than")
  end)
end)

describe("pictures", function()
  it("show the fit and its diagnostics in one, two and three dimensions", function()
    for dimension, part in ipairs { "95% interval", "standard deviation", "relevance" } do
      local svg = nf.krige(reference.sample(2, 20, dimension), (select(2, reference.sample(2, 20,
        dimension)))):plot():svg()
      support.contains(svg, part)
      support.contains(svg, "leave-one-out")
    end
    support.contains(nf.variogram(x, y):plot { model = nf.krige(x, y) }:svg(), "model, along x1")
  end)
end)

describe("nearfield krige", function()
  local folder, model
  local function krige(...) return support.run({ "krige", ... }, { folder = folder }) end
  setup(function()
    folder, model = support.folder(), nf.krige(x, y)
    nf.write(folder:file("data.csv"), named(x):drop("w"):with { out = y })
    nf.write(folder:file("at.csv"), named(q):select { "v", "u" }:with { mean = "a label" })
  end)
  teardown(function() folder:remove() end)

  it("prints the points with their predictions, and saves a model that gives them again", function()
    local run = krige("data.csv", "--y", "out", "--at", "at.csv", "--save", "m.json")
    local table = nf.read(folder:write("out.csv", run.stdout))
    assert.same({ "v", "u", "mean", "kriged_mean", "variance", "low", "high" }, table:names())
    close({ model:predict(q) }, { table:column("kriged_mean"), table:column("variance") }, 0)
    close({ model:interval(q) }, { table:column("low"), table:column("high") }, 0)
    assert.equal(run.stdout, krige("m.json", "--at", "at.csv").stdout)
  end)

  it("prints a summary or JSON, and takes the options", function()
    local run = krige("data.csv", "--y", "3", "--grid", "4,3", "--out", "grid.csv", "--plot", "fit.svg")
    support.contains(run.stdout, "Kriging of out on 30 rows")
    assert.same({ 12, true }, { #nf.read(folder:file("grid.csv")), folder:exists("fit.svg") })
    local record = json.decode(krige("data.csv", "--y", "out", "--at", "at.csv", "--json", "--kernel", "exponential",
      "--lengths", "u=0.5,v=2", "--variance", "2", "--nugget", "0.1", "--trend", "linear").stdout)
    local fixed = nf.krige(x, y, { kernel = "exponential", lengths = { 0.5, 2 }, variance = 2, nugget = 0.1,
      trend = "linear" })
    close({ fixed.loglik, (fixed:predict(q)) }, { record.loglik, record.predictions.mean }, 0)
  end)

  it("says what is wrong", function()
    support.contains(krige("data.csv").stderr, "--y")
    support.contains(krige("data.csv", "--y", "outt").stderr, 'did you mean "out"')
    support.contains(krige("data.csv", "--y", "out", "--out", "o.csv").stderr, "--out needs --at")
  end)
end)
