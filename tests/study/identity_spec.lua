local fingerprint = require "nearfield.study.fingerprint"
local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

local function digest(source)
  return (fingerprint.of(assert(load(source, "=recipe", "t", setmetatable({ nf = nf }, { __index = _G })))()))
end

describe("a function's fingerprint", function()
  local RECIPE = [[
    local settings = { gain = 2, jobs = 1, inner = { 1, 2 } }
    local data, weights = nf.array { 1, 2, 3 }, { a = 1, [{}] = 5 }
    weights.self = weights
    local wells = nf.functions.wells:with { seed = 4 }
    local frame = nf.frame { c = { "u", "v" } }
    offset = 0.5
    local function helper(x) return x * settings.gain + math.sin(x) end
    return function(p)
      local function inner() return data:sum() + settings.inner[1] + #frame end
      for _ in pairs(weights) do p.x = p.x + offset end
      return helper(p.x) + inner() + wells(p.x, 7)
    end]]

  local function edited(old, new)
    local first, last = assert(RECIPE:find(old, 1, true))
    return digest(RECIPE:sub(1, first - 1) .. new .. RECIPE:sub(last + 1))
  end

  it("changes with its code and with all that it reads", function()
    for old, new in pairs {
      ["p.x, 7"] = "p.x, 8", ["math.sin"] = "math.cos", ["gain = 2"] = "gain = 2.0", ["{ 1, 2 }"] = "{ 3, 2 }",
      ["1, 2, 3"] = "1, 2, 4", ["a = 1"] = "a = 2", ["= 5"] = "= 6", ["0.5"] = "0.25", ["seed = 4"] = "seed = 5",
      ['"v"'] = '"w"', ["data:sum"] = "data:max", ["functions.wells"] = "functions.gkls",
    } do
      assert.not_equal(digest(RECIPE), edited(old, new), old)
    end
  end)

  it("follows the models, graphs and indexes that it holds", function()
    local function points(seed) return nf.random(seed):normal(20, 2) end
    for name, make in pairs {
      index = function(seed) return nf.index(points(seed)) end,
      graph = function(seed) return nf.graph(points(1), { { 1, seed + 1 } }) end,
      model = function(seed) return nf.krige(points(1), nf.random(seed):normal(20), { kernel = "matern52" }) end,
    } do
      local function of(seed)
        collectgarbage()
        local held = make(seed)
        return (fingerprint.of(function() return held end))
      end
      assert.not_equal(of(1), of(2), name)
      for _ = 1, 4 do assert.equal(of(1), of(1), name) end
    end
  end)

  it("ignores comments, layout, other code and fields that it does not read", function()
    for old, new in pairs {
      ["local settings"] = "-- a comment\n\nlocal other, more = 1, nf.knn({ 1, 2 }, { k = 1 })\nlocal settings",
      ["jobs = 1"] = "jobs = 2", ["for _ in"] = "-- why\nfor unused in", ["offset ="] = "x = 3; offset =",
    } do
      assert.equal(digest(RECIPE), edited(old, new), old)
    end
  end)
end)

