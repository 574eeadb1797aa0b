--- From sparse samples to a dense field, for the aggregation operators.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local kernel = require "nearfield.gp.kernel"
local krige = require "nearfield.gp.krige"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local sites = require "nearfield.gp.sites"

local interpolate = {}

local WHO, USUAL_NODES, MOST_NODES = "nf.interpolate", 2500, 1e8

local schema = options.schema(WHO, {
  { "grid", "integer|list", min = 2, help = "how many grid lines: one number for all columns, or one for each" },
  { "low", "list|array", help = "the grid's lowest corner (default: that of the data)" },
  { "high", "list|array", help = "its highest corner" },
  { "at", "table|array|frame", help = "the points of the field, in place of a grid" },
  krige.KERNEL,
}, kernel.OPTIONS, krige.OPTIONS, points.OPTIONS)

---@param model nearfield.Kriging
---@return number[] periods by column, 0 for none
local function periods_of(model)
  local columns, own = sites.axes(model.terms)
  local periods = arrays.zeros(model.dimension)
  periods:put(columns, own)
  return periods:totable()
end

--- An even grid over a model's data. A periodic column goes once round, unless `high` ends it.
---@param who string
---@param model nearfield.Kriging
---@param settings { grid: integer|integer[]?, low: any, high: any }
---@return nearfield.Array
function interpolate.grid(who, model, settings)
  local dimension, periods = model.dimension, periods_of(model)
  local lines = settings.grid or math.min(201, math.floor(USUAL_NODES ^ (1 / dimension)) + 1)
  local by_column = { low = settings.low or model.x:min("columns"), high = settings.high or model.x:max("columns"),
    grid = type(lines) == "number" and arrays.full(lines, dimension) or lines }
  for name, value in pairs(by_column) do
    by_column[name] = points.values(value, who, ('option "%s"'):format(name))
    if #value ~= dimension then
      errors.raise(who, 'option "%s" needs a value for each of the %d columns', name, dimension)
    end
  end
  local axes, nodes = {}, 1.0
  for column = 1, dimension do
    local count = options.argument(who, by_column.grid[column], { "the number of grid lines", "integer", min = 2 })
    local low, high = by_column.low[column], by_column.high[column]
    if periods[column] > 0 and not settings.high then high = low + periods[column] * (1 - 1 / count) end
    nodes = nodes * (low == high and 1 or count)
    if nodes > MOST_NODES then errors.raise(who, "the grid has more than %.0f points", MOST_NODES) end
    axes[column] = low == high and { low } or arrays.linspace(low, high, count)
  end
  return arrays.grid(axes)
end

--- A model for each column of the values.
---@param x any
---@param values any
---@param settings table
---@return nearfield.Kriging[]
local function fit_each(x, values, settings)
  local is_plain = type(values) == "table" and not options.class_of(values)
  local names = type(values) == "string" and { values } or is_plain and type(values[1]) == "string" and values
  local fitted = {}
  if names then
    options.argument(WHO, x, { "x, whose columns are named,", "frame" })
    names = frames.resolve(x, WHO, names)
    for k, name in ipairs(names) do
      local others = { table.unpack(names) }
      table.remove(others, k)
      fitted[k] = krige.fit(WHO, x:drop(others), name, settings)
    end
    return fitted
  end
  options.argument(WHO, values, { "the values", "array|frame|table" })
  local matrix = options.class_of(values) == "frame" and values:matrix() or arrays.from(values, WHO)
  for k = 1, select(2, matrix:shape()) or 1 do
    fitted[k] = krige.fit(WHO, x, matrix:is_matrix() and matrix:column(k) or matrix, settings)
  end
  return fitted
end

--- Kriges samples onto a grid, and returns the field with the features `value`, `variance` and `gradient`.
--- Values with several columns give a vector `value` and no gradient. A model may stand for `x` and `values`.
---@param x nearfield.Points|nearfield.Kriging
---@param values? any a value or a vector for each point, or names of columns of `x`
---@param given? table
---@return nearfield.Objects
function interpolate.interpolate(x, values, given)
  local is_model = options.class_of(x) == "kriging"
  local settings = schema:check(is_model and values or given)
  if settings.at and (settings.grid or settings.low or settings.high) then
    errors.raise(WHO, 'give the points "at" or a grid, not both')
  end
  local fitted = is_model and { x } or fit_each(x, values, settings)
  local first = fitted[1] or errors.raise(WHO, "the values have no columns")
  local at = settings.at or interpolate.grid(WHO, first, settings)
  local places = points.like(at, first.recipe.columns, WHO, nil, 'option "at"')
  local features, means, variances = {}, {}, {}
  if #fitted == 1 then
    features.gradient = first:gradient(at, { variance = false })
    features.value, features.variance = first:predict(at)
  else
    for k, model in ipairs(fitted) do means[k], variances[k] = model:predict(at) end
    features.value, features.variance = arrays.beside(means), arrays.beside(variances)
  end
  local field = nf.field(first.names and frames.frame(places):rename(first.names) or places, features,
    { period = periods_of(first) })
  field.model, field.models = first, fitted
  for _, model in ipairs(fitted) do table.move(model.notes, 1, #model.notes, #field.notes + 1, field.notes) end
  return field
end

return interpolate
