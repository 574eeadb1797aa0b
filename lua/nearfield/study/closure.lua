--- A Lua function as what a study runs.
local guards = require "nearfield.study.guards"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"
local outputs = require "nearfield.study.outputs"

local closure = {}

--- What a study runs, made ready for one driver.
---@class nearfield.Runner
---@field label string for people
---@field execute fun(task: nearfield.Task): nearfield.Result called in a worker
---@field describe fun(): nearfield.Description
---@field timeout? number a limit for the pool to enforce
---@field grace number
---@field guards table<string, nearfield.Guard> checked before each run; the driver adds to them
---@field launch? nearfield.Launch absent for a function, which cannot leave this machine
---@field stem? string of the study's name, if the user gives none
---@field admit? fun(values: table): table<string, true>? checks a setting; returns files that it names
---@field finish? fun(result: nearfield.Result, task: nearfield.Task): nearfield.Result parses what a launch left

---@param subject any
---@param task nearfield.Task
---@return nearfield.Result
local function call(subject, task)
  local run = { seed = task.seed, replicate = task.replicate, attempt = task.attempt }
  local values = setmetatable(json.decode(task.parameters), { __index = run })
  math.randomseed(task.seed)
  local ok, returned = pcall(subject, values, run)
  -- A worker is ended by a signal, which would lose what it has buffered.
  native.flush_all()
  if ok then return outputs.from_value(returned) end
  return outputs.failure("failed", "%s", tostring(returned))
end

---@param subject any a function, or a table that can be called
---@param settings table the driver's
---@return nearfield.Runner
function closure.prepare(subject, settings)
  local runner = { label = "a Lua function", timeout = settings.timeout, grace = settings.grace, guards = {} }

  function runner.describe()
    local digest, texts, scripts = require("nearfield.study.fingerprint").of(subject)
    local named = require("nearfield.study.mentions").new()
    for path in pairs(scripts) do runner.guards[path] = guards.new(path) end
    named:add_texts(texts, scripts, (rawget(_G, "arg") or {})[0])
    return {
      parts = { ["the function"] = digest, Nearfield = require("nearfield.data.engine").version }, files = named.roles,
    }
  end

  function runner.execute(task)
    return guards.around(runner.guards, ".", function() return call(subject, task) end)
  end

  return runner
end

return closure
