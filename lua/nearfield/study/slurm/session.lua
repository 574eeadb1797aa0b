--- The driver's side of Slurm. It keeps enough jobs queued for the open tasks of each batch, takes results
--- from the shared folder, and asks the controller only to learn of jobs that ended without one.
local batches = require "nearfield.study.slurm.batch"
local client = require "nearfield.study.slurm.client"
local disk = require "nearfield.io.disk"
local files = require "nearfield.study.files"
local ledgers = require "nearfield.study.slurm.ledger"
local native = require "nearfield.native.run"
local clock = require("nearfield.native.base").clock

local sessions = {}

local BATCH_TASKS = 2000
local FIRST_POLL_SECONDS, FIRST_SCAN_SECONDS, LAST_SCAN_SECONDS = 2, 0.2, 5
local BACK_OFF = 1.5
local MOST_FRUITLESS = 3
-- A job that waits for one of these reasons will not start unless someone steps in.
local STUCK = { "^Partition", "^Invalid", "PerJob", "^JobHeld", "^BadConstraints", "^DependencyNever", "held" }

---@class nearfield.SlurmSession: nearfield.Session
---@field slurm nearfield.Slurm
---@field context nearfield.Context
---@field inbox string
---@field ledgers nearfield.Ledger[]
---@field places table<string, { [1]: nearfield.Ledger, [2]: integer }> the tasks of earlier drivers
---@field spent nearfield.Batch[]
---@field results nearfield.Result[] not yet collected
---@field noted table<string, true>
---@field array_size integer the most that Slurm seems to take in one array
---@field room integer the most jobs that it seems to take in all
---@field is_paused boolean whether submitting waits for the next listing
---@field mean_seconds? number of recent runs
---@field serial integer
---@field scan_seconds number
---@field poll_seconds number
---@field next_scan number
---@field next_poll number
local Session = {}
Session.__index = Session

---@param self nearfield.SlurmSession
---@param text string
local function note_once(self, text)
  if not self.noted[text] then self.context.note(text) end
  self.noted[text] = true
end

---@param set table
---@return integer
local function size_of(set)
  local size = 0
  for _ in pairs(set) do size = size + 1 end
  return size
end

---@param self nearfield.SlurmSession
---@return integer
local function count_live(self)
  local live = 0
  for _, ledger in ipairs(self.ledgers) do live = live + ledger.live end
  return live
end

