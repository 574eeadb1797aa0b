--- A Slurm of one node, with real daemons on loopback and all its files in a temporary folder.
local harness = require "study.harness"
local support = require "support"

local clusters = {}

local CONFIGURATION = [[
ClusterName=specs
SlurmctldHost=@host(@address)
SlurmUser=@user
SlurmdUser=@user
SlurmctldPort=@controller_port
SlurmdPort=@node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=@folder/munge.socket
StateSaveLocation=@folder/state
SlurmdSpoolDir=@folder/spool
SlurmctldPidFile=@folder/controller.pid
SlurmdPidFile=@folder/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
MessageTimeout=3
MaxArraySize=9
NodeName=@host NodeAddr=@address CPUs=5
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DOWN
]]

local SEARCH_PATH = "PATH=" .. os.getenv("PATH") .. ":/usr/sbin"

local function first_word(words)
  return support.execute(words).stdout:match("%S+")
end

--- Two ports in a row that nothing on this machine uses.
local function free_ports()
  local in_use = support.read("/proc/net/tcp")
  local six <close> = io.open("/proc/net/tcp6")
  in_use = in_use .. (six and six:read("a") or "")
  for port = 20000 + tonumber(support.read("/proc/self/stat"):match("%d+")) % 5000 * 2, 32000, 2 do
    if not in_use:find((":%04X "):format(port)) and not in_use:find((":%04X "):format(port + 1)) then
      return port, port + 1
    end
  end
end

local Cluster = {}
Cluster.__index = Cluster

--- Words that run a program as a client of this cluster.
function Cluster:command(...)
  return { "env", SEARCH_PATH, "SLURM_CONF=" .. self.folder:file("slurm.conf"), ... }
end

--- What one of Slurm's commands prints.
function Cluster:call(...)
  return support.execute(self:command(...)).stdout
end

--- Starts the controller, with further lines of configuration if given. Those clear its jobs.
function Cluster:start_controller(more)
  self.folder:write("slurm.conf", self.configuration .. "DebugFlags=NO_CONF_HASH\n" .. (more or ""))
  self.controller = harness.spawn(self.folder, self:command("slurmctld", "-D", more and "-c"))
end

--- Returns why the node is not ready, or nil once it is.
function Cluster:await_node()
  for _ = 1, 100 do
    for _, daemon in ipairs { self.munge, self.controller, self.node } do
      if not harness.is_alive(daemon.id) then return daemon:wait().output:match("([^\n]*)\n*$") end
    end
    if self:call("sinfo", "-h", "-p", "main", "-o", "%T") == "idle\n" then return nil end
    harness.sleep(0.2)
  end
  return "the node did not come up"
end

function Cluster:stop()
  if self.controller and not self.controller.ending and self.is_ready then
    self:call("scancel", "--me")
    pcall(harness.eventually, "the jobs to end", function() return self:call("squeue", "-h") == "" end, 0.2)
  end
  for _, name in ipairs { "node", "controller", "munge" } do
    if self[name] then self[name]:stop("TERM") end
  end
  self.folder:remove()
end

--- A running cluster, or nil and why there is none.
function clusters.start()
  for _, program in ipairs { "mungekey", "munged", "slurmctld", "slurmd", "sbatch" } do
    if not first_word { SEARCH_PATH, "sh", "-c", 'command -v "$0"', program } then
      return nil, program .. " is not installed (Debian: slurmctld slurmd slurm-client munge)"
    end
  end
  local folder = support.folder()
  local fields = { folder = folder.path, host = first_word { "hostname", "-s" }, user = first_word { "id", "-un" } }
  -- The daemons listen wherever the host's name points.
  fields.address = first_word { "getent", "ahostsv4", fields.host } or ""
  if not fields.address:find("^127%.") then return nil, "this machine's name does not resolve to loopback" end
  fields.controller_port, fields.node_port = free_ports()
  local self = setmetatable({ folder = folder, host = fields.host }, Cluster)
  self.configuration = CONFIGURATION:gsub("@([%l_]+)", fields)
  support.execute({ "mkdir", "state", "spool" }, { folder = folder })
  support.execute { "chmod", "755", folder.path }
  self:call("mungekey", "-c", "-k", folder:file("munge.key"))
  self.munge = harness.spawn(folder, self:command("munged", "-F", "--key-file=" .. folder:file("munge.key"),
    "--socket=" .. folder:file("munge.socket"), "--pid-file=" .. folder:file("munge.pid"),
    "--seed-file=" .. folder:file("munge.seed")))
  harness.eventually("munged", function() return folder:exists("munge.pid") or not harness.is_alive(self.munge.id) end)
  self:start_controller("")
  self.node = harness.spawn(folder, self:command("slurmd", "-D"))
  local problem = self:await_node()
  self.is_ready = not problem
  if not problem then return self end
  self:stop()
  return nil, problem
end

return clusters
