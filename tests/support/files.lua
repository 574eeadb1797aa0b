local processes = require "support.processes"

local files = {}

local Folder = {}
Folder.__index = Folder

--- The full path of a file in the folder.
function Folder:file(name)
  return self.path .. "/" .. name
end

--- Writes a file and returns its full path.
function Folder:write(name, content)
  local file <close> = assert(io.open(self:file(name), "wb"))
  assert(file:write(content))
  return self:file(name)
end

function Folder:read(name)
  return files.read(self:file(name))
end

function Folder:exists(name)
  local file <close> = io.open(self:file(name))
  return file ~= nil
end

function Folder:remove()
  if not self.removed then processes.execute { "rm", "-rf", self.path } end
  self.removed = true
end

Folder.__close = Folder.remove
Folder.__gc = Folder.remove

--- A new empty folder, removed when it is closed or collected: `local folder <close> = support.folder()`.
function files.folder()
  local made = processes.execute { "mktemp", "-d", "-t", "nearfield-spec.XXXXXX" }
  return setmetatable({ path = assert(made.stdout:match("[^\n]+"), made.stderr) }, Folder)
end

function files.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

--- The sorted paths of the files in a folder whose names match a pattern.
function files.list(folder, pattern)
  local paths = {}
  for _, name in ipairs(require("nearfield.host").list(folder)) do
    if name:find(pattern) then paths[#paths + 1] = folder .. "/" .. name end
  end
  table.sort(paths)
  return paths
end

--- The checkout's full path.
files.root = processes.execute({ "pwd" }).stdout:match("[^\n]+")

--- The full path of a file in the folder given to scripts/validate.
function files.outside(name)
  return assert(os.getenv("NEARFIELD_DATA"), "run these specs with scripts/validate DIR") .. "/" .. name
end

return files