--- How many more jobs a batch could use.
---@param self nearfield.SlurmSession
---@param ledger nearfield.Ledger
---@return integer
local function jobs_lacking(self, ledger)
  local unclaimed, seconds = size_of(ledger.wanted), self.mean_seconds or math.huge
  for position, claim in pairs(ledger.claims) do
    unclaimed = unclaimed - (ledger.wanted[position] and 1 or 0)
    seconds = math.max(seconds, native.now() - (claim.started or 0))
  end
  local each = ledger.batch.pack or math.max(batches.PACK_SECONDS / 2 // seconds, 1)
  return math.min(math.ceil((unclaimed + size_of(ledger.claims)) / each) - ledger.live, unclaimed)
end

--- Submits one array for a batch, of `size` jobs or as many as Slurm's limits let through.
---@param self nearfield.SlurmSession
---@param ledger nearfield.Ledger
---@param size integer
local function submit_array(self, ledger, size)
  ledger.is_submitted = true
  local refusal, message = client.submit(self.context, self.slurm.flags, ledger.batch, size)
  if not refusal then
    ledger.fruitless = ledger.fruitless + (ledger.live == 0 and 1 or 0)
    ledger.live = ledger.live + size
  elseif refusal == "array" and size > 1 then
    self.array_size = size // 2
  elseif refusal == "limit" then
    note_once(self, "Slurm takes no more jobs for now; the rest follow as there is room")
    self.room, self.is_paused = count_live(self) + size // 2, size == 1
  elseif refusal == "silent" then
    note_once(self, "Slurm does not answer; still trying")
    self.is_paused = true
  else
    self.trouble = "Slurm refused the jobs: " .. message
  end
end

---@param self nearfield.SlurmSession
local function top_up(self)
  for _, ledger in ipairs(self.ledgers) do
    while ledger.is_known and not (ledger.is_cancelled or self.is_paused or self.trouble) do
      local size = math.min(jobs_lacking(self, ledger), self.array_size, self.room - count_live(self))
      if size < 1 then break end
      if ledger.live == 0 and ledger.fruitless >= MOST_FRUITLESS then
        self.trouble = "Slurm's jobs end without doing a run: " .. ledger:last_words()
      else
        submit_array(self, ledger, size)
      end
    end
  end
end

---@param task nearfield.Task
---@return string
local function place_key(task)
  return task.id .. " " .. task.attempt
end

function Session:submit(tasks)
  local context, fresh = self.context, {}
  for _, task in ipairs(tasks) do
    local place = self.places[place_key(task)]
    if place then place[1].wanted[place[2]] = place[1].open[place[2]] else fresh[#fresh + 1] = task end
  end
  for first = 1, #fresh, BATCH_TASKS do
    self.serial = math.max(self.serial + 1, math.floor(native.now() * 1000))
    local suffix = ("-%d-%x"):format(context.identity, self.serial)
    local ledger = ledgers.new(batches.create(self.inbox .. "/batch" .. suffix, {
      name = "nf-" .. context.store.token .. suffix, launch = context.runner.launch, pack = self.slurm.pack,
      tasks = table.move(fresh, first, math.min(first + BATCH_TASKS - 1, #fresh), 1, {}),
    }), false)
    for position in pairs(ledger.open) do ledger.wanted[position] = true end
    table.insert(self.ledgers, ledger)
  end
  self.scan_seconds, self.next_scan = FIRST_SCAN_SECONDS, math.min(self.next_scan, clock() + FIRST_SCAN_SECONDS)
  top_up(self)
end

--- Takes in what is new in the shared folder.
---@param self nearfield.SlurmSession
local function scan(self)
  local before, finish = #self.results, self.context.runner.finish
  local function report(result, task)
    table.insert(self.results, finish and finish(result, task) or result)
    if result.folder then self.mean_seconds = 0.95 * (self.mean_seconds or result.seconds) + 0.05 * result.seconds end
  end
  for _, ledger in ipairs(self.ledgers) do
    if ledger.is_submitted then ledger:scan(report) end
  end
  self.scan_seconds = #self.results > before and FIRST_SCAN_SECONDS
    or math.min(self.scan_seconds * 1.1, LAST_SCAN_SECONDS)
  self.next_scan = clock() + self.scan_seconds
end

--- Lets go of the batches that are done.
---@param self nearfield.SlurmSession
local function retire(self)
  for i = #self.ledgers, 1, -1 do
    local ledger = self.ledgers[i]
    local is_idle = ledger.is_known and ledger.live == 0
    if not next(ledger.open) or is_idle and not next(ledger.wanted) and not next(ledger.claims) then
      local has_spare_jobs = not is_idle and #ledger.batch.tasks > 1
      if has_spare_jobs then client.cancel_pending(self.context, ledger.batch.name) end
      for _, task in ipairs(ledger.batch.tasks) do self.places[place_key(task)] = nil end
      table.insert(self.spent, table.remove(self.ledgers, i).batch)
    end
  end
end

---@param self nearfield.SlurmSession
---@param jobs table<string, nearfield.Job>
local function note_stuck_jobs(self, jobs)
  for _, job in pairs(jobs) do
    for _, pattern in ipairs(job.state == "PENDING" and STUCK or {}) do
      if job.reason:find(pattern) then note_once(self, "Slurm holds jobs back, for the reason " .. job.reason) end
    end
  end
end

--- Asks the controller which jobs are left, and acts on the answer.
---@param self nearfield.SlurmSession
local function poll(self)
  local names, listed = {}, {}
  for _, ledger in ipairs(self.ledgers) do
    names[#names + 1] = ledger.is_submitted and ledger.batch.name or nil
    for _, claim in pairs(ledger.claims) do listed[claim] = true end
  end
  local jobs, message = client.list(self.context, names)
  self.next_poll = clock() + self.poll_seconds
  self.poll_seconds = math.min(self.poll_seconds * BACK_OFF, self.slurm.poll)
  if not jobs then return note_once(self, "Slurm does not answer; still trying (" .. message .. ")") end
  note_stuck_jobs(self, jobs)
  -- A job writes its result before it ends, so the folder is read after the listing.
  scan(self)
  local is_any_cancelled = false
  for _, ledger in ipairs(self.ledgers) do
    ledger:count(jobs)
    ledger:settle(jobs, listed)
    is_any_cancelled = is_any_cancelled or ledger.is_cancelled == true
  end
  local is_all_cancelled = is_any_cancelled and count_live(self) == 0
  for _, ledger in ipairs(self.ledgers) do
    if is_all_cancelled or ledger.is_cancelled and ledger.live == 0 then
      ledger:cancel_rest()
      ledger.is_submitted, ledger.is_cancelled = true, false
    end
  end
  scan(self)
  self.is_paused, self.room = false, math.min(self.room + self.room // 4 + 1, self.slurm.queued)
  top_up(self)
end

function Session:collect(seconds)
  native.wait({}, math.min(seconds, self.next_scan - clock(), self.next_poll - clock()))
  if clock() >= self.next_scan then scan(self) end
  if clock() >= self.next_poll then poll(self) end
  local before = #self.ledgers
  retire(self)
  if #self.ledgers < before then top_up(self) end
  if self.trouble and count_live(self) == 0 then self.failure = self.trouble end
  local results = self.results
  self.results = {}
  return results
end

function Session:release()
  for i, batch in ipairs(self.spent) do
    batch:remove()
    self.spent[i] = nil
  end
end

function Session:close()
  scan(self)
  local names = {}
  for _, ledger in ipairs(self.ledgers) do
    if not next(ledger.open) or self.failure and ledger.is_known and not next(ledger.claims) then
      table.insert(self.spent, ledger.batch)
    else
      names[#names + 1] = ledger.batch.name
    end
  end
  if names[1] then
    self.context.note("jobs stay in Slurm for the next start to pick up; squeue --name=" .. table.concat(names, ","))
  end
  return self.results
end

---@param slurm nearfield.Slurm
---@param context nearfield.Context
---@return nearfield.Session
function sessions.open(slurm, context)
  local store = assert(context.store)
  local poll_seconds = math.min(FIRST_POLL_SECONDS, slurm.poll)
  local self = setmetatable({
    slurm = slurm, context = context, inbox = store.inbox, ledgers = {}, places = {}, spent = {}, results = {},
    noted = {}, array_size = slurm.queued, room = slurm.queued, is_paused = false, serial = 0,
    scan_seconds = FIRST_SCAN_SECONDS, poll_seconds = poll_seconds, next_scan = 0, next_poll = clock() + poll_seconds,
  }, Session)
  disk.mkdir(store.inbox, context.who)
  for _, folder in ipairs(store:list_inbox("^spent")) do files.remove_folder(folder) end
  for _, folder in ipairs(store:list_inbox("^batch")) do
    local batch = batches.load(folder)
    if not batch then
      files.remove_folder(folder)
    elseif folder:find(("/batch%%-%d%%-%%x+$"):format(context.identity)) then
      local ledger = ledgers.new(batch, true)
      for position, task in ipairs(batch.tasks) do self.places[place_key(task)] = { ledger, position } end
      table.insert(self.ledgers, ledger)
      self.next_poll = 0
    else
      context.note("jobs of an earlier version may still be in Slurm; scancel --name=" .. batch.name)
    end
  end
  return self
end

return sessions
