--- The one writer of a study. It takes runs, hands them to an executor, retries them and stores results.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local identities = require "nearfield.study.identity"
local json = require "nearfield.io.json"
local limits = require "nearfield.study.limits"
local native = require "nearfield.native.run"
local options = require "nearfield.options"
local records = require "nearfield.study.record"
local clock = require("nearfield.native.base").clock

local drivers = {}

-- Results wait in journals meanwhile, so one commit can serve many short runs.
local COMMIT_SECONDS = 0.2
local IDLE_SECONDS = 1
local LONGEST_SETTING = 65000
local SEEDS = (1 << 31) - 1
-- These say nothing of the run itself, so the next driver tries it again.
local NOT_ITS_FAULT = { cancelled = true, lost = true }

---@type nearfield.Option[]
drivers.OPTIONS = {
  { "run", "any", required = true, help = "a function, an nf.command or an nf.recipe" },
  { "jobs", "integer", min = 1, max = 10000, help = "runs at a time (default: all cores)" },
  { "study", "string", file = true, help = "the file that stores the runs" },
  { "executor", "executor", help = "where runs go, such as nf.slurm{}; by default this machine" },
  { "redo", "boolean", default = false, help = "try the stored runs that failed again" },
  options.SEED,
  table.unpack(limits.OPTIONS),
}

---@class nearfield.Request
---@field values table<string, any>
---@field replicate? integer 1 unless given
---@field key? string if it is known already
---@field why? string stored with a new run
---@field about? any stored with a new run, as JSON

---@class nearfield.Driver
---@field history nearfield.Run[] every run of what is running now, stored or new, in the order added
---@field in_flight integer runs that were added and that `wait` has not yet returned
---@field path? string of the study
---@field notes string[]
---@field package who string
---@field package settings table
---@field package runner nearfield.Runner
---@field package store? nearfield.Store
---@field package identity nearfield.Identity
---@field package session nearfield.Session
---@field package by_key table<string, nearfield.Run>
---@field package by_id table<integer, nearfield.Run>
---@field package seeds table<integer, true>
---@field package last_attempt table<integer, integer> by the id of each run in flight
---@field package finished table<integer, nearfield.Run> from `returned` + 1 on, those that `wait` has to return
---@field package returned integer
---@field package unstored nearfield.Result[]
---@field package unmarked table<nearfield.Run, true>
---@field package named table<integer, table<string, true>> by a run's id, the files that its values name
---@field package edit? string the complaint about an input that was edited during the runs
---@field package origin nearfield.Origin
---@field package last_id integer
---@field package last_finish integer
---@field package next_commit number
local Driver = { __name = "nearfield.driver" }
Driver.__index = Driver

--- Keeps a note and shows it at once, because the result may be days away.
---@param text string
function Driver:note(text)
  table.insert(self.notes, text)
  require("nearfield.progress").clear()
  io.stderr:write("note: ", text, "\n")
end

