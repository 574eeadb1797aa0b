--- nf.study: a stored study, read at any time.
local native = require "nearfield.native.run"
local options = require "nearfield.options"
local progress = require "nearfield.progress"
local records = require "nearfield.study.record"
local stores = require "nearfield.study.store"
local summary = require "nearfield.summary"

local reader = {}

local WHO = "nf.study"
local SHOWN_FAILURES = 5
local RECENT_RUNS = 1000

---@class nearfield.Study
---@field path string
---@field label string what ran last
---@field active boolean whether a driver has it open
---@field total integer the runs of what ran last
---@field ok integer
---@field failed integer
---@field running integer
---@field pending integer
---@field statuses table<string, integer>
---@field failures { parameters: table, status: string, reason: string, folder: string? }[] the first few
---@field older integer the finished runs of what ran before
---@field seconds_left? number
---@field notes string[]
---@field package _who string
local Study = { __name = "nearfield.study" }
Study.__index = Study

---@param self nearfield.Study
---@param store nearfield.Store
local function estimate_time_left(self, store)
  local recent = store:query([[SELECT avg(seconds) AS mean FROM
    (SELECT seconds FROM current_runs WHERE seconds NOT NULL ORDER BY finish_order DESC LIMIT ?)]],
    RECENT_RUNS)[1]
  if not recent.mean then return end
  local spent = store:query("SELECT total(min(? - started, ?)) AS seconds FROM current_runs WHERE status = 'running'",
    native.now(), recent.mean)[1].seconds
  self.seconds_left = ((self.pending + self.running) * recent.mean - spent) / math.max(self.running, 1)
end

---@param self nearfield.Study
---@param store nearfield.Store
local function read_counts(self, store)
  for i, identity in ipairs(store:identities()) do
    if i == 1 then self.label = identity.label else self.older = self.older + identity.runs - identity.unfinished end
  end
  for _, row in ipairs(store:query("SELECT status, count(*) AS count FROM current_runs GROUP BY status")) do
    local status = row.status == "running" and not self.active and "pending" or row.status
    local kind = (status == "ok" or status == "running" or status == "pending") and status or "failed"
    self.statuses[status] = (self.statuses[status] or 0) + row.count
    self[kind], self.total = self[kind] + row.count, self.total + row.count
  end
  local failed = self.failed == 0 and {} or store:runs(
    "SELECT * FROM current_runs WHERE status NOT IN ('ok', 'pending', 'running') LIMIT ?", SHOWN_FAILURES)
  for i, run in ipairs(failed) do
    self.failures[i] = {
      parameters = run.values, status = run.status, reason = run.reason,
      folder = run.folder and store.folder .. "/" .. run.folder,
    }
  end
  if self.active and self.pending + self.running > 0 then estimate_time_left(self, store) end
end

--- The state of a stored study now, also while it runs.
---@param path string
---@return nearfield.Study
function reader.study(path)
  return reader.open(WHO, options.argument(WHO, path, { "the path", "string" }))
end

---@param who string
---@param path string
---@return nearfield.Study
function reader.open(who, path)
  local store <close> = stores.open(who, path)
  local self = setmetatable({
    path = path, label = "nothing yet", active = store:is_driven(), total = 0, ok = 0, failed = 0, running = 0,
    pending = 0, older = 0, statuses = {}, failures = {}, notes = {}, _who = who,
  }, Study)
  if not store.is_blank then store:transaction(function() read_counts(self, store) end, "DEFERRED") end
  if self.older > 0 then
    self.notes[1] = ("the study keeps %s apart; export --all shows all"):format(summary.count(self.older, "older run"))
  end
  return self
end

reader.RUNS = options.schema("study:runs", {
  { "all", "boolean", default = false, help = "add the runs of earlier versions, and the column identity" },
  { "details", "boolean", default = false, help = "add each run's id, attempts, times, host and folder" },
})

--- The stored runs as a frame, as nf.sweep returns them, in the order that they were added.
---@param given? { all: boolean?, details: boolean? }
---@return nearfield.Runs
function Study:runs(given)
  local settings, results = reader.RUNS:check(given), require "nearfield.study.results"
  local store <close> = stores.open(self._who, self.path)
  local runs = store.is_blank and {} or store:runs(
    ("SELECT * FROM %s WHERE status <> 'withdrawn' ORDER BY id"):format(settings.all and "runs" or "current_runs"))
  local is_driven = store:is_driven()
  for _, run in ipairs(runs) do
    if run.status == "running" and not is_driven then run.status = "pending" end
    run.folder = run.folder and store.folder .. "/" .. run.folder
  end
  local frame = results.frame(runs, settings.details and results.DETAILS or settings.all and { "identity" } or nil)
  if not settings.all then table.move(self.notes, 1, #self.notes, #frame.notes + 1, frame.notes) end
  return frame
end

--- How the study was last started: the version, the seed, the command, and the checksums of what its runs depend on.
---@return nearfield.Origin
function Study:origin()
  local store <close> = stores.open(self._who, self.path)
  local identity = not store.is_blank and store:identities()[1]
  if not identity then return { version = require("nearfield.data.engine").version, inputs = {} } end
  local origin, parts, inputs = records.decode(identity.origin), records.decode(identity.parts), {}
  origin.seed, parts["the seed"], parts.Nearfield = parts["the seed"], nil, nil
  for path, guard in pairs(records.decode(identity.files)) do parts[path] = guard.size ~= 0 and guard.digest or nil end
  for _, row in ipairs(store:query("SELECT path FROM written")) do parts[row.path or ""] = nil end
  for _, input in ipairs(origin.inputs or {}) do parts[input[1]] = input[2] end
  for name, digest in pairs(parts) do inputs[#inputs + 1] = { name, digest } end
  table.sort(inputs, function(a, b) return a[1] < b[1] end)
  origin.inputs = inputs
  return origin
end

function Study:__tostring()
  local kinds = {}
  for status, count in pairs(self.statuses) do
    if status ~= "ok" and status ~= "running" and status ~= "pending" then
      kinds[#kinds + 1] = count .. " " .. status
    end
  end
  table.sort(kinds)
  local facts = {
    { "runs", self.total }, { "ok", self.ok },
    { "failed", self.failed > 0 and ("%d (%s)"):format(self.failed, table.concat(kinds, ", ")) or 0 },
    { "running", self.running }, { "pending", self.pending },
    self.seconds_left and { "time left", "about " .. progress.duration(self.seconds_left) },
  }
  for _, failure in ipairs(self.failures) do
    local text = ("%s: %s%s"):format(records.encode(failure.parameters), failure.reason,
      failure.folder and "; see " .. failure.folder or "")
    facts[#facts + 1] = { failure.status, (text:gsub("%c", " ")) }
  end
  local state = self.active and "running" or self.pending > 0 and "stopped" or "finished"
  return summary.text(("%s (%s): %s"):format(self.path, state, self.label), facts, self.notes)
end

require("nearfield.methods").guard("study", Study)

return reader
