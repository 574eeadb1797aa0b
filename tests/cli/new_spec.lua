local support = require "support"

describe("nearfield new", function()
  for kind, says in pairs {
    compare = "excess", sweep = "amplitude", sample = "minimum", hierarchy = "islands, and 1 with a lower sea",
  } do
    it(kind .. " writes a recipe that runs and draws", function()
      local folder <close> = support.folder()
      support.contains(support.run({ "new", kind }, { folder = folder }).stdout, "nearfield " .. kind .. ".lua")
      local ran = support.run({ kind .. ".lua" }, { folder = folder })
      assert.equal(0, ran.status, ran.stderr)
      support.contains(ran.stdout, says)
      assert.is_true(folder:exists(kind .. ".png"))
    end)
  end

  it("takes a file's name, or - for standard output, and replaces nothing", function()
    local folder <close> = support.folder()
    support.run { "new", "sweep", folder:file("my sweep.lua") }
    assert.equal(support.run({ "new", "sweep", "-" }).stdout, folder:read("my sweep.lua"))
    local ran = support.run { "new", "sweep", folder:write("mine.lua", "precious") }
    assert.same({ 1, "precious" }, { ran.status, folder:read("mine.lua") })
    support.contains(ran.stderr, "File exists")
  end)

  it("suggests the kind that was meant", function()
    support.contains(support.run({ "new", "swep" }).stderr, 'did you mean "sweep"?')
  end)
end)
