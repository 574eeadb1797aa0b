--- nf.slurm: the executor that sends runs to a cluster.
local errors = require "nearfield.errors"
local options = require "nearfield.options"

local slurm = {}

slurm.SCHEMA = options.schema("nf.slurm", {
  { "partition", "string", help = "the partition" },
  { "time", "integer|string", min = 1, help = "each job's time limit: minutes, or as Slurm writes it" },
  { "cpus", "integer", min = 1, help = "processors for each run" },
  { "memory", "integer|string", min = 1, help = "memory for each run: megabytes, or such as 4G" },
  { "account", "string", help = "the account to charge" },
  { "qos", "string", help = "the quality of service" },
  { "gres", "string", help = "other resources, such as gpu:1" },
  { "flags", "list", items = "string", default = {}, help = "further arguments of sbatch" },
  { "pack", "integer", min = 1, help = "runs for each job (default: as many as fit in 30 s, or one)" },
  { "queued", "integer", min = 1, default = 1000, help = "the most jobs to have in Slurm at once" },
  { "poll", "number", above = 0, default = 30, help = "the most seconds between calls of squeue" },
})

local SBATCH_NAMES = {
  { "partition", "partition" }, { "time", "time" }, { "cpus", "cpus-per-task" }, { "memory", "mem" },
  { "account", "account" }, { "qos", "qos" }, { "gres", "gres" },
}

---@class nearfield.Slurm
---@field flags string[] for sbatch
---@field pack? integer
---@field queued integer
---@field poll number
local Slurm = { __name = "nearfield.executor" }
Slurm.__index = Slurm

function Slurm:__tostring()
  return table.concat({ "Slurm", table.unpack(self.flags) }, " ")
end

---@param context nearfield.Context
---@return nearfield.Session
function Slurm:open(context)
  return require("nearfield.study.slurm.session").open(self, context)
end

--- An executor that sends a study's commands or recipes to Slurm, as job arrays.
---@param given? table
---@return nearfield.Slurm
function slurm.slurm(given)
  local settings, flags = slurm.SCHEMA:check(given), {}
  for _, names in ipairs(SBATCH_NAMES) do
    flags[#flags + 1] = settings[names[1]] and ("--%s=%s"):format(names[2], settings[names[1]])
  end
  for _, flag in ipairs(settings.flags) do
    if type(flag) ~= "string" or not flag:find("^%-%-?%a") then
      errors.raise("nf.slurm", 'write each of "flags" as one word, such as "--nice=10", not %s', errors.describe(flag))
    end
    flags[#flags + 1] = flag
  end
  return setmetatable({ flags = flags, pack = settings.pack, queued = settings.queued, poll = settings.poll }, Slurm)
end

--- The flags of a command that can use Slurm.
---@type nearfield.Option[]
slurm.FLAGS = { { "slurm", "boolean", help = "send the runs to Slurm" }, table.unpack(slurm.SCHEMA.options) }

--- The executor that a command's flags ask for, if any.
---@param command string such as "nearfield sweep"
---@param given table the values of its flags
---@return nearfield.Slurm?
function slurm.from_flags(command, given)
  local settings = {}
  for _, option in ipairs(slurm.SCHEMA.options) do
    if given[option[1]] ~= option.default then settings[option[1]] = given[option[1]] end
  end
  if given.slurm then return slurm.slurm(settings) end
  if next(settings) then
    require("nearfield.cli.console").usage_error("%s: --%s needs --slurm", command, (next(settings)))
  end
end

return slurm
