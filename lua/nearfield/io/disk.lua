--- Whole files and folders. `who` is the public function to name in an error.
local errors = require "nearfield.errors"
local native = require "nearfield.native.io"
local options = require "nearfield.options"

local disk = {}

local WILDCARDS = { ["*"] = ".*", ["?"] = "[^\128-\191][\128-\191]*" }

local SMALLEST_STUDY = 512

--- An open file or pipe; "-" is standard input. Hold it in a `<close>` variable.
---@param path string
---@param who string
---@return nearfield.Input
function disk.open(path, who)
  return native.open(path, ("%s: cannot read %s"):format(who, path))
end

--- The bytes of a file.
---@param path string
---@param who string
---@return string
function disk.read(path, who)
  local input <close> = disk.open(path, who)
  return native.bytes(input, 0, native.size(input))
end

--- Refuses the path of a study, whose runs may have taken weeks.
---@param path string
---@param who string
function disk.spare_study(path, who)
  local about = native.stat(path)
  if not (about and about.kind == "file" and about.size >= SMALLEST_STUDY) then return end
  local file <close> = io.open(path, "rb")
  local head = file and file:read(72) or ""
  if head:find("^SQLite format 3\0.*NFST$") then
    errors.raise(who, "cannot write %s: it is a study; name another file", path)
  end
end

--- Replaces a file with what `fill` puts in it, whole or not at all; "-" is standard output.
---@param path string
---@param fill fun(output: nearfield.Output)
---@param who string
function disk.replace(path, fill, who)
  disk.spare_study(path, who)
  io.stdout:flush()
  local output <close> = native.create(path, ("%s: cannot write %s"):format(who, path))
  fill(output)
  native.commit(output)
end

--- Replaces a file with these bytes, whole or not at all.
---@param path string
---@param bytes string
---@param who string
function disk.write(path, bytes, who)
  disk.replace(path, function(output) native.put(output, bytes) end, who)
end

--- What is at a path, following links; or nil and the reason.
disk.stat = native.stat

--- Makes a folder and those above it, unless they exist.
---@param path string
---@param who string
function disk.mkdir(path, who)
  local parent = path:match("^(.*[^/])/+[^/]+/*$")
  if parent and not native.stat(parent) then disk.mkdir(parent, who) end
  local made, reason = native.mkdir(path)
  if not made and (native.stat(path) or {}).kind ~= "folder" then
    errors.raise(who, "cannot make the folder %s: %s", path, reason)
  end
end

--- The sorted names in a folder.
---@param path string
---@param who string
---@return string[]
function disk.list(path, who)
  local names, reason = native.list(path)
  if not names then return errors.raise(who, "cannot list %s: %s", path, reason) end
  table.sort(names)
  return names
end

--- The paths of the files that fit a pattern such as "runs/*.csv", sorted. Its last part may hold `*` and `?`.
---@param pattern string
---@return string[]
function disk.files(pattern)
  local who, paths = "nf.files", {}
  local folder, wanted = options.argument(who, pattern, { "the pattern", "string" }):match("^(.-)([^/]*)$")
  local shape = wanted:gsub("%*+", "*"):gsub("%p", function(mark) return WILDCARDS[mark] or ("%" .. mark) end)
  for _, name in ipairs(disk.list(folder == "" and "." or folder, who)) do
    local is_hidden = name:find("^%.") and not wanted:find("^%.")
    local about = not is_hidden and name:find("^" .. shape .. "$") and disk.stat(folder .. name)
    paths[#paths + 1] = about and about.kind == "file" and folder .. name or nil
  end
  return paths
end

return disk
