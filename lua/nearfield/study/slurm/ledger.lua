--- What the driver knows of one batch, and what it makes of jobs that end without a result.
local files = require "nearfield.study.files"
local outputs = require "nearfield.study.outputs"
local clock = require("nearfield.native.base").clock

local ledgers = {}

-- A network disk may show a file this long after another machine wrote it.
local SETTLE_SECONDS = 60
local MOST_LOSSES = 3

local ENDED = {
  BOOT_FAIL = true, CANCELLED = true, COMPLETED = true, DEADLINE = true, FAILED = true, NODE_FAIL = true,
  OUT_OF_MEMORY = true, PREEMPTED = true, TIMEOUT = true,
}

---@class nearfield.Ledger
---@field batch nearfield.Batch
---@field open table<integer, true> the positions of the tasks without a result
---@field wanted table<integer, true> those of them that this driver was asked for
---@field claims table<integer, nearfield.Claim> those of them that are running
---@field live integer its jobs that have not ended
---@field is_known boolean whether `live` can be trusted
---@field is_submitted boolean whether it may ever have had jobs
---@field fruitless integer how often it was given jobs since its last claim
---@field ended? table<string, "before"|"since"> its jobs that were seen to end, and whether under this driver
---@field is_cancelled? boolean whether someone has just cancelled one of its jobs
---@field package losses table<integer, integer>
---@field package vanished table<integer, number> when a claim's job was first missed
local Ledger = {}
Ledger.__index = Ledger

---@param batch nearfield.Batch
---@param is_adopted boolean whether an earlier driver made it
---@return nearfield.Ledger
function ledgers.new(batch, is_adopted)
  local open = {}
  for position in ipairs(batch.tasks) do open[position] = true end
  return setmetatable({
    batch = batch, open = open, wanted = {}, claims = {}, live = 0, is_known = not is_adopted,
    is_submitted = is_adopted, fruitless = 0, ended = not is_adopted and {} or nil, losses = {}, vanished = {},
  }, Ledger)
end

--- Reports the results and the claims that are new in the folder.
---@param report fun(result: nearfield.Result, task: nearfield.Task)
function Ledger:scan(report)
  local batch = self.batch
  local found = batch:look()
  for position in pairs(self.open) do
    local task, known = batch.tasks[position], self.claims[position]
    local result = found.result[position] and batch:read_result(position)
    if result then
      self.open[position], self.wanted[position], self.claims[position], self.fruitless = nil, nil, nil, 0
      report(result, task)
    elseif found.claim[position] then
      local claim = batch:read_claim(position)
      if not known or known.job ~= claim.job then
        self.claims[position] = claim
        report({
          id = task.id, attempt = task.attempt, status = "running", started = claim.started, host = claim.host,
        }, task)
      end
    else
      self.claims[position] = nil
    end
  end
end

--- Counts the batch's jobs in a listing.
---@param jobs table<string, nearfield.Job>
function Ledger:count(jobs)
  local ended, is_waiting = self.ended or {}, false
  self.live = 0
  for id, job in pairs(jobs) do
    if job.name == self.batch.name and not ENDED[job.state] then
      self.live, is_waiting = self.live + 1, is_waiting or job.state ~= "COMPLETING"
    elseif job.name == self.batch.name and not ended[id] then
      ended[id] = self.ended and "since" or "before"
      self.is_cancelled = self.is_cancelled or ended[id] == "since" and job.state == "CANCELLED"
    end
  end
  for _, claim in pairs(self.ended and {} or self.claims) do
    if not jobs[claim.job] then ended[claim.job] = "before" end
  end
  -- With other jobs left, someone has only picked out single ones.
  self.ended, self.is_known, self.is_cancelled = ended, true, self.is_cancelled and not is_waiting
end

--- How the job of a claim ended, or nil if it has not or that is not yet sure.
---@param self nearfield.Ledger
---@param position integer
---@param jobs table<string, nearfield.Job>
---@return string?
local function ending_of(self, position, jobs)
  local id = self.claims[position].job
  local job = jobs[id]
  if job and not ENDED[job.state] or id == "" and self.live > 0 then return nil end
  if job and job.state ~= "COMPLETED" then return job.state end
  -- The controller forgets a job some minutes after its end.
  local logged = self.batch:logged_state(id)
  if logged then return logged end
  self.vanished[position] = self.vanished[position] or clock()
  return clock() - self.vanished[position] > SETTLE_SECONDS and "no trace" or nil
end

--- The result of a run whose job ended under it, or nil if the run deserves another job.
---@param self nearfield.Ledger
---@param position integer
---@param state string
---@return nearfield.Result?
local function judge(self, position, state)
  local claim = self.claims[position]
  if state == "CANCELLED" then
    -- Starting the driver again after a cancellation asks for the run again.
    local is_news = self.ended[claim.job] ~= "before"
    return is_news and outputs.failure("cancelled", "its Slurm job was cancelled") or nil
  end
  if state == "TIMEOUT" then
    return claim.is_first and outputs.failure("timeout", "its Slurm job reached the time limit") or nil
  end
  if state == "OUT_OF_MEMORY" then return outputs.failure("failed", "its Slurm job ran out of memory") end
  self.losses[position] = (self.losses[position] or 0) + 1
  return self.losses[position] >= MOST_LOSSES
    and outputs.failure("lost", "%d Slurm jobs were lost under it, the last with %s", MOST_LOSSES, state) or nil
end

--- Settles the claims whose jobs have ended. The next scan reports what came of them.
---@param jobs table<string, nearfield.Job>
---@param listed table<nearfield.Claim, true> the claims that were made before the jobs were listed
function Ledger:settle(jobs, listed)
  for position, claim in pairs(self.claims) do
    local state = listed[claim] and ending_of(self, position, jobs)
    if state then
      local result = judge(self, position, state)
      if result then
        result.started, result.host = claim.started, claim.host
        self.batch:put_result(position, result)
      else
        self.batch:free(position, state == "TIMEOUT")
      end
      self.vanished[position], self.fruitless = nil, 0
    end
  end
end

--- Gives the tasks that no job has taken the status "cancelled".
function Ledger:cancel_rest()
  for position in pairs(self.open) do
    if not self.claims[position] and self.batch:claim(position, "driver", false) then
      self.batch:put_result(position, outputs.failure("cancelled", "its Slurm job was cancelled"))
    end
  end
end

--- The last words of one of the jobs that have ended.
---@return string
function Ledger:last_words()
  for id in pairs(self.ended) do
    local log = (files.tail(self.batch:path("log", id)) or ""):gsub("\n  called from [^\n]*", "")
    if log:find("%S") then return (outputs.last_line(log):gsub("^nearfield: %(command line%):1: ", "")) end
  end
  return ("they left no log in %s; can the nodes write there?"):format(self.batch.folder)
end

return ledgers
