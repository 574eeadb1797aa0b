local console = require "nearfield.cli.console"
local dispatch = require "nearfield.cli.dispatch"
local options = require "nearfield.options"
local support = require "support"

local command = {
  summary = "a command for the specs",
  arguments = { { "input", "string", help = "a file" }, { "output", "string", required = false, help = "" } },
  flags = { { "json", "boolean", help = "" }, { "noise", "number", default = 0.5, help = "" } },
  schema = options.schema("spec command", {
    { "k", "integer", default = 5, min = 1, help = "" },
    { "min_size", "integer", help = "" },
    { "columns", "list|string", help = "" },
    { "period", "number|list", help = "" },
    { "scale", "string|list", choices = { "standard", "none" }, help = "" },
    { "noise", "noise", help = "" },
    { "callback", "function", help = "" },
  }),
  run = function(...) return { ... } end,
}
options.schemas["spec command"] = nil

local function run(...)
  return dispatch.run("demo", command, { ... })
end

describe("a command", function()
  it("gets its own values with defaults, and only the typed options of its schema", function()
    assert.same({ { input = "a", noise = 0.5 }, {} }, run("a"))
    assert.same({ { input = "a", output = "b", json = true, noise = 2 }, { k = 3, min_size = 4 } },
      run("--json", "a", "--k=3", "b", "--noise", "2", "--min-size", "4"))
  end)

  it("reads each word as the kind that it fits", function()
    assert.same({ columns = { "pt", 2 }, period = 6.5, scale = "none" },
      run("a", "--columns", "pt, 2", "--period", "6.5", "--scale", "none")[2])
    assert.same({ columns = "pt", period = { -1, 2 }, scale = { 3 } },
      run("a", "--columns", "pt", "--period", "-1,2", "--scale", "3")[2])
  end)

  it("gathers the words of a last argument that takes many", function()
    local gathering = { summary = "", arguments = { { "first", "string" }, { "rest", "string", many = true } },
      run = command.run }
    assert.same({ first = "a", rest = { "b,c", "7" } }, dispatch.run("demo", gathering, { "a", "b,c", "7" })[1])
  end)

  it("takes an argument that looks like a flag after --", function()
    assert.equal("--k", run("--", "--k")[1].input)
  end)

  it("refuses a wrong command line", function()
    for message, words in pairs {
      ["nearfield demo: missing argument 'INPUT'"] = {},
      ["nearfield demo: --k must be at least 1, not 0"] = { "a", "--k", "0" },
      ['did you mean "none"?'] = { "a", "--scale", "non" },
      ["unknown option --callback"] = { "a", "--callback", "f" },
      ["--json must be true or false"] = { "a", "--json=yes" },
    } do
      assert.is_true(console.is_usage_error(support.fails(function() run(table.unpack(words)) end, message)))
    end
  end)

  for _, name in ipairs(dispatch.names()) do
    it(name .. " is listed, has help and is suggested", function()
      local summary = dispatch.find(name).summary
      support.contains(support.run({ "--help" }).stdout, summary)
      support.contains(support.run({ name, "--help" }).stdout, "Usage: nearfield " .. name)
      support.contains(support.run({ name .. "x" }).stderr, ('did you mean "%s"?'):format(name))
    end)
  end
end)
