--- Drivers in the background, and what the specs ask of their folders.
local native = require "nearfield.native.run"
local nf = require "nearfield"
local support = require "support"

local harness = {}

local PATIENCE = 90

function harness.sleep(seconds)
  native.wait({}, seconds)
end

--- Waits until `condition` returns a value, and returns that.
function harness.eventually(what, condition, pause)
  local deadline = nf.clock() + PATIENCE
  repeat
    local value = condition()
    if value then return value end
    harness.sleep(pause or 0.01)
  until nf.clock() > deadline
  error("gave up waiting for " .. what, 2)
end

local Process = {}
Process.__index = Process

function Process:signal(name)
  support.execute { "kill", "-s", name, self.id }
end

--- Returns `{ status =, output = }`, where the output is that of both streams.
function Process:wait()
  if not self.ending then
    local _, how, code = self.pipe:close()
    self.ending = { status = how == "signal" and 128 + code or code, output = support.read(self.log) }
  end
  return self.ending
end

function Process:stop(signal)
  if not self.ending then self:signal(signal or "KILL") end
  return self:wait()
end

function Process:__close()
  self:stop()
end

local started = 0

--- Starts a program in a folder. It is killed when its variable is closed, or when the specs die.
function harness.spawn(folder, words)
  started = started + 1
  local log = folder:file(("process-%d.log"):format(started))
  folder:write(log:match("[^/]*$"), "")
  local line = ("cd %s; echo $$; exec setpriv --pdeathsig KILL env --default-signal=INT %s >%s 2>&1 </dev/null"):format(
    support.quote { folder.path }, support.quote(words), support.quote { log })
  local pipe = assert(io.popen(line))
  return setmetatable({ pipe = pipe, id = pipe:read("l"), log = log }, Process)
end

--- Starts Lua code under nearfield.
function harness.start(folder, code)
  return harness.spawn(folder, { support.program, "-e", code })
end

--- Runs Lua code under nearfield to a good end, and returns what it printed and its notes.
function harness.run(folder, code)
  local ended = support.run({ "-e", code }, { folder = folder })
  assert(ended.status == 0, ended.stderr)
  return ended.stdout, ended.stderr
end

--- Writes an executable shell script, in which $HERE is the folder.
function harness.script(folder, name, body)
  local path = folder:write(name, ("#!/bin/sh\nHERE=%s\n%s\n"):format(support.quote { folder.path }, body))
  support.execute { "chmod", "+x", path }
  return path
end

--- The sorted lines of a file; none if it is absent.
function harness.lines(folder, name)
  local lines = {}
  for line in (folder:exists(name) and folder:read(name) or ""):gmatch("([^\n]*)\n") do lines[#lines + 1] = line end
  table.sort(lines)
  return lines
end

function harness.await_lines(folder, name, count)
  harness.eventually("lines in " .. name, function() return #harness.lines(folder, name) >= count end)
end

function harness.is_alive(id)
  local stat <close> = io.open("/proc/" .. id .. "/stat")
  local text = stat and stat:read("a")
  return text ~= nil and not text:find("%) Z ")
end

--- The rows of a statement, read from a study.
function harness.query(path, statement)
  local database <close> = assert(native.open_database(path))
  return assert(native.query(database, statement))
end

--- A column as a list.
function harness.list(frame, name)
  local column = frame:column(name)
  return type(column) == "table" and column or column:totable()
end

return harness