---@param self nearfield.Driver
---@param added? nearfield.Run[]
local function commit(self, added)
  local store, is_review_due = self.store, self.unstored[1] or self.session.failure
  if store and (added or is_review_due or next(self.unmarked)) then
    store:transaction(function()
      for _, run in ipairs(added or {}) do store:insert(self.identity.id, run) end
      for i, result in ipairs(self.unstored) do store:record(result, self.last_finish - #self.unstored + i) end
      for run in pairs(self.unmarked) do store:mark(run) end
      self.identity:save()
      if not is_review_due then return end
      local notes, complaint = self.identity:review(self.session.trouble)
      for _, note in ipairs(notes) do self:note(note) end
      self.edit, self.session.trouble = self.edit or complaint, self.session.trouble or complaint
    end)
  end
  if self.unstored[1] then self.next_commit = clock() + COMMIT_SECONDS end
  self.unstored, self.unmarked = {}, {}
  self.session:release()
end

--- Gives a run a status that has no result.
---@param self nearfield.Driver
---@param run nearfield.Run
---@param status string
---@param start? nearfield.Result
local function mark(self, run, status, start)
  run.status, run.started, run.host = status, start and start.started, start and start.host
  run.reason, run.outputs, run.results, run.seconds, run.folder, run.finish_order = nil, nil, nil, nil, nil, nil
  self.unmarked[run] = true
end

---@param run nearfield.Run
---@return nearfield.Task
local function task_of(run)
  return {
    id = run.id, attempt = run.attempts + 1, seed = run.seed, replicate = run.replicate, parameters = run.parameters,
  }
end

--- Takes in one piece of news, and returns the task that tries its run again, if any.
---@param self nearfield.Driver
---@param result nearfield.Result
---@return nearfield.Task?
local function hear(self, result)
  local run = self.by_id[result.id]
  if not run or result.attempt ~= run.attempts + 1 then return nil end
  if result.status == "running" then return mark(self, run, "running", result) end
  self.last_finish, self.unmarked[run] = self.last_finish + 1, nil
  table.insert(self.unstored, result)
  run.attempts, run.status, run.reason, run.outputs = result.attempt, result.status, result.reason, result.outputs
  run.started, run.seconds, run.host, run.folder = result.started, result.seconds, result.host, result.folder
  run.finish_order = self.last_finish
  if self.store and run.status == "ok" then self.identity:observe(result.started, self.named[run.id]) end
  local last_attempt = self.last_attempt[run.id]
  if not last_attempt then return nil end
  if run.status ~= "ok" and run.status ~= "cancelled" and run.attempts < last_attempt then
    mark(self, run, "pending")
    return task_of(run)
  end
  self.last_attempt[run.id] = nil
  self.finished[#self.finished + 1] = run
end

---@param self nearfield.Driver
---@param run nearfield.Run
local function index(self, run)
  self.by_key[run.key], self.by_id[run.id], self.seeds[run.seed] = run, run, true
end

--- Checks the values of a run that is to start, and makes the files that they name part of the identity.
---@param self nearfield.Driver
---@param run nearfield.Run
local function admit(self, run)
  local named = self.runner.admit and self.runner.admit(run.values) or {}
  if not self.store or self.settings.version then return end
  for _, value in pairs(run.values) do
    if type(value) == "string" and files.may_be_path(value) and files.kind(value) then named[value] = true end
  end
  for path in pairs(named) do self.identity:include(path, "value") end
  self.named[run.id] = next(named) and named or nil
end

---@param self nearfield.Driver
---@param request nearfield.Request
---@param key string
---@return nearfield.Run
local function new_run(self, request, key)
  local values = request.values
  local seed = math.type(values.seed) == "integer" and values.seed
  if not seed then
    seed = tonumber(native.digest(self.settings.seed .. key):sub(1, 12), 16) % SEEDS + 1
    while self.seeds[seed] do seed = seed % SEEDS + 1 end
  end
  local parameters = records.encode(values)
  if #parameters > LONGEST_SETTING then errors.raise(self.who, "a setting holds over %d bytes", LONGEST_SETTING) end
  self.last_id = self.last_id + 1
  return setmetatable({
    id = self.last_id, key = key, parameters = parameters, values = values, replicate = request.replicate or 1,
    seed = seed, status = "pending", attempts = 0, why = request.why,
    metadata = request.about ~= nil and json.encode(request.about, { who = self.who }) or nil,
  }, records.RUN)
end

--- Whether a run has to be tried, and if so the last attempt that it may have.
---@param self nearfield.Driver
---@param run nearfield.Run
---@return integer?
local function attempts_due(self, run)
  local allowed = self.settings.retries + 1
  if run.status == "ok" or self.last_attempt[run.id] then return nil end
  if run.attempts < allowed then return allowed end
  local is_due = records.UNFINISHED[run.status] or NOT_ITS_FAULT[run.status] or self.settings.redo
  return is_due and run.attempts + allowed or nil
end

--- Stores and starts runs. One that the study has, by its values and replicate, starts only if it is unfinished.
---@param requests nearfield.Request[]
---@param is_all? boolean whether to withdraw the study's other unfinished runs
---@return nearfield.Run[] runs one for each request; "pending" or "running" if `wait` is to return it
function Driver:add(requests, is_all)
  local runs, added, tasks = {}, {}, {}
  for i, request in ipairs(requests) do
    local key = request.key or records.key(records.canonical(request.values), request.replicate or 1)
    local run = self.by_key[key]
    if not run then
      run = new_run(self, request, key)
      index(self, run)
      added[#added + 1], self.history[#self.history + 1] = run, run
    end
    local last_attempt = attempts_due(self, run)
    if last_attempt then
      admit(self, run)
      if run.status ~= "pending" and run.status ~= "running" then mark(self, run, "pending") end
      self.last_attempt[run.id], tasks[#tasks + 1] = last_attempt, task_of(run)
    end
    runs[i], run.values = run, rawget(run, "values") or request.values
  end
  for _, run in ipairs(is_all and self.history or {}) do
    if run.status == "pending" and not self.last_attempt[run.id] then mark(self, run, "withdrawn") end
  end
  commit(self, added[1] and added)
  self.in_flight = self.in_flight + #tasks
  self.session:submit(tasks)
  return runs
end

--- The next run to finish, with its retries used up. Nil if none is in flight, or none came in time.
---@param seconds? number by default there is no limit
---@return nearfield.Run?
function Driver:wait(seconds)
  local deadline = clock() + (seconds or math.huge)
  while self.in_flight > 0 and not self.finished[self.returned + 1] do
    self.finished, self.returned = {}, 0
    if self.session.failure then
      errors.raise(self.who, "%s%s", self.session.failure, self.store and "; finished runs are kept" or "")
    end
    local wake = math.min(deadline, self.unstored[1] and self.next_commit or math.huge)
    local again = {}
    for _, result in ipairs(self.session:collect(math.min(wake - clock(), IDLE_SECONDS))) do
      again[#again + 1] = hear(self, result)
    end
    if clock() >= self.next_commit then commit(self) end
    if again[1] then self.session:submit(again) end
    if clock() >= deadline then break end
  end
  local run = self.finished[self.returned + 1]
  if run then self.returned, self.in_flight = self.returned + 1, self.in_flight - 1 end
  return run
end

--- Stores how the study was last started, for reports.
---@param answer? nearfield.Answer
function Driver:save_origin(answer)
  if not self.store then return end
  self.origin.answer = answer
  self.store:query("UPDATE identities SET origin = ? WHERE id = ?", json.encode(self.origin), self.identity.id)
end

--- Stops local runs, leaves cluster jobs to the next driver, and stores all that has finished.
---@param failure? any the error that is under way, which a second one must not hide
function Driver:close(failure)
  local store <close>, session = self.store, self.session
  local ok, problem = pcall(function()
    if not session then return end
    for _, result in ipairs(session:close()) do hear(self, result) end
    for run in pairs(self.unmarked) do
      if run.status == "running" then mark(self, run, "pending") end
    end
    commit(self)
  end)
  self.store, self.session = nil, nil
  if store and os.remove(store.inbox) then os.remove(store.folder) end
  if failure or not session then return end
  if not ok then error(problem, 0) end
  if self.edit then errors.raise(self.who, "%s; finished runs are kept", self.edit) end
end

Driver.__close = Driver.close

---@param self nearfield.Driver
---@param store nearfield.Store
local function resume(self, store)
  local runner, settings = self.runner, self.settings
  if settings.version then
    for path in pairs(runner.guards) do runner.guards[path] = nil end
  end
  local description = settings.version and { parts = { ["the version"] = settings.version }, files = {} }
    or runner.describe()
  description.parts["the seed"] = tostring(settings.seed)
  for _, path in ipairs(settings.inputs) do
    identities.add_input(self.who, path, description.parts, runner.guards, store)
  end
  self.origin = require("nearfield.study.origin").here()
  for path, guard in pairs(runner.guards) do
    table.insert(self.origin.inputs, { records.clean(files.relative(path)), guard.digest })
  end
  store:recover()
  store:transaction(function()
    self.identity = identities.choose(store, runner.label, description, settings.ignore)
    self:save_origin()
  end)
  for _, note in ipairs(self.identity.notes) do self:note(note) end
  self.history = store:runs("SELECT * FROM runs WHERE identity = ? ORDER BY id", self.identity.id)
  for _, run in ipairs(self.history) do index(self, run) end
  self.last_id, self.last_finish = store:counters()
  self.identity:guard(runner.guards)
  if not runner.launch then return end
  runner.launch.root = store.folder
  disk.mkdir(store.folder, self.who)
end

---@param who string
---@param subject any
---@param names string[]
---@param given table
---@return nearfield.Runner, table settings
local function prepare(who, subject, names, given)
  local class, metatable = options.class_of(subject), getmetatable(subject)
  if class == "command" or class == "recipe" then
    local settings = limits.merge(given, subject.settings)
    return subject:prepare(names, settings), settings
  end
  if type(subject) ~= "function" and not (type(metatable) == "table" and metatable.__call) then
    errors.raise(who, 'option "run" must be a function, an nf.command or an nf.recipe, not %s',
      errors.describe(subject))
  end
  if given.executor then
    errors.raise(who, "a Lua function cannot be sent to Slurm; put it in a recipe and run nf.recipe(path)")
  end
  local settings = limits.merge(given, {})
  return require("nearfield.study.closure").prepare(subject, settings), settings
end

--- Opens the study, or works in memory for a function that has none. Hold the driver in a `<close>` variable.
---@param who string
---@param given table options that were checked against `drivers.OPTIONS`
---@param names string[] of the parameters
---@return nearfield.Driver
function drivers.open(who, given, names)
  files.forget()
  local runner, settings = prepare(who, given.run, names, given)
  local self = setmetatable({
    who = who, settings = settings, runner = runner, path = settings.study or runner.stem and runner.stem .. ".study",
    history = {}, in_flight = 0, notes = {}, by_key = {}, by_id = {}, seeds = {}, last_attempt = {}, finished = {},
    returned = 0, unstored = {}, unmarked = {}, named = {}, last_id = 0, last_finish = 0, next_commit = 0,
  }, Driver)
  local _ <close> = setmetatable({}, { __close = function(_, failure) return failure and self:close(failure) end })
  if self.path then
    self.store = require("nearfield.study.store").open(who, self.path, true)
    if not settings.study then self:note("the runs are stored in " .. self.path) end
    resume(self, self.store)
  end
  self.session = (settings.executor or require "nearfield.study.pool"):open {
    who = who, runner = runner, jobs = settings.jobs, store = self.store, identity = self.store and self.identity.id,
    note = function(text) self:note(text) end,
  }
  return self
end

return drivers
