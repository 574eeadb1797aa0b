--- A kriging model that takes and gives the user's values, but works on other scales.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local point_sets = require "nearfield.data.points"
local summary = require "nearfield.summary"
local taming = require "nearfield.sample.taming"

local scaled_models = {}

local WHO = "found.model"

---@class nearfield.Axes
---@field names string[]
---@field dimension integer
---@field texts (any[]|false)[] the items of each axis that is a list of text
---@field is_log boolean[]

---@class nearfield.ScaledModel: nearfield.Kriging
---@field kriging nearfield.Kriging over logarithms and positions in lists, and on the output's scale
---@field axes nearfield.Axes
---@field scale? nearfield.OutputScale
---@field [string] any the facts of `kriging`
local Scaled = {}

local metatable = { __name = "nearfield.kriging" }

local own = {}

function own.x(model)
  return arrays.array { model.axes.is_log }:choose(model.kriging.x:exp(), model.kriging.x)
end

function own.y(model) return taming.restore(model.scale, model.kriging.y) end

function own.loo_rmse(model) return math.sqrt(((model:loo() - model.y) ^ 2):mean()) end

function metatable.__index(model, key)
  if Scaled[key] or key == "scale" then return Scaled[key] end
  if own[key] then return own[key](model) end
  local fact = model.kriging[key]
  if type(fact) ~= "function" then return fact end
  return function()
    errors.raise(WHO, "on log or text scales there is no %s; found.model.kriging has it, in its own coordinates", key)
  end
end

function metatable.__len(model) return #model.kriging end

function metatable.__tostring(model)
  return summary.text(tostring(model.kriging), nil, { model.scale and "the output is on a logarithmic scale" })
end

---@param who string
---@param axes nearfield.Axes
---@param j integer
---@param value any
---@return integer
local function position_of(who, axes, j, value)
  for position, item in ipairs(axes.texts[j] --[[@as any[] ]]) do
    if item == value then return position end
  end
  return errors.raise(who, '%s is not among the values of "%s"', errors.describe(value), axes.names[j])
end

