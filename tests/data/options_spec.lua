local options = require "nearfield.options"
local support = require "support"

describe("a schema", function()
  local schema = options.schema("nf.example", {
    options.SEED,
    { "permutations", "integer", default = 10, min = 1, help = "how many" },
    { "scale", "string|function", default = "standard", choices = { "standard", "none" }, help = "how" },
  })
  options.schemas["nf.example"] = nil

  it("fills in defaults", function()
    assert.same({ seed = 1, permutations = 1000, scale = "standard" }, schema:check { permutations = 1e3 })
  end)

  it("suggests the nearest name", function()
    support.fails(function() schema:check { permutaions = 1 } end, "nf.example", 'did you mean "permutations"?')
    support.fails(function() schema:check { scale = "non" } end, 'did you mean "none"?')
    support.fails(function() schema:check { zzz = 1 } end, "choose from seed, permutations, scale")
  end)

  it("never lets a wrong type become the default", function()
    support.fails(function() schema:check { seed = "1" } end, 'option "seed" must be a whole number, not "1"')
    support.fails(function() schema:check { permutations = 0 } end, "at least 1")
    support.fails(function() schema:check { scale = false } end, "text or a function")
    support.fails(function() schema:check(5) end, "must be a table")
  end)
end)
