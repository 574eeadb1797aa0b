--- The local executor: forked workers that take tasks from one queue and write results to journals.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local journal = require "nearfield.study.journal"
local native = require "nearfield.native.run"
local outputs = require "nearfield.study.outputs"

local pools = {}

local TASK = "<jjjjs4"
local SYNC_ABOVE_SECONDS = 0.2
local GATHER_SECONDS = 0.001

--- What a driver gives its executor.
---@class nearfield.Context
---@field who string
---@field runner nearfield.Runner
---@field jobs? integer
---@field store? nearfield.Store
---@field identity? integer
---@field note fun(text: string)

--- What an executor's `open(context)` returns. The local pool and Slurm both are one.
---@class nearfield.Session
---@field submit fun(self, tasks: nearfield.Task[]) starts or queues them
---@field collect fun(self, seconds: number): nearfield.Result[] waits at most so long for starts and ends
---@field release fun(self) hears that all that was collected is stored, so that its files may go
---@field close fun(self): nearfield.Result[] lets go of the runs in flight, and returns the last results
---@field trouble? string why no more runs are started; the driver may set it too
---@field failure? string set once no more results can come

---@class nearfield.Worker
---@field keeper integer
---@field line nearfield.Descriptor
---@field journal nearfield.Descriptor
---@field path? string of the journal
---@field offset integer how much of the journal has been read
---@field words string what it and its keeper have said
---@field current? nearfield.Result the start of the run that it is doing

---@class nearfield.Pool: nearfield.Session
---@field context nearfield.Context
---@field jobs integer
---@field back nearfield.Descriptor
---@field front nearfield.Descriptor
---@field backlog table<integer, nearfield.Task> tasks that wait for room in the queue, from `first` to `last`
---@field first integer
---@field last integer
---@field unanswered integer
---@field workers nearfield.Worker[]
---@field started integer how many workers there have been
---@field spent string[] the journals of workers that have ended
local Pool = {}
Pool.__index = Pool

--- The life of a worker.
---@param self nearfield.Pool
---@param file nearfield.Descriptor its journal
---@param line nearfield.Descriptor
---@param timer nearfield.Descriptor
local function serve(self, file, line, timer)
  local runner, store, host = self.context.runner, self.context.store, native.host_name()
  local function report(result)
    local written, message = native.write(file, journal.encode(result))
    if not written then error("cannot write a result: " .. message, 0) end
  end
  for message in native.receive, self.front do
    local id, attempt, seed, replicate, parameters = TASK:unpack(message)
    local started = native.now()
    report { id = id, attempt = attempt, status = "running", started = started, host = host }
    if runner.timeout then native.set_timer(timer, runner.timeout) end
    local result = runner.execute {
      id = id, attempt = attempt, seed = seed, replicate = replicate, parameters = parameters,
    }
    -- If the time ran out, the keeper is about to end this worker, and must find it on the same task.
    if runner.timeout and not native.set_timer(timer, 0) then
      -- Stopping the timer has erased its expiry, which the keeper may not have seen yet.
      native.set_timer(timer, 1e-9)
      while true do native.wait({}, 60) end
    end
    if result.status ~= "ok" and store and native.is_full(store.path) then error("the disk is full", 0) end
    result.id, result.attempt, result.host = id, attempt, host
    result.started, result.seconds = started, native.now() - started
    report(result)
    if result.seconds > SYNC_ABOVE_SECONDS then native.sync(file) end
    native.write(line, "\n")
  end
end

---@param self nearfield.Pool
local function start_worker(self)
  local who, store = self.context.who, self.context.store
  self.started = self.started + 1
  local path, file, message
  if store then
    disk.mkdir(store.inbox, who)
    path = ("%s/journal-%d"):format(store.inbox, self.started)
    file, message = native.open(path, "new")
  else
    file, message = native.open_memory()
  end
  if not file then return errors.raise(who, "cannot make a worker's journal: %s", message) end
  local keeper, line = native.start_worker(function(...) serve(self, file, ...) end, self.context.runner.grace,
    store and store.driver_lock)
  if not keeper then errors.raise(who, "cannot start a worker: %s", line) end
  table.insert(self.workers, { keeper = keeper, line = line, journal = file, path = path, offset = 0, words = "" })
end

