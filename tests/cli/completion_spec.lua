local complete = require "nearfield.cli.complete"
local literal = require "nearfield.cli.literal"
local names = require "nearfield.cli.names"
local nf = require "nearfield"
local support = require "support"

describe("completion in a shell", function()
  for line, words in pairs {
    ["nearfield comp"] = { "compare" },
    ["nearfield --threads 2 kri"] = { "krige" },
    ["nearfield --v"] = { "--version" },
    ["nearfield exa"] = { "examples/" },
    ["nearfield compare a b --perm"] = { "--permutations" },
    ["nearfield compare --no-reg"] = { "--no-regions" },
    ["nearfield krige a --kernel mat"] = { "matern32", "matern52" },
    ["nearfield new --threads 1 s"] = { "sample", "sweep" },
    ["nearfield help model:pre"] = { "model:predict" },
    ["nearfield new sweep "] = {},
    ["nearfield compare --plot "] = {},
    ["nearfield recipe.lua --"] = {},
  } do
    it("of " .. line, function() assert.same(words, complete(line)) end)
  end

  it("gives bash only the part after a colon", function()
    local ran = support.execute { "bash", "-c", [[
      source packaging/completion.bash
      COMP_LINE="nearfield help model:pre" COMP_POINT=24 _nearfield "$0" pre && echo "${COMPREPLY[@]}"
    ]], support.program }
    assert.equal("predict\n", ran.stdout)
  end)
end)

describe("completion at the prompt", function()
  setup(function()
    rawset(_G, "typed", { nf = nf, model = nf.krige({ 1, 2, 3 }, { 1, 4, 9 }), text = "", v = nf.zeros(1) })
  end)
  teardown(function() rawset(_G, "typed", nil) end)

  for line, words in pairs {
    ["x = pri"] = { "print" },
    ["typed.nf.kri"] = { "krige" },
    ["typed.nf.near.del"] = { "delaunay" },
    ["typed.model:pre"] = { "predict" },
    ["typed.model.leng"] = { "lengths" },
    ["typed.v:cums"] = { "cumsum" },
    ["typed.text:upp"] = { "upper" },
    ["typed.nf.krige(f(x), { 1, 2 }, { lengths = { 1 }, nug"] = { "nugget" },
    ["typed.nf.sweep { ov"] = { "over" },
    ["typed.model:predict(q, { va"] = { "variance" },
    ['print("a", "docs/rec'] = { "recipes.md" },
    ["'a' .. tostr"] = { "tostring" },
    ["missing.name.x"] = {},
    ["f().pri"] = {},
  } do
    it("of " .. line, function() assert.same(words, (names.complete(line))) end)
  end
end)

describe("a table at the prompt", function()
  it("shows its items, then its keys in order", function()
    assert.equal('{ 1.5, "a\\n", ["a b"] = {}, k = true }', literal { 1.5, "a\n", k = true, ["a b"] = {} })
  end)

  it("is cut short where it is long, or holds itself", function()
    local loop = {}
    loop.next = loop
    assert.equal("{ next = { next = { next = { … } } } }", literal(loop))
    assert.matches("^{ 1, 2, .* 20, …, 981, .* 1000 }$", literal(nf.sequence(1000):totable()))
  end)
end)
