--- Tells an edit of one of the runs' inputs from a file that the runs write themselves.
local files = require "nearfield.study.files"
local native = require "nearfield.native.run"

local guards = {}

-- Some file systems keep times in whole seconds.
local CLOCK_SLACK = 2

--- How a file came to count: a command's word is its path; code holds that path; a run's value is that path; or
--- it is only a word in some longer text. A file without a role is an input for sure.
---@alias nearfield.Role "argument"|"mention"|"value"|"guess"

--- What a file held when the runs began.
---@class nearfield.Guard: nearfield.FileState
---@field role? nearfield.Role
---@field is_read? boolean whether a whole run has gone by without writing it

---@param path string
---@param role? nearfield.Role
---@return nearfield.Guard
function guards.new(path, role)
  local state = files.state(path)
  return { size = state.size, digest = state.digest, modified = state.modified, role = role }
end

--- Whether a file differs from what it was. One that was only guessed at may go: runs that needed it would fail.
---@param path string
---@param guard nearfield.Guard
---@return boolean
function guards.differs(path, guard)
  local digest = files.state(path, guard).digest
  return digest ~= guard.digest and (digest ~= "" or guard.role ~= "guess")
end

--- Whether a change to a file could be the runs' own doing.
---@param path string
---@param guard nearfield.Guard
---@return boolean
function guards.may_be_log(path, guard)
  return guard.role ~= nil and not guard.is_read and (guard.role ~= "argument" or files.starts_as(path, guard))
end

--- Hears of a run that ended well. Returns whether that is the first to leave the file alone.
---@param path string
---@param guard nearfield.Guard
---@param started number
---@return boolean
function guards.observe(path, guard, started)
  if guard.is_read or not guard.role or guard.size == 0 then return false end
  local now = files.state(path, guard)
  guard.is_read = now.size > 0
    and (now.modified == guard.modified and now.size == guard.size or now.modified < started - CLOCK_SLACK) or nil
  return guard.is_read == true
end

--- Why a study cannot go on.
---@param path string
---@param guard nearfield.Guard
---@return string
function guards.complaint(path, guard)
  return ("%s changed while the study was running%s"):format(path,
    guard.role and ' (if the runs write it, name it in "ignore")' or "")
end

--- Does one run, or raises an error if a file has been edited.
---@param by_path table<string, nearfield.Guard>
---@param here string the folder that the paths start from
---@param run fun(): nearfield.Result
---@return nearfield.Result
function guards.around(by_path, here, run)
  for path, guard in pairs(by_path) do
    local full_path = files.anchor(here, path)
    if guards.differs(full_path, guard) and not guards.may_be_log(full_path, guard) then
      error(guards.complaint(path, guard), 0)
    end
  end
  local started = native.now()
  local result = run()
  for path, guard in pairs(result.status == "ok" and by_path or {}) do
    guards.observe(files.anchor(here, path), guard, started)
  end
  return result
end

return guards
