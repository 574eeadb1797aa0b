local nf = require "nearfield"
local support = require "support"

describe("nothing is lost", function()
  local folder
  local function run(line)
    local words = {}
    for word in line:gmatch("%S+") do words[#words + 1] = word end
    return support.run(words, { folder = folder })
  end
  setup(function()
    folder = support.folder()
    for seed, name in ipairs { "b.csv", "t.csv", "data.json", "data.svg", "data.html" } do
      nf.write(folder:file(name), nf.frame(nf.random(seed):normal(12, 2)):rename { "x", "y" },
        { format = name:match("json$") or "csv" })
    end
    folder:write("r.lua", 'return require("nearfield").parameters { x = 1, data = "b.csv" }.x')
    support.execute({ "ln", "-s", "t.csv", "link.csv" }, { folder = folder })
    assert.equal(0, run("sweep r.lua --x 1,2 --study s.study").status)
  end)
  teardown(function() folder:remove() end)

  for line, kept in pairs {
    ["compare b.csv t.csv --scored ./t.csv"] = "t.csv",
    ["compare b.csv t.csv --scored link.csv"] = "t.csv",
    ["compare b.csv data.svg --plot data.svg"] = "data.svg",
    ["compare data.html t.csv --report data.html"] = "data.html",
    ["compare b.csv t.csv --scored s.study"] = "s.study",
    ["krige data.json --y y --save data.json"] = "data.json",
    ["krige b.csv --y y --at t.csv --out t.csv"] = "t.csv",
    ["sweep r.lua --x 1,2 --out b.csv"] = "b.csv",
    ["sweep r.lua --data b.csv,t.csv --out t.csv"] = "t.csv",
    ["export s.study s.study"] = "s.study",
  } do
    it("by " .. line, function()
      local before = folder:read(kept)
      assert.not_equal(0, run(line).status)
      assert.is_true(before == folder:read(kept))
    end)
  end

  it("to a command that finds out late that it cannot write", function()
    support.contains(run("sweep r.lua --x 1,2 --study new --out ./new").stderr, "given as both")
    support.contains(run("krige b.csv --y y --grid 3 --out new --save new").stderr, "given as both")
    support.contains(run("sweep r.lua --x 1,2 --study new --out nowhere/runs.csv").stderr, "no such folder")
    assert.is_false(folder:exists("new"))
  end)

  it("by a function that is given a study's path", function()
    support.fails(function() nf.write(folder:file("s.study"), { 1 }) end, "nf.write", "it is a study")
    assert.equal(2, nf.study(folder:file("s.study")).ok)
  end)

  it("when a write fails half way", function()
    local before = folder:read("b.csv")
    local ran = support.execute({ "sh", "-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh", support.program, "-e",
      'local nf = require "nearfield"; nf.write("b.csv", nf.sequence(100000))' }, { folder = folder })
    support.contains(ran.stderr, "cannot write b.csv")
    assert.equal(before, folder:read("b.csv"))
    assert.same({}, support.list(folder.path, "%.part$"))
  end)

  it("to runs that end just as their time does", function()
    local runs = nf.sweep { over = { x = nf.integers(1, 20) }, run = function() return 1 end, timeout = 1e-9 }
    assert.equal(20, #runs:where { status = "timeout" })
  end)

  it("to a table that needs the reading flags", function()
    folder:write("comma.csv", "x;y\n1,000;2,000\n2,000;4,000\n3,000;6,000\n")
    support.contains(run("krige comma.csv --y y --decimal , --grid 2").stdout, "\n3.0,6.0")
    local lines = folder:write("lines.jsonl", '{"x": 1}\n{"x": 2}\n')
    support.fails(function() nf.read(lines) end, "JSON Lines")
  end)
end)
