--- `nf.functions`: test functions that know their domains and minima.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local summary = require "nearfield.summary"

-- Rows evaluated at once, so that a formula's intermediate arrays stay in the cache.
local BLOCK = 8192

---@class nearfield.TestFunction
---@field name string
---@field dimension integer
---@field names string[] of the coordinates
---@field low number[]
---@field high number[]
---@field minima { at: number[], value: number }[] deepest first
---@field complete boolean whether `minima` holds every local minimum in the domain
---@field private family nearfield.FunctionFamily
---@field private schema nearfield.Schema
---@field private settings table
---@field private definition nearfield.FunctionDefinition
---@field private resized? table<integer, nearfield.TestFunction> only where the dimension is still free
---@overload fun(...: any): any
local TestFunction = { __name = "nearfield.test_function" }

---@param name string
---@param family nearfield.FunctionFamily
---@param schema nearfield.Schema
---@param given table
---@return nearfield.TestFunction
local function new(name, family, schema, given)
  local settings = schema:check(given)
  local definition = family.define(settings, schema.who)
  local self = { name = name, family = family, schema = schema, settings = given, definition = definition,
    dimension = settings.dimension or family.dimension, complete = definition.complete or false,
    resized = family.any_dimension and not given.dimension and {} or false, names = {}, low = {}, high = {} }
  local numbered = "x%0" .. #tostring(self.dimension) .. "d"
  for i = 1, self.dimension do
    self.names[i] = definition.names and definition.names[i] or numbered:format(i)
    for _, side in ipairs { "low", "high" } do
      self[side][i] = type(definition[side]) == "table" and definition[side][i] or definition[side]
    end
  end
  return setmetatable(self, TestFunction --[[@as table]])
end

--- The same kind of function with other options, such as `dimension` or `seed`.
---@param given table those in the help on that function
---@return nearfield.TestFunction
function TestFunction:with(given)
  self.schema:check(given)
  return new(self.name, self.family, self.schema, collections.merged(self.settings, given))
end

--- Points of the unit cube, moved into the domain.
---@param unit nearfield.Points
---@return nearfield.Array
function TestFunction:scale(unit)
  local matrix = points.like(unit, { dimension = self.dimension }, self.schema.who, nil, "the points")
  return matrix * (arrays.array(self.high) - self.low) + self.low
end

--- A grid over the domain, with `count` lines along each axis.
---@param count integer
---@return nearfield.Array
function TestFunction:grid(count)
  count = options.argument(self.schema.who, count, { "the number of lines", "integer", min = 2 })
  local axes = {}
  for i = 1, self.dimension do axes[i] = arrays.linspace(self.low[i], self.high[i], count) end
  return arrays.grid(axes)
end

---@private
---@param x any[] numbers or vectors
---@return any
function TestFunction:apply(x)
  if #x == self.dimension then return self.definition.formula(x) end
  if not self.resized then
    errors.raise(self.schema.who, "it takes %s, not %d", summary.count(self.dimension, "coordinate"), #x)
  end
  self.resized[#x] = self.resized[#x] or self:with { dimension = #x }
  return self.resized[#x]:apply(x)
end

--- Names in the function's own order if it knows them all, and otherwise alphabetical.
---@private
---@param named table
---@return any[]
function TestFunction:in_order(named)
  local names, known, x = {}, 0, {}
  for name in pairs(named) do
    names[#names + 1] = options.argument(self.schema.who, name, { "each name", "string" })
  end
  for _, name in ipairs(self.names) do known = known + (named[name] and 1 or 0) end
  table.sort(names)
  for i, name in ipairs(known == #names and known == self.dimension and self.names or names) do x[i] = named[name] end
  return x
end

---@private
---@param x any[]
---@return number
function TestFunction:at_point(x)
  local floats = {}
  for i = 1, #x do
    local value = x[i]
    if type(value) ~= "number" or value - value ~= 0 then
      options.argument(self.schema.who, value, { "coordinate " .. i, "number" })
    end
    floats[i] = value + 0.0
  end
  return self:apply(floats)
end

---@private
---@param given nearfield.Points
---@return nearfield.Array
function TestFunction:at_rows(given)
  local named = options.class_of(given) == "frame" and not self.resized
  for _, name in ipairs(self.names) do named = named and given:has(name) end
  local matrix, about = points.from(given, self.schema.who, named and { columns = self.names } or nil)
  local blocks = {}
  for first = 1, #matrix, BLOCK do
    local block, x = matrix:slice(first, math.min(first + BLOCK - 1, #matrix)), {}
    for j = 1, about.dimension do x[j] = block:column(j) end
    blocks[#blocks + 1] = self:apply(x)
  end
  return arrays.stack(blocks)
end

function TestFunction:__call(first, ...)
  if type(first) == "number" then return self:at_point { first, ... } end
  if type(first) == "table" and not options.class_of(first) and type(select(2, next(first))) == "number" then
    if first[1] == nil then return self:at_point(self:in_order(first)) end
    if self.dimension > 1 or #first == 1 then return self:at_point(first) end
  elseif arrays.is_array(first) and not first:is_matrix() and self.dimension > 1 then
    return self:at_point(first:totable())
  end
  return self:at_rows(first)
end

function TestFunction:__index(key)
  if key ~= "minima" then return TestFunction[key] end
  local minima = {}
  for i, at in ipairs(self.definition.minima()) do
    minima[i] = { at = table.move(at, 1, #at, 1, {}), value = self:at_point(at) }
  end
  table.sort(minima, function(a, b) return a.value < b.value end)
  self.minima = minima
  return minima
end

function TestFunction:__tostring()
  local ranges = {}
  for i, name in ipairs(self.names) do
    ranges[i] = { name, ("%s to %s"):format(summary.value(self.low[i]), summary.value(self.high[i])) }
  end
  return summary.text(("the test function %s of %s"):format(self.name, summary.count(self.dimension, "input")), ranges)
end

---@type table<string, nearfield.TestFunction>
local functions = {}
local names = {}

for _, part in ipairs { "classic", "seeded" } do
  for name, family in pairs((require("nearfield.geometry.functions." .. part))) do
    local dimension = family.any_dimension
      and { "dimension", "integer", default = family.dimension, min = 1, max = 1000, help = "the number of inputs" }
    local schema = options.schema("nf.functions." .. name, { dimension or nil }, family.options or {})
    functions[name], names[#names + 1] = new(name, family, schema, {}), name
  end
end
table.sort(names)

require("nearfield.methods").guard("test_function", TestFunction --[[@as table]])

return {
  --- Test functions with known minima. Call one on points, on coordinates or on a table of them.
  functions = setmetatable(functions, {
    __tostring = function() return "test functions: " .. table.concat(names, ", ") end,
  }),
}
