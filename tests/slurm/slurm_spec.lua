local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

local cluster, problem = require("slurm.cluster").start()
if not cluster then
  assert(not os.getenv("NEARFIELD_REQUIRE_SLURM"), problem)
  print("Skipped the Slurm specs: " .. problem)
  pending("Slurm's daemons cannot start")
  return
end

-- It notes each start, and waits for as long as the file hold-X exists.
local SIMULATOR = [[
echo "$1 $SLURM_ARRAY_JOB_ID""_$SLURM_ARRAY_TASK_ID" >>"$HERE/starts"
trap 'echo 0; exit 0' TERM
while [ -e "$HERE/hold-$1" ]; do sleep 0.1; done
[ "$1" = 7 ] && exit 1
echo "{\"square\": $(($1 * $1)), \"own\": $2}"]]

local function new_folder(...)
  local folder = support.folder()
  harness.script(folder, "sim", SIMULATOR)
  for _, x in ipairs { ... } do folder:write("hold-" .. x, "") end
  return folder
end

local function sweep_code(count, slurm, more)
  return ([[nf.write("table.csv", nf.sweep { over = { x = nf.integers(1, %d) }, study = "s.study",
    run = nf.command { "./sim", "{x}", "{seed}" }, executor = %s, %s })]]):format(
    count, slurm and ("nf.slurm { poll = 0.3, %s }"):format(slurm), more or "")
end

local function start(folder, code)
  return harness.spawn(folder,
    cluster:command("sh", "-c", 'PATH=$PWD/bin:$PATH exec "$@"', "sh", support.program, "-e", code))
end

local function finish(driver, folder)
  local ended = driver:wait()
  assert.equal(0, ended.status, ended.output)
  return nf.read(folder:file("table.csv")), ended.output
end

local function local_table(count, jobs)
  local folder <close> = new_folder()
  harness.run(folder, sweep_code(count, nil, "jobs = " .. jobs))
  return folder:read("table.csv")
end

--- The job that last started the run for x, and how often that was started.
local function job_of(folder, x)
  local job, starts = nil, 0
  for started, id in folder:read("starts"):gmatch("(%d+) (%S+)\n") do
    if tonumber(started) == x then job, starts = id, starts + 1 end
  end
  return job, starts
end