---@param self nearfield.Pool
local function feed(self)
  if self.trouble then return end
  while #self.workers < math.min(self.jobs, self.unanswered) do start_worker(self) end
  while self.first <= self.last do
    local task = self.backlog[self.first]
    local sent, message = native.send(self.back,
      TASK:pack(task.id, task.attempt, task.seed, task.replicate, task.parameters))
    if message then errors.raise(self.context.who, "cannot queue a run: %s", message) end
    if not sent then break end
    self.backlog[self.first], self.first = nil, self.first + 1
  end
end

function Pool:submit(tasks)
  table.move(tasks, 1, #tasks, self.last + 1, self.backlog)
  self.last, self.unanswered = self.last + #tasks, self.unanswered + #tasks
  feed(self)
end

---@param self nearfield.Pool
---@param worker nearfield.Worker
---@param results nearfield.Result[]
local function read_journal(self, worker, results)
  local before = #results
  worker.offset = worker.offset + journal.decode(assert(native.read(worker.journal, worker.offset)), results)
  for i = before + 1, #results do
    worker.current = results[i].status == "running" and results[i] or nil
    if not worker.current then self.unanswered = self.unanswered - 1 end
  end
end

---@param self nearfield.Pool
---@param worker nearfield.Worker
---@param results nearfield.Result[]
local function retire(self, worker, results)
  native.reap_worker(worker.keeper)
  read_journal(self, worker, results)
  worker.line:close()
  worker.journal:close()
  self.spent[#self.spent + 1] = worker.path
end

--- A worker that ends in the middle of a Lua function gives that run its result. Any other end is trouble.
---@param self nearfield.Pool
---@param worker nearfield.Worker
---@param results nearfield.Result[]
local function explain_end(self, worker, results)
  local runner, start = self.context.runner, worker.current
  local ending, code = worker.words:match("=(%a+) (%d+)$")
  local message = worker.words:match("^!(.*)=")
  if message or not start or not ending or ending == "stopped" or runner.launch then
    self.trouble = self.trouble or message or "a worker was killed"
    return
  end
  local result = outputs.from_ending(ending, assert(math.tointeger(tonumber(code))), runner.timeout)
  result.id, result.attempt, result.host = start.id, start.attempt, start.host
  result.started, result.seconds = start.started, native.now() - start.started
  results[#results + 1], self.unanswered = result, self.unanswered - 1
end

function Pool:collect(seconds)
  local lines, results = {}, {}
  feed(self)
  -- With a full queue, results are cheaper taken several at a time.
  if self.first <= self.last then native.wait(lines, GATHER_SECONDS) end
  for i, worker in ipairs(self.workers) do lines[i] = worker.line end
  local ready, is_any_running = native.wait(lines, self.trouble and not lines[1] and 0 or seconds), false
  for i = #self.workers, 1, -1 do
    local worker = self.workers[i]
    local said = not ready[i] and "" or native.receive(worker.line)
    if said then
      worker.words = (worker.words .. said):match("^\n*(.*)")
      read_journal(self, worker, results)
      is_any_running = is_any_running or worker.current ~= nil
    else
      retire(self, table.remove(self.workers, i), results)
      explain_end(self, worker, results)
    end
  end
  -- Runs in flight may have cost a day, so trouble waits for them.
  if not is_any_running then self.failure = self.trouble end
  return results
end

function Pool:release()
  for i, path in ipairs(self.spent) do
    os.remove(path)
    self.spent[i] = nil
  end
end

function Pool:close()
  local results = {}
  for _, worker in ipairs(self.workers) do native.stop_worker(worker.keeper) end
  native.close_queue(self.back)
  for _, worker in ipairs(self.workers) do retire(self, worker, results) end
  self.back:close()
  self.front:close()
  return results
end

---@param context nearfield.Context
---@return nearfield.Session
function pools.open(_, context)
  local store = context.store
  local batch = store and store:list_inbox(("^batch%%-%d%%-"):format(context.identity))[1]
  if store and batch then
    errors.raise(context.who, "the study %s has jobs in Slurm, so resume it there; if they are gone, remove %s",
      store.path, batch)
  end
  local back, front = native.open_queue()
  if not back then errors.raise(context.who, "cannot make a queue: %s", front) end
  local cores, launch = require("nearfield.data.engine").threads(), context.runner.launch
  local jobs = context.jobs or cores
  if launch and (launch.is_recipe or not os.getenv("OMP_NUM_THREADS")) then
    launch.threads = math.max(cores // jobs, 1)
  end
  return setmetatable({
    context = context, jobs = jobs, back = back, front = front, backlog = {}, first = 1, last = 0,
    unanswered = 0, workers = {}, started = 0, spent = {},
  }, Pool)
end

return pools
