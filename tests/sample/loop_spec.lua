local cases = require "sample.cases"
local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

local SQUARE, bowl = cases.SQUARE, cases.bowl

-- It notes each start, fails for x above 0.7, and waits at its ninth run while the file "hold" exists.
local SIMULATOR = [[
echo "$1 $2" >>"$HERE/starts"
while [ -e "$HERE/hold" ] && [ "$(wc -l <"$HERE/starts")" -eq 9 ]; do sleep 0.05; done
awk -v x="$1" -v y="$2" -v seed="$3" 'BEGIN { if (x > 0.7) exit 1; print sin(3 * x) + y * y + seed % 7 / 100 }']]

local LOOP = [[nf.write("runs.csv", nf.sample { over = { x = nf.range(-1, 1), y = nf.range(-1, 1) }, budget = 14,
  run = nf.command { "./sim", "{x}", "{y}", "{seed}" }, goal = nf.goal.level(0), study = "s.study" })]]

describe("nf.sample", function()
  it("picks as a loop by hand does", function()
    local found = nf.sample { over = SQUARE, run = bowl, goal = nf.goal.minimum(), budget = 12, seed = 2 }
    local by_hand = cases.drive({ over = SQUARE, goal = nf.goal.minimum(), budget = 12, seed = 2 }, bowl)
    assert.same({ "x", "y", "value", "status", "reason", "seed", "why" }, found.runs:names())
    assert.is_true(found.runs:matrix { "x", "y", "value" }:equals(by_hand.runs:matrix { "x", "y", "value" }))
  end)

  it("resumes to the same history after it is killed", function()
    local whole <close> = support.folder()
    local cut <close> = support.folder()
    harness.script(whole, "sim", SIMULATOR)
    harness.run(whole, LOOP)
    harness.script(cut, "sim", SIMULATOR)
    cut:write("hold", "")
    local driver <close> = harness.start(cut, LOOP)
    harness.await_lines(cut, "starts", 9)
    driver:stop("KILL")
    os.remove(cut:file("hold"))
    harness.run(cut, LOOP)
    assert.equal(whole:read("runs.csv"), cut:read("runs.csv"))
    assert.is_true(#harness.lines(cut, "starts") <= 15)
    support.contains(cut:read("runs.csv"), "exit status 1")
  end)

  it("keeps several runs in flight, and repeats none", function()
    local folder <close> = support.folder()
    -- No run ends before three have started.
    local simulator = harness.script(folder, "sim",
      'echo "$1" >>"$HERE/starts"; while [ "$(wc -l <"$HERE/starts")" -lt 3 ]; do sleep 0.02; done; echo "$1"')
    local found = nf.sample { over = SQUARE, run = nf.command { simulator, "{x}", timeout = 60 }, jobs = 3, budget = 13,
      study = folder:file("s.study"), goal = nf.goal.minimum(), cost = "seconds" }
    assert.same({ 13, 0, 13 }, { #found.runs, found.runs.failed, #harness.lines(folder, "starts") })
    assert.equal(13, #found.runs:matrix { "x", "y" }:unique())
    support.close(found.runs:column("seconds"):sum(), found.spent, 1e-9)
  end)

  it("builds on a sweep in the same study, and on its own runs when the budget grows", function()
    local folder <close> = support.folder()
    local study = folder:file("s.study")
    nf.sweep { over = { x = { -1, 0, 1, 2 }, y = { -1, 0, 1 } }, run = bowl, study = study }
    local function sample(budget)
      return nf.sample { over = SQUARE, run = bowl, study = study, budget = budget, goal = nf.goal.minimum() }
    end
    local first, second = sample(2), sample(5)
    assert.same({ 14, 17, 17 }, { #first.runs, #second.runs, #nf.study(study):runs() })
    support.contains(first.runs:row(13).why, "improve")
    support.contains(second, "14 runs came from")
    support.contains(second, "leaves out 3 runs")
    assert.equal(17, #sample(5).runs)
  end)

  it("gives up on a simulator that never works", function()
    local function broken() error("no licence") end
    support.fails(function() nf.sample { over = SQUARE, run = broken, budget = 100 } end,
      "all of 20 runs", "no licence")
    local found = nf.sample { over = SQUARE, run = broken, budget = 3 }
    assert.is_nil(found.model)
    support.contains(found, "3 of 3 runs failed")
  end)

  it("refuses a loop without an end", function()
    support.fails(function() nf.sample { over = SQUARE, run = bowl, goal = nf.goal.fill() } end, "nf.sample", "budget")
  end)
end)

describe("the wireless simulator", function()
  it("agrees with the closed form within its own error", function()
    local folder <close> = support.folder()
    local printed = harness.run(folder, ([[local link = dofile(%q)
      local runs = nf.sweep { over = { snr1 = { 0, 10 }, snr2 = { 3, 10 } }, run = link.command(200000) }
      local exact = link.exact(runs:matrix { "snr1", "snr2" })
      print(exact:min(), ((runs:column("errors") - 200000 * exact) / runs:column("sd")):abs():max())
    ]]):format(support.root .. "/examples/wireless/link.lua"))
    local least, worst = printed:match("(%S+)%s+(%S+)")
    support.close(1.599101076e-3, tonumber(least), 1e-12)
    assert.is_true(tonumber(worst) < 3.5)
  end)
end)
