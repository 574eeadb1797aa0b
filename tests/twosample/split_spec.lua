local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

describe("permutations that are split over jobs", function()
  local random = nf.random(1)
  local b, t = random:normal(40, 2), random:normal(30, 2) + 0.7

  local function check_same(settings)
    local folder <close> = support.folder()
    local whole = nf.twosample(b, t, settings)
    settings.study, settings.jobs = folder:file("test.study"), 2
    local parts = nf.twosample(b, t, settings)
    for _, field in ipairs { "ts", "p", "standardized", "permutations", "stopped", "null" } do
      support.close(whole[field], parts[field], 0)
    end
    return whole
  end

  it("give the answer of one run, with noise and periods", function()
    check_same { permutations = 130000, period = { 0, 9 }, noise = nf.noise.absolute(0.1), noise_draws = 7 }
  end)

  it("give it for a combination", function()
    check_same { permutations = 3000, statistic = { "kl", { "mmd", width = 1 } } }
  end)

  it("stop at the same permutation", function()
    local enough = nf.null(b, t, { permutations = 150000 }):ge(nf.ts(b, t)):sum()
    assert.is_true(check_same { permutations = 3000000, stop_after = enough }.permutations > 140000)
  end)

  it("resume after a kill, and never mix up two tests", function()
    local folder <close> = support.folder()
    nf.write(folder:file("b.npy"), b)
    nf.write(folder:file("t.npy"), t)
    local words = { "compare", "b.npy", "t.npy", "--permutations", "100000", "--no-regions", "--json", "--jobs", "1" }
    support.execute({ "sh", "-c", [["$@" & until ls twosample.study.samples/*/null_47105_* || ! kill -0 $!; do
      sleep 0.01; done; kill -9 $!; wait]], "sh", support.program, table.unpack(words) }, { folder = folder })
    local resumed = support.run(words, { folder = folder })
    assert.is_true(tonumber(resumed.stderr:match("already had (%d+) of 7") or 0) >= 3, resumed.stderr)
    support.close(nf.null(b, t, { permutations = 100000 }), json.decode(resumed.stdout).null, 0)
    local other = nf.twosample(b, t, { permutations = 2048, seed = 2, study = folder:file("twosample.study") })
    support.close(nf.null(b, t, { permutations = 2048, seed = 2 }), other.null, 0)
  end)

  it("refuse a statistic that is a Lua function", function()
    support.fails(function() nf.twosample(b, t, { jobs = 2, statistic = function() return 1 end }) end,
      "cannot be sent to jobs")
  end)
end)
