-- Misuses every public function, and writes each fault that it finds to faults.txt. It runs in an empty folder, with
-- faults.c preloaded; see misuse_spec.lua.
local nf = require "nearfield"

local given = nf.parameters {
  helper = "",
  ways = "arguments,options,memory",
  only = "", -- a pattern for the names
  after = "", -- a name to go on from
  share = 1.0, -- of the wrong values to try
  failures = 40, -- how many allocations of each call and kind to fail
}
local guarded = assert(package.loadlib(given.helper, "luaopen_faults"))()
package.path = arg[0]:gsub("misuse%.lua$", "../?.lua;") .. package.path
local is_internal = require("support.fuzz").is_internal

local PATIENCE, LONGEST_DELAY = 0.25, 1
local NAN = 0 / 0

local function closed_index()
  local index = nf.index { 1, 2, 3 }
  index:close()
  return index
end

local function filled(value, like)
  return type(like) == "userdata" and like * 0 + value or nf.full(value, 16, 2)
end

-- A function here makes the wrong value from the right one.
local WRONG = {
  { "nil" }, { "true", true }, { "text", "what" }, { "no text", "" }, { "0", 0 }, { "-1", -1 }, { "1.5", 1.5 },
  { "NaN", NAN }, { "infinity", math.huge }, { "1e308", 1e308 }, { "1e-320", 1e-320 }, { "2^32 + 1", (1 << 32) + 1 },
  { "2^40", 1 << 40 }, { "the largest integer", math.maxinteger }, { "the least integer", math.mininteger },
  { "a function", function() return function() end end },
  { "a function of text", function() return function() return "what" end end },
  { "a file", io.stdin }, { "a closed index", closed_index },
  { "{}", function() return {} end },
  { "{ {} }", function() return { {} } end },
  { "a record", function() return { what = true } end },
  { "a list of text", function() return { "what", "x" } end },
  { "a list of booleans", function() return { true, false } end },
  { "a ragged list", function() return { { 1, 2 }, { 3 } } end },
  { "a list of NaN", function() return { NAN, NAN } end },
  { "a list of huge counts", function() return { 1 << 40, math.maxinteger } end },
  { "a list of itself", function() local list = {} list[1] = list return list end },
  { "no rows", function() return nf.zeros(0, 2) end },
  { "no columns", function() return nf.zeros(16, 0) end },
  { "one row", function() return nf.zeros(1, 2) end },
  { "a short vector", function() return nf.array { 3, 1, 2 } end },
  { "a wide matrix", function() return nf.random():normal(16, 5) end },
  { "all equal", function(right) return filled(1, right) end },
  { "all NaN", function(right) return filled(NAN, right) end },
  { "near overflow", function(right) return type(right) == "userdata" and right * 5e307 or filled(1e308) end },
  { "near underflow", function(right) return type(right) == "userdata" and right * 1e-310 or filled(1e-310) end },
  { "an empty frame", function() return nf.frame {} end },
  { "a frame of text", function() return nf.frame { x = { "a", "b" } } end },
}

local faults <close> = assert(io.open("faults.txt", "w"))
local trail <close> = assert(io.open("trail.txt", "w"))
faults:setvbuf("no")
trail:setvbuf("no")
local tried, threads = 0, 1

local function report(call, how, problem)
  faults:write(("%s, %s: %s\n"):format(call.name, how, (tostring(problem):gsub("\n.*", ""):sub(1, 240))))
end

--- Makes one call. Returns its error, if any, and the count of its allocations.
local function attempt(call, how, callee, list, pool, n)
  trail:write(call.name, ", ", how, "\n")
  tried = tried + 1
  local started = os.clock()
  local worked, result, count, pressed, refused = guarded(function()
    local value = callee(table.unpack(list, 1, list.n))
    return not pool and tostring(value)
  end, PATIENCE, pool, n)
  nf.threads(threads)
  if pressed and os.clock() - started > PATIENCE + LONGEST_DELAY then report(call, how, "Ctrl-C was slow") end
  if pressed or refused > 0 then
    trail:write(("  %s\n"):format(pressed and "stopped" or ("asked for %g bytes"):format(refused)))
    return nil, count
  end
  if worked then return nil, count end
  trail:write("  ", tostring(result):match("[^\n]*"), "\n")
  return result, count
