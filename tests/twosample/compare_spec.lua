local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

describe("nearfield compare", function()
  local folder, random = support.folder(), nf.random(1)
  local function events(n, shift)
    return nf.frame { pt = 40 + 10 * (random:normal(n) + shift), phi = math.pi * (2 * random:uniform(n) - 1),
      w = 1 + random:uniform(n), event = nf.sequence(n) }:with { kind = "mu" }
  end
  local b, t = events(400, 0), events(300, 1)
  nf.write(folder:file("b.csv"), b)
  nf.write(folder:file("t.csv"), t:select { "w", "pt", "kind", "phi", "event" })
  nf.write(folder:file("u.csv"), events(300, 0))
  teardown(function() folder:remove() end)

  local function compare(...)
    return support.run({ "compare", "b.csv", "t.csv", ... }, { folder = folder })
  end

  it("prints the test and its regions, with notes on standard error, and writes rows and a picture", function()
    local run = compare("--scored", "scored.csv", "--plot", "test.svg")
    assert.equal(0, run.status, run.stderr)
    support.contains(run.stdout, "p ≤ 0.002")
    support.contains(run.stdout, "excess")
    support.contains(run.stderr, "identifier column event")
    support.contains(folder:read("test.svg"), "<svg")
    local scored = nf.read(folder:file("scored.csv"))
    assert.same({ "w", "pt", "kind", "phi", "event", "score", "region" }, scored:names())
    support.close(nf.scores(b, t), scored:column("score"), 1e-9)
  end)

  it("gives as JSON what a recipe gets", function()
    local result = json.decode(compare("--json", "--columns", "pt,phi", "--period", "phi", "--weights", "w", "--k", "3",
      "--scale", "robust", "--seed", "7", "--permutations", "99", "--relative-noise", "pt=0.1", "--noise-draws", "5")
      .stdout)
    local test = nf.twosample(b, t, { columns = { "pt", "phi" }, period = { phi = 2 * math.pi }, weights = "w", k = 3,
      scale = "robust", seed = 7, permutations = 99, noise = nf.noise.relative { pt = 0.1 }, noise_draws = 5 })
    for _, field in ipairs { "ts", "p", "z", "standardized", "null", "scores", "notes" } do
      support.close(test[field], result[field], 0)
    end
    support.close(test:regions()[1].rows, result.regions[1].rows)
    assert.equal(test.without_noise.p, result.without_noise.p)
  end)

  it("says which statistic of a combination saw the difference", function()
    local result = json.decode(compare("--json", "--statistic", "combined", "--no-regions", "--rows", "200").stdout)
    assert.equal(result.parts[1].name, result.seen_by)
    assert.same({ 200 }, { result.sizes.trial, result.regions })
  end)

  it("has the flags that an ambiguous file's message asks for", function()
    folder:write("m.csv", "x;y\nGeV;cm\n1,250;2\n2,500;-999\n3,125;1\n")
    folder:write("n.csv", "x;y\nGeV;cm\n1,500;3\n2,750;5\n4,125;4\n")
    local run = support.run({ "compare", "m.csv", "n.csv", "--skip", "2", "--names", "x,y", "--decimal", ",", "--na",
      "-999", "--missing", "drop", "--k", "1", "--json" }, { folder = folder })
    support.close(nf.ts({ { 1.25, 2 }, { 3.125, 1 } }, { { 1.5, 3 }, { 2.75, 5 }, { 4.125, 4 } }, { k = 1 }),
      json.decode(run.stdout).ts)
  end)

  it("corrects for several trial files", function()
    local result = json.decode(compare("u.csv", "--json", "--columns", "pt").stdout)
    assert.same({ "t.csv", "u.csv" }, { result.trials[1].name, result.trials[2].name })
    support.close(2 * result.trials[1].p, result.p)
  end)

  if package.searchpath("nearfield.native.hdf5", package.cpath) then
    it("chooses the dataset, columns and rows of an HDF5 file", function()
      support.execute({ support.prefix .. "/tests/hdf5_samples" }, { folder = folder })
      local run = support.run({ "compare", "several.h5", "several.h5", "--dataset", "swapped,swapped",
        "--columns", "3,1", "--rows", "1,600,3", "--json" }, { folder = folder })
      local result = json.decode(run.stdout)
      assert.same({ 200, 2 }, { #result.scores, #result.columns })
    end)
  end

  it("has a recipe among the examples that does the same", function()
    local run = support.run({ support.root .. "/examples/two_sample.lua", "b.csv", "t.csv" }, { folder = folder })
    support.contains(run.stdout, nf.twosample(b, t, { seed = 3 }):describe())
  end)

  it("refuses a wrong command line", function()
    for text, words in pairs { ['--period cannot take "phi=x"'] = { "--period", "phi=x" },
      ["takes one trial file"] = { "u.csv", "--scored", "a.csv" },
      ['did you mean "phi"'] = { "--columns", "pt,phy" } } do
      local run = compare(table.unpack(words))
      assert.is_true(run.status > 0)
      support.contains(run.stderr, text)
    end
  end)
end)
