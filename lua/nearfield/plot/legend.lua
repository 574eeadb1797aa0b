--- The legend: rows of entries above the axes, where they hide nothing.
local arrays = require "nearfield.data.array"
local text = require "nearfield.plot.text"

local legend = {}

local FONT, SAMPLE, PADDING, SPACING = 9, 16, 4, 12
legend.ROW_HEIGHT = 13

-- What each kind of pen draws as a sample, about its centre. Any other draws one marker.
local SAMPLES = {
  line = { { -8, 0 }, { 8, 0 } },
  upright = { { 0, -5 }, { 0, 5 } },
  box = { { -7, -4 }, { 7, -4 }, { 7, 4 }, { -7, 4 }, { -7, -4 } },
  arrow = { { -8, 0 }, { 7, 0 }, { 3, 2 }, { 7, 0 }, { 3, -2 } },
}

---@class nearfield.plot.Entry
---@field label string
---@field pens nearfield.plot.Pen[]
---@field sample string a key of SAMPLES

--- Flows entries into rows.
---@param entries nearfield.plot.Entry[]
---@param width number
---@return table[] items each an entry with its `x`, its `row` and the `label` that fits
---@return integer rows
function legend.arrange(entries, width)
  local items, x, row = {}, 0, 1
  for i, entry in ipairs(entries) do
    local label = text.fit(entry.label, FONT, width - SAMPLE - PADDING)
    local needed = SAMPLE + PADDING + text.width(label, FONT)
    if x > 0 and x + needed > width then x, row = 0, row + 1 end
    items[i] = { entry = entry, label = label, x = x, row = row }
    x = x + needed + SPACING
  end
  return items, #items > 0 and row or 0
end

---@param sheet nearfield.plot.Canvas
---@param items table[]
---@param left number
---@param top number
function legend.draw(sheet, items, left, top)
  for _, item in ipairs(items) do
    local x, y = left + item.x + SAMPLE / 2, top - (item.row - 0.5) * legend.ROW_HEIGHT
    for _, pen in ipairs(item.entry.pens) do
      local is_marker = pen.shape ~= "line" and pen.shape ~= "area"
      if is_marker then pen.size, pen.opacity = 5, math.max(pen.opacity, 0.6) end
      local sample = arrays.array(is_marker and { { 0, 0 } } or SAMPLES[item.entry.sample])
      sheet:draw(sample + { x, y }, pen)
    end
    sheet:write(x + SAMPLE / 2 + PADDING, y, { item.label }, { size = FONT, align = "left" })
  end
end

return legend