--- Queries as numbers in the user's units, with the items of a list of text as their positions.
---@param axes nearfield.Axes
---@param queries any points, or one setting by name
---@param who string
---@return nearfield.Array
function scaled_models.numbers(axes, queries, who)
  local is_plain = type(queries) == "table" and not options.class_of(queries)
  if is_plain and queries[1] == nil and next(queries) then
    queries = frames.frame(type(select(2, next(queries))) == "table" and queries or { queries })
  elseif is_plain and type(queries[1]) == "table" and not options.class_of(queries[1]) and queries[1][1] == nil then
    queries = frames.frame(queries)
  end
  local rows = {}
  for j, name in ipairs(axes.names) do
    if axes.texts[j] and options.class_of(queries) == "frame" then
      local positions = {}
      for i = 1, #queries do positions[i] = position_of(who, axes, j, queries:row(i)[name]) end
      queries = queries:with { [name] = positions }
    elseif axes.texts[j] and is_plain and type(queries[1]) == "table" then
      for i, row in ipairs(queries) do
        rows[i] = rows[i] or table.move(row, 1, #row, 1, {})
        if type(row[j]) ~= "number" then rows[i][j] = position_of(who, axes, j, row[j]) end
      end
    end
  end
  return (point_sets.like(rows[1] and rows or type(queries) == "number" and { queries } or queries, axes, who))
end

--- Queries in the coordinates of the kriging model.
---@param axes nearfield.Axes
---@param queries any
---@return nearfield.Array
function scaled_models.coordinates(axes, queries)
  local points = scaled_models.numbers(axes, queries, WHO)
  local coordinates = arrays.array { axes.is_log }:choose(points:log(), points)
  local row, j = coordinates:find_nonfinite()
  if row then errors.raise(WHO, '"%s" is on a log scale, so it must be above 0 (row %d)', axes.names[j], row) end
  return coordinates
end

local coordinates = scaled_models.coordinates

--- A mean and a variance on the output's scale, as the median and the variance to first order.
---@param self nearfield.ScaledModel
---@param mean nearfield.Array
---@param variance? nearfield.Array
---@return nearfield.Array, nearfield.Array?
local function restored(self, mean, variance)
  return taming.restore(self.scale, mean), variance and variance * taming.slope(self.scale, mean) ^ 2
end

--- As `model:predict`.
---@param queries any
---@param given? table
---@return nearfield.Array mean, nearfield.Array? variance
function Scaled:predict(queries, given)
  return restored(self, self.kriging:predict(coordinates(self.axes, queries), given))
end

--- As `model:loo`.
---@return nearfield.Array mean, nearfield.Array? variance
function Scaled:loo()
  return restored(self, self.kriging:loo())
end

--- As `model:interval`.
---@param queries any
---@param level? number
---@param given? table
---@return nearfield.Array low, nearfield.Array high
function Scaled:interval(queries, level, given)
  local low, high = self.kriging:interval(coordinates(self.axes, queries), level, given)
  return taming.restore(self.scale, low), taming.restore(self.scale, high)
end

--- As `model:draw`.
---@param queries any
---@param given? table
---@return nearfield.Array
function Scaled:draw(queries, given)
  return taming.restore(self.scale, self.kriging:draw(coordinates(self.axes, queries), given))
end

--- As `model:covariance`.
---@param queries any
---@return nearfield.Array
function Scaled:covariance(queries)
  local at = coordinates(self.axes, queries)
  local slope = taming.slope(self.scale, (self.kriging:predict(at, { variance = false })))
  return self.kriging:covariance(at) * slope * slope:as_column()
end

--- As `model:gradient`, by the user's values.
---@param queries any
---@return nearfield.Array of_mean, nearfield.Array of_variance, nearfield.Array mean, nearfield.Array? variance
function Scaled:gradient(queries)
  local points = scaled_models.numbers(self.axes, queries, WHO)
  local of_mean, of_variance, mean, variance = self.kriging:gradient(coordinates(self.axes, points))
  local stretch = arrays.array { self.axes.is_log }:choose(points, 1.0)
  local slope, bend = taming.slope(self.scale, mean):as_column(), self.scale and self.scale.sign / self.scale.knee or 0
  return of_mean * slope / stretch, (of_variance + 2 * bend * variance:as_column() * of_mean) * slope ^ 2 / stretch,
    restored(self, mean, variance)
end

--- As `model:add`, with any known noise on the scale of `kriging`.
---@param x any
---@param y any a number, or one for each point
---@param given? table
---@return nearfield.ScaledModel self
function Scaled:add(x, y, given)
  local is_flat = type(y) == "number" and type(x) == "table" and x[1] ~= nil and type(x[1]) ~= "table"
  local values = point_sets.like(type(y) == "number" and { y } or y, { dimension = 1 }, WHO, nil, "y"):column(1)
  values = taming.apply(self.scale, values)
  if values:find_nonfinite() then errors.raise(WHO, "a new value lies beyond the end of the logarithmic scale") end
  self.kriging:add(coordinates(self.axes, is_flat and { x } or x), values, given)
  return self
end

--- As `model:copy`.
---@return nearfield.ScaledModel
function Scaled:copy()
  return scaled_models.new(self.kriging:copy(), self.axes, self.scale)
end

--- The picture of `kriging`, in its coordinates.
---@param path? string|table
---@param given? table
---@return any panels
function Scaled:plot(path, given)
  return self.kriging:plot(path, given)
end

--- As `model:save`.
---@param path string
function Scaled:save(path)
  local axes = self.axes
  require("nearfield.gp.file").save(self.kriging, path,
    { scales = { texts = axes.texts, is_log = axes.is_log, output = self.scale } })
end

--- The kriging model itself, if every scale is the user's.
---@param kriging nearfield.Kriging
---@param axes nearfield.Axes
---@param scale? nearfield.OutputScale
---@return any
function scaled_models.new(kriging, axes, scale)
  local is_plain = not scale
  for j = 1, axes.dimension do is_plain = is_plain and not (axes.texts[j] or axes.is_log[j]) end
  return is_plain and kriging or setmetatable({ kriging = kriging, axes = axes, scale = scale }, metatable)
end

--- The model that a file holds, given its kriging model and its scales.
---@param who string
---@param path string
---@param kriging nearfield.Kriging
---@param saved table
---@return any
function scaled_models.restore(who, path, kriging, saved)
  local checks, columns = require "nearfield.gp.file_checks", kriging.recipe.columns
  local count, item = columns.dimension, checks.rule("plain values", function(value) return type(value) ~= "table" end)
  checks.verify(who, path, function()
    checks.list(checks.TEXT, count)(columns.names, "model.recipe.columns.names")
    checks.record { texts = checks.list(checks.unless(false, checks.list(item, 1)), count, count),
      is_log = checks.list(checks.SWITCH, count, count), output = checks.unless(nil,
        checks.record { sign = checks.one_of { -1, 1 }, least = checks.FINITE, knee = checks.SIZE }),
    } (saved, "model.scales")
  end, saved)
  return scaled_models.new(kriging,
    { names = columns.names, dimension = count, texts = saved.texts, is_log = saved.is_log }, saved.output)
end

require("nearfield.methods").guard("model", Scaled)

return scaled_models
