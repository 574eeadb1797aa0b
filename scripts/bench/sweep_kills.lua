-- Kills a driver at random moments, and holds its study against one that was never disturbed.
local nf = require "nearfield"

local p = nf.parameters {
  "Counts the stored runs that kills lose, repeat or change.",
  kills = { default = 200, min = 1 },
  runs = { default = 1500, min = 1 },
  seed = 1,
}

local root = arg[0]:match("^(.-)scripts/bench/[^/]*$")
package.path = ("%stests/?.lua;%stests/?/init.lua;%s"):format(root, root, package.path)
local harness, support = require "study.harness", require "support"

local SWEEP = ([[nf.write("-", nf.sweep { over = { x = nf.integers(1, %d) }, study = "s.study", jobs = 2,
  run = nf.command { "./sim", "{x}", "{seed}" } })]]):format(p.runs)

---@return table folder
local function new_folder()
  local folder = support.folder()
  harness.script(folder, "sim", 'echo "$1 $$" >>"$HERE/starts"; sleep 0.02; echo "[$1, $2]"')
  return folder
end

--- How often each run was started, and how many of the simulators are alive.
---@param folder table
---@return table<integer, integer>, integer
local function count_starts(folder)
  local starts, alive = {}, 0
  for _, line in ipairs(harness.lines(folder, "starts")) do
    local x, process = line:match("(%d+) (%d+)")
    local command <close> = io.open("/proc/" .. process .. "/cmdline")
    starts[tonumber(x)] = (starts[tonumber(x)] or 0) + 1
    alive = alive + ((command and command:read("a") or ""):find(folder.path, 1, true) and 1 or 0)
  end
  return starts, alive
end

local folder <close> = new_folder()
local path, random = folder:file("s.study"), nf.random(p.seed)
local stored, landed, lost, damaged = {}, 0, 0, 0
for kill = 1, p.kills do
  local driver <close> = harness.start(folder, SWEEP)
  harness.sleep(0.2 * random:uniform())
  local ended = driver:stop(kill % 4 == 0 and "TERM" or "KILL")
  assert(ended.status == 0 or ended.status > 128, ended.output)
  landed = landed + (ended.status > 128 and 1 or 0)
  local runs = folder:exists("s.study") and nf.study(path):runs { details = true } or {}
  local starts = count_starts(folder)
  for _, run in ipairs(runs) do
    local before = stored[run.x]
    if before and (run.status ~= "ok" or run.started ~= before.started) then lost = lost + 1 end
    stored[run.x] = before or run.status == "ok" and { started = run.started, starts = starts[run.x] } or nil
  end
  if runs[1] and harness.query(path, "PRAGMA integrity_check")[1].integrity_check ~= "ok" then damaged = damaged + 1 end
end

local final = harness.run(folder, SWEEP)
local starts, alive = count_starts(folder)
local kept, repeated = 0, 0
for x, before in pairs(stored) do kept, repeated = kept + 1, repeated + starts[x] - before.starts end
local calm <close> = new_folder()
local is_same = final == harness.run(calm, SWEEP)

print(("%d kills of a live driver, with %d of %d runs stored between them"):format(landed, kept, p.runs))
print(("stored runs lost %d, repeated %d; damaged files %d; simulators left %d"):format(lost, repeated, damaged, alive))
print(("runs cut off and started again: %d"):format(#harness.lines(folder, "starts") - p.runs))
print("the final table equals the undisturbed one: " .. tostring(is_same))
assert(lost + repeated + damaged + alive == 0 and is_same, "the study was harmed")
