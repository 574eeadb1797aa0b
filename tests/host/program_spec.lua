local nf = require "nearfield"
local support = require "support"

local function run_recipe(source, ...)
  local folder <close> = support.folder()
  folder:write("recipe.lua", source)
  return support.run({ "recipe.lua", ... }, { folder = folder })
end

local function refuses(arguments, message, how)
  local ran = support.run(arguments, how)
  assert.same({ 2, "" }, { ran.status, ran.stdout })
  support.contains(ran.stderr, message)
end

describe("the program", function()
  it("hands a script its arguments untouched", function()
    local ran = run_recipe("print(arg[0], #arg, ...)", "--help", "it's $(two) words", "")
    assert.same({ status = 0, stdout = "recipe.lua\t3\t--help\tit's $(two) words\t\n", stderr = "" }, ran)
  end)

  it("runs -e with nf loaded", function()
    assert.equal("3.0\tx\n", support.run({ "-e", "print(nf.array{ 1.5, 1.5 }:sum(), ...)", "x" }).stdout)
  end)

  it("runs a piped script", function()
    assert.equal("7\n", support.run({}, { stdin = "print(3 + 4)" }).stdout)
    assert.equal("a\n", support.run({ "-", "a" }, { stdin = "print(...)" }).stdout)
  end)

  it("runs a recipe saved with a byte-order mark, a #! line and CRLF", function()
    assert.equal("1\n", run_recipe("\u{FEFF}#!/usr/bin/env nearfield\r\nprint(1)\r\n").stdout)
  end)

  it("does not take what a recipe returns as its status", function()
    assert.equal(0, run_recipe("return 3").status)
  end)

  it("reports its version, vector level, threads and BLAS", function()
    local text = support.run({ "--threads", "3", "--version" }).stdout
    for _, part in ipairs { nf.version, nf.vector_level(), "threads: 3", nf.blas() } do
      support.contains(text, part)
    end
  end)

  it("takes the thread count from --threads before OMP_NUM_THREADS", function()
    local how = { env = { OMP_NUM_THREADS = "5" } }
    assert.equal("5\n", support.run({ "-e", "print(nf.threads())" }, how).stdout)
    assert.equal("1\n", support.run({ "--threads=1", "-e", "print(nf.threads())" }, how).stdout)
  end)

  it("refuses a wrong command line with status 2", function()
    refuses({ "--verison" }, 'did you mean "--version"?')
    refuses({ "--threads", "0" }, "at least 1")
    refuses({ "--threads" }, "at least 1")
    refuses({ "-e" }, "needs Lua code")
    refuses({ "nonsense" }, "see nearfield --help")
    refuses({ "tests/" }, "Is a directory")
  end)

  it("suggests the recipe that was meant", function()
    local folder <close> = support.folder()
    folder:write("pockets.lua", "")
    refuses({ folder:file("pokets.lua") }, ('did you mean "%s"?'):format(folder:file("pockets.lua")))
    refuses({ "pockets" }, 'did you mean "pockets.lua"?', { folder = folder })
  end)

  it("fails when its output cannot be written", function()
    local ran = support.execute { "sh", "-c", '"$0" -e "print(1)" >/dev/full', support.program }
    assert.equal(1, ran.status)
    support.contains(ran.stderr, "could not write")
  end)

  it("finds its modules through a link, from any folder", function()
    local folder <close> = support.folder()
    support.execute { "ln", "-s", support.program, folder:file("nf") }
    local ran = support.execute({ "./nf", "-e", "print(#nf.zeros(4))" }, { folder = folder })
    assert.equal("4\n", ran.stdout)
  end)

  it("loads no BLAS, argument parser or line editor for plain Lua", function()
    local ran = run_recipe 'print(package.loaded.argparse) print(io.open("/proc/self/maps"):read("a"))'
    assert.matches("^nil\n.*base%.so", ran.stdout)
    assert.is_nil(ran.stdout:match("libedit") or ran.stdout:match("blas"))
  end)

  it("is not needed by the module, which gives the same numbers in the stock interpreter", function()
    local code = 'print(("%a"):format(require("nearfield").random(3):normal(1000):sum()))'
    local stock = support.stock_lua { "-e", code }
    assert.equal(0, stock.status, stock.stderr)
    assert.equal(support.run({ "-e", code }).stdout, stock.stdout)
  end)
end)

describe("an error", function()
  it("in the library names the user's lines alone", function()
    local ran = run_recipe('local nf = require "nearfield"\nlocal function f()\nnf.array("x")\nend\nf()')
    assert.equal(1, ran.status)
    assert.matches("^nearfield: recipe.lua:3: nf.array: [^\n]*\n  called from recipe.lua:5\n$", ran.stderr)
  end)

  for source, message in pairs {
    ["\nlocal x = = 1"] = "recipe.lua:2: unexpected symbol near '='",
    ["\nerror('plain', 0)"] = "recipe.lua:2: plain",
    ["\nerror {}"] = "recipe.lua:2: a table was raised as an error",
    ["local function f() error('blamed', 2) end\nf()"] = "recipe.lua:2: blamed",
  } do
    it("reads " .. message, function()
      assert.same({ status = 1, stdout = "", stderr = "nearfield: " .. message .. "\n" }, run_recipe(source))
    end)
  end

  it("from endless recursion stays short", function()
    local ran = run_recipe("local function f() return 1 + f() end f()")
    assert.equal(1, ran.status)
    support.contains(ran.stderr, "stack overflow")
    assert.is_true(#ran.stderr < 1000)
  end)

  it("still closes and collects", function()
    local ran = run_recipe [[
      kept = setmetatable({}, { __gc = function() print "collected" end })
      local _ <close> = setmetatable({}, { __close = function() print "closed" end })
      error "stop"]]
    assert.same({ 1, "closed\ncollected\n" }, { ran.status, ran.stdout })
  end)
end)
