--- The study file: SQLite with a rollback journal, which also holds on a network disk.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local journal = require "nearfield.study.journal"
local native = require "nearfield.native.run"
local records = require "nearfield.study.record"

local stores = {}

local APPLICATION_ID = 0x4e465354 -- "NFST"
local VERSION = 1
-- SQLite's own locks lie far beyond these bytes of the file.
local DRIVER_BYTE, WORKERS_BYTE = 0, 1
local DRIVER_PATIENCE, WORKERS_PATIENCE = 0.3, 60
local BUSY_TRIES_BEFORE_NOTE = 20

local TABLES = {
  "CREATE TABLE study (token TEXT NOT NULL, created REAL NOT NULL)",
  [[CREATE TABLE identities (id INTEGER PRIMARY KEY, label TEXT NOT NULL, parts TEXT NOT NULL,
    files TEXT NOT NULL, origin TEXT, created REAL NOT NULL, used INTEGER NOT NULL)]],
  [[CREATE TABLE runs (id INTEGER PRIMARY KEY, identity INTEGER NOT NULL REFERENCES identities,
    key TEXT NOT NULL, parameters TEXT NOT NULL, replicate INTEGER NOT NULL, seed INTEGER NOT NULL,
    status TEXT NOT NULL, reason TEXT, outputs TEXT, attempts INTEGER NOT NULL, started REAL, seconds REAL,
    host TEXT, folder TEXT, finish_order INTEGER, why TEXT, metadata TEXT)]],
  [[CREATE TABLE failures (run INTEGER NOT NULL REFERENCES runs, attempt INTEGER NOT NULL,
    status TEXT NOT NULL, reason TEXT, outputs TEXT, started REAL, seconds REAL, host TEXT, folder TEXT,
    PRIMARY KEY (run, attempt))]],
  "CREATE TABLE written (path TEXT PRIMARY KEY)",
  [[CREATE VIEW current_runs AS SELECT * FROM runs WHERE status <> 'withdrawn'
    AND identity = (SELECT id FROM identities ORDER BY used DESC LIMIT 1)]],
  "INSERT INTO study VALUES (lower(hex(randomblob(6))), strftime('%s', 'now'))",
  "PRAGMA application_id = " .. APPLICATION_ID,
  "PRAGMA user_version = " .. VERSION,
}

---@class nearfield.Store
---@field who string
---@field path string as the user gave it
---@field folder string beside the file, for the runs' own files
---@field token string tells this study from an earlier one of the same name
---@field inbox string the folder where results wait to be stored
---@field is_blank boolean whether the file has no tables yet
---@field was_cut_off? boolean whether the last driver died with results in its journals
---@field database nearfield.Database
---@field driver_lock nearfield.Descriptor
---@field workers_lock? nearfield.Descriptor
local Store = {}
Store.__index = Store

--- Runs one statement and returns its rows. It waits for other connections for as long as they take.
---@param statement string
---@param ... any
---@return table[]
function Store:query(statement, ...)
  for try = 1, math.maxinteger do
    local rows, message, is_busy = native.query(self.database, statement, ...)
    if rows then return rows end
    if not is_busy then
      errors.raise(self.who, "cannot use the study %s: %s", self.path,
        native.is_full(self.path) and "the disk is full; make room and run again to resume" or message)
    end
    if try == BUSY_TRIES_BEFORE_NOTE then
      io.stderr:write("note: waiting for another program to let go of ", self.path, "\n")
    end
  end
  return {}
end

--- Does all of `body` or none, and returns once that is on the disk.
---@param body fun()
---@param kind? "DEFERRED" for one that only reads
function Store:transaction(body, kind)
  local _ <close> = setmetatable({}, { __close = function() native.query(self.database, "ROLLBACK") end })
  self:query("BEGIN " .. (kind or "IMMEDIATE"))
  body()
  self:query("COMMIT")
end

