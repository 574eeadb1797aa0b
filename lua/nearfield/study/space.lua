--- The parameters of a study, and their map to and from the unit cube.
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local ranges = require "nearfield.study.range"

local spaces = {}

local RESERVED = { status = true, reason = true, replicate = true }

---@class nearfield.Space
---@field columns string[] every parameter, in alphabetical order
---@field names string[] those with more than one value, which are the cube's coordinates
---@field ranges nearfield.Range[] one for each of `names`
---@field fixed table<string, any> the other parameters' values
---@field dimension integer
local Space = { __name = "nearfield.space" }
Space.__index = Space

--- The sorted keys of a table of parameters.
---@param who string
---@param map table
---@return string[]
function spaces.names_of(who, map)
  local names = {}
  for name in pairs(map) do
    if type(name) ~= "string" or not name:find("^[%a_][%w_]*$") then
      errors.raise(who, "%s cannot name a parameter; use letters, digits and _", errors.describe(name))
    end
    if RESERVED[name] then errors.raise(who, '"%s" cannot name a parameter: it is a column of the results', name) end
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

--- Raises an error unless a value can be stored and passed to a program.
---@param who string
---@param name string
---@param value any
function spaces.check_value(who, name, value)
  local kind = type(value)
  if kind == "boolean" or kind == "number" and value - value == 0 then return end
  if kind ~= "string" then
    errors.raise(who, 'a value of "%s" must be a finite number, text, true or false, not %s', name,
      errors.describe(value))
  end
  if not utf8.len(value) or value:find("\0", 1, true) then
    errors.raise(who, 'a value of "%s" is not UTF-8 text, or holds a zero byte', name)
  end
end

---@param who string
---@param name string
---@param given any
---@return nearfield.Range
local function to_range(who, name, given)
  local class = options.class_of(given)
  if class == "range" then return given end
  local list = class == "array" and given:totable() or type(given) == "table" and not class and given or { given }
  local count = 0
  for _ in pairs(list) do count = count + 1 end
  if count == 0 then errors.raise(who, 'parameter "%s" has no values', name) end
  for i = 1, count do
    if list[i] == nil then errors.raise(who, 'parameter "%s" must be a list without gaps, or an nf.range', name) end
    spaces.check_value(who, name, list[i])
  end
  return ranges.of_list(list)
end

---@param who string
---@param over table<string, any> for each parameter a range, a list, a vector or one value
---@return nearfield.Space
function spaces.new(who, over)
  local space = { columns = spaces.names_of(who, over), names = {}, ranges = {}, fixed = {} }
  for _, name in ipairs(space.columns) do
    local range = to_range(who, name, over[name])
    if range:size() == 1 then
      space.fixed[name] = range:get(1)
    else
      table.insert(space.names, name)
      table.insert(space.ranges, range)
    end
  end
  space.dimension = #space.names
  return setmetatable(space, Space)
end

--- Every parameter's value at a point of the unit cube.
---@param point number[]|nearfield.Array
---@return table<string, any>
function Space:from_unit(point)
  local values = collections.merged(self.fixed)
  for j, name in ipairs(self.names) do values[name] = self.ranges[j]:from_unit(point[j]) end
  return values
end

--- The point of some values. It lies outside the cube if they lie outside a range, and is nil if one is
--- absent from its list or differs from a fixed one.
---@param values table<string, any>
---@return number[]?
function Space:to_unit(values)
  for name, value in pairs(self.fixed) do
    if values[name] ~= value then return nil end
  end
  local point = {}
  for j, name in ipairs(self.names) do
    point[j] = self.ranges[j]:to_unit(values[name])
    if not point[j] then return nil end
  end
  return point
end

return spaces
