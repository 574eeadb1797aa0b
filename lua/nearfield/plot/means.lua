--- frame:plot: the mean of a column against one or two others.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local chart = {}

local WHO = "frame:plot"

local SCHEMA = options.schema(WHO, {
  { "x", "string", required = true, help = "the column along the horizontal axis" },
  { "y", "string", default = "value", help = "the column to average" },
  { "by", "string", help = "the column with a line, a bar or a row of cells for each value" },
  {
    "kind", "string", choices = { "lines", "bars", "heatmap" },
    help = "the kind of picture (default: lines, or bars if x is text)",
  },
})

--- A column's distinct values in order, as words, and each row's position among them.
---@param frame nearfield.Frame
---@param name string
---@return any values, string[] words, nearfield.Array positions
local function levels_of(frame, name)
  local groups = frame:group(name)
  local values, words = groups.keys:column(1), {}
  for i = 1, #values do words[i] = summary.value(values[i]) end
  return values, words, groups.labels
end

--- Draws the mean of `y` over the rows with each `x` and `by`. Rows whose status is not "ok" are left out.
---@param frame nearfield.Frame
---@param given { x: string, y: string?, by: string?, kind: string? }
---@return nearfield.Figure
function chart.plot(frame, given)
  local settings = SCHEMA:check(given)
  local x, y, by = settings.x, settings.y, settings.by
  require("nearfield.data.frame").resolve(frame, WHO, { x, y, by })
  local is_ranked = frame:type(x) == "number" or frame:type(x) == "integer"
  local kind = settings.kind or is_ranked and "lines" or "bars"
  if frame:type(y) == "text" then errors.raise(WHO, 'column "%s" is text, and has no mean', y) end
  if kind == "heatmap" and not by then errors.raise(WHO, 'a heat map needs the option "by"') end
  if kind == "lines" and not is_ranked then errors.raise(WHO, 'lines need numbers in the column "%s"', x) end

  local xs, x_words, x_positions = levels_of(frame, x)
  local by_words, cells = { y }, x_positions
  if by then
    local _, words, positions = levels_of(frame, by)
    by_words, cells = words, x_positions + (positions - 1) * #xs
  end
  local values = frame:column(y):astype("number")
  local is_run = frame:has("status") and frame:has("reason")
  for i, status in ipairs(is_run and frame:column("status") or {}) do
    if status ~= "ok" then cells[i] = 0 end
  end
  local means = values:reduce(values:isfinite():choose(cells, 0), "mean", #xs * #by_words):reshape(#by_words, #xs)

  local figure = { xlabel = x, ylabel = y }
  local labels = {}
  for j, word in ipairs(by and by_words or {}) do labels[j] = by .. " = " .. word end
  if kind == "heatmap" then
    figure[1], figure.ylabel, figure.colorlabel = nf.plot.heatmap(means, { x = x_words, y = by_words }), by, y
  elseif kind == "bars" then
    figure[1] = nf.plot.bars(x_words, means:transpose(), { labels = by and labels })
  else
    for j = 1, #by_words do figure[j] = nf.plot.lines(xs, means:row(j), { label = labels[j], marker = "circle" }) end
  end
  return nf.plot.figure(figure)
end

return chart
