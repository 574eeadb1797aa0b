--- The values that one parameter may take: a range or a list, with its map to and from [0, 1].
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local ranges = {}

local MOST_VALUES = 2000000

---@class nearfield.Range
---@field low? number absent for a list
---@field high? number
---@field log? boolean
---@field integer? boolean
---@field values? any[] those of a list, or of a range with a count or a step
local Range = { __name = "nearfield.range" }
Range.__index = Range

function Range:__tostring()
  if not self.low then return "a list of " .. summary.count(#self.values, "value") end
  return ("%s from %s to %s%s"):format(
    self.values and summary.count(#self.values, "value") or self.integer and "whole numbers" or "numbers",
    summary.value(self.low), summary.value(self.high), self.log and ", on a log scale" or "")
end

--- The scale on which the range is even, and its ends there. Each whole number owns the cell around it.
---@return number low, number high
function Range:ends()
  local margin = self.integer and 0.5 or 0
  local low, high = self.low - margin, self.high + margin
  if self.log then return math.log(low), math.log(high) end
  return low, high
end

--- The value at a place in [0, 1].
---@param place number
---@return any
function Range:from_unit(place)
  place = math.min(math.max(place, 0), 1)
  if self.values then return self.values[math.min(math.floor(place * #self.values) + 1, #self.values)] end
  if place == 0 or place == 1 then return place == 0 and self.low or self.high end
  local low, high = self:ends()
  local value = low * (1 - place) + high * place
  value = self.log and math.exp(value) or value
  return math.min(math.max(self.integer and math.floor(value + 0.5) or value, self.low), self.high)
end

--- The place of a value: in [0, 1] if the range holds it, and nil if it has none.
---@param value any
---@return number?
function Range:to_unit(value)
  if self.values then
    for i, known in ipairs(self.values) do
      if known == value then return (i - 0.5) / #self.values end
    end
    return nil
  end
  if type(value) ~= "number" or self.log and value <= 0 then return nil end
  local low, high = self:ends()
  return low == high and 0.5 or ((self.log and math.log(value) or value) - low) / (high - low)
end

--- How many values there are, or nil if they are continuous.
---@return number?
function Range:size()
  return self.values and #self.values or self.integer and self.high + 1.0 - self.low or nil
end

--- The value at a position from 1 to `size`.
---@param position integer
---@return any
function Range:get(position)
  if self.values then return self.values[position] end
  return self.low + position - 1
end

--- Drops the rounding error of a computed value, so that 0.7 + 0.1 is the 0.8 that a user would type.
---@param value number
---@param size number that of the numbers it was computed from
---@return number
local function tidy(value, size)
  if math.type(value) == "integer" or value == 0 then return value end
  local digits = 14 - math.floor(math.log(size, 10)) + math.floor(math.log(math.abs(value), 10))
  local short = digits < 1 and 0.0 or tonumber(("%%.%de"):format(digits - 1):format(value))
  return math.abs(short - value) <= size * 2e-15 and short or value
end

---@param who string
---@param range nearfield.Range
---@param count? integer
---@param step? number
---@return number[]
local function list_values(who, range, count, step)
  local low, high = assert(range.low), assert(range.high)
  count = count or math.floor((high * 1.0 - low) / step + 1e-9) + 1
  if count > MOST_VALUES then errors.raise(who, "the step gives more than %d values", MOST_VALUES) end
  local even = setmetatable({ low = low * 1.0, high = high * 1.0, log = range.log }, Range)
  local values, size = {}, math.max(math.abs(low), math.abs(high))
  for i = 0, count - 1 do
    local value = step and low + i * step or even:from_unit(i / math.max(count - 1, 1))
    if value ~= low and value ~= high then value = tidy(value, range.log and value * 4 or size) end
    value = range.integer and math.floor(value + 0.5) or value
    if value ~= values[#values] then values[#values + 1] = value end
  end
  return values
end

local OPTIONS = {
  { "count", "integer", min = 1, max = MOST_VALUES, help = "take this many values, both ends included" },
  { "step", "number", above = 0, help = "take values this far apart, from the low end" },
  { "log", "boolean", default = false, help = "spread the values evenly in their logarithm" },
  { "integer", "boolean", default = false, help = "take whole numbers only" },
}

---@param schema nearfield.Schema
---@param low any
---@param high any
---@param given any
---@param implied? string the option that the function's name sets
---@return nearfield.Range
local function new_range(schema, low, high, given, implied)
  local who = schema.who
  local settings = schema:check(type(given) == "number" and { count = given } or given)
  if implied then settings[implied] = true end
  local kind, least = settings.integer and "integer" or "number", settings.log and 0 or nil
  low = options.argument(who, low, { "the low end", kind, above = least })
  high = options.argument(who, high, { "the high end", kind, min = low })
  if settings.step and (settings.count or settings.log) then
    errors.raise(who, 'option "step" cannot go with %s', settings.count and '"count"' or "a log scale")
  end
  if not (settings.integer or settings.step) then low, high = low * 1.0, high * 1.0 end
  local range = setmetatable({ low = low, high = high, log = settings.log, integer = settings.integer }, Range)
  if settings.count or settings.step or low == high then
    range.values = list_values(who, range, low == high and 1 or settings.count, settings.step)
  end
  return range
end

local RANGE = options.schema("nf.range", OPTIONS)
local LOGRANGE = options.schema("nf.logrange", { OPTIONS[1], OPTIONS[4] })
local INTEGERS = options.schema("nf.integers", { OPTIONS[1], OPTIONS[2], OPTIONS[3] })

--- The numbers from `low` to `high`, for a parameter of a study.
---@param low number
---@param high number
---@param given? integer|{ count: integer?, step: number?, log: boolean?, integer: boolean? } or the count
---@return nearfield.Range
function ranges.range(low, high, given)
  return new_range(RANGE, low, high, given)
end

--- The numbers from `low` to `high`, spread evenly in their logarithm.
---@param low number
---@param high number
---@param given? integer|{ count: integer?, integer: boolean? } or the count
---@return nearfield.Range
function ranges.logrange(low, high, given)
  return new_range(LOGRANGE, low, high, given, "log")
end

--- The whole numbers from `low` to `high`.
---@param low integer
---@param high integer
---@param given? integer|{ count: integer?, step: integer?, log: boolean? } or the count
---@return nearfield.Range
function ranges.integers(low, high, given)
  return new_range(INTEGERS, low, high, given, "integer")
end

--- A list of values that are already checked.
---@param values any[]
---@return nearfield.Range
function ranges.of_list(values)
  return setmetatable({ values = values }, Range)
end

require("nearfield.methods").guard("range", Range)

return ranges
