--- A Lua function as what a study runs.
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
---@field launch? nearfield.Launch absent for a function, which cannot leave this machine
---@field stem? string of the study's name, if the user gives none
---@field admit? fun(values: table): table<string, string>? checks a setting; returns files that it names
---@field finish? fun(result: nearfield.Result, task: nearfield.Task): nearfield.Result parses what a launch left

--- The files that a function's texts may name, with their role.
---@param texts table<string, true>
---@return table<string, "mention">
function closure.mentions(texts)
  local found, files = {}, require "nearfield.study.files"
  for text in pairs(texts) do found[text] = files.may_be_path(text) and "mention" or nil end
  return found
end

---@param subject any a function, or a table that can be called
---@param settings table the driver's
---@return nearfield.Runner
function closure.prepare(subject, settings)
  local runner = { label = "a Lua function", timeout = settings.timeout, grace = settings.grace }

  function runner.describe()
    local digest, texts = require("nearfield.study.fingerprint").of(subject)
    return {
      parts = { ["the function"] = digest, Nearfield = require("nearfield.data.engine").version },
      files = closure.mentions(texts),
    }
  end

  function runner.execute(task)
    local run = { seed = task.seed, replicate = task.replicate, attempt = task.attempt }
    local values = setmetatable(json.decode(task.parameters), { __index = run })
    math.randomseed(task.seed)
    local ok, returned = pcall(subject, values, run)
    -- A worker is ended by a signal, which would lose what it has buffered.
    native.flush_all()
    if ok then return outputs.from_value(returned) end
    return outputs.failure("failed", "%s", tostring(returned))
  end

  return runner
end

return closure
