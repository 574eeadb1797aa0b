local nf = require "nearfield"
local samples = require "classify.samples"
local support = require "support"

for _, method in ipairs { "laplace", "hmc" } do
  local function fit(x, labels, given)
    given = given or {}
    given.method = method
    if method == "hmc" then given.draws, given.warmup = 16, 16 end
    return nf.gpclassify(x, labels, given)
  end

  local function notes_of(model) return table.concat(model.notes, "\n") end

  describe("nf.gpclassify by " .. method, function()
    local x, codes = samples.clouds(1, 30, 6)

    it("takes numbers, texts, booleans or a column as labels, and sorts them", function()
      local names = {}
      for i, code in ipairs(codes) do names[i] = ({ "pear", "apple", "fig" })[code] end
      local frame = nf.frame { u = x:column(1), v = x:column(2), fruit = names }
      local model = fit(frame, "fruit")
      assert.same({ "apple", "fig", "pear" }, model.classes)
      assert.same({ "pear", "apple" }, (model:label(nf.frame { V = { 0, 0 }, U = { 0, 6 } })))
      support.close(nf.full(1, 30), model:predict(frame):sum("rows"))
      support.contains(tostring(model), "GP classifier of fruit on 30 rows, 2 inputs")
      assert.same({ -2.5, -1.5, -0.5 }, fit(x, 0.5 - codes).classes)
      local binary = fit(x, codes:eq(1))
      assert.same({ false, true }, binary.classes)
      assert.is_true(binary:predict { { 0, 0 } }:get(1, 2) > 0.8)
      assert.same({ 0, 2 }, { binary:predict({}):shape() })
    end)

    it("keeps a rare class rare far from the data, unless the variance is fixed", function()
      local line, is_rare = nf.linspace(0, 1, 100), (nf.sequence(100) % 20):eq(10)
      assert.is_true(fit(line, is_rare, { lengths = 0.3 }):predict { 50 }:get(1, 2) < 0.3)
      support.close(0.5, fit(line, is_rare, { lengths = 0.3, variance = 4 }):predict { 50 }:get(1, 2), 1e-3)
    end)

    it("gives the same bits on any number of threads, and for a query alone", function()
      local many, labels = samples.clouds(2, method == "hmc" and 50 or 340, 2)
      local function run() return fit(many, labels):predict(nf.stack { many, many + 1 }) end
      assert.is_true(support.with_threads(1, run):equals(support.with_threads(3, run)))
      local model = fit(x, codes)
      support.close(model:predict(x)[7], model:predict(x:slice(7, 7))[1], 1e-6)
    end)

    it("does not care about units or offsets", function()
      local plain, scaled = fit(x, codes), fit(x * { 1e-7, 1e6 } + { 0, 1e9 }, codes)
      support.close(plain:predict(x), scaled:predict(x * { 1e-7, 1e6 } + { 0, 1e9 }), method == "hmc" and 0.15 or 1e-4)
    end)

    it("copes with one class, one row, a constant column and repeated sites", function()
      for _, model in ipairs { fit(x, nf.full(7, 30)), fit({ { 1, 2 } }, { 7 }) } do
        assert.same({ { 1 } }, model:predict { { 5, 5 } }:totable())
        assert.same({ 0, 0 }, model.rho)
        support.contains(notes_of(model), "only one class")
      end
      local flat = fit(nf.beside { x, nf.full(0.1, 30) }, codes)
      assert.equal(0, flat.rho[3])
      support.close(flat:predict { { 0, 0, 0.1 } }, flat:predict { { 0, 0, 50 } }, 1e-6)
      support.contains(notes_of(flat), "constant column x3")
      local trials = fit(nf.zeros(40), nf.sequence(40):gt(30))
      support.close(0.25, trials:predict { 0 }:get(1, 2), 0.06)
      support.contains(notes_of(trials), "repeated trials")
    end)

    it("knows that angles wrap around", function()
      local angles = nf.linspace(0.3, 5, 24)
      local model = fit(angles, angles:lt(2), { period = 2 * math.pi })
      support.close(model:predict { 1 }, model:predict { 1 + 2 * math.pi }, 1e-5)
    end)

    it("takes the parameters as ρ, η and ζ", function()
      local model = fit(x, codes, { rho = { 0.1, 0.3 }, eta = 1.5, zeta = 4 })
      support.close({ 0.1, 0.3, 4 }, { model.rho[1], model.rho[2], model.variance })
    end)

    it("reloads to the same predictions, and names the damage in a file", function()
      local folder <close> = support.folder()
      for _, labels in ipairs { codes, codes:eq(1) } do
        local model = fit(x, labels)
        model:save(folder:file("c.json"))
        local loaded = nf.load(folder:file("c.json"))
        assert.is_true(model:predict(x + 1):equals(loaded:predict(x + 1)))
        assert.equal(tostring(model), tostring(loaded))
      end
      for pattern, spoilt in pairs { ['"codes":%s*%['] = '"codes":[9,', ['"values":%s*%['] = '"values":[-1,' } do
        local path = folder:write("bad.json", (folder:read("c.json"):gsub(pattern, spoilt)))
        support.fails(function() nf.load(path) end, "is damaged")
      end
      local later = folder:write("later.json", (folder:read("c.json"):gsub('"version":%s*1', '"version":2')))
      support.fails(function() nf.load(later) end, "version 2")
    end)

    it("draws itself in one, two and more dimensions", function()
      support.contains(fit(x:column(1), codes):plot():svg(), "probability")
      local model = fit(nf.beside { x, x:column(1) ^ 2 }, codes)
      support.contains(model:plot():svg(), "most probable class")
      if model.posterior then support.contains(model.posterior:plot():svg(), "R-hat") end
    end)
  end)
