local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

-- It notes each start, and leaves a child. While hold-X exists it waits, deaf to TERM if that says so.
local SIMULATOR = [[
echo "$1" >>"$2"
if [ -e "$HERE/hold-$1" ]; then
  [ -s "$HERE/hold-$1" ] && trap '' TERM
  setsid sleep 100 >/dev/null 2>&1 & echo $! >>"$HERE/ids"
  echo $$ >>"$HERE/ids"
  while [ -e "$HERE/hold-$1" ]; do sleep 0.02; done
fi
echo "$1.5"]]

local function sweep_code(count, jobs)
  return ([[nf.write("-", nf.sweep { over = { x = nf.integers(1, %d) }, study = "s.study", jobs = %d,
    run = nf.command { "./sim", "{x}", "{here}/starts" } })]]):format(count, jobs)
end

local function new_folder()
  local folder = support.folder()
  harness.script(folder, "sim", SIMULATOR)
  return folder
end

local function undisturbed(count)
  local folder <close> = new_folder()
  return (harness.run(folder, sweep_code(count, 2)))
end

local function start_held(folder, count, x, hold)
  folder:write("hold-" .. x, hold or "")
  local driver = harness.start(folder, sweep_code(count, 1))
  harness.await_lines(folder, "ids", 2)
  return driver
end

local function assert_nothing_left(folder)
  for _, id in ipairs(harness.lines(folder, "ids")) do assert.is_false(harness.is_alive(id)) end
end

describe("a driver that is disturbed", function()
  it("resumes after a kill during run 4 of 10, once the old simulator is gone", function()
    local folder <close> = new_folder()
    local driver <close> = start_held(folder, 10, 4, "deaf")
    driver:stop()
    harness.run(folder, [[nf.sweep { over = { x = 1 }, run = function() return 1 end, study = "s.study" }]])
    assert_nothing_left(folder)
    os.remove(folder:file("hold-4"))
    assert.equal(undisturbed(10), (harness.run(folder, sweep_code(10, 1))))
    assert.same({ "1", "10", "2", "3", "4", "4", "5", "6", "7", "8", "9" }, harness.lines(folder, "starts"))
  end)

  it("keeps results that finished but were not yet stored", function()
    local folder <close> = new_folder()
    local driver <close> = start_held(folder, 3, 1)
    driver:signal("STOP")
    folder:write("hold-3", "")
    os.remove(folder:file("hold-1"))
    harness.await_lines(folder, "ids", 4)
    driver:stop()
    assert.equal(0, nf.study(folder:file("s.study")).ok)
    os.remove(folder:file("hold-3"))
    assert.equal(undisturbed(3), (harness.run(folder, sweep_code(3, 1))))
    assert.same({ "1", "2", "3", "3" }, harness.lines(folder, "starts"))
  end)

  it("refuses a second one, shows its status, and leaves no process after Ctrl-C", function()
    local folder <close> = new_folder()
    local driver <close> = start_held(folder, 3, 2)
    local second = support.run({ "-e", sweep_code(3, 1) }, { folder = folder })
    assert.equal(1, second.status)
    support.contains(second.stderr, "in use by another driver")
    harness.eventually("the status", function() return nf.study(folder:file("s.study")).running == 1 end)
    support.contains(support.run({ "status", "s.study" }, { folder = folder }).stdout, "time left")
    assert.matches("1,1.5,ok.*2,NaN,running.*3,NaN,pending",
      support.run({ "export", "s.study" }, { folder = folder }).stdout)
    assert.equal(130, driver:stop("INT").status)
    assert_nothing_left(folder)
    support.contains(nf.study(folder:file("s.study")), "(stopped)")
    assert.same({ ok = 1, pending = 2 }, nf.study(folder:file("s.study")).statuses)
  end)

  it("repeats no stored run after kills at random moments", function()
    local folder <close> = new_folder()
    local count, stored = 120, {}
    local function starts_of(x) return select(2, ("\n" .. folder:read("starts")):gsub("\n" .. x .. "%f[\n]", "")) end
    folder:write("starts", "")
    support.property(6, function()
      local driver <close> = harness.start(folder, sweep_code(count, 2))
      harness.sleep(math.random() * 0.08)
      driver:stop()
      for _, run in (folder:exists("s.study") and nf.study(folder:file("s.study")):runs() or nf.frame {}):rows() do
        stored[run.x] = stored[run.x] or run.status == "ok" and starts_of(run.x) or nil
      end
    end)
    assert.equal(undisturbed(count), (harness.run(folder, sweep_code(count, 2))))
    for x, starts in pairs(stored) do assert.equal(starts, starts_of(x)) end
    assert.equal("ok", harness.query(folder:file("s.study"), "PRAGMA integrity_check")[1].integrity_check)
  end)

  it("stops on a full disk without blaming a run, and resumes once there is room", function()
    local folder <close> = new_folder()
    if support.execute({ "unshare", "-rm", "mount", "-t", "tmpfs", "none", folder.path }).status ~= 0 then
      return pending("a small disk needs a mount namespace")
    end
    local code = sweep_code(60, 2):gsub("s%.study", "disk/s.study")
    local ended = support.execute({ "unshare", "-rm", "sh", "-c", [[
      mkdir disk && mount -t tmpfs -o size=1m none disk
      for room in 16 64 128 192 256; do head -c $((1024 - room))k /dev/zero >disk/filler; "$0" -e "$1" && exit 9; done
      rm disk/filler && "$0" -e "$1"]], support.program, code }, { folder = folder })
    assert.equal(0, ended.status, ended.stderr)
    support.contains(ended.stderr, "full")
    assert.equal(undisturbed(60), ended.stdout)
    assert.is_true(#harness.lines(folder, "starts") <= 60 + 2 * 5)
  end)
end)
