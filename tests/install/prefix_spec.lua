local installed = require "install.installed"
local support = require "support"

describe("an installation under a prefix with spaces, since moved,", function()
  local folder, prefix

  setup(function()
    folder = support.folder()
    installed.succeed { "cmake", "--install", support.prefix, "--prefix", folder:file("first place") }
    assert(os.rename(folder:file("first place"), folder:file("it's moved")))
    prefix = installed.succeed({ "realpath", folder:file("it's moved") }):match("[^\n]+")
  end)
  teardown(function() folder:remove() end)

  it("runs the examples, and loads in the stock interpreter", function()
    installed.check(prefix, prefix .. "/share/nearfield/examples", installed.paths(prefix))
    support.contains(installed.succeed { prefix .. "/bin/nearfield", "--help" }, prefix .. "/share/nearfield/examples")
  end)

  it("has no link to the checkout, and does not name its modules", function()
    assert.equal("", installed.succeed { "find", prefix, "-type", "l" })
    local naming = support.execute { "grep", "-rlF", "-e", support.prefix, "-e", support.root .. "/lua", prefix }
    assert.same({ 1, "" }, { naming.status, naming.stdout })
  end)

  it("has completion, and a man page with every command", function()
    support.contains(support.read(prefix .. "/share/bash-completion/completions/nearfield"), "--complete")
    support.contains(support.read(prefix .. "/share/zsh/vendor-completions/_nearfield"), "--complete")
    local manual = support.read(prefix .. "/share/man/man1/nearfield.1")
    for _, name in ipairs(require("nearfield.cli.dispatch").names()) do
      support.contains(manual, ".SS \\&nearfield " .. name)
    end
    support.contains(manual, "\\-\\-permutations N")
  end)

  it("has annotations that declare every public name", function()
    local declared = dofile(prefix .. "/share/nearfield/annotations/nearfield.lua")
    for name, value in pairs(require "nearfield") do
      if type(value) == "function" then assert.equal("function", type(declared[name]), name) end
    end
    assert.equal("function", type(declared.near.radius))
  end)
end)
