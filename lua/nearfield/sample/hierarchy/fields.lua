--- Draws of a hierarchy's field, from the posterior of kriging models or from a user's function.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local nf = require "nearfield"
local options = require "nearfield.options"

local fields = {}

-- Draws are made in batches of about this many values, so that memory does not grow with their number.
local BATCH_VALUES = 2 ^ 23

---@param draws integer the default number
---@return nearfield.Option[]
function fields.options(draws)
  return {
    { "model", "kriging|list|function",
      help = "a kriging model, one for each component, or function(random) (default: that of nf.interpolate)" },
    { "feature", "string|function", help = "the feature that a draw replaces, or function(values, field) for several" },
    { "draws", "integer", default = draws, min = 2, max = 1000000, help = "how many draws of the field" },
    options.SEED,
  }
end

---@param who string
---@param field nearfield.Objects
---@param given any
---@return nearfield.Kriging[]
local function models_of(who, field, given)
  local models = options.class_of(given) == "kriging" and { given } or given or rawget(field, "models")
  if not (models and models[1]) then
    errors.raise(who, 'the field does not come from nf.interpolate, so give the option "model"')
  end
  for _, model in ipairs(models) do options.argument(who, model, { "each model", "kriging" }) end
  return models
end

--- A function that gives the next draw's values each time.
---@param who string
---@param field nearfield.Objects
---@param settings table
---@return fun(): nearfield.Array
local function values_of(who, field, settings)
  local source = nf.random { seed = settings.seed, stream = "hierarchy.draws" }
  if type(settings.model) == "function" then return function() return settings.model(source) end end
  local models, batches, left, used = models_of(who, field, settings.model), {}, settings.draws, 0
  local places = field.names and frames.frame(field.points, field.names) or field.points
  return function()
    if not batches[1] or used == #batches[1] then
      local count = math.min(left, math.max(math.floor(BATCH_VALUES / #field), 1))
      for k, model in ipairs(models) do
        batches[k] = model:draw(places, { n = count, seed = source:integers(0, 1 << 40) }):transpose()
      end
      left, used = left - count, 0
    end
    used = used + 1
    local components = {}
    for k, batch in ipairs(batches) do components[k] = batch:row(used) end
    return #components == 1 and components[1]:copy() or arrays.beside(components)
  end
end

--- What turns a draw's values into features.
---@param who string
---@param field nearfield.Objects
---@param feature string|function|nil
---@return fun(values: nearfield.Array, field: nearfield.Objects): table
local function converter(who, field, feature)
  if type(feature) == "function" then return feature end
  local features = field.features
  if not feature and features.value and features.gradient then
    return function(values) return { value = values, gradient = (nf.gradient(field, values)) } end
  end
  local only = next(features)
  feature = feature or features.value and "value" or only and not next(features, only) and only
  if not feature then errors.raise(who, 'name the "feature" that a draw replaces') end
  field:feature(feature, who)
  return function(values) return { [feature] = values } end
end

--- An iterator over the number of each draw and its field.
---@param who string
---@param field nearfield.Objects
---@param settings { model: any, feature: any, draws: integer, seed: integer }
---@return fun(): integer?, nearfield.Objects?
function fields.each(who, field, settings)
  local next_values, convert, count = values_of(who, field, settings), converter(who, field, settings.feature), 0
  return function()
    if count == settings.draws then return nil end
    count = count + 1
    local values = options.argument(who, next_values(), { "a draw of the field", "array|list" })
    local features = options.argument(who, convert(values, field), { 'what "feature" returns', "table" })
    for name in pairs(features) do
      local old, new = select(2, field:feature(name, who):shape()), select(2, arrays.from(features[name], who):shape())
      if old ~= new then
        errors.raise(who, 'the feature "%s" has %d components, but a draw gives it %d; "feature" may be a function '
          .. "that converts", name, old, new)
      end
    end
    return count, field:with(features)
  end
end

return fields
