--- Models of measurement noise. A model is a sum of terms, each of which draws offsets in the data's own units.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local summary = require "nearfield.summary"

--- Models of measurement noise for the two-sample test. They add with `+`.
local noise = {}

---@alias nearfield.NoiseDraw fun(x: nearfield.Array, random: nearfield.Random, sd: nearfield.Array?): nearfield.Array

---@class nearfield.NoiseTerm
---@field text string
---@field bind fun(pair: nearfield.Samples): nearfield.NoiseDraw, string? the draw, and a key that equal terms share
---@field is_common? boolean one offset moves the whole sample
---@field error_columns? string[] its draw takes each point's values in these

---@class nearfield.Noise
---@field terms nearfield.NoiseTerm[]
---@operator add(nearfield.Noise|function): nearfield.Noise
local Noise = { __name = "nearfield.noise" }

---@param term nearfield.NoiseTerm
---@return nearfield.Noise
local function model_of(term)
  return setmetatable({ terms = { term } }, Noise)
end

function Noise:__tostring()
  local texts = {}
  for i, term in ipairs(self.terms) do texts[i] = term.text end
  return table.concat(texts, " + ")
end

function Noise.__add(left, right)
  local terms = {}
  for _, model in ipairs { left or false, right or false } do
    options.argument("nf.noise", model, { "each part of a sum", "noise|function" })
    if type(model) == "function" then model = noise.custom(model) end
    table.move(model.terms, 1, #model.terms, #terms + 1, terms)
  end
  return setmetatable({ terms = terms }, Noise)
end

--- A table's keys in order, and its entries as text.
---@param entries table
---@return any[] keys, string text
local function list_entries(entries)
  local keys, texts = {}, {}
  for key in pairs(entries) do keys[#keys + 1] = key end
  if #keys ~= #entries then table.sort(keys, function(a, b) return tostring(a) < tostring(b) end) end
  for i, key in ipairs(keys) do
    texts[i] = (type(key) == "string" and key .. " = " or "") .. summary.value(entries[key])
  end
  return keys, "{" .. table.concat(texts, ", ") .. "}"
end

--- One width for each column, from a number, a list, or a table by name in which the others have none.
---@param widths number|table
---@param pair nearfield.Samples
---@return nearfield.Array
local function widths_by_column(widths, pair)
  if type(widths) == "number" then return nf.full(widths + 0.0, pair.width) end
  if #widths > 0 and #widths ~= pair.width then
    errors.raise(pair.who, "the noise lists %s, but the samples have %s", summary.count(#widths, "width"),
      summary.count(pair.width, "column"))
  end
  local all = nf.zeros(pair.width)
  for key, width in pairs(widths) do all[pair:position(key)] = width end
  return all
end

--- A model that multiplies unit offsets by a width for each column.
---@param kind string
---@param widths any
---@param unit_draw nearfield.NoiseDraw
---@return nearfield.Noise
local function scaled_model(kind, widths, unit_draw)
  local who = "nf.noise." .. kind:match("%a+$")
  options.argument(who, widths, { "the width", "number|table|array", min = 0 })
  if options.class_of(widths) then widths = widths:totable() end
  local text = summary.value(widths)
  if type(widths) == "table" then
    local copy = {}
    for key, width in pairs(widths) do copy[key] = options.argument(who, width, { "each width", "number", min = 0 }) end
    if not next(copy) then errors.raise(who, "the table of widths is empty") end
    widths, text = copy, select(2, list_entries(copy))
  end
  return model_of { text = kind .. " " .. text, bind = function(pair)
    local width = widths_by_column(widths, pair)
    return function(x, random) return unit_draw(x, random) * width end, kind .. width:tobytes()
  end }
end

--- Gaussian noise with standard deviation `sd`.
---@param sd number|table one for all columns, a list, or a table by column name
---@return nearfield.Noise
function noise.absolute(sd)
  return scaled_model("absolute", sd, function(x, random) return random:normal(x:shape()) end)
end

--- Gaussian noise with standard deviation `share` × |x|.
---@param share number|table
---@return nearfield.Noise
function noise.relative(share)
  return scaled_model("relative", share, function(x, random) return random:normal(x:shape()) * x end)
end

--- Noise uniform between −`half_width` and `half_width`.
---@param half_width number|table
---@return nearfield.Noise
function noise.uniform(half_width)
  return scaled_model("uniform", half_width, function(x, random) return 2 * random:uniform(x:shape()) - 1 end)
end

local SHIFT = options.schema("nf.noise.shift", {
  { "relative", "boolean", default = false, help = "scale each column instead of moving it" },
})

--- One Gaussian offset for each column, common to a whole sample: an unknown calibration.
---@param sd number|table
---@param given? { relative: boolean? }
---@return nearfield.Noise
function noise.shift(sd, given)
  local is_relative = SHIFT:check(given).relative
  local model = scaled_model(is_relative and "relative shift" or "shift", sd, function(x, random)
    local offset = random:normal((select(2, x:shape())))
    return is_relative and offset * x or offset
  end)
  model.terms[1].is_common = true
  return model
end

--- Gaussian noise that is correlated between the columns.
---@param covariance nearfield.Points a row and a column for each column of the samples
---@return nearfield.Noise
function noise.covariance(covariance)
  local who = "nf.noise.covariance"
  local matrix, about = points.from(covariance, who, nil, "the covariance")
  if #matrix ~= about.dimension or not matrix:is_symmetric() then
    errors.raise(who, "the covariance must be a symmetric square matrix")
  end
  local eigenvalues = matrix:eigen()
  if eigenvalues[1] < -1e-10 * eigenvalues[#matrix] then
    errors.raise(who, "the covariance has the negative eigenvalue %g", eigenvalues[1])
  end
  matrix = matrix:copy()
  return model_of { text = ("covariance %d × %d"):format(#matrix, #matrix), bind = function(pair)
    if #matrix ~= pair.width then
      errors.raise(pair.who, "the noise covariance is %d × %d, but the samples have %s", #matrix, #matrix,
        summary.count(pair.width, "column"))
    end
    local mean = nf.zeros(#matrix)
    return function(x, random) return random:multivariate(#x, mean, matrix) end, "covariance" .. matrix:tobytes()
  end }
end

--- Gaussian noise whose standard deviation is given for each point by another column of the frame.
---@param columns table<string, string> the error column of each noisy column, such as `{ pt = "pt_error" }`
---@return nearfield.Noise
function noise.errors(columns)
  local who = "nf.noise.errors"
  local keys, text = list_entries(options.argument(who, columns, { "the error columns", "table" }))
  if #keys == 0 or columns[1] then errors.raise(who, 'name each column\'s errors, as in { pt = "pt_error" }') end
  local sources = {}
  for i, key in ipairs(keys) do sources[i] = options.argument(who, columns[key], { "each error column", "string" }) end
  return model_of { text = "errors " .. text, error_columns = sources, bind = function(pair)
    local to_columns = nf.zeros(#keys, pair.width)
    for i, key in ipairs(keys) do to_columns:set(i, pair:position(key), 1) end
    -- No key: the same column names do not make two samples' errors equal.
    return function(_, random, sd) return (random:normal(sd:shape()) * sd):dot(to_columns) end
  end }
end

--- Any noise: `smear(points, random)` returns the n×d matrix of points with noise added.
---@param smear fun(points: nearfield.Array, random: nearfield.Random): nearfield.Points
---@return nearfield.Noise
function noise.custom(smear)
  options.argument("nf.noise.custom", smear, { "the noise", "function" })
  return model_of { text = "a function", bind = function(pair)
    return function(x, random)
      local noisy, about = points.from(smear(x:copy(), random), pair.who, nil, "the noise function's result")
      if #noisy ~= #x or about.dimension ~= pair.width then
        errors.raise(pair.who, "the noise function must return %d × %d points, not %d × %d", #x, pair.width,
          #noisy, about.dimension)
      end
      if #noisy:unique() < #x:unique() then
        errors.raise(pair.who, "the noise function made rows identical; model rounding with nf.noise.uniform")
      end
      return noisy - x
    end, ("%p"):format(smear)
  end }
end

return { noise = noise }
