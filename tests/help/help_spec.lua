local catalog = require "nearfield.help.catalog"
local nf = require "nearfield"
local options = require "nearfield.options"
local pages = require "nearfield.help.pages"
local support = require "support"
local topics = require "nearfield.help.topics"

local function flat(text)
  return (text:gsub("%s+", " "))
end

describe("the help", function()
  it("covers all that nf holds", function()
    local listed = {}
    for _, entry in ipairs(catalog.entries) do
      assert.is_nil(listed[entry.name], entry.name .. " names two things")
      listed[entry.name] = true
    end
    for name in pairs(nf) do assert.is_true(listed["nf." .. name], name) end
  end)

  it("covers the methods that arrays get from C", function()
    for name in pairs(require("nearfield.native.base").methods) do
      assert.equal(1, #topics.by_name("array:" .. name), name)
    end
  end)

  it("says what each public name does, and where its options are", function()
    local silent = {}
    for _, entry in ipairs(catalog.entries) do
      if entry.declaration.text == "" then silent[#silent + 1] = entry.name .. " has no doc comment" end
      for i, parameter in ipairs(entry.declaration.parameters) do
        local is_bare = pages.parameter_name(entry, i) == "options" and parameter.type .. parameter.text == "table"
        if is_bare and not entry.schemas[1] then silent[#silent + 1] = entry.name .. " has no schema of that name" end
      end
    end
    assert.same({}, silent)
  end)

  it("shows every option of every schema, with its default", function()
    for who, schema in pairs(options.schemas) do
      local text = flat(topics.text(who:match("%S+")))
      for _, option in ipairs(schema.options) do
        local default = type(option.default) == "string" and ('"%s"'):format(option.default) or option.default
        support.contains(text, flat(option.help))
        support.contains(text, default ~= nil and type(default) ~= "table" and ("%s = %s"):format(option[1], default)
          or option[1])
      end
    end
  end)

  it("finds a function, a method or a result by its value or its name", function()
    local model = nf.krige({ 1, 2, 3 }, { 1, 4, 9 })
    for topic, start in pairs {
      [nf.krige] = "nf.krige(x, y, [options])", krige = "nf.krige(", ["nf.krige"] = "nf.krige(",
      knn = "nf.knn(points, [options])", ["near.k"] = "nf.near.k(", [nf.near] = "nf.near\n",
      [nf.shape.curve] = "nf.shape.curve\n",
      [model.predict] = "model:predict(", ["model.predict"] = "model:predict(", [model] = "model\n",
      [nf.zeros(1).sqrt] = "array:sqrt()", [nf.zeros(1)] = "array\n", [nf.plot.vline] = "nf.plot.vline(",
    } do
      assert.equal(start, topics.text(topic):sub(1, #start))
    end
    support.contains(topics.text("predict"), "classifier:predict(")
    support.contains(topics.text("predict"), "model:predict(")
    support.contains(topics.text(nil), "twosample")
  end)

  it("refuses what it does not know", function()
    support.fails(function() nf.help("krieg") end, 'did you mean "krige"?')
    support.fails(function() nf.help(print) end, "no help on a function")
    assert.equal(2, support.run({ "help", "nonsense" }).status)
  end)

  it("is the same from the command line, from typed code and in the stock interpreter", function()
    local text = topics.text(nf.krige) .. "\n"
    local command = support.run({ "help", "krige" }).stdout
    assert.equal(support.run({ "krige", "--help" }).stdout .. "\n" .. text, command)
    assert.equal(text, support.run({ "-e", "help(nf.krige)" }).stdout)
    assert.equal(text, support.run({}, { stdin = "help(nf.krige)" }).stdout)
    assert.equal(text, support.stock_lua({ "-e", 'require("nearfield").help "krige"' }).stdout)
  end)

  for _, page in ipairs { "api.md", "commands.md" } do
    it("is what docs/" .. page .. " holds", function()
      local made = support.run { "packaging/generate.lua", page }
      assert.equal(0, made.status, made.stderr)
      assert(made.stdout == support.read("docs/" .. page), "it is out of date: run scripts/reference")
    end)
  end
end)