function Store:close()
  if self.database then self.database:close() end
  if self.workers_lock then
    -- Another study's workers may have inherited the locks.
    native.lock(self.workers_lock, WORKERS_BYTE, false)
    native.lock(self.driver_lock, DRIVER_BYTE, false)
    self.workers_lock:close()
  end
  self.driver_lock:close()
end

Store.__close = Store.close

---@param self nearfield.Store
local function check_format(self)
  local format = self:query([[SELECT *, (SELECT count(*) FROM sqlite_master) AS items
    FROM pragma_application_id, pragma_user_version]])[1]
  self.is_blank = format.application_id == 0 and format.items == 0
  if self.is_blank then return end
  if format.application_id ~= APPLICATION_ID then errors.raise(self.who, "%s is not a study", self.path) end
  if format.user_version ~= VERSION then
    errors.raise(self.who, "the study %s has format %d, and this Nearfield reads format %d", self.path,
      format.user_version, VERSION)
  end
  for _, statement in ipairs(TABLES) do
    if statement:find("^CREATE") and not self:query("SELECT 1 FROM sqlite_master WHERE sql = ?", statement)[1] then
      errors.raise(self.who, "the study %s is damaged: its %s has changed", self.path, statement:match("%u+ %l[%l_]+"))
    end
  end
end

---@param self nearfield.Store
---@param file nearfield.Descriptor
---@param byte integer
---@param patience number seconds
---@return boolean
local function lock(self, file, byte, patience)
  for _ = 0, patience * 100 do
    local is_held, message = native.lock(file, byte, true)
    if is_held then return true end
    if message then errors.raise(self.who, "cannot lock the study %s: %s", self.path, message) end
    native.wait({}, 0.01)
  end
  return false
end

---@param self nearfield.Store
local function become_writer(self)
  if not lock(self, self.driver_lock, DRIVER_BYTE, DRIVER_PATIENCE) then
    errors.raise(self.who, "the study %s is in use by another driver; nearfield status shows its progress", self.path)
  end
  -- The workers of a driver that was killed hold this until their simulators are gone.
  self.workers_lock = assert(native.open(self.path, "append"))
  if not lock(self, self.workers_lock, WORKERS_BYTE, WORKERS_PATIENCE) then
    errors.raise(self.who, "the study %s is still in use by the workers of an earlier driver", self.path)
  end
  self:query("PRAGMA synchronous = EXTRA")
  check_format(self)
  if self.is_blank then
    self:transaction(function()
      for _, statement in ipairs(TABLES) do self:query(statement) end
    end)
  end
  self.token = self:query("SELECT token FROM study")[1].token
  self.inbox = self.folder .. "/inbox-" .. self.token
end

--- Opens a study. Only one process at a time may do so to write, and that makes the file if it is absent.
---@param who string
---@param path string
---@param to_write? boolean
---@return nearfield.Store
function stores.open(who, path, to_write)
  local parent = path:match("^(.+)/")
  if to_write and parent then disk.mkdir(parent, who) end
  if (files.kind(path) or "file") ~= "file" then errors.raise(who, "the study %s is not a file", path) end
  local file, message = native.open(path, to_write and "append" or "read")
  if not file then errors.raise(who, "cannot open the study %s", message) end
  local full_path = assert(native.resolve(path))
  local self = setmetatable({ who = who, path = path, folder = full_path .. ".runs", driver_lock = file }, Store)
  local _ <close> = setmetatable({}, { __close = function(_, failure) return failure and self:close() end })
  local database, problem = native.open_database(full_path)
  self.database = database or errors.raise(who, "cannot open the study %s: %s", path, problem)
  if to_write then become_writer(self) else check_format(self) end
  return self
end

