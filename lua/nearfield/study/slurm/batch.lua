--- A batch: a shared folder of tasks that any number of jobs work through. A job claims a task by making a
--- file that must be new, so no task runs twice, however many jobs come.
local disk = require "nearfield.io.disk"
local files = require "nearfield.study.files"
local journal = require "nearfield.study.journal"
local native = require "nearfield.native.run"

local batches = {}

--- A job takes further runs for about this long.
batches.PACK_SECONDS = 30

local WHO = "nf.slurm"
local VERSION = 1
local CLAIM = "%s %s %.3f %s\n"
-- What slurmstepd writes in a job's log when it ends the job.
local LOGGED = {
  { "DUE TO TIME LIMIT", "TIMEOUT" }, { "DUE TO NODE FAILURE", "NODE_FAIL" }, { "DUE TO PREEMPTION", "PREEMPTED" },
  { "CANCELLED AT", "CANCELLED" },
}

---@class nearfield.Claim
---@field job string
---@field is_first boolean whether the job had all its time for this run
---@field started? number
---@field host? string

---@class nearfield.Batch
---@field folder string
---@field name string of its jobs
---@field launch nearfield.Launch
---@field tasks nearfield.Task[]
---@field pack? integer
local Batch = {}
Batch.__index = Batch

---@param value any
---@return string
local function to_source(value)
  if type(value) ~= "table" then return ("%q"):format(value) end
  local items = {}
  for key, item in pairs(value) do items[#items + 1] = ("[%q]=%s"):format(key, to_source(item)) end
  return "{" .. table.concat(items, ",") .. "}"
end

--- Writes a file whole or not at all, and onto the disk.
---@param path string
---@param bytes string
local function put(path, bytes)
  disk.write(path, bytes, WHO)
  for _, synced in ipairs { path, (path:match("^(.*)/")) } do
    local file <close> = native.open(synced, "read")
    if file then native.sync(file) end
  end
end

---@param folder string
---@param content { name: string, launch: nearfield.Launch, tasks: nearfield.Task[], pack: integer? }
---@return nearfield.Batch
function batches.create(folder, content)
  disk.mkdir(folder, WHO)
  disk.write(folder .. "/script", '#!/bin/sh\nexec "$@"\n', WHO)
  put(folder .. "/tasks", ("return %d, %s"):format(VERSION, to_source(content)))
  return assert(batches.load(folder))
end

--- Nil if the batch is gone, or was never completed.
---@param folder string
---@return nearfield.Batch?
function batches.load(folder)
  if not files.kind(folder .. "/tasks") then return nil end
  local version, batch = assert(load(disk.read(folder .. "/tasks", WHO), "=tasks", "t", {}))()
  if version ~= VERSION then error(("%s was written by another version of Nearfield"):format(folder), 0) end
  batch.folder = folder
  return setmetatable(batch, Batch)
end

---@param kind "claim"|"result"|"alone"|"log"
---@param which integer|string a task's position, or a job
---@return string
function Batch:path(kind, which)
  return ("%s/%s-%s"):format(self.folder, kind, which)
end

--- The positions of the tasks that are claimed, that have a result, and that need a job to themselves.
---@return table<"claim"|"result"|"alone", table<integer, true>>
function Batch:look()
  local found = { claim = {}, result = {}, alone = {} }
  for _, name in ipairs(require("nearfield.native.io").list(self.folder) or {}) do
    local kind, position = name:match("^(%l+)%-(%d+)$")
    if found[kind] then found[kind][tonumber(position)] = true end
  end
  return found
end

--- Whether the task was free, and now is this job's.
---@param position integer
---@param job string
---@param is_first boolean
---@return boolean
function Batch:claim(position, job, is_first)
  local path = self:path("claim", position)
  local file <close>, message = native.open(path, "new")
  if not file and (files.kind(path) or not files.kind(self.folder)) then return false end
  if file then
    message = select(2, native.write(file, CLAIM:format(job, is_first, native.now(), native.host_name())))
    if message then os.remove(path) end
  end
  if message then error("cannot claim a run: " .. message, 0) end
  return true
end

--- A claim that is still being written has the job "".
---@param position integer
---@return nearfield.Claim
function Batch:read_claim(position)
  local text = files.tail(self:path("claim", position)) or ""
  local job, is_first, started, host = text:match("^(%S+) (%l+) (%S+) (.*)\n")
  return { job = job or "", is_first = is_first == "true", started = tonumber(started or ""), host = host }
end

--- Lets another job take a task.
---@param position integer
---@param is_alone? boolean whether only as its first
function Batch:free(position, is_alone)
  if is_alone then put(self:path("alone", position), "") end
  os.remove(self:path("claim", position))
end

---@param position integer
---@param result nearfield.Result
function Batch:put_result(position, result)
  result.id, result.attempt = self.tasks[position].id, self.tasks[position].attempt
  put(self:path("result", position), journal.encode(result))
end

---@param position integer
---@return nearfield.Result?
function Batch:read_result(position)
  return journal.read(self:path("result", position))[1]
end

--- The state in which a job's log says that Slurm ended it, if any.
---@param job string
---@return string?
function Batch:logged_state(job)
  local log = files.tail(self:path("log", job)) or ""
  for _, logged in ipairs(LOGGED) do
    if log:find(logged[1], 1, true) then return logged[2] end
  end
end

--- The folder leaves its place first, so that no job can claim a task whose claim was just removed.
function Batch:remove()
  local spent = self.folder:gsub("/batch(%-[^/]*)$", "/spent%1")
  if os.rename(self.folder, spent) then files.remove_folder(spent) end
end

return batches
