--- Decides which stored runs came from what is about to run.
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"

local identities = {}

--- What a runner says of itself.
---@class nearfield.Description
---@field parts table<string, string> digests, by a phrase such as "the function"
---@field files table<string, "argument"|"mention"> files that the runs may read, or may turn out to write

---@class nearfield.Identity
---@field id integer
---@field store nearfield.Store
---@field notes string[]
---@field files table<string, nearfield.FileState>
---@field roles table<string, string>
---@field written table<string, true> the files that runs write, which count for nothing
---@field is_dirty boolean? whether `files` has grown since it was stored
local Identity = {}
Identity.__index = Identity

---@param self nearfield.Identity
---@param path string
local function mark_written(self, path)
  self.written[path] = true
  self.store:query("INSERT OR IGNORE INTO written VALUES (?)", path)
end

--- What differs between a stored identity and the present one.
---@param self nearfield.Identity
---@param stored table a row of the identities, with counts of its runs
---@param parts table<string, string>
---@return string[] changes
---@return string[] appeared the files that its interrupted runs must have made
local function compare(self, stored, parts)
  local changes, appeared, before = {}, {}, json.decode(stored.parts)
  for name in pairs(before) do changes[#changes + 1] = not parts[name] and name or nil end
  for name, digest in pairs(parts) do changes[#changes + 1] = before[name] ~= digest and name or nil end
  -- If all its runs failed, the user may have supplied a missing input since.
  local was_cut_off = (stored.unfinished > 0 or self.store.was_cut_off)
    and (stored.ok > 0 or stored.unfinished == stored.runs)
  for path, state in pairs(json.decode(stored.files)) do
    if not self.written[path] and files.state(path).digest ~= state.digest then
      table.insert(was_cut_off and state.size == 0 and appeared or changes, path)
    end
  end
  table.sort(changes)
  return changes, appeared
end

--- Finds the stored identity that matches, or adds one. Call it inside a transaction.
---@param store nearfield.Store
---@param label string
---@param description nearfield.Description
---@return nearfield.Identity
function identities.choose(store, label, description)
  local self = setmetatable({ store = store, notes = {}, files = {}, roles = {}, written = {} }, Identity)
  for _, row in ipairs(store:query("SELECT path FROM written")) do self.written[row.path] = true end
  local fewest_changes, others = nil, 0
  for _, stored in ipairs(store:identities()) do
    local changes, appeared = compare(self, stored, description.parts)
    if #changes == 0 then
      self.id, self.files = stored.id, json.decode(stored.files)
      for _, path in ipairs(appeared) do mark_written(self, path) end
      break
    end
    if not fewest_changes or #changes < #fewest_changes then fewest_changes = changes end
    others = others + stored.runs - stored.unfinished
  end
  if not self.id then
    self.id = store:query("INSERT INTO identities (label, parts, files, created, used) VALUES (?, ?, '{}', ?, 0) "
      .. "RETURNING id", records.clean(label), json.encode(description.parts), native.now())[1].id
    self.notes[1] = others > 0 and ("%s changed, so the study starts afresh; it keeps its %s apart"):format(
      table.concat(fewest_changes or {}, " and "), summary.count(others, "older run")) or nil
  end
  store:query("UPDATE identities SET used = (SELECT max(used) + 1 FROM identities) WHERE id = ?", self.id)
  for path, role in pairs(description.files) do self:include(path, role) end
  self:save()
  return self
end

--- Makes a file part of the identity, as it is now unless it already was.
---@param path string
---@param role "argument"|"mention"
function Identity:include(path, role)
  self.roles[path] = self.roles[path] or role
  if self.files[path] or self.written[path] then return end
  self.files[path], self.is_dirty = files.state(path), true
end

--- Stores the files that were included. Call it inside a transaction.
function Identity:save()
  if not self.is_dirty then return end
  self.store:query("UPDATE identities SET files = ? WHERE id = ?", records.encode(self.files), self.id)
  self.is_dirty = false
end

--- Finds the files that the runs have written. Call it inside a transaction.
---@return string[] notes
function Identity:review()
  local notes = {}
  for path, state in pairs(self.files) do
    if not self.written[path] and files.state(path).digest ~= state.digest
      and (self.roles[path] ~= "argument" or files.starts_as(path, state)) then
      mark_written(self, path)
      notes[#notes + 1] = state.size > 0
        and ('%s changed during the runs, so it counts as their output; "inputs" says otherwise'):format(path) or nil
    end
  end
  return notes
end

--- The files that must not be rewritten while runs are started, as a launch's guards.
---@return table<string, nearfield.FileState>
function Identity:guards()
  local guards = {}
  for path, state in pairs(self.files) do
    if self.roles[path] == "argument" and not self.written[path] and state.size > 0 then
      guards[path] = { size = state.size, digest = state.digest, modified = state.modified, may_grow = true }
    end
  end
  return guards
end

--- Adds the files at a path, or under it, to a description's parts and to a launch's guards.
---@param who string
---@param path string
---@param parts table<string, string>
---@param guards table<string, nearfield.FileState>
function identities.add_input(who, path, parts, guards)
  local kind = files.kind(path)
  if kind == "folder" then
    for _, name in ipairs(require("nearfield.io.disk").list(path, who)) do
      identities.add_input(who, path .. "/" .. name, parts, guards)
    end
  elseif kind == "file" then
    guards[path] = files.state(path)
    parts[records.clean(path)] = guards[path].digest
  else
    errors.raise(who, "the input %s is not a file or a folder", errors.describe(path))
  end
end

return identities
