local harness = require "study.harness"
local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

local RECIPE = [[
local p = require("nearfield").parameters {
  r = { default = 1.0, above = 0 }, theta = 0.5, n = 1, name = "", sizes = { 1 }, fast = false, seed = 1,
}
io.open("starts.log", "a"):write(p.r, "\n"):close()
assert(p.r < 9, "too wide")
return { area = p.r * p.theta * p.n * #p.sizes, echo = p.name, quick = p.fast, own = p.seed }
]]

local function new_folder()
  local folder = support.folder()
  folder:write("area.lua", RECIPE)
  return folder
end

local function sweep(folder, ...)
  local ended = support.run({ "sweep", "area.lua", "--json", ... }, { folder = folder })
  return ended.stdout ~= "" and nf.frame((json.decode(ended.stdout))) or nil, ended
end

describe("nearfield sweep", function()
  it("runs an unchanged recipe over lists and steps, and resumes after an edit of its comments", function()
    local folder <close> = new_folder()
    local runs, ended = sweep(folder, "--r", "1,2", "--theta", "0.7:0.8:0.05", "--jobs", "2")
    assert.equal(0, ended.status)
    assert.same({ 0.7, 0.75, 0.8, 1.4, 1.5, 1.6 }, harness.list(runs, "area"))
    support.close(runs:column("seed"), runs:column("own"))
    folder:write("area.lua", "-- A comment.\n" .. RECIPE)
    assert.equal(9, #sweep(folder, "--r", "1,1.5,2", "--theta", "0.7:0.8:0.05"))
    assert.equal(9, #harness.lines(folder, "starts.log"))
    folder:write("area.lua", (RECIPE:gsub("area = p.r", "area = 2 * p.r")))
    runs, ended = sweep(folder, "--r", "1", "--theta", "0.7")
    assert.equal(1.4, runs[1].area)
    support.contains(ended.stderr, "the recipe changed")
  end)

  it("takes each type of parameter, and samples ranges", function()
    local folder <close> = new_folder()
    local runs = sweep(folder, "--n", "1:2", "--name", "007,a\\,b", "--sizes", "4,5,6", "--fast", "--seed", "3")
    assert.same({ "007", "a,b", "007", "a,b" }, runs:column("echo"))
    assert.same({ 3, true, 3 }, { runs[4].area, runs[4].quick, runs[4].own })
    runs = sweep(folder, "--r", "1e-4:1:log", "--design", "latin", "--samples", "2", "--sweep-seed", "2")
    support.close({ 1e-3, 0.1 }, runs:column("r"):sort())
  end)

  it("tells a script of failures, and of a wrong line", function()
    local folder <close> = new_folder()
    local runs, ended = sweep(folder, "--r", "1,10")
    assert.equal(3, ended.status)
    support.contains(runs[2].reason, "area.lua:5: too wide")
    local status = support.run({ "status", "area.study", "--json" }, { folder = folder })
    assert.equal(3, status.status)
    assert.same({ ok = 1, failed = 1 }, json.decode(status.stdout).statuses)
    for message, words in pairs {
      ["did you mean"] = { "--thta", "1" }, ["above 0"] = { "--r", "1,-1" }, ["write LOW:HIGH"] = { "--r", "1:x" },
      ["a whole number"] = { "--n", "1.5" }, ["needs --slurm"] = { "--time", "5" },
    } do
      ended = select(2, sweep(folder, table.unpack(words)))
      assert.equal(2, ended.status)
      support.contains(ended.stderr, message)
    end
  end)

  it("shows progress on a terminal", function()
    local folder <close> = support.folder()
    local shown = support.on_terminal({ "-e", [[nf.sweep { over = { x = { 1, 2 } }, jobs = 1, run = function(p)
      os.execute(p.x == 1 and "sleep 0.55" or "sleep 0.1") end }]] }, { folder = folder }).stdout
    assert.matches("1 of 2 done, 1 failed, %d+ s left", shown)
  end)
end)

describe("nearfield export", function()
  it("keeps text as text, and never writes over the study", function()
    local folder <close> = support.folder()
    local texts = { "=1+1", 'a,"b"\nc', "'); DROP TABLE runs; --", "007" }
    nf.sweep { over = { s = texts }, run = function() return 0.1 + 0.2 end, study = folder:file("s.study") }
    for _, name in ipairs { "out.csv", "out.json" } do
      assert.equal(0, support.run({ "export", "s.study", name, "--details" }, { folder = folder }).status)
      local runs = nf.read(folder:file(name))
      assert.same(texts, runs:column("s"))
      assert.same({ 0.1 + 0.2, 1 }, { runs[1].value, runs[1].attempts })
    end
    assert.is_nil(folder:read("out.csv"):find('\n"?='))
    support.run({ "export", "s.study", "--out", "flagged.csv" }, { folder = folder })
    assert.equal(support.run({ "export", "s.study" }, { folder = folder }).stdout, folder:read("flagged.csv"))
    support.contains(support.run({ "export", "s.study", "./s.study" }, { folder = folder }).stderr, "given as both")
    assert.equal(4, nf.study(folder:file("s.study")).ok)
  end)
end)

describe("nf.recipe", function()
  it("takes the last printed line if nothing is returned, also under the stock interpreter", function()
    local folder <close> = support.folder()
    folder:write("say.lua", 'local p = require("nearfield").parameters { x = 1, unit = "" }; print(p.x .. p.unit)')
    local ended = support.stock_lua({ "-e", [[local nf = require "nearfield"
      local runs = nf.sweep { over = { unit = { "", " m" } }, run = nf.recipe("say.lua", { with = { x = 4 } }) }
      print(runs[1].value, runs[2].printed)]] }, { folder = folder })
    assert.equal("4.0\t4 m\n", ended.stdout, ended.stderr)
  end)

  it("checks parameters before anything runs", function()
    local folder <close> = new_folder()
    local function sweep_over(over)
      nf.sweep { over = over, run = nf.recipe(folder:file("area.lua")), study = folder:file("s.study") }
    end
    support.fails(function() sweep_over { thta = 1 } end, "nf.recipe", 'did you mean "theta"')
    support.fails(function() sweep_over { r = { 1, -1 } } end, "above 0")
    assert.equal(0, nf.study(folder:file("s.study")).total)
    support.fails(function() nf.recipe(folder:write("bare.lua", "")) end, "does not call nf.parameters")
  end)

  it("keep the seeds of runs that were given none, and never write over the recipe", function()
    local folder <close> = support.folder()
    folder:write("s.lua", 'return require("nearfield").parameters { seed = 1 }.seed')
    local function run(...) return support.run({ ... }, { folder = folder }) end
    run("sweep", "s.lua")
    run("sweep", "s.lua", "--seed", "5")
    local runs = nf.study(folder:file("s.study")):runs()
    assert.same(runs:column("value"):totable(), runs:column("seed"):totable())
    support.contains(run("sweep", "s.lua", "--out", "./s.lua").stderr, "given as both")
  end)
end)
