--- The space that is sampled, for many points at once, and its symmetries.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local spaces = require "nearfield.study.space"
local summary = require "nearfield.summary"

local domains = {}

local MOST_AXES, MOST_IMAGES, MOST_LISTED = 100, 120, 4096
--- Points of the cube that differ by less on every axis are one setting.
domains.SAME = 1e-9

--- Numbers in the user's units stand for themselves; an item of any other list stands as its position.
---@class nearfield.Domain: nearfield.Axes
---@field who string
---@field space nearfield.Space
---@field size number how many settings there are; infinite if an axis is continuous
---@field listed table<integer, nearfield.Array> the numbers of each axis that is a list
---@field package maps (fun(values: table): table)[]
local Domain = {}
Domain.__index = Domain

---@param self nearfield.Domain
---@param j integer
local function index_list(self, j)
  local range = self.space.ranges[j]
  local values, seen, is_text = {}, {}, false
  for _, value in ipairs(range.values) do
    if not seen[value] then values[#values + 1], seen[value] = value, true end
    is_text = is_text or type(value) ~= "number"
  end
  if not is_text then table.sort(values) end
  self.space.ranges[j] = require("nearfield.study.range").of_list(values)
  self.listed[j] = (is_text and arrays.sequence(#values) or arrays.array(values)) * 1.0
  self.texts[j] = is_text and values
end

---@param self nearfield.Domain
---@param names any[] parameters that may be exchanged in any way
local function add_exchanges(self, names)
  local known = {}
  for _, name in ipairs(self.names) do known[name] = true end
  if #names < 2 then errors.raise(self.who, "a symmetry names at least two parameters to exchange") end
  for k, name in ipairs(names) do
    if not known[name] then
      errors.raise(self.who, "the symmetry names %s, which is no parameter that varies; %s", errors.describe(name),
        errors.suggest(name, self.names))
    end
    local first = names[1]
    self.maps[#self.maps + 1] = k > 1 and function(p) return { [first] = p[name], [name] = p[first] } end or nil
  end
end

---@param self nearfield.Domain
---@param symmetry any a function, a list of names, or a list of those
local function add_symmetry(self, symmetry)
  if type(symmetry) == "function" then
    self.maps[#self.maps + 1] = symmetry
  elseif type(symmetry) ~= "table" then
    errors.raise(self.who, "a symmetry is a function or a list of names, not %s", errors.describe(symmetry))
  elseif type(symmetry[1]) == "string" then
    add_exchanges(self, symmetry)
  else
    for _, each in ipairs(symmetry) do
      if type(each) == "table" and type(each[1]) == "table" then
        errors.raise(self.who, "the lists of the symmetry are nested too deep")
      end
      add_symmetry(self, each)
    end
  end
end

---@param who string
---@param over table
---@param symmetry? table|function
---@return nearfield.Domain
function domains.new(who, over, symmetry)
  local space = spaces.new(who, over)
  if space.dimension == 0 or space.dimension > MOST_AXES then
    errors.raise(who, 'option "over" needs from 1 to %d parameters that vary, not %d', MOST_AXES, space.dimension)
  end
  local self = setmetatable({ who = who, space = space, names = space.names, dimension = space.dimension, size = 1.0,
    listed = {}, texts = {}, is_log = {}, maps = {} }, Domain)
  for j = 1, self.dimension do
    self.texts[j], self.is_log[j] = false, space.ranges[j].log == true
    if space.ranges[j].values then index_list(self, j) end
    self.size = self.size * (space.ranges[j]:size() or math.huge)
  end
  add_symmetry(self, symmetry or {})
  self:images(space:from_unit(require("nearfield.study.cube").sobol(1, self.dimension)[1]))
  return self
end

---@param points nearfield.Array
---@param convert fun(column: nearfield.Array, j: integer): nearfield.Array
---@return nearfield.Array
local function by_axis(points, convert)
  local columns = {}
  for j = 1, select(2, points:shape()) do columns[j] = convert(points:column(j), j) end
  return arrays.beside(columns)
end

--- Points of the unit cube in the user's units, rounded where an axis is discrete.
---@param points nearfield.Array
---@return nearfield.Array
function Domain:to_user(points)
  return by_axis(points, function(column, j)
    local range, listed = self.space.ranges[j], self.listed[j]
    if listed then return listed:take((column * #listed + 1):floor():clamp(1, #listed):astype("integer")) end
    local low, high = range:ends()
    local values = low * (1 - column) + high * column
    values = range.log and values:exp() or values
    return (range.integer and (values + 0.5):floor() or values):clamp(range.low, range.high)
  end)
end

--- The inverse of `to_user`. A number that a list lacks counts as its nearest item.
---@param points nearfield.Array
---@return nearfield.Array
function Domain:to_unit(points)
  return by_axis(points, function(column, j)
    local range, listed = self.space.ranges[j], self.listed[j]
    if listed then return (column:locate((listed:slice(1, -2) + listed:slice(2, -1)) / 2) + 0.5) / #listed end
    local low, high = range:ends()
    return ((range.log and column:maximum(1e-300):log() or column) - low) / (high - low)
  end)
end

--- The nearest points that can be run.
---@param points nearfield.Array
---@return nearfield.Array
function Domain:snap(points)
  points = points:clamp(0, 1)
  for _, range in ipairs(self.space.ranges) do
    if range:size() then return self:to_unit(self:to_user(points)) end
  end
  return points
end

--- Every setting, if they are few.
---@return nearfield.Array?
function Domain:all()
  if self.size > MOST_LISTED then return nil end
  local axes = {}
  for j, range in ipairs(self.space.ranges) do axes[j] = self.listed[j] or arrays.sequence(range.low, range.high) end
  return self:to_unit(arrays.grid(axes) * 1.0)
end

--- The point of some values, if they lie in the domain.
---@param values table<string, any>
---@return number[]?
function Domain:locate(values)
  local point = self.space:to_unit(values)
  for _, place in ipairs(point or {}) do
    if not (place >= -domains.SAME and place <= 1 + domains.SAME) then return nil end
  end
  return point
end

--- The largest difference on any axis.
---@param a number[]
---@param b number[]
---@return number
function domains.gap(a, b)
  local gap = 0.0
  for j, place in ipairs(a) do gap = math.max(gap, math.abs(place - b[j])) end
  return gap
end

---@param self nearfield.Domain
---@param map function
---@param values table<string, any>
---@return table<string, any>
local function mapped(self, map, values)
  local argument, image = {}, {}
  for name, value in pairs(values) do argument[name], image[name] = value, value end
  local changes = map(argument)
  if type(changes) ~= "table" then
    errors.raise(self.who, "a symmetry must return a table of parameters, not %s", errors.describe(changes))
  end
  for name, value in pairs(changes) do
    if image[name] == nil then
      errors.raise(self.who, "a symmetry returned %s, which is no parameter; %s", errors.describe(name),
        errors.suggest(name, self.space.columns))
    end
    image[name] = value
  end
  return image
end

--- The point of a setting, and then the distinct points that the symmetries take it to.
---@param values table<string, any> inside the domain
---@return number[][]
function Domain:images(values)
  local settings, points = { values }, { self:locate(values) }
  for _, setting in ipairs(settings) do
    for _, map in ipairs(self.maps) do
      local image = mapped(self, map, setting)
      local point = self:locate(image)
      for _, known in ipairs(points) do
        if point and domains.gap(point, known) < domains.SAME then point = nil end
      end
      if point then settings[#settings + 1], points[#points + 1] = image, point end
      if #points > MOST_IMAGES then
        errors.raise(self.who, "the symmetries give a setting more than %d images", MOST_IMAGES)
      end
    end
  end
  return points
end

--- A point in words: "x = 0.31, y = 2".
---@param point number[]|nearfield.Array
---@return string
function Domain:describe(point)
  local values, words = self.space:from_unit(point), {}
  for j, name in ipairs(self.names) do words[j] = name .. " = " .. summary.value(values[name]) end
  return table.concat(words, ", ")
end

return domains