describe("a study", function()
  local function new_folder()
    local folder = support.folder()
    harness.script(folder, "sim", 'echo "$1" >>"$HERE/starts"; echo "$1"')
    return folder
  end

  it("resumes by values, so that a grown sweep runs only what is new", function()
    local folder <close> = new_folder()
    local function sweep(values)
      return nf.sweep { over = { x = values }, run = nf.command { folder:file("sim"), "{x}" },
        study = folder:file("s.study") }
    end
    local before, grown = sweep { 1, 2, 3 }, sweep { 0, 1.0, 2, 3 }
    assert.same({ "0", "1", "2", "3" }, harness.lines(folder, "starts"))
    assert.same(before:totable(), grown:slice(2):totable())
    support.contains(grown.notes[1], "3 runs came from")
  end)

  it("runs again when any part of a command changes, and keeps the old results", function()
    local folder <close> = new_folder()
    local originals = { ["model.py"] = "a", ["run.cfg"] = "a", ["deck.in"] = "a", ["mesh"] = "a", ["one.dat"] = "a" }
    originals.sim = folder:read("sim")
    for name, text in pairs(originals) do folder:write(name, text) end
    local CODE = [[nf.sweep { over = { x = 1, file = "one.dat" }, study = "s.study", inputs = "mesh", seed = 1,
      run = nf.command { "./sim", "{x}", "model.py", "run.cfg", "-v", "{here}/{file}", templates = { "deck.in" },
      env = { A = "a" }, parse = function() return 1 end } }]]
    local starts = 1
    local function expect_change(code, named)
      starts = starts + 1
      support.contains(select(2, harness.run(folder, code)), named)
      assert.equal(starts, #harness.lines(folder, "starts"))
    end
    harness.run(folder, CODE)
    for name, text in pairs(originals) do
      folder:write(name, text .. "#")
      expect_change(CODE, name == "sim" and "the program" or name)
      folder:write(name, text)
    end
    for old, new in pairs { ["%-v"] = "-w", ['A = "a"'] = 'A = "b"', ["return 1"] = "return 2",
      ["seed = 1"] = "seed = 2" } do
      expect_change(CODE:gsub(old, new), "starts afresh")
    end
    harness.run(folder, "-- as at first\n" .. CODE)
    assert.equal(starts, #harness.lines(folder, "starts"))
    local study = nf.study(folder:file("s.study"))
    assert.same({ 1, starts }, { #study:runs(), #study:runs { all = true } })
  end)

  it("follows the modules and files that a function names, but not the log that it writes", function()
    local folder <close> = support.folder()
    folder:write("model.lua", "return 1")
    folder:write("data.txt", "10")
    folder:write("starts.log", "from before\n")
    local function value()
      return harness.run(folder, [[io.write(nf.sweep { over = { x = 1 }, study = "s.study", run = function()
        io.open("starts.log", "a"):write("start\n"):close()
        return require("model") + io.open("data.txt"):read("n") end }[1].value)]])
    end
    assert.equal("11", (value()))
    folder:write("model.lua", "-- now with a comment\nreturn 1")
    assert.equal("11", (value()))
    assert.equal(2, #harness.lines(folder, "starts.log"))
    folder:write("model.lua", "return 2")
    assert.equal("12", (value()))
    folder:write("data.txt", "20")
    assert.equal("22", (value()))
  end)

  it("keeps results for as long as the user's own version stands", function()
    local folder <close> = support.folder()
    local function value(version, result)
      return nf.sweep { over = { x = 1 }, run = function() return result end,
        version = version, study = folder:file("s.study") }[1].value
    end
    assert.same({ 1, 1, 3 }, { value("a", 1), value("a", 2), value("b", 3) })
  end)

  it("stops if the program is edited between two runs", function()
    local folder <close> = support.folder()
    local program = harness.script(folder, "sim", 'echo "$1"; echo "# edited" >>"$0"')
    support.fails(function()
      nf.sweep { over = { x = { 1, 2 } }, run = nf.command { program, "{x}" },
        study = folder:file("s.study"), jobs = 1 }
    end, "sim changed while the study was running")
    assert.same({ ok = 1, pending = 1 }, nf.study(folder:file("s.study")).statuses)
  end)

  it("leaves alone a file that is not a study of this format", function()
    local folder <close> = support.folder()
    local function sweep(name) nf.sweep { over = { x = 1 }, run = function() return 1 end,
      study = folder:file(name) } end
    folder:write("table.csv", "x,y\n1,2\n")
    support.fails(function() sweep("table.csv") end, "table.csv", "not a database")
    assert.equal("x,y\n1,2\n", folder:read("table.csv"))
    folder:write("other.db", "")
    harness.query(folder:file("other.db"), "CREATE TABLE mine (a)")
    support.fails(function() sweep("other.db") end, "is not a study")
    sweep("s.study")
    harness.query(folder:file("s.study"), "PRAGMA user_version = 99")
    support.fails(function() sweep("s.study") end, "has format 99")
    support.fails(function() nf.study(folder:file("absent")) end, "nf.study", "No such file")
  end)
end)
