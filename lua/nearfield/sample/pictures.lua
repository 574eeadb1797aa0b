--- The picture of a sampling's result.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local nf = require "nearfield"

local pictures = {}

local CURVE_POINTS, MAP_LINES, MOST_SECTIONS = 200, 100, 8

---@param view nearfield.SampleView
---@return string
local function output_name(view)
  local output = view.sampler.settings.output
  return type(output) == "string" and output or "value"
end

--- Whether the model works on the plain logarithm of the output, which a linear axis would hide.
---@param found nearfield.Found
---@return boolean
local function is_log_output(found)
  local scale = found.model.scale
  return scale ~= nil and scale.sign == 1 and scale.knee == scale.least
end

--- The runs themselves, without their images: the points, values and numbers of the good ones, and the failed points.
---@param view nearfield.SampleView
---@return { points: nearfield.Array, values: number[], numbers: integer[], failed: nearfield.Array? }
local function runs_of(view)
  local good, values, numbers, failed = {}, {}, {}, {}
  for number, trial in ipairs(view.trials) do
    table.insert(trial.measurement and good or failed, trial.images[1])
    if trial.measurement then values[#good], numbers[#good] = trial.measurement.value, number end
  end
  return { points = view.domain:to_user(arrays.array(good)), values = values, numbers = numbers,
    failed = failed[1] and view.domain:to_user(arrays.array(failed)) }
end

--- Places along an axis of the cube, one for each setting if those are few, and their values.
---@param view nearfield.SampleView
---@param j integer
---@param count integer
---@return nearfield.Array places, nearfield.Array values
local function span(view, j, count)
  local points = view.domain:snap(arrays.linspace(0, 1, count):as_column() + arrays.zeros(count, view.dimension))
  points = points:take((select(2, points:column(j):groups())))
  return points:column(j), view.domain:to_user(points):column(j)
end

--- The model along one axis, through a point.
---@param found nearfield.Found
---@param j integer
---@param through nearfield.Array
---@return any figure
local function section(found, j, through)
  local view, model = found.view, assert(found.model)
  local places, values = span(view, j, CURVE_POINTS)
  local points = view.domain:to_user(arrays.sequence(view.dimension):eq(j):reshape(1, view.dimension)
    :choose(places:as_column(), through))
  return nf.plot.figure { nf.plot.band(values, model:interval(points, 0.95)),
    nf.plot.lines(values, model:predict(points), { color = "black" }),
    xlabel = view.domain.names[j], ylabel = output_name(view), xlog = view.domain.is_log[j],
    ylog = is_log_output(found) }
end

---@param found nearfield.Found
---@param runs table
---@param layers any[]
---@return any figure
local function map(found, runs, layers)
  local view = found.view
  local across, x = span(view, 1, MAP_LINES)
  local up, y = span(view, 2, MAP_LINES)
  local grid, ranges = arrays.grid { across, up }, view.domain.space.ranges
  local mean = view:is_safe(grid, 0.5):choose(found.model:predict(view.domain:to_user(grid)), 0 / 0)
  local figure = nf.plot.figure { nf.plot.heatmap(mean:reshape(#y, #x), { x = x, y = y }),
    colorlabel = output_name(view), colorlog = is_log_output(found),
    xlabel = view.domain.names[1], ylabel = view.domain.names[2], xlog = ranges[1].log, ylog = ranges[2].log }
  for _, layer in ipairs(layers) do figure:add(layer) end
  figure:add(nf.plot.points(runs.points, { color = "white", size = 3.5 }))
  if runs.failed then figure:add(nf.plot.points(runs.failed, { color = "red", marker = "cross", label = "failed" })) end
  return figure
end

---@param found nearfield.Found
---@return any panels
function pictures.plot(found)
  local view, figures = found.view, {}
  if not view.measured then errors.raise("found:plot", "no run has succeeded, so there is nothing to draw") end
  local runs, goal = runs_of(view), view.sampler.goal
  local layers = goal.layers and view.dimension <= 2 and goal.layers(view, found) or {}
  if view.dimension == 2 then
    figures[1] = map(found, runs, layers)
  else
    local last = view.trials[runs.numbers[#runs.numbers]]
    local order = arrays.array(found.model.relevance):order { descending = true }
    local best = found.minimum or found.maximum
    local through = arrays.array(best and view.domain:locate(best.parameters) or last.images[1])
    for k = 1, math.min(#order, MOST_SECTIONS) do figures[k] = section(found, order[k], through) end
  end
  if view.dimension == 1 then
    figures[1]:add(nf.plot.points(runs.points:column(1), runs.values, { label = "runs" }), table.unpack(layers))
  end
  figures[#figures + 1] = nf.plot.figure { nf.plot.points(runs.numbers, runs.values), xlabel = "run",
    ylabel = output_name(view), ylog = is_log_output(found) }
  return nf.plot.panels(figures)
end

return pictures
