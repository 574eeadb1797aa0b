--- The files that runs depend on: what each holds now, and whether that has changed.
local disk = require "nearfield.io.disk"
local native = require "nearfield.native.run"

local files = {}

local LONGEST_PATH = 1000

--- What a file held. An absent file is the same as an empty one.
---@class nearfield.FileState
---@field size integer
---@field digest string
---@field modified? number

--- The last state of each file that was read.
---@type table<string, nearfield.FileState>
local known = {}

---@param path string
---@return "file"|"folder"|"other"|nil
function files.kind(path)
  local about = #path < LONGEST_PATH and not path:find("\0", 1, true) and disk.stat(path)
  return about and about.kind or nil
end

--- Whether a text that a run holds could be the path of a file of the user's.
---@param text string
---@return boolean
function files.may_be_path(text)
  if not text:find("[./]") or text:find("%c") or not utf8.len(text) or tonumber(text) then return false end
  for _, system in ipairs { "/dev/", "/proc/", "/sys/" } do
    if text:sub(1, #system) == system then return false end
  end
  return #text < LONGEST_PATH and (files.kind(text) or "file") == "file"
end

--- The full path of one that is relative to `here`.
---@param here string
---@param path string
---@return string
function files.anchor(here, path)
  return path:find("^/") and path or here .. "/" .. path:gsub("^%./", "")
end

--- A path from the working folder if it lies under that, and otherwise as it is.
---@param path string
---@return string
function files.relative(path)
  local here = assert(native.resolve(".")) .. "/"
  return ((path:sub(1, #here) == here and path:sub(#here + 1) or path):gsub("/%./", "/"):gsub("^%./", ""))
end

---@param path string
---@param before? nearfield.FileState spares reading the file if its size and time are the same
---@return nearfield.FileState
function files.state(path, before)
  local about, last = disk.stat(path), known[path] or before
  if not about or about.kind ~= "file" or about.size == 0 then return { size = 0, digest = "" } end
  if not last or last.size ~= about.size or last.modified ~= about.modified then
    last = { size = about.size, modified = about.modified, digest = native.digest_file(path, about.size) or "" }
    known[path] = last
  end
  return last
end

--- Forgets the digests, since a file may be replaced by one of the same size and time.
function files.forget()
  known = {}
end

--- Whether a file still starts with what it held, as a log does.
---@param path string
---@param before nearfield.FileState
---@return boolean
function files.starts_as(path, before)
  return before.size == 0 or native.digest_file(path, before.size) == before.digest
end

--- The last `most` bytes of a file, or all, and whether that is the whole of it.
---@param path string
---@param most? integer
---@return string?, boolean?
function files.tail(path, most)
  local about = disk.stat(path)
  local file <close> = about and about.kind == "file" and native.open(path, "read") or nil
  if not (about and file) then return nil end
  local offset = math.max(about.size - (most or about.size), 0)
  return native.read(file, offset), offset == 0
end

--- Removes a folder with the files in it.
---@param folder string
function files.remove_folder(folder)
  if files.kind(folder) ~= "folder" then return end
  for _, name in ipairs(disk.list(folder, "nearfield")) do os.remove(folder .. "/" .. name) end
  os.remove(folder)
end

return files