local function waiting_jobs()
  local ids = {}
  for id in cluster:call("squeue", "-h", "-r", "-t", "PENDING", "-o", "%i"):gmatch("%S+") do ids[#ids + 1] = id end
  return ids
end

local function await_waiting(count)
  local has_come = pcall(harness.eventually, "queued jobs", function() return #waiting_jobs() >= count end, 0.1)
  assert(has_come, "too few jobs are queued:\n" .. cluster:call("squeue", "-t", "all") .. cluster:call("sinfo"))
end

local function await_note(driver, text)
  harness.eventually(text, function() return support.read(driver.log):find(text, 1, true) end)
end

--- Puts a script in front of one of Slurm's commands; $REAL is the command itself.
local function wrap(folder, name, body)
  support.execute { "mkdir", "-p", folder:file("bin") }
  harness.script(folder, "bin/" .. name, ("REAL=%s\n%s"):format(cluster:call("sh", "-c", "command -v " .. name), body))
end

describe("a study on Slurm", function()
  local late = {}

  -- The controller looks for jobs past their time only twice a minute, so these start first.
  setup(function()
    for held = 1, 2 do
      local folder = new_folder(held)
      late[held] = { folder = folder, driver = start(folder, sweep_code(2, "pack = 2, time = 5")) }
      harness.await_lines(folder, "starts", held)
      cluster:call("scontrol", "update", "JobId=" .. job_of(folder, held), "EndTime=now+2")
    end
  end)

  teardown(function()
    for _, study in ipairs(late) do study.driver:stop() end
    cluster:stop()
  end)

  it("gives the table of 1 and 2 local jobs, packing short runs and keeping to the array limit", function()
    local folder <close> = new_folder()
    local driver <close> = start(folder, sweep_code(40, "queued = 10, cpus = 1", "retries = 1"))
    finish(driver, folder)
    assert.equal(local_table(40, 1), folder:read("table.csv"))
    assert.equal(local_table(40, 2), folder:read("table.csv"))
    local jobs, count = {}, 0
    for _, line in ipairs(harness.lines(folder, "starts")) do jobs[line:match(" (.*)")] = true end
    for _ in pairs(jobs) do count = count + 1 end
    assert.equal(41, #harness.lines(folder, "starts"))
    assert.is_true(count <= 6, count)
    assert.same({}, support.list(folder:file("s.study.runs"), "^inbox"))
  end)

  it("picks up queued jobs after a kill, and submits none twice", function()
    local folder <close> = new_folder()
    wrap(folder, "sbatch", 'echo call >>"$HERE/submits"; exec $REAL "$@"')
    local code = sweep_code(3, 'partition = "closed", pack = 1')
    local first <close> = start(folder, code)
    await_waiting(3)
    first:stop()
    support.contains(support.run({ "-e", sweep_code(3) }, { folder = folder }).stderr, "has jobs in Slurm")
    local second <close> = start(folder, code)
    await_note(second, "Slurm holds jobs back, for the reason PartitionDown")
    support.contains(second:stop("INT").output, "jobs stay in Slurm")
    cluster:call("scontrol", "update", "JobId=" .. waiting_jobs()[1]:match("%d+"), "Partition=main")
    harness.await_lines(folder, "starts", 3)
    local third <close> = start(folder, code)
    finish(third, folder)
    assert.equal(local_table(3, 1), folder:read("table.csv"))
    assert.equal(1, #harness.lines(folder, "submits"))
    assert.equal(3, #harness.lines(folder, "starts"))
  end)

  it("finds the jobs of a submission whose answer was lost", function()
    local folder <close> = new_folder(1)
    wrap(folder, "sbatch", [[echo call >>"$HERE/submits"; $REAL "$@"
      echo "sbatch: error: Batch job submission failed: Socket timed out on send/recv operation" >&2; exit 1]])
    wrap(folder, "squeue", '$REAL "$@" && echo call >>"$HERE/polls"')
    local driver <close> = start(folder, sweep_code(1, ""))
    harness.await_lines(folder, "polls", 2)
    os.remove(folder:file("hold-1"))
    assert.same({ "ok" }, finish(driver, folder):column("status"))
    assert.equal(1, #harness.lines(folder, "submits"))
  end)

  it("keeps text as text, and runs recipes and parsers", function()
    local folder <close> = support.folder()
    local text = [[a b $(touch x) `y` "z" 'w' %j]]
    folder:write("r.lua", 'local p = require("nearfield").parameters { s = "", seed = 1 }; return { back = p.s }')
    local command <close> = start(folder, ([[nf.write("table.csv", nf.sweep { over = { s = %q },
      study = "it's %%j.study",
      run = nf.command { "printf", "%%s", "{s}", parse = function(out) return { back = out } end },
      executor = nf.slurm {} })]]):format(text))
    local recipe <close> = harness.spawn(folder,
      cluster:command(support.program, "sweep", "r.lua", "--s", text, "--slurm", "--time", "5", "--out", "r.csv"))
    assert.same({ text }, finish(command, folder):column("back"))
    assert.equal(0, recipe:wait().status, recipe:wait().output)
    assert.same({ text }, nf.read(folder:file("r.csv")):column("back"))
  end)

  it("records cancelled runs, takes no output from them, and tries them at the next start", function()
    local folder <close> = new_folder(1, 2, 3)
    local code = sweep_code(3, "pack = 1", "jobs = 2")
    local first <close> = start(folder, code)
    harness.await_lines(folder, "starts", 2)
    cluster:call("scancel", job_of(folder, 1):match("%d+"))
    assert.same({ "cancelled", "cancelled", "cancelled" }, finish(first, folder):column("status"))
    for x = 1, 3 do os.remove(folder:file("hold-" .. x)) end
    local second <close> = start(folder, code)
    finish(second, folder)
    assert.equal(local_table(3, 1), folder:read("table.csv"))
  end)

  it("submits the rest as a user's limit leaves room", function()
    local folder <close> = new_folder()
    -- Such limits need an accounting database, so this stands in for one of two jobs.
    wrap(folder, "sbatch", [[
      for word; do case $word in --array=0-*) last=${word#*0-} ;; --job-name=*) name=${word#*=} ;; esac; done
      [ $(($(squeue -h -r -n "$name" | wc -l) + last)) -lt 2 ] && exec $REAL "$@"
      echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2
      echo "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy" >&2; exit 1]])
    local driver <close> = start(folder, sweep_code(4, "pack = 1"))
    support.contains(select(2, finish(driver, folder)), "Slurm takes no more jobs for now")
    assert.equal(local_table(4, 1), folder:read("table.csv"))
  end)

  it("reports a refusal, and jobs that cannot do their runs", function()
    local folder <close> = new_folder()
    local refused <close> = start(folder, sweep_code(2, 'partition = "nowhere"'))
    support.contains(refused:wait().output, "Slurm refused the jobs: sbatch: error: invalid partition")
    wrap(folder, "sbatch", 'echo "# edited" >>"$HERE/sim"; exec $REAL "$@"')
    local changed <close> = start(folder, sweep_code(1, ""))
    support.contains(changed:wait().output, "end without doing a run: ./sim changed while the study was running")
    assert.same({}, harness.lines(folder, "starts"))
  end)

  it("judges a job that the controller has forgotten by its log", function()
    local folder <close> = new_folder(1)
    local code = sweep_code(1, "")
    wrap(folder, "squeue", '$REAL "$@" | sed /CANCELLED/d')
    local driver <close> = start(folder, code)
    harness.await_lines(folder, "starts", 1)
    cluster:call("scancel", (job_of(folder, 1)))
    assert.same({ "cancelled" }, finish(driver, folder):column("status"))
  end)

  it("does each run once, though the driver is killed at random moments", function()
    local folder <close> = new_folder()
    local code = sweep_code(30, "pack = 3, queued = 4")
    support.property(12, function()
      local _ <close> = start(folder, code)
      harness.sleep(0.4 * math.random() ^ 2)
    end)
    local driver <close> = start(folder, code)
    finish(driver, folder)
    assert.equal(local_table(30, 2), folder:read("table.csv"))
    assert.equal(30, #harness.lines(folder, "starts"))
  end)

  it("times out the run that used up its job, and gives the rest of the pack another", function()
    assert.same({ "timeout", "ok" }, finish(late[1].driver, late[1].folder):column("status"))
  end)

  it("gives a run that had only part of its job's time a job to itself", function()
    harness.await_lines(late[2].folder, "starts", 3)
    os.remove(late[2].folder:file("hold-2"))
    assert.same({ "ok", "ok" }, finish(late[2].driver, late[2].folder):column("status"))
  end)

  it("counts the permutations of nearfield compare as one local run does", function()
    local folder <close> = support.folder()
    local random = nf.random(1)
    nf.write(folder:file("b.npy"), random:normal(40, 2))
    nf.write(folder:file("t.npy"), random:normal(30, 2) + 0.7)
    local words = { "compare", "b.npy", "t.npy", "--permutations", "20000", "--no-regions" }
    local here = support.run(words, { folder = folder })
    table.move({ "--slurm", "--poll", "0.3" }, 1, 3, #words + 1, words)
    local there = support.execute(cluster:command(support.program, table.unpack(words)), { folder = folder })
    support.contains(here.stdout, "20000 permutations")
    assert.equal(here.stdout, there.stdout, there.stderr)
    support.contains(there.stderr, "0 of 2 ranges")
  end)

  it("runs again what was on a lost node", function()
    local folder <close> = new_folder(1)
    local driver <close> = start(folder, sweep_code(1, ""))
    harness.await_lines(folder, "starts", 1)
    cluster:call("scontrol", "update", "NodeName=" .. cluster.host, "State=DOWN", "Reason=spec")
    await_waiting(1)
    os.remove(folder:file("hold-1"))
    cluster:call("scontrol", "update", "NodeName=" .. cluster.host, "State=RESUME")
    finish(driver, folder)
    assert.equal(local_table(1, 1), folder:read("table.csv"))
    assert.equal(2, select(2, job_of(folder, 1)))
  end)

  it("waits for a controller that is down, and keeps to its limit on jobs", function()
    local folder <close> = new_folder()
    harness.eventually("an empty queue", function() return cluster:call("squeue", "-h") == "" end, 0.1)
    cluster.controller:stop("TERM")
    local driver <close> = start(folder, sweep_code(8, ""))
    await_note(driver, "Slurm does not answer")
    cluster:start_controller("MaxJobCount=6\n")
    support.contains(select(2, finish(driver, folder)), "Slurm takes no more jobs for now")
    assert.equal(local_table(8, 1), folder:read("table.csv"))
    assert.equal(8, #harness.lines(folder, "starts"))
  end)
end)
