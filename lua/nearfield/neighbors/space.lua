--- The options that say how distance is measured, for every function that searches for neighbours.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local options = require "nearfield.options"

local space = {}

---@alias nearfield.Metric "euclidean"|"manhattan"|"maximum"
---@alias nearfield.Period number|number[]|table<string, number>|nearfield.Array

---@class nearfield.Space
---@field metric nearfield.Metric
---@field periods? nearfield.Array one for each column, 0 where it is not periodic; nil if none is

---@type nearfield.Option
space.METRIC = {
  "metric", "string", default = "euclidean", choices = { "euclidean", "manhattan", "maximum" },
  help = "how distance is measured",
}

---@type nearfield.Option
space.PERIOD = {
  "period", "number|table|array", min = 0,
  help = "the period of every column, a list with 0 for none, or a table by column name",
}

space.OPTIONS = { space.METRIC, space.PERIOD }

---@param who string
---@param name any
---@param names string[]?
---@return integer
local function find_column(who, name, names)
  if type(name) ~= "string" then
    errors.raise(who, 'option "period" must be a list with a value for each column, or a table by name')
  elseif not names then
    errors.raise(who, 'option "period" names the column "%s", but the columns have no names', name)
  end
  ---@cast names string[]
  local meant = require("nearfield.data.frame").match(names, name)
  for column, known in ipairs(names) do
    if known == meant then return column end
  end
  return errors.raise(who, 'option "period" names no column "%s"; %s', name, errors.suggest(name, names))
end

---@param who string
---@param period any
---@param dimension integer
---@param names string[]?
---@return any[] periods by column, unchecked
local function list_periods(who, period, dimension, names)
  if arrays.is_array(period) then period = period:totable() end
  local is_table, periods = type(period) == "table", {}
  for column = 1, dimension do periods[column] = is_table and 0 or period end
  if not is_table then return periods end
  if #period > 0 and #period ~= dimension then
    errors.raise(who, 'option "period" needs a value for each of the %d columns, with 0 for none; it has %d',
      dimension, #period)
  end
  for key, value in pairs(period) do
    periods[#period > 0 and periods[key] ~= nil and key or find_column(who, key, names)] = value
  end
  return periods
end

--- Turns the checked options `metric` and `period` into what the engine takes.
---@param who string
---@param given { metric: nearfield.Metric?, period: nearfield.Period? }
---@param dimension integer
---@param names string[]? of the columns
---@return nearfield.Space
function space.resolve(who, given, dimension, names)
  local resolved = { metric = given.metric or space.METRIC.default }
  local periods = list_periods(who, given.period or {}, dimension, names)
  local is_periodic = false
  for column, period in ipairs(periods) do
    options.argument(who, period, { "the period of column " .. column, "number", min = 0 })
    is_periodic = is_periodic or period > 0
  end
  resolved.periods = is_periodic and arrays.array(periods):astype("number") or nil
  return resolved
end

return space
