--- From a run's outputs to the one number that is modelled.
local errors = require "nearfield.errors"
local spaces = require "nearfield.study.space"

local measurements = {}

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and value - value == 0
end

---@param results table<string, any>
---@return string[]
local function numeric_names(results)
  local names = {}
  for name, value in pairs(results) do names[#names + 1] = type(value) == "number" and tostring(name) or nil end
  table.sort(names)
  return names
end

--- The output that an option names.
---@param who string
---@param results table<string, any>
---@param name string
---@param option string
---@return number
function measurements.named(who, results, name, option)
  if type(results[name]) ~= "number" then
    errors.raise(who, 'option "%s" names "%s", which is no number among the outputs; %s', option, name,
      errors.suggest(name, numeric_names(results)))
  end
  return results[name]
end

--- The output `value`, or else the only number that has no other role.
---@param who string
---@param settings table
---@param results table<string, any>
---@return number
local function sole_output(who, settings, results)
  if type(results.value) == "number" then return results.value end
  local names = {}
  for _, name in ipairs(numeric_names(results)) do
    names[#names + 1] = name ~= settings.error and name ~= settings.cost and name or nil
  end
  if #names == 0 then errors.raise(who, "a run gave no number to model") end
  if #names > 1 then
    errors.raise(who, 'a run gave the outputs %s; choose one with the option "output"', table.concat(names, ", "))
  end
  return results[names[1]]
end

---@param who string
---@param bound table
---@return number value, integer side
local function read_bound(who, bound)
  local names = spaces.names_of(who, bound)
  if #names ~= 1 or type(bound.below or bound.above) ~= "number" then
    errors.raise(who, 'a bound from the function "output" must be { below = number } or { above = number }')
  end
  return bound.below or bound.above, bound.below and -1 or 1
end

--- What a run measured. Nil, with the reason, if that is not a finite number.
---@param who string
---@param settings { output: any, error: string?, cost: any }
---@param run nearfield.Run
---@return nearfield.Measurement?, string?
function measurements.read(who, settings, run)
  local output = settings.output
  local value, sd, side
  if type(output) == "function" then
    value, sd = output(run.results, run.values)
    if type(value) == "table" then value, side = read_bound(who, value) end
  else
    value = output and measurements.named(who, run.results, output, "output") or sole_output(who, settings, run.results)
  end
  if not is_finite(value) then return nil, "the output is " .. errors.describe(value) end
  sd = sd or settings.error and measurements.named(who, run.results, settings.error, "error")
  if sd and not (is_finite(sd) and sd >= 0) then return nil, "the output's error is " .. errors.describe(sd) end
  return { value = value, error = sd, side = side }
end

return measurements
