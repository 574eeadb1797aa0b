--- Decides which stored runs came from what is about to run.
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local guards = require "nearfield.study.guards"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"

local identities = {}

--- What a runner says of itself.
---@class nearfield.Description
---@field parts table<string, string> digests, by a phrase such as "the function"
---@field files table<string, nearfield.Role> files that the runs may read, or may turn out to write

---@class nearfield.Identity
---@field id integer
---@field store nearfield.Store
---@field notes string[]
---@field files table<string, nearfield.Guard>
---@field ignored table<string, true> by full path, those that the user says count for nothing
---@field is_tried boolean whether any of its runs has ended well
---@field written table<string, true> the files that runs write, which count for nothing
---@field last_start? number of the runs that have ended well under this driver
---@field is_dirty boolean? whether `files` has grown since it was stored
local Identity = {}
Identity.__index = Identity

---@param self nearfield.Identity
---@param path string
---@return boolean
local function is_ignored(self, path)
  return next(self.ignored) ~= nil and self.ignored[native.resolve(path) or path] ~= nil
end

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
  local changes, appeared, before = {}, {}, records.decode(stored.parts)
  for name in pairs(before) do changes[#changes + 1] = not parts[name] and name or nil end
  for name, digest in pairs(parts) do changes[#changes + 1] = before[name] ~= digest and name or nil end
  -- If all its runs failed, the user may have supplied a missing input since.
  local was_cut_off = (stored.unfinished > 0 or self.store.was_cut_off)
    and (stored.ok > 0 or stored.unfinished == stored.runs)
  for path, state in pairs(records.decode(stored.files)) do
    state.modified = nil -- another file may have been given the same size and time
    if not self.written[path] and not is_ignored(self, path) and guards.differs(path, state) then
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
---@param ignore string[]
---@return nearfield.Identity
function identities.choose(store, label, description, ignore)
  local self = setmetatable({ store = store, notes = {}, files = {}, written = {}, ignored = {} }, Identity)
  for _, path in ipairs(ignore) do self.ignored[native.resolve(path) or path] = true end
  for _, row in ipairs(store:query("SELECT path FROM written")) do self.written[row.path] = true end
  local fewest_changes, others = nil, 0
  for _, stored in ipairs(store:identities()) do
    local changes, appeared = compare(self, stored, description.parts)
    if #changes == 0 then
      self.id, self.files, self.is_tried = stored.id, records.decode(stored.files), stored.ok > 0
      for path, guard in pairs(self.files) do guard.modified = files.state(path).modified end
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
---@param role nearfield.Role
function Identity:include(path, role)
  -- Runs that ended well did without a guessed file that has come since; they may have made it.
  if self.files[path] or self.written[path] or role == "guess" and self.is_tried then return end
  if is_ignored(self, path) or self.store:owns(path) then return end
  self.files[path], self.is_dirty = guards.new(path, role), true
end

--- Stores the files that were included. Call it inside a transaction.
function Identity:save()
  if not self.is_dirty then return end
  self.store:query("UPDATE identities SET files = ? WHERE id = ?", records.encode(self.files), self.id)
  self.is_dirty = false
end

--- Hears of a run that ended well, to learn which files the runs only read.
---@param started number
---@param named? table<string, true> the files that its values name
function Identity:observe(started, named)
  self.last_start = math.max(self.last_start or started, started)
  for path in pairs(named or {}) do
    local guard = self.files[path]
    self.is_dirty = guard and guards.observe(path, guard, started) or self.is_dirty
  end
end

--- Sorts the files that have changed into the runs' logs and edited inputs. Call it inside a transaction.
---@param trouble? string of a worker, which sees each run begin and end, and so may know of an edit first
---@return string[] notes
---@return string? complaint about an edit
function Identity:review(trouble)
  local notes, complaint = {}, nil
  for path, guard in pairs(self.files) do
    local is_open = not is_ignored(self, path) and (not self.written[path] or guard.size > 0)
    if is_open and self.last_start and guard.role ~= "value" and guards.observe(path, guard, self.last_start) then
      self.is_dirty = true
    end
    if trouble and trouble:find(guards.complaint(path, guard), 1, true) then guard.is_read = true end
    if is_open and guards.differs(path, guard) then
      if not guards.may_be_log(path, guard) then
        self.written[path], complaint = nil, guards.complaint(path, guard)
        self.store:query("DELETE FROM written WHERE path = ?", path)
      elseif not self.written[path] then
        mark_written(self, path)
        notes[#notes + 1] = guard.size > 0
          and ('%s changed during the runs, so it counts as their output; "inputs" says otherwise'):format(path) or nil
      end
    end
  end
  self:save()
  return notes, complaint
end

--- Adds the files that every run may read to those that are checked before each.
---@param by_path table<string, nearfield.Guard>
function Identity:guard(by_path)
  for path, guard in pairs(self.files) do
    local counts = guard.size > 0 and guard.role ~= "value" and not self.written[path] and not is_ignored(self, path)
    by_path[path] = by_path[path] or counts and guard or nil
  end
end

--- Adds the files at a path, or under it, to a description's parts and to a runner's guards.
---@param who string
---@param path string
---@param parts table<string, string>
---@param by_path table<string, nearfield.Guard>
---@param store? nearfield.Store whose own files are left out
function identities.add_input(who, path, parts, by_path, store)
  local kind = files.kind(path)
  if store and store:owns(path) then return end
  if kind == "folder" then
    for _, name in ipairs(require("nearfield.io.disk").list(path, who)) do
      identities.add_input(who, path .. "/" .. name, parts, by_path, store)
    end
  elseif kind == "file" then
    by_path[path] = guards.new(path)
    parts[records.clean(files.relative(path))] = by_path[path].digest
  else
    errors.raise(who, "the input %s is not a file or a folder", errors.describe(path))
  end
end

return identities
