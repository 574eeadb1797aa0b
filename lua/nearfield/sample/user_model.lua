--- The model of the runs in the user's units.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local point_sets = require "nearfield.data.points"
local surrogates = require "nearfield.sample.surrogate"

local user_models = {}

local WHO = "found.model"

--- A model over axes that are logarithmic or lists of text. It takes the user's values, which `kriging` does not.
---@class nearfield.ScaledModel
---@field kriging nearfield.Kriging over the logarithms, and the positions in lists
---@field domain nearfield.Domain
---@field x nearfield.Array
local Scaled = {}

local metatable = { __name = "nearfield.scaled_model" }

function metatable.__index(model, key)
  if Scaled[key] then return Scaled[key] end
  local own = model.kriging[key]
  if type(own) ~= "function" then return own end
  return function()
    errors.raise(WHO, "with a log or text axis there is no %s; found.model.kriging has it, in its own coordinates", key)
  end
end

function metatable.__len(model) return #model.kriging end
function metatable.__tostring(model) return tostring(model.kriging) end

---@param who string
---@param domain nearfield.Domain
---@param j integer
---@param value any
---@return integer
local function position_of(who, domain, j, value)
  for position, item in ipairs(domain.space.ranges[j].values) do
    if item == value then return position end
  end
  return errors.raise(who, '%s is not among the values of "%s"', errors.describe(value), domain.names[j])
end

--- Queries as numbers in the user's units, with the items of a list of text as their positions.
---@param domain nearfield.Domain
---@param queries any points, or one setting by name
---@param who string
---@return nearfield.Array
function user_models.numbers(domain, queries, who)
  local is_plain = type(queries) == "table" and not options.class_of(queries)
  if is_plain and queries[1] == nil and next(queries) then
    queries = frames.frame(type(select(2, next(queries))) == "table" and queries or { queries })
  elseif is_plain and type(queries[1]) == "table" and not options.class_of(queries[1]) and queries[1][1] == nil then
    queries = frames.frame(queries)
  end
  local rows = {}
  for j, name in ipairs(domain.names) do
    if domain.is_text[j] and options.class_of(queries) == "frame" then
      local positions = {}
      for i = 1, #queries do positions[i] = position_of(who, domain, j, queries:row(i)[name]) end
      queries = queries:with { [name] = positions }
    elseif domain.is_text[j] and is_plain and type(queries[1]) == "table" then
      for i, row in ipairs(queries) do
        rows[i] = rows[i] or table.move(row, 1, #row, 1, {})
        if type(row[j]) ~= "number" then rows[i][j] = position_of(who, domain, j, row[j]) end
      end
    end
  end
  return (point_sets.like(rows[1] and rows or type(queries) == "number" and { queries } or queries, domain, who))
end

---@param domain nearfield.Domain
---@return nearfield.Array mask of one row
local function log_axes(domain)
  local mask = {}
  for j, range in ipairs(domain.space.ranges) do mask[j] = range.log == true end
  return arrays.array { mask }
end

---@param domain nearfield.Domain
---@param points nearfield.Array in the user's units
---@return nearfield.Array
local function scaled(domain, points)
  local coordinates = log_axes(domain):choose(points:log(), points)
  local row, j = coordinates:find_nonfinite()
  if row then errors.raise(WHO, '"%s" is on a log scale, so it must be above 0 (row %d)', domain.names[j], row) end
  return coordinates
end

for _, name in ipairs { "predict", "interval", "covariance", "draw" } do
  Scaled[name] = function(self, queries, ...)
    return self.kriging[name](self.kriging, scaled(self.domain, user_models.numbers(self.domain, queries, WHO)), ...)
  end
end

function Scaled:loo() return self.kriging:loo() end

--- As `model:gradient`, by the user's values.
---@param queries any
---@return nearfield.Array of_mean, nearfield.Array of_variance, nearfield.Array mean, nearfield.Array variance
function Scaled:gradient(queries)
  local points = user_models.numbers(self.domain, queries, WHO)
  local of_mean, of_variance, mean, variance = self.kriging:gradient(scaled(self.domain, points))
  local stretch = log_axes(self.domain):choose(points, 1.0)
  return of_mean / stretch, of_variance / stretch, mean, variance
end

---@param view nearfield.SampleView
---@return nearfield.Kriging|nearfield.ScaledModel
function user_models.new(view)
  local domain, measured, columns, is_plain = view.domain, assert(view.measured), {}, true
  local x = domain:to_user(view.x)
  local coordinates = scaled(domain, x)
  local ends = scaled(domain, domain:to_user(arrays.array { { 0 }, { 1 } } + arrays.zeros(2, domain.dimension)))
  for j, name in ipairs(domain.names) do
    columns[name] = coordinates:column(j)
    is_plain = is_plain and not (domain.is_text[j] or domain.space.ranges[j].log)
  end
  local given = collections.merged({ ranges = ends[2] - ends[1] }, view.sampler.surrogate)
  local model = surrogates.fit(WHO, { x = frames.frame(columns):select(domain.names), y = measured.y,
    noise = measured.noise, sides = measured.sides }, given)
  return is_plain and model or setmetatable({ kriging = model, domain = domain, x = x }, metatable)
end

return user_models
