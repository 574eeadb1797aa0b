local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

describe("JSON", function()
  it("encodes values, arrays and frames", function()
    assert.equal('{"a":[[1.0,null]],"b":[],"c":"\\"é\\n","f":{"x":[1],"t":["u"]},"n":[2,2.0,null,null,false]}',
      json.encode { n = { 2, 2.0, 1 / 0, json.null, false }, a = nf.array { { 1, 0 / 0 } }, b = {}, c = '"é\n',
        f = nf.frame({ x = { 1 }, t = { "u" } }, { "x" }) })
    assert.equal('{\n  "a": [\n    [1, 2]\n  ]\n}', json.encode({ a = { { 1, 2 } } }, { indent = true }))
  end)

  it("decodes what it encodes", function()
    local value = { text = "a\0b\\\u{1F600}", list = { math.mininteger, 0.1 + 0.2, { deep = true } } }
    assert.same(value, (json.decode(json.encode(value))))
    assert.equal("float", math.type((json.decode "2.0")))
    support.close({ 1, 0 / 0 }, (json.decode "[1, null]"))
    assert.same({}, (json.decode '{"a": null}'))
  end)

  it("refuses what it would lose", function()
    local cycle = {}
    cycle[1] = cycle
    support.fails(function() json.encode(cycle) end, "holds itself")
    support.fails(function() json.encode { 1, a = 2 } end, "only text keys")
    support.fails(function() json.encode({ print }, { who = "model:save" }) end, "model:save", "a function")
    support.fails(function() json.encode "\xFF" end, "UTF-8")
    support.fails(function() json.decode('{"a": [1,', { file = "m.json" }) end, "m.json", "line 1", "cut off")
    support.fails(function() json.decode(("["):rep(100000)) end, "not valid JSON")
  end)

  it("holds tables", function()
    local folder <close> = support.folder()
    local frame = nf.read(folder:write("a.json", '[{"y": 1, "x": "a", "z": null}, {"y": null, "x": "b"}]'))
    assert.same({ "y", "x" }, frame:names())
    support.close({ 1, 0 / 0 }, frame:column "y")
    assert.same({ { 1, 2 } }, nf.read(folder:write("a.json", "[[1, 2]]")):totable())
    assert.same({ { a = 1 } }, nf.read(folder:write("a.json", '{"a": 1}')):totable())
    support.fails(function() nf.read(folder:write("a.json", '{"a": 1, "b": [1, 2]}')) end, "a.json", "not a table")
  end)
end)
