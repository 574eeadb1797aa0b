--- Slurm's commands, and what their answers mean.
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local native = require "nearfield.native.run"
local outputs = require "nearfield.study.outputs"

local client = {}

local CALL_SECONDS = 120
-- These would hide our jobs, or make a command wait.
local UNSET = {
  "SBATCH_WAIT", "SQUEUE_ACCOUNT", "SQUEUE_FORMAT2", "SQUEUE_LICENSES", "SQUEUE_PARTITION", "SQUEUE_QOS",
  "SQUEUE_USERS", "SCANCEL_ACCOUNT", "SCANCEL_INTERACTIVE", "SCANCEL_PARTITION", "SCANCEL_QOS",
}
-- At MaxJobCount, sbatch says this and goes on trying for minutes.
local QUEUE_FULL = "retrying"

---@alias nearfield.Refusal "array"|"limit"|"silent"|"fatal"

---@type { [1]: string, [2]: nearfield.Refusal }[]
local REFUSALS = {
  { "Invalid job array specification", "array" },
  { "Submit%a*Limit", "limit" },
  { QUEUE_FULL, "limit" },
  { "Unable to contact slurm controller", "silent" },
  { "timed out", "silent" },
  { "Zero Bytes were transmitted", "silent" },
  { "standby mode", "silent" },
  { "Connection re", "silent" },
}

--- Runs a command under a keeper, so that it cannot outlive the driver.
---@param context nearfield.Context
---@param command string[]
---@return string? printed nil if it failed
---@return string complaint
local function call(context, command)
  local store, words = assert(context.store), { "env" }
  for _, name in ipairs(UNSET) do words[#words + 1] = "--unset=" .. name end
  table.move(command, 1, #command, #words + 1, words)
  local stdout, stderr = store.inbox .. "/answer", store.inbox .. "/complaint"
  os.remove(stderr)
  local keeper, line = native.start_worker(function(own_line)
    local ending, code = native.execute(words, ".", stdout, stderr, CALL_SECONDS, 0)
    native.write(own_line, ending == "broken" and native.explain(ending, code) or ending .. " " .. code)
  end, 0, store.driver_lock)
  if not keeper then return errors.raise(context.who, "cannot start %s: %s", command[1], line) end
  local _ <close> = setmetatable({}, { __close = function()
    native.stop_worker(keeper)
    native.reap_worker(keeper)
    line:close()
    os.remove(stdout)
    os.remove(stderr)
  end })
  while not native.wait({ line }, 0.1)[1] do
    local complaint = files.tail(stderr) or ""
    if command[1] == "sbatch" and complaint:find(QUEUE_FULL) then return nil, complaint end
  end
  local ending, complaint = native.receive(line) or "", files.tail(stderr) or ""
  if ending:find("^timeout") then return nil, command[1] .. " timed out" end
  return ending:find("^exit 0") and files.tail(stdout) or nil, complaint ~= "" and complaint or ending
end

---@param complaint string
---@return nearfield.Refusal
---@return string message on one line
local function classify(complaint)
  local message = outputs.last_line((complaint:gsub("%s*\n%s*(%S)", "; %1")))
  for _, refusal in ipairs(REFUSALS) do
    if complaint:find(refusal[1]) then return refusal[2], message end
  end
  return "fatal", message
end

--- Submits an array of jobs for a batch. If the controller was "silent", it may have taken them all the same.
---@param context nearfield.Context
---@param flags string[]
---@param batch nearfield.Batch
---@param size integer
---@return nearfield.Refusal? nil if they were accepted
---@return string? message
function client.submit(context, flags, batch, size)
  local words, log = { "sbatch", table.unpack(flags) }, batch.folder:gsub("%%", "%%%%") .. "/log-%A_%a"
  for _, word in ipairs {
    "--job-name=" .. batch.name, ("--array=0-%d%s"):format(size - 1, context.jobs and "%" .. context.jobs or ""),
    -- A job that Slurm started again would not know the run that it had claimed.
    "--no-requeue",
    "--chdir=" .. batch.folder, "--output=" .. log, "--error=" .. log,
    batch.folder .. "/script", require("nearfield.study.launch").own_program(),
    "-e", 'require("nearfield.study.slurm.job")(...)', batch.folder,
  } do
    words[#words + 1] = word
  end
  local printed, complaint = call(context, words)
  if not printed then return classify(complaint) end
end

---@class nearfield.Job
---@field name string its batch's
---@field state string
---@field reason string

--- The jobs with these names that Slurm still knows, by their ids, such as "12_3".
---@param context nearfield.Context
---@param names string[]
---@return table<string, nearfield.Job>?
---@return string? message
function client.list(context, names)
  if not names[1] then return {} end
  local printed, complaint = call(context, {
    "squeue", "--noheader", "--all", "--array", "--me", "--states=all", "--format=%F_%K|%j|%T|%r",
    "--name=" .. table.concat(names, ","),
  })
  if not printed then return nil, (select(2, classify(complaint))) end
  local jobs = {}
  for id, name, state, reason in printed:gmatch("([^|\n]+)|([^|\n]+)|([%u_]+)|([^\n]*)") do
    jobs[id] = { name = name, state = state, reason = reason }
  end
  return jobs
end

--- Cancels a batch's jobs that have not started. If that fails, they start and find nothing to do.
---@param context nearfield.Context
---@param name string
function client.cancel_pending(context, name)
  call(context, { "scancel", "--state=PENDING", "--name=" .. name })
end

return client
