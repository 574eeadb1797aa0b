local nf = require "nearfield"
local parameters = require "nearfield.recipe.parameters"
local support = require "support"

local function read(declared, ...)
  local outer = _G.arg
  local _ <close> = setmetatable({}, { __close = function() _G.arg = outer end })
  _G.arg = { [0] = "some/recipe.lua", ... }
  return setmetatable(nf.parameters(declared), nil)
end

local RECIPE = [[
  local p = require("nearfield").parameters {
    "Counts pockets.",
    r = { default = 1.5, above = 0, help = "radius" },
    sizes = { 10, 20 },
    plot = true,
    input = { type = "file", position = 1, help = "points" },
  }
  leaked = true
  if p.input == "show" then print(p.r * 2 == 0.5, #p.sizes, require("nearfield").threads()) end
  return { area = p.r ^ 2 }, p.sizes]]

describe("nf.parameters", function()
  local declared = {
    r = 1.5, k = 5, name = "x", quick = false, plot = true, sizes = { 1, 2 }, min_size = 1,
    tags = { items = "string" }, out = { type = "file" }, input = { type = "file", position = 1 },
  }

  it("gives the defaults", function()
    assert.same({ r = 1.5, k = 5, name = "x", quick = false, plot = true, sizes = { 1, 2 }, min_size = 1 },
      read(declared))
  end)

  it("reads every type", function()
    local p = read(declared, "--r", "-2", "--k=1e3", "--name", "007", "--quick", "in.csv", "--no-plot",
      "--sizes", "3", "--min_size", "4", "--tags", "1,b", "--out=a=b,c")
    assert.same({
      r = -2, k = 1000, name = "007", quick = true, plot = false, sizes = { 3 }, min_size = 4,
      tags = { "1", "b" }, out = "a=b,c", input = "in.csv",
    }, p)
    assert.same({ "float", "integer" }, { math.type(p.r), math.type(p.k) })
  end)

  it("sets a switch either way", function()
    local p = read(declared, "--quick=true", "--plot=false")
    assert.same({ true, false }, { p.quick, p.plot })
  end)

  it("passes numbers and text exactly", function()
    support.property(100, function()
      local r, k = (math.random() - 0.5) * 10.0 ^ math.random(-300, 300), math.random(0)
      local name = string.char(math.random(1, 255), math.random(1, 255)) .. " '$(x)\" %s,"
      local p = read(declared, "--r", ("%.17g"):format(r), "--k", tostring(k), "--name=" .. name)
      assert.same({ r, k, name }, { p.r, p.k, p.name })
    end)
  end)

  it("names what is wrong on the command line", function()
    for message, words in pairs {
      ["recipe.lua: --k must be a whole number, not 2.5"] = { "--k", "2.5" },
      ['--r must be a finite number, not "1,5"'] = { "--r", "1,5" },
      ["--r must be a finite number, not inf"] = { "--r", "1e999" },
      ['--sizes item 2 must be a whole number, not ""'] = { "--sizes", "1,,2" },
      ['did you mean "--sizes"?'] = { "--size", "1" },
      ["requires an argument"] = { "--name", "--quick" },
      ["too many arguments"] = { "a", "b" },
    } do
      support.fails(function() read(declared, table.unpack(words)) end, message)
    end
    support.fails(function() read { a = { type = "number", required = true } } end, "missing option '--a'")
    support.fails(function() read { a = { type = "file", position = 1, required = true } } end, "missing")
  end)

  it("names what is wrong in the declaration", function()
    for message, wrong in pairs {
      ['did you mean "default"?'] = { a = { defualt = 1 } },
      ["a: give it a default or a type"] = { a = { help = "?" } },
      ["a must be at least 2, not 1"] = { a = { default = 1, min = 2 } },
      ["a must be text, not 1"] = { a = { default = 1, type = "string" } },
      ['"help" cannot be the name'] = { help = 1 },
      ["no parameter has position 1"] = { a = { default = 1, position = 2 } },
      ["two parameters"] = { a = { default = 1, position = 1 }, b = { default = 1, position = 1 } },
      ["cannot be required and have a default"] = { a = { default = 1, required = true } },
    } do
      support.fails(function() read(wrong) end, "parameters_spec.lua:", message)
    end
  end)
end)

describe("a recipe with parameters", function()
  local folder, path
  setup(function()
    folder = support.folder()
    path = folder:write("pockets.lua", RECIPE)
  end)
  teardown(function() folder:remove() end)

  it("has its own help", function()
    local ran = support.run { path, "--help" }
    assert.equal(0, ran.status)
    for _, part in ipairs {
      "Usage: pockets.lua [INPUT] [options]", "Counts pockets.", "radius (default: 1.5)", "(default: 10,20)",
      "--no-plot", "--threads N",
    } do
      support.contains(ran.stdout, part)
    end
  end)

  it("exits with status 2 on a wrong value", function()
    assert.same({ status = 2, stdout = "", stderr = "pockets.lua: --r must be above 0, not 0\n" },
      support.run { path, "--r", "0" })
  end)

  it("runs alike in the stock interpreter", function()
    for _, run in ipairs { support.run, support.stock_lua } do
      assert.equal("true\t2\t3\n", run({ path, "show", "--r", "0.25", "--threads", "3" }).stdout)
    end
  end)

  it("runs alike under a decimal-comma locale", function()
    support.execute { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", folder:file("de_DE") }
    local how = { env = { LOCPATH = folder.path, LC_ALL = "de_DE" } }
    assert.equal("0,5\n", support.run({ "-e", 'os.setlocale("") print(0.5)' }, how).stdout)
    for _, words in ipairs {
      { path, "show", "--r", "0.25", "--threads", "1" }, { path, "--r", "0,25" }, { path, "--help" },
      { "-e", "print(nf.array { 0.5, 1.25 })" },
    } do
      assert.same(support.run(words), support.run(words, how))
    end
  end)

  it("is inspected without running past its declaration", function()
    local found = parameters.inspect(folder:write("stops.lua", RECIPE:gsub("leaked = true", "error()")))
    assert.equal("Counts pockets.", found.description)
    local r = found.options[3]
    assert.same({ "r", "number", 1.5 }, { r[1], r[2], r.default })
    assert.is_nil(parameters.inspect(folder:write("none.lua", "return 1")))
  end)

  it("is run with given values, and returns its outputs", function()
    assert.same({ { area = 9 }, { 10, 20 } }, { parameters.run(path, { r = 3 }) })
    assert.is_nil(rawget(_G, "leaked"))
    support.fails(function() parameters.run(path, { r = -1 }) end, "r must be above 0")
    support.fails(function() parameters.run(path, { size = {} }) end, 'did you mean "sizes"?')
    support.fails(function() parameters.run(folder:write("none.lua", ""), { r = 1 }) end, "does not call")
    assert.same({ a = 2 }, read({ a = 1 }, "--a", "2"))
  end)

  it("cannot read a name that it did not declare", function()
    local typo = folder:write("typo.lua", 'return require("nearfield").parameters { theta = 1 }.thetta')
    support.fails(function() parameters.run(typo, {}) end, "typo.lua:1:", 'did you mean "theta"?')
  end)
end)