end

local function is_unclear(message)
  return is_internal(message) or not message:find("%l[.:][%l_%d.]+[^:]*: ")
end

local function try_wrong(call, place, callee, list, put, right)
  for _, wrong in ipairs(WRONG) do
    if math.random() < given.share then
      local value = wrong[2]
      if type(value) == "function" then value = value(right) end
      local how, changed = place .. " = " .. wrong[1], table.move(list, 1, list.n, 1, { n = list.n })
      put(changed, value)
      local message = attempt(call, how, callee, changed)
      if message and is_unclear(message) then report(call, how, message) end
    end
  end
end

local WAYS = {}

function WAYS.arguments(call)
  local callee, list = call.make()
  local first = call.is_method and 2 or 1
  for i = first, math.max(list.n, first - 1 + #call.entry.declaration.parameters) do
    try_wrong(call, "argument " .. i - first + 1, callee, list, function(changed, value)
      changed[i], changed.n = value, math.max(i, list.n)
    end, list[i])
  end
  if not call.is_method then return end
  if getmetatable(list[2]) == getmetatable(list[1]) then return end
  local message = attempt(call, "a dot", callee, table.pack(table.unpack(list, 2, list.n)))
  local is_clear = message and (not is_unclear(message) or message:find("%([%l.]+ expected"))
  if not is_clear then report(call, "a dot for the colon", message or "no error") end
  if not call.name:find(":close$") and pcall(function() list[1]:close() end) then
    message = attempt(call, "closed", callee, list)
    if not tostring(message):find("closed") then report(call, "closed", message or "no error") end
  end
end

function WAYS.options(call)
  local schema = call.entry.schemas[1]
  if not schema or schema.who ~= call.name then return end
  local callee, list = call.make()
  local at = type(list[list.n]) == "table" and not getmetatable(list[list.n]) and list[list.n][1] == nil and list.n
  for i, parameter in ipairs(call.entry.declaration.parameters) do
    if parameter.name == "given" or parameter.name == "settings" then at = i + (call.is_method and 1 or 0) end
  end
  at = at or list.n + 1
  for _, option in ipairs(schema.options) do
    try_wrong(call, "option " .. option[1], callee, list, function(changed, value)
      changed[at], changed.n = {}, math.max(at, list.n)
      for key, right in pairs(type(list[at]) == "table" and list[at] or {}) do changed[at][key] = right end
      changed[at][option[1]] = value
    end)
  end
end

--- Each failure is an error about memory, or is got round; and the same objects serve afterwards.
function WAYS.memory(call)
  if call.failure then return end
  for _, pool in ipairs(call.pools or { "engine", "userdata", "lua" }) do
    local callee, list = call.make()
    local _, count = attempt(call, "counting", callee, list, pool)
    local step = math.max(1, count / (call.failures or given.failures))
    callee, list = call.make()
    for place = 1 + math.random() * (step - 1), count, step do
      local how = ("failing %s allocation %d"):format(pool, place // 1)
      local message = attempt(call, how, callee, list, pool, place // 1)
      if message and not tostring(message):find("memory") then report(call, how, message) end
    end
    local message = attempt(call, "again", callee, list)
    if message then report(call, ("after failing %s allocations"):format(pool), message) end
  end
end

nf.threads(1)
local calls, unreached = require "hardening.calls"()
for _, entry in ipairs(unreached) do trail:write(entry.name, ", no valid call: it has no receiver\n") end
local has_begun = given.after == ""
for _, call in ipairs(calls) do
  if call.failure then trail:write(call.name, ", no valid call: ", tostring(call.failure), "\n") end
  if has_begun and call.name:find(given.only) and pcall(call.make) then
    math.randomseed(#call.name, call.name:byte(-1))
    for way in given.ways:gmatch("%a+") do WAYS[way](call) end
  end
  has_begun = has_begun or call.name == given.after
end
threads = 2
for name, job in pairs(given.ways:find("memory") and require "hardening.routes" or {}) do
  math.randomseed(#name)
  WAYS.memory { name = name, pools = { "engine" }, failures = 5 * given.failures,
    make = function() return job, { n = 0 } end }
end
trail:write(("done %d\n"):format(tried))