end

describe("nf.gpclassify", function()
  it("names what is wrong with its input", function()
    local x = { 1, 2, 3 }
    for message, call in pairs {
      ["a label for each of the 3 points; there are 2"] = { x, { 1, 2 } },
      ["the label of row 2 is missing"] = { x, { 1, 0 / 0, 2 } },
      ['that of row 3 is "b"'] = { x, { 1, 2, "b" } },
      ["the labels must be a list, a vector or the name of a column"] = { x },
      ["x is not a frame"] = { x, "class" },
      ["row 2, column 1 of x is missing"] = { { 1, 0 / 0, 3 }, x },
      ['option "draws" belongs to method = "hmc"'] = { x, x, { method = "laplace", draws = 50 } },
      ["takes at most 4000 rows"] = { nf.sequence(4001), nf.sequence(4001) % 2, { method = "hmc" } },
      ["takes at most 10000 rows"] = { nf.sequence(10001), nf.sequence(10001) % 2 },
      ["variance must be from 1e-8 to 1e8"] = { x, x, { variance = 1e30 } },
      ["1001 different labels"] = { nf.sequence(1001), nf.sequence(1001) },
    } do
      support.fails(function() nf.gpclassify(table.unpack(call, 1, 3)) end, "nf.gpclassify", message)
    end
  end)

  it("drops rows with a missing point or label when asked, and their classes with them", function()
    local model = nf.gpclassify({ 1, 2, 0 / 0, 4, 5 }, { "a", "", "c", "b", "b" },
      { missing = "drop", method = "laplace" })
    assert.same({ "a", "b" }, model.classes)
    assert.equal(3, #model)
  end)

  it("stops for Ctrl-C", function()
    local code = [[local nf = require "nearfield"
      local x = nf.random(1):uniform(900, 6)
      nf.gpclassify(x, nf.sequence(900) % 20, { draws = 100000 })]]
    local result = support.execute { "timeout", "--preserve-status", "-k", "20", "-s", "INT", "0.5", support.program,
      "-e", code }
    assert.equal(130, result.status)
  end)
end)
