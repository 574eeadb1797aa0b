local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

--- The sum of a sweep's values, and its notes.
local function total(folder, run, more)
  local printed, notes = harness.run(folder, ([[io.write(nf.sweep { over = { x = { 1, 2 } }, study = "s.study",
    jobs = 1, run = %s, %s }:column("value"):sum())]]):format(run, more or ""))
  return tonumber(printed), notes
end

describe("the files that a study depends on", function()
  for way, run in pairs {
    ["a wrapper script"] = 'nf.command { "./wrapper" }',
    ["the script of sh -c"] = [[nf.command { "sh", "-c", 'sh "{here}/lib/sim.sh"' }]],
    ["a template"] = [[nf.command { "sh", "job", templates = { job = { text = "sh {here}/lib/sim.sh" } } }]],
    ["a variable"] = [[nf.command { "sh", "-c", 'cat "$DATA"', env = { DATA = "{here}/lib/gain.dat" } }]],
    ["a function's shell command"] = 'function(p) return io.popen("sh lib/sim.sh " .. p.x):read("n") end',
    ["a table of paths"] = [[(function(paths) return function(p) return io.open(paths[p.x]):read("n") end end)
      { "lib/gain.dat", "lib/gain.dat" }]],
    ["a recipe that finds its own folder"] = 'nf.recipe("lib/r.lua")',
  } do
    it("are found through " .. way, function()
      local folder <close> = support.folder()
      support.execute { "mkdir", folder:file("lib") }
      folder:write("lib/gain.dat", "1")
      folder:write("notes.txt", "")
      folder:write("lib/sim.sh", 'cat "$(dirname "$0")/gain.dat"')
      folder:write("lib/r.lua", [[require("nearfield").parameters { x = 0 }
        return io.open(arg[0]:match("(.*)/") .. "/gain.dat"):read("n")]])
      harness.script(folder, "wrapper", '# see notes.txt\necho >>"$HERE/notes.txt"; sh "$HERE/lib/sim.sh"')
      assert.equal(2, (total(folder, run)))
      folder:write("notes.txt", "new")
      assert.equal("", select(2, total(folder, run)))
      folder:write("lib/gain.dat", "5")
      local sum, notes = total(folder, run)
      assert.equal(10, sum)
      support.contains(notes, "lib/gain.dat changed")
    end)
  end

  it("include the modules that a Python script imports", function()
    local folder <close> = support.folder()
    support.execute { "mkdir", folder:file("physics") }
    for _, name in ipairs { "model.py", "physics/drag.py", "unused.py" } do folder:write(name, "import sys") end
    local named = require("nearfield.study.mentions").new()
    named:follow(folder:write("sim.py", "import os, model as m\ndef f():\n  from physics import drag\nunused = 1"))
    assert.same({ [folder:file("model.py")] = "guess", [folder:file("physics/drag.py")] = "guess" }, named.roles)
  end)

  for kind, run in pairs {
    ["function"] = [[function(p)
      if p.x == 2 then os.execute("./edit") end
      return io.open("data.txt"):read("n") end]],
    command = [[nf.command { "sh", "-c", '[ {x} != 2 ] || "$0"; tail -n 1 "$1"', "./edit", "data.txt" }]],
  } do
    it("stop the sweep of a " .. kind .. " if one is edited, and are never taken for its log", function()
      local folder <close> = support.folder()
      folder:write("data.txt", "1")
      harness.script(folder, "edit", 'cd "$HERE"; [ -e once ] || echo 0 >>data.txt; touch once')
      local code = ([[io.write(nf.sweep { over = { x = { 1, 2, 3, 4 } }, study = "s.study", jobs = 1,
        run = %s }:column("value"):sum())]]):format(run)
      local ended = support.run({ "-e", code }, { folder = folder })
      support.contains(ended.stderr, "data.txt changed while the study was running")
      assert.same({ ok = 2, pending = 2 }, nf.study(folder:file("s.study")).statuses)
      assert.equal(40, tonumber((harness.run(folder, code))))
    end)
  end

  it("leave out what the recipe writes after the sweep, though a table of settings names it", function()
    local folder <close> = support.folder()
    folder:write("runs.png", "from before")
    local run = [[(function(settings) return function() return next(settings) and 1 end end)
      { table = "runs.csv", picture = "runs.png" }]]
    total(folder, run)
    folder:write("runs.csv", "new")
    folder:write("runs.png", "new")
    assert.same({ 2, "" }, { total(folder, run) })
  end)

  it("leave out what the user says to ignore, also after the runs", function()
    local folder <close> = support.folder()
    local run = 'function() return io.open("notes.txt"):read("n") end'
    folder:write("notes.txt", "1")
    total(folder, run)
    folder:write("notes.txt", "2")
    assert.equal(2, (total(folder, run, 'ignore = "notes.txt"')))
  end)

  it("leave out the study itself, and hold when their folder is copied", function()
    local folder <close> = support.folder()
    local copy <close> = support.folder()
    folder:write("sim.sh", 'cat "$(dirname "$0")/gain.dat"')
    folder:write("gain.dat", "3")
    local run = 'nf.command { "sh", "sim.sh", inputs = "." }'
    assert.equal(6, (total(folder, run)))
    support.execute { "cp", "-r", folder.path .. "/.", copy.path }
    assert.same({ 6, "" }, { total(copy, run) })
    assert.equal(2, #nf.study(copy:file("s.study")):runs { all = true })
  end)
end)
