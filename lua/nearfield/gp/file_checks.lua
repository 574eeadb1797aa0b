--- Checks of the parts of a model file. Each takes a value and its place, and raises `{ problem = text }`.
local errors = require "nearfield.errors"
local kernel = require "nearfield.gp.kernel"

---@alias nearfield.FileCheck fun(value: any, place: string): any

---@param place string
---@param wanted string
local function refuse(place, wanted)
  error({ problem = ("%s must be %s"):format(place, wanted) })
end

---@param wanted string
---@param holds fun(value: any): any
---@return nearfield.FileCheck
local function rule(wanted, holds)
  return function(value, place) return holds(value) or refuse(place, wanted) end
end

---@param least number
---@param most number
---@param kind? string as `math.type` gives it
---@return nearfield.FileCheck
local function between(least, most, kind)
  return rule(("a %s from %g to %g"):format(kind and "whole number" or "number", least, most), function(value)
    return type(value) == "number" and value >= least and value <= most and (not kind or math.type(value) == kind)
  end)
end

---@param choices any[]
---@return nearfield.FileCheck
local function one_of(choices)
  local is_allowed = {}
  for _, choice in ipairs(choices) do is_allowed[choice] = true end
  return rule("one of " .. table.concat(choices, ", "), function(value) return is_allowed[value] end)
end

---@param absent false|nil
---@param check nearfield.FileCheck
---@return nearfield.FileCheck
local function unless(absent, check)
  return function(value, place) return value == absent or check(value, place) end
end

---@param check nearfield.FileCheck
---@param least integer
---@param most? integer
---@return nearfield.FileCheck
local function list(check, least, most)
  return function(value, place)
    if type(value) ~= "table" or next(value) and value[1] == nil or #value < least or #value > (most or #value) then
      refuse(place, ("a list of %s%d"):format(most == least and "" or "at least ", least))
    end
    for i = 1, #value do check(value[i], place) end
  end
end

---@param fields table<string, nearfield.FileCheck>
---@return nearfield.FileCheck
local function record(fields)
  return function(value, place)
    if type(value) ~= "table" then refuse(place, "an object") end
    for key, check in pairs(fields) do check(value[key], place .. "." .. key) end
  end
end

local TEXT = rule("text", function(value) return type(value) == "string" end)
local SWITCH = rule("true or false", function(value) return type(value) == "boolean" end)
local FINITE = rule("a finite number", function(value) return type(value) == "number" and value - value == 0 end)
local AMOUNT, SIZE, COUNT = between(0, 1e308), between(1e-308, 1e308), between(0, 1e15, "integer")

---@param column nearfield.FileCheck
---@param open fun(check: nearfield.FileCheck): nearfield.FileCheck wraps the checks of what may be left to estimate
---@return nearfield.FileCheck
local function terms_of(column, open)
  local fields = record { kernel = one_of(kernel.NAMES), form = one_of(kernel.FORMS), columns = list(column, 1),
    periods = list(AMOUNT, 1), lengths = list(open(SIZE), 1), powers = list(open(between(1e-308, 2)), 0) }
  return list(record { variance = open(SIZE), parts = list(function(part, place)
    fields(part, place)
    local count, powers = #part.columns, #part.powers
    if #part.periods ~= count or #part.lengths ~= 1 and #part.lengths ~= count
      or (part.kernel == "powexp") ~= (powers > 0) or powers > 1 and powers ~= count then
      refuse(place, "kernels with a length, period and power for each column")
    end
  end, 1) }, 1)
end

--- Runs a check of a whole file, and reports the problem that it finds.
---@param who string
---@param path string
---@param check fun(saved: table)
---@param saved table
local function verify(who, path, check, saved)
  local is_sound, failure = pcall(check, saved)
  if type(failure) == "table" then errors.raise(who, "%s is damaged: %s", path, failure.problem) end
  if not is_sound then error(failure, 0) end
end

return { refuse = refuse, rule = rule, between = between, one_of = one_of, unless = unless, list = list,
  record = record, terms_of = terms_of, verify = verify, TEXT = TEXT, SWITCH = SWITCH, FINITE = FINITE,
  AMOUNT = AMOUNT, SIZE = SIZE, COUNT = COUNT }
