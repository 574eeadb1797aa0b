--- Pictures of a kriging model: the fit, its diagnostics, and the variogram.
local arrays = require "nearfield.data.array"
local calibration = require "nearfield.gp.calibration"
local describe = require "nearfield.gp.describe"
local errors = require "nearfield.errors"
local native = require "nearfield.native.gp"
local nf = require "nearfield"
local options = require "nearfield.options"
local sites = require "nearfield.gp.sites"

local pictures = {}

local WHO, CURVE_POINTS, MAP_LINES, MOST_SECTIONS, MOST_MARKED_SITES = "model:plot", 200, 100, 9, 2000

local schema = options.schema(WHO, {
  { "show", "string", default = "all", choices = { "all", "fit", "diagnostics" }, help = "which panels to draw" },
})

---@param model nearfield.Kriging
---@param column integer
---@param count integer
---@return nearfield.Array
local function span(model, column, count)
  local values = model.x:column(column)
  local low, high = values:min(), values:max()
  local margin = low == high and math.max(math.abs(low), 1) or 0
  return arrays.linspace(low - margin, high + margin, count)
end

--- The mean and its interval along one input, with the others at their medians.
---@param model nearfield.Kriging
---@param column integer
---@param response string
---@return any figure, number lowest, number highest
local function section(model, column, response)
  local along, is_whole = span(model, column, CURVE_POINTS), model.dimension == 1
  local queries = arrays.sequence(model.dimension):eq(column):reshape(1, model.dimension)
    :choose(along:as_column(), model.x:median("columns"))
  local low, high = model:interval(queries, 0.95)
  local figure = nf.plot.figure {
    nf.plot.band(along, low, high, { label = is_whole and "95% interval" or nil }),
    nf.plot.lines(along, (low + high) / 2, { label = is_whole and "mean" or nil, color = "black" }),
    xlabel = describe.column(model, column), ylabel = response }
  if is_whole then figure:add(nf.plot.points(model.x:column(1), model.y, { label = "data" })) end
  return figure, low:min(), high:max()
end

---@param model nearfield.Kriging
---@param response string
---@return any[] figures
local function maps(model, response)
  local across, up = span(model, 1, MAP_LINES), span(model, 2, MAP_LINES)
  local mean, variance = model:predict(arrays.grid { across, up })
  local figures = {}
  for k, shown in ipairs { { response, mean }, { "standard deviation", variance:sqrt() * model.calibration } } do
    figures[k] = nf.plot.figure { nf.plot.heatmap(shown[2]:reshape(MAP_LINES, MAP_LINES), { x = across, y = up }),
      colorlabel = shown[1], xlabel = describe.column(model, 1), ylabel = describe.column(model, 2) }
    if #model <= MOST_MARKED_SITES then
      figures[k]:add(nf.plot.points(model.x, { color = "white", size = #model > 200 and 1.5 or 3 }))
    end
  end
  return figures
end

---@param model nearfield.Kriging
---@param response string
---@return any[] figures
local function fit_figures(model, response)
  if model.dimension == 2 then return maps(model, response) end
  local order, figures = arrays.array(model.relevance):order { descending = true }, {}
  local bottom, top = math.huge, -math.huge
  for k = 1, math.min(#order, MOST_SECTIONS) do
    local figure, lowest, highest = section(model, order[k], response)
    figures[k], bottom, top = figure, math.min(bottom, lowest), math.max(top, highest)
  end
  if #figures == 1 or bottom == top then return figures end
  -- On one scale, an idle input looks flat.
  for _, figure in ipairs(figures) do figure:set { yrange = { bottom, top } } end
  return figures
end

---@param values nearfield.Array
---@return any layer
local function diagonal(values)
  local ends = { values:min(), values:max() }
  return nf.plot.lines(ends, ends, { color = "gray", dash = "dashed" })
end

---@param model nearfield.Kriging
---@param response string
---@return any[] figures
local function diagnostics(model, response)
  local scores, names = calibration.scores(model):sort(), {}
  if #scores == 0 then return {} end
  local mean, labels = model.left_out.mean, model.state.sites.labels
  local expected = nf.normal.quantile((arrays.sequence(#scores) - 0.5) / #scores)
  for column = 1, model.dimension do names[column] = describe.column(model, column) end
  return {
    nf.plot.figure { diagonal(model.y), nf.plot.points(model.y, labels and mean:take(labels) or mean),
      title = "leave-one-out", xlabel = response, ylabel = "predicted from the others" },
    nf.plot.figure { diagonal(expected), nf.plot.points(expected, scores), title = "leave-one-out errors",
      xlabel = "normal quantile", ylabel = "error / predicted sd" },
    model.dimension > 1 and nf.plot.figure { nf.plot.bars(names, model.relevance), title = "relevance",
      ylabel = "share of the variation" } or nil,
  }
end

---@param model nearfield.Kriging
---@param given? table
---@return any panels
function pictures.plot(model, given)
  local show, response = schema:check(given).show, model.recipe.columns.response or "y"
  -- The trend's own columns are unknown away from the data.
  local has_fit = model.recipe.columns.extra == 0
  local figures = show ~= "diagnostics" and has_fit and fit_figures(model, response) or {}
  for _, figure in ipairs(show ~= "fit" and diagnostics(model, response) or {}) do figures[#figures + 1] = figure end
  if #figures == 0 then
    errors.raise(WHO, has_fit and "one site has no diagnostics" or "a trend with its own columns has no map of the fit")
  end
  return nf.plot.panels(figures)
end

--- A model's variogram along its first column.
---@param model nearfield.Kriging
---@param distances nearfield.Array
---@return nearfield.Array
local function modelled(model, distances)
  local own = model.state
  local origin = sites.subset(own.sites, arrays.sequence(1))
  local process, width = sites.process(origin, own.layout), select(2, origin.points:shape())
  process.parameters = own.process.parameters
  local queries = origin.points + distances:as_column():dot(arrays.sequence(width):eq(1):reshape(1, width))
  return model.variance + model.nugget + model.noise - native.prior("variogram:plot", process, queries):column(1)
end

---@param variogram nearfield.Variogram
---@param model? nearfield.Kriging
---@return any figure
function pictures.variogram(variogram, model)
  local figure = nf.plot.figure {
    nf.plot.points(variogram.distance, variogram.gamma, { label = model and "data" }),
    xlabel = "distance", ylabel = "semivariance", xrange = { 0, math.huge }, yrange = { 0, math.huge } }
  if model and #variogram > 0 then
    local distances = arrays.linspace(1e-3, 1, CURVE_POINTS) * variogram.distance:max()
    figure:add(nf.plot.lines(distances, modelled(model, distances),
      { label = "model, along " .. describe.column(model, 1) }))
  end
  return figure
end

return pictures
