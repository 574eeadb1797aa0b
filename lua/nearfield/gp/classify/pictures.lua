--- Pictures of a classifier: probabilities along one input, or classes and confidence over two.
local arrays = require "nearfield.data.array"
local colors = require "nearfield.plot.colors"
local nf = require "nearfield"
local summary = require "nearfield.summary"

local pictures = {}

local CURVE_POINTS, MAP_LINES, MOST_LABELS = 200, 70, #colors.SERIES

---@param values nearfield.Array
---@param count integer
---@return nearfield.Array
local function span(values, count)
  local low, high = values:min(), values:max()
  local margin = low == high and math.max(math.abs(low), 1) or 0.04 * (high - low)
  return arrays.linspace(low - margin, high + margin, count)
end

---@param class integer
---@return string
local function color_of(class)
  return ("#%06x"):format(colors.nth(class))
end

---@param model nearfield.GPClassifier
---@param class integer
---@return string?
local function label_of(model, class)
  return #model.classes <= MOST_LABELS and summary.value(model.classes[class]) or nil
end

--- Points in the colours of their classes, which are named if the style has a `label` and they are few.
---@param model nearfield.GPClassifier
---@param figure any
---@param places nearfield.Array
---@param codes nearfield.Array
---@param style table
local function mark(model, figure, places, codes, style)
  for class = 1, #model.classes do
    local own = places:take(codes:eq(class))
    if #own > 0 then
      figure:add(nf.plot.points(own, { color = color_of(class), size = style.size, opacity = style.opacity,
        label = style.label and label_of(model, class) }))
    end
  end
end

---@param model nearfield.GPClassifier
---@return any[] figures
local function curves(model)
  local x, codes = model.problem.data.x:column(1), model.problem.data.codes
  local along = span(x, CURVE_POINTS)
  local found = model:predict(along)
  local figure = nf.plot.figure { xlabel = model.names[1], ylabel = "probability", yrange = { -0.1, 1.05 } }
  for class = 1, #model.classes do
    figure:add(nf.plot.lines(along, found:column(class), { label = label_of(model, class), color = color_of(class) }))
  end
  mark(model, figure, arrays.beside { x, arrays.full(-0.05, #x) }, codes, { size = 0.8 })
  return { figure }
end

--- Over the two most relevant inputs, with the others at their medians.
---@param model nearfield.GPClassifier
---@return any[] figures
local function maps(model)
  local x, columns = model.problem.data.x, { table.unpack(model.ranking, 1, 2) }
  table.sort(columns)
  local across, up = span(x:column(columns[1]), MAP_LINES), span(x:column(columns[2]), MAP_LINES)
  local grid, parts = arrays.grid { across, up }, {}
  for column, median in ipairs(x:median("columns")) do parts[column] = arrays.full(median, #grid) end
  parts[columns[1]], parts[columns[2]] = grid:column(1), grid:column(2)
  local found, is_binary = model:predict(arrays.beside(parts)), #model.classes == 2
  local shown = is_binary and found:column(2) or found:max("rows")
  local axes = { xlabel = model.names[columns[1]], ylabel = model.names[columns[2]] }
  local classes = nf.plot.figure { title = "most probable class" }
  mark(model, classes, grid, found:argmax("rows"), { size = 0.8, opacity = 0.12 })
  mark(model, classes, x:columns(columns), model.problem.data.codes, { size = 1, label = true })
  local confidence = nf.plot.figure { nf.plot.heatmap(shown:reshape(MAP_LINES, MAP_LINES), { x = across, y = up }),
    title = is_binary and "probability of " .. label_of(model, 2) or "its probability" }
  classes:set(axes)
  confidence:set(axes)
  return { classes, confidence,
    #model.names > 2 and nf.plot.figure { nf.plot.bars(model.names, model.relevance), title = "relevance" } or nil }
end

---@param model nearfield.GPClassifier
---@return any panels
function pictures.plot(model)
  return nf.plot.panels(#model.names == 1 and curves(model) or maps(model))
end

return pictures
