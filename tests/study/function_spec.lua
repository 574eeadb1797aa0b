local drivers = require "nearfield.study.driver"
local harness = require "study.harness"
local nf = require "nearfield"
local options = require "nearfield.options"
local support = require "support"

describe("a sweep of a function", function()
  it("gives the same table for any number of jobs, with a seed for each run", function()
    local offset = nf.array { 10, 20, 30 }
    local function sweep(jobs, seed)
      return nf.sweep {
        over = { i = { 1, 2, 3 } }, replicates = 20, jobs = jobs, seed = seed,
        run = function(p, run) return { sum = offset[p.i] + 0.1, draw = math.random(), own = p.seed == run.seed } end,
      }
    end
    local runs = sweep(1)
    assert.same(runs:totable(), sweep(3):totable())
    assert.same({ 10.1, 20.1, 30.1 }, harness.list(runs:group("i"):max("sum"), "sum"))
    assert.equal(60, #runs:column("draw"):unique())
    assert.is_true(runs:column("own"):all())
    assert.is_false(runs:column("seed"):eq(sweep(1, 2):column("seed")):any())
  end)

  it("records each way to fail, and goes on", function()
    local ways = {
      function() error("no such mesh", 0) end,
      function() return nil end,
      function() return {} end,
      function() return { good = 1, bad = 0 / 0 } end,
      function() return print end,
      function() os.execute("kill -KILL $PPID") end,
      function() return { fit = { slope = 2 }, at = nf.array { 4, 5 }, way = "mine" } end,
    }
    local runs = nf.sweep { over = { way = nf.integers(1, #ways) },
      run = function(p) return ways[p.way]() end, jobs = 1 }
    assert.same({ "failed", "missing", "empty", "nan", "invalid", "signal", "ok" }, runs:column("status"))
    assert.equal("no such mesh", runs[1].reason)
    assert.equal(6, runs.failed)
    assert.same({ 1, 2, 5, "mine" }, { runs[4].good, runs[7].fit_slope, runs[7].at_2, runs[7].way_out })
    assert.equal(1, #runs:complete("good"))
  end)

  it("ends a run at its time limit, with what it started", function()
    local folder <close> = support.folder()
    local runs = nf.sweep {
      over = { x = 1 }, timeout = 0.5, grace = 0.05,
      run = function() os.execute(("trap '' TERM; echo $$ >%s; exec sleep 100"):format(folder:file("id"))) end,
    }
    assert.equal("timeout", runs[1].status)
    assert.is_false(harness.is_alive(harness.lines(folder, "id")[1]))
  end)

  it("keeps what runs write to a file that the recipe opened", function()
    local folder <close> = support.folder()
    local log <close> = assert(io.open(folder:file("log"), "a"))
    log:write("0\n")
    nf.sweep { over = { x = { 1, 2, 3 } }, jobs = 2, run = function(p) return log:write(p.x, "\n") and 1 end }
    assert.same({ "0", "1", "2", "3" }, harness.lines(folder, "log"))
  end)

  it("retries with the same seed, and keeps the failures", function()
    local folder <close> = support.folder()
    local function sweep(more)
      more.over, more.study = { needed = { 1, 2, 4 } }, folder:file("s.study")
      more.run = function(p, run) return run.attempt >= p.needed and run.seed or error("not yet") end
      return nf.sweep(more)
    end
    assert.same({ "ok", "ok", "failed" }, sweep { retries = 1 }:column("status"))
    assert.same({ "ok", "ok", "failed" }, sweep { retries = 1 }:column("status"))
    assert.equal(3, #harness.query(folder:file("s.study"), "SELECT * FROM failures"))
    local runs = sweep { retries = 1, redo = true }
    assert.same(harness.list(runs, "seed"), harness.list(runs, "value"))
  end)

  it("uses threads and BLAS in workers after the driver has", function()
    local points = nf.random(1):normal(20000, 3)
    local function work() return select(2, nf.knn(points, { k = 2 })):sum() + points:transpose():dot(points):sum() end
    local expected = support.with_threads(2, work)
    local runs = nf.sweep {
      over = { threads = { 1, 2 } }, timeout = 60, run = function(p) return support.with_threads(p.threads, work) end,
    }
    support.close({ expected, expected }, runs:column("value"), { relative = 1e-12 })
  end)

  it("takes a table that can be called, and refuses Slurm", function()
    assert.equal(0, nf.sweep { over = { x = 3, y = 2 }, run = nf.functions.himmelblau }[1].value)
    support.fails(function() nf.sweep { over = { x = 1 }, run = print, executor = nf.slurm {} } end,
      "a Lua function cannot be sent to Slurm")
    support.fails(function() nf.sweep { over = { x = 1 }, run = "./sim" } end, "must be a function, an nf.command")
  end)

  it("draws lines, bars and a heat map of the means", function()
    local runs = nf.sweep {
      over = { a = { 1, 2, 3 }, b = { "p", "q" } }, replicates = 2,
      run = function(p) return p.a == 3 and p.b == "q" and error("no") or p.a * p.replicate end,
    }
    support.contains(runs:plot { x = "a", by = "b" }:svg(), "b = q")
    support.contains(runs:plot { x = "b" }:svg(), "value")
    support.contains(runs:plot { x = "a", by = "b", kind = "heatmap" }:svg(), "4.5")
    support.fails(function() runs:plot { x = "a", y = "valeu" } end, "frame:plot", 'did you mean "value"')
  end)
end)

describe("a driver", function()
  it("takes runs one at a time, and gives back their history", function()
    local folder <close> = support.folder()
    local settings = options.schema("spec", drivers.OPTIONS):check {
      run = function(p) return p.x * 2 end, study = folder:file("s.study"), jobs = 2,
    }
    options.schemas.spec = nil
    do
      local driver <close> = drivers.open("spec", settings, { "x" })
      for x = 3, 1, -1 do
        driver:add { { values = { x = x / 3 }, why = "pick " .. x, about = { score = x } } }
        assert.equal(x / 3 * 2, driver:wait().results.value)
      end
      assert.is_nil(driver:wait())
    end
    local driver <close> = drivers.open("spec", settings, { "x" })
    local run = driver.history[2]
    assert.same({ 2 / 3, "pick 2", 2, 2 }, { run.values.x, run.why, run.about.score, run.finish_order })
    assert.equal(run, driver:add { { values = { x = 2 / 3 } } }[1])
    assert.equal(0, driver.in_flight)
  end)
end)
