--- Pictures and tables of runs, chosen by what their parameters are like.
local nf = require "nearfield"
local page = require "nearfield.report.page"
local summary = require "nearfield.summary"

local survey = {}

local MOST_LINES, MOST_BARS, MOST_LEVELS, LISTED_LEVELS = 6, 20, 100, 8
local MOST_OUTPUTS, MOST_PICTURES = 4, 12
local FEWEST_MAPPED, MOST_MAPPED, MAP_LINES = 8, 1000, 60
local LOG_RATIO = 100

---@class nearfield.report.Axis
---@field name string
---@field levels any its distinct values, in order
---@field is_number boolean
---@field is_stepped boolean whether its values are few and each is shared by several runs
---@field is_log boolean

---@param runs nearfield.Frame
---@param name string
---@return boolean
function survey.is_number(runs, name)
  return runs:type(name) == "number" or runs:type(name) == "integer"
end

---@param runs nearfield.Frame
---@param name string
---@return nearfield.report.Axis
local function axis_of(runs, name)
  local levels, is_number = runs:select { name }:complete():group(name).keys:column(1), survey.is_number(runs, name)
  local count = #levels
  return {
    name = name, levels = levels, is_number = is_number,
    is_stepped = not is_number or count <= MOST_LEVELS and 2 * count <= #runs,
    -- The middle value of a logarithmic range lies near its low end.
    is_log = is_number and count > 2 and levels[1] > 0 and levels[count] >= LOG_RATIO * levels[1]
      and levels[(count + 1) // 2] < levels[count] / 5,
  }
end

--- Each parameter with its values.
---@param runs nearfield.Frame
---@param names string[]
---@return nearfield.report.Table
function survey.parameters(runs, names)
  local rows = {}
  for i, name in ipairs(names) do
    local levels, words = axis_of(runs, name).levels, {}
    for k, position in ipairs(summary.ends(#levels, LISTED_LEVELS // 2 - 1)) do
      words[k] = position and summary.value(levels[position]) or "…"
    end
    rows[i] = { name, #levels, table.concat(words, ", ") }
  end
  return { title = "Parameters", header = { "parameter", "values", "which" }, rows = rows }
end

--- The spread of each output.
---@param good nearfield.Frame
---@param outputs string[] numeric
---@return nearfield.report.Table
function survey.outputs(good, outputs)
  local rows = {}
  for i, name in ipairs(outputs) do
    local values = good:select { name }:complete():column(1)
    rows[i] = { output = name, runs = #values, least = values:min(), mean = values:mean(), greatest = values:max(),
      sd = #values > 1 and values:std() or 0 / 0 }
  end
  return page.frame_table("Outputs of the runs that are ok",
    nf.frame(rows, { "output", "runs", "least", "mean", "sd", "greatest" }))
end

---@param axes nearfield.report.Axis[]
---@param shown table<nearfield.report.Axis, true>
---@param output string
---@return string
local function mean_over(axes, shown, output)
  local names = {}
  for _, axis in ipairs(axes) do names[#names + 1] = not shown[axis] and axis.name or nil end
  return ("The mean of %s%s, from the runs that are ok."):format(output,
    names[1] and " over " .. table.concat(names, ", ") or "")
end

--- An output against one parameter.
---@param good nearfield.Frame
---@param axes nearfield.report.Axis[]
---@param x nearfield.report.Axis
---@param output string
---@return nearfield.report.Picture?
local function profile(good, axes, x, output)
  if not x.is_stepped then
    return { nf.plot.figure { nf.plot.points(good:select { x.name, output }), xlog = x.is_log },
      caption = "Each point is a run." }
  end
  if not x.is_number and #x.levels > MOST_BARS then return nil end
  local by
  for _, axis in ipairs(axes) do by = by or axis ~= x and axis.is_stepped and #axis.levels <= MOST_LINES and axis end
  return { good:plot { x = x.name, y = output, by = by and by.name or nil }:set { xlog = x.is_log },
    caption = mean_over(axes, { [x] = true, [by or x] = true }, output) }
end

--- The kriged mean of an output over two parameters, as a layer.
---@param runs nearfield.Frame its columns are the two parameters and the output
---@param axes nearfield.report.Axis[]
---@return nearfield.Layer
local function surface(runs, axes)
  local columns, lines, centers = {}, {}, {}
  for j, axis in ipairs(axes) do
    columns[j] = axis.is_log and runs:column(j):log() or runs:column(j) * 1.0
    lines[j] = nf.linspace(columns[j]:min(), columns[j]:max(), MAP_LINES)
    centers[j] = axis.is_log and lines[j]:exp() or lines[j]
  end
  local mean = nf.krige(nf.beside(columns), runs:column(3)):predict(nf.grid(lines), { variance = false })
  return nf.plot.heatmap(mean:reshape(MAP_LINES, MAP_LINES), { x = centers[1], y = centers[2] })
end

--- An output over both parameters, if there are two.
---@param all nearfield.Frame
---@param good nearfield.Frame
---@param axes nearfield.report.Axis[]
---@param output string
---@param marks? { label: string, points: number[][] }
---@return nearfield.report.Picture?
local function map(all, good, axes, output, marks)
  local x, y = axes[1], axes[2]
  if #axes ~= 2 then return nil end
  if x.is_stepped and y.is_stepped and not marks then
    return math.max(#x.levels, #y.levels) <= MOST_LEVELS and { caption = mean_over({}, {}, output),
      good:plot { x = x.name, by = y.name, y = output, kind = "heatmap" } } or nil
  end
  if not (x.is_number and y.is_number) then return nil end
  local names = { x.name, y.name }
  local runs = good:select { x.name, y.name, output }:complete()
  local figure = nf.plot.figure { xlabel = x.name, ylabel = y.name, colorlabel = output, xlog = x.is_log,
    ylog = y.is_log }
  local is_mapped = #runs >= FEWEST_MAPPED and #runs <= MOST_MAPPED
    and runs:column(1):std() > 0 and runs:column(2):std() > 0
  if is_mapped then figure:add(surface(runs, axes)) end
  figure:add(nf.plot.points(runs:select(names), is_mapped and { color = "white", size = 3.5 }
    or { values = runs:column(3) }))
  if #all > #good then
    local others = all:where(function(run) return run.status ~= "ok" end):select(names)
    figure:add(nf.plot.points(others, { label = "no result", color = "orange", marker = "cross", size = 7 }))
  end
  if marks and #(marks.points[1] or {}) == 2 then
    figure:add(nf.plot.points(nf.array(marks.points),
      { label = marks.label, color = "red", size = 9, marker = "diamond" }))
  end
  return { figure, caption = is_mapped and "Kriged from the runs, which are the white points." or nil }
end

--- The first outputs against each parameter that varies.
---@param report nearfield.Report
---@param all nearfield.Runs
---@param good nearfield.Frame
---@param outputs string[] numeric
---@param marks? { label: string, points: number[][] } what a sampler found
function survey.add_pictures(report, all, good, outputs, marks)
  local axes, list = {}, report.pictures
  for _, name in ipairs(all.parameters) do
    local axis = axis_of(good, name)
    axes[#axes + 1] = #axis.levels > 1 and axis or nil
  end
  for k, output in ipairs(outputs) do
    if k > MOST_OUTPUTS or k > 1 and #list + #axes >= MOST_PICTURES then
      return table.insert(report.notes, ("the pictures show %d of %d outputs"):format(k - 1, #outputs))
    end
    list[#list + 1] = map(all, good, axes, output, marks)
    if marks then
      list[#list + 1] = { caption = "The runs in the order that they were chosen.", nf.plot.figure {
        nf.plot.points(nf.sequence(#all), all:column(output)), xlabel = "run", ylabel = output } }
    end
    for j = 1, math.min(#axes, MOST_PICTURES) do list[#list + 1] = profile(good, axes, axes[j], output) end
    if #axes == 0 and #good > 1 then
      list[#list + 1] = { nf.plot.figure { nf.plot.histogram(good:column(output)), xlabel = output, ylabel = "runs" } }
    end
  end
end

return survey