--- Whether a path leads to the study's own file, its journal or its folder.
---@param path string
---@return boolean
function Store:owns(path)
  local file = self.folder:sub(1, -#".runs" - 1)
  local full_path = native.resolve(path) or files.anchor(assert(native.resolve(".")), path)
  return full_path == file or full_path == file .. "-journal" or full_path == self.folder
end

--- Whether a driver has the study open.
---@return boolean
function Store:is_driven()
  return native.is_locked(self.driver_lock, DRIVER_BYTE)
end

--- The identities with counts of their runs, the last used first.
---@return table[]
function Store:identities()
  return self:query([[SELECT identities.*, ifnull(runs, 0) AS runs, ifnull(ok, 0) AS ok,
    ifnull(unfinished, 0) AS unfinished FROM identities LEFT JOIN (SELECT identity, count(*) AS runs,
    sum(status = 'ok') AS ok, sum(status IN ('pending', 'running')) AS unfinished
    FROM runs WHERE status <> 'withdrawn' GROUP BY identity) ON identity = id ORDER BY used DESC]])
end

--- The runs that a statement selects.
---@param statement string
---@param ... any
---@return nearfield.Run[]
function Store:runs(statement, ...)
  local runs = self:query(statement, ...)
  for _, run in ipairs(runs) do setmetatable(run, records.RUN) end
  return runs
end

---@param identity integer
---@param run nearfield.Run
function Store:insert(identity, run)
  self:query([[INSERT INTO runs (id, identity, key, parameters, replicate, seed, why, metadata, status, attempts)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, 'pending', 0)]],
    run.id, identity, run.key, run.parameters, run.replicate, run.seed, run.why, run.metadata)
end

--- Stores how a try ended, unless that is stored already.
---@param result nearfield.Result
---@param finish_order integer
function Store:record(result, finish_order)
  local function apply(statement, ...)
    self:query(statement, result.id, result.attempt, result.status, result.reason, result.outputs, result.started,
      result.seconds, result.host, result.folder, ...)
  end
  apply([[UPDATE runs SET attempts = ?2, status = ?3, reason = ?4, outputs = ?5, started = ?6, seconds = ?7,
    host = ?8, folder = ?9, finish_order = ?10 WHERE id = ?1 AND attempts = ?2 - 1]], finish_order)
  if result.status ~= "ok" then apply("INSERT OR IGNORE INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)") end
end

--- Gives a run one of the statuses that have no result.
---@param run nearfield.Run
function Store:mark(run)
  self:query([[UPDATE runs SET status = ?, started = ?, host = ?, reason = NULL, outputs = NULL, seconds = NULL,
    folder = NULL, finish_order = NULL WHERE id = ?]], run.status, run.started, run.host, run.id)
end

--- The greatest id and finish order so far.
---@return integer, integer
function Store:counters()
  local last = self:query("SELECT ifnull(max(id), 0) AS id, ifnull(max(finish_order), 0) AS finish FROM runs")[1]
  return last.id, last.finish
end

--- The paths in the inbox whose names match a pattern.
---@param pattern string
---@return string[]
function Store:list_inbox(pattern)
  local paths = {}
  for _, name in ipairs(files.kind(self.inbox) and disk.list(self.inbox, self.who) or {}) do
    paths[#paths + 1] = name:find(pattern) and self.inbox .. "/" .. name or nil
  end
  return paths
end

--- Stores the results that workers have left in their journals, and removes those.
function Store:recover()
  local paths, results = self:list_inbox("^journal"), {}
  for _, path in ipairs(paths) do
    for _, result in ipairs(journal.read(path)) do
      results[#results + 1] = result.status ~= "running" and result or nil
    end
  end
  table.sort(results, function(a, b)
    if a.attempt ~= b.attempt then return a.attempt < b.attempt end
    return a.started + a.seconds < b.started + b.seconds
  end)
  self:transaction(function()
    local _, finished = self:counters()
    for i, result in ipairs(results) do self:record(result, finished + i) end
    self:query("UPDATE runs SET status = 'pending', started = NULL, host = NULL WHERE status = 'running'")
  end)
  for _, path in ipairs(paths) do os.remove(path) end
  self.was_cut_off = #results > 0
end

return stores
