--- What each Slurm job runs. It reads and writes its batch's folder, and never opens the study.
local batches = require "nearfield.study.slurm.batch"
local launches = require "nearfield.study.launch"
local native = require "nearfield.native.run"

---@param name string
---@return integer
local function number_from_slurm(name)
  return math.tointeger(tonumber(os.getenv(name) or "")) or error(name .. " is not set", 0)
end

--- Does one claimed task, and returns how long it took.
---@param batch nearfield.Batch
---@param position integer
---@param job string
---@return number
local function run(batch, position, job)
  local started = native.now()
  local ok, result = pcall(launches.execute, batch.launch, batch.tasks[position])
  -- Slurm signals the program first, which may exit with half its work done before this process hears;
  -- but the log is written before either. The claim stays, to tell the driver which run was cut off.
  if native.is_stopped() or batch:logged_state(job) then os.exit(1) end
  if not ok then
    batch:free(position)
    error(result, 0)
  end
  result.started, result.seconds, result.host = started, native.now() - started, native.host_name()
  batch:put_result(position, result)
  return result.seconds
end

---@param folder string
return function(folder)
  local batch = batches.load(folder)
  if not batch then return end
  local index, count = number_from_slurm("SLURM_ARRAY_TASK_ID"), #batch.tasks
  local job = ("%d_%d"):format(number_from_slurm("SLURM_ARRAY_JOB_ID"), index)
  batch.launch.threads = math.tointeger(tonumber(os.getenv("SLURM_CPUS_PER_TASK") or 1))
  local found, began, done, longest = batch:look(), native.now(), 0, 0
  -- Jobs that start together begin at different places.
  local first = index * count // number_from_slurm("SLURM_ARRAY_TASK_COUNT")
  for step = 0, count - 1 do
    local position = (first + step) % count + 1
    local is_free = not found.claim[position] and (done == 0 or not found.alone[position])
    if is_free and batch:claim(position, job, done == 0) then
      longest, done = math.max(longest, run(batch, position, job)), done + 1
      if done == batch.pack or not batch.pack and native.now() - began + longest > batches.PACK_SECONDS then return end
    end
  end
end
