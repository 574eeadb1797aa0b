local harness = require "study.harness"
local support = require "support"

local cluster, problem = require("slurm.cluster").start()
if not cluster then
  assert(not os.getenv("NEARFIELD_REQUIRE_SLURM"), problem)
  pending("Slurm's daemons cannot start")
  return
end

-- With a budget of 3, the third run is the goal's. It waits for as long as the file "hold" exists.
local SIMULATOR = [[
echo "$1 $SLURM_JOB_ID" >>"$HERE/starts"
while [ -e "$HERE/hold" ] && [ "$(wc -l <"$HERE/starts")" -eq 3 ]; do sleep 0.1; done
echo "$1"]]

local LOOP = [[nf.write("runs.csv", nf.sample { over = { x = nf.range(0, 1) }, run = nf.command { "./sim", "{x}" },
  goal = nf.goal.minimum(), budget = 3, study = "s.study", executor = %s })]]

describe("nf.sample under Slurm", function()
  teardown(function() cluster:stop() end)

  it("picks up the job of a killed loop, and has the history of a local one", function()
    local here <close> = support.folder()
    local there <close> = support.folder()
    harness.script(here, "sim", SIMULATOR)
    harness.run(here, LOOP:format("nil"))
    harness.script(there, "sim", SIMULATOR)
    there:write("hold", "")
    local words = cluster:command(support.program, "-e", LOOP:format("nf.slurm { poll = 0.3 }"))
    local first <close> = harness.spawn(there, words)
    harness.await_lines(there, "starts", 3)
    first:stop()
    os.remove(there:file("hold"))
    local second <close> = harness.spawn(there, words)
    assert.equal(0, second:wait().status, second:wait().output)
    assert.equal(here:read("runs.csv"), there:read("runs.csv"))
    assert.equal(3, select(2, there:read("starts"):gsub(" %d+\n", "")))
  end)
end)
