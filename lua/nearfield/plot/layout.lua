--- Lays figures out on a page in a grid, with their axes in line.
local canvas = require "nearfield.plot.canvas"
local page = require "nearfield.plot.page"
local panel = require "nearfield.plot.panel"
local scene = require "nearfield.plot.scene"
local text = require "nearfield.plot.text"

local layout = {}

local INCH, TITLE_FONT, SETTLING_PASSES = 72, 12, 4

--- The default size in inches of a cell: that of a lone figure, or of one among several.
---@param figures nearfield.Figure[]
---@param columns integer
---@return number width
---@return number height
local function default_cell(figures, columns)
  local equal = true
  for _, figure in ipairs(figures) do equal = equal and figure.settings.equal end
  if #figures == 1 then return 6, equal and 5 or 4 end
  if columns == 1 then return 6, equal and 4 or 2.6 end
  return 3.8, equal and 3.6 or 3
end

--- Gives the panels of a column the same side margins, and those of a row the same upper and lower ones.
---@param panels nearfield.plot.Panel[]
---@param columns integer
local function share_margins(panels, columns)
  for i, one in ipairs(panels) do
    for j, other in ipairs(panels) do
      local sides = (i - j) % columns == 0 and { "left", "right" }
        or (i - 1) // columns == (j - 1) // columns and { "top", "bottom" } or {}
      for _, side in ipairs(sides) do one.margins[side] = math.max(one.margins[side], other.margins[side]) end
    end
  end
end

--- The smallest cell that holds any of the panels.
---@param panels nearfield.plot.Panel[]
---@return number width
---@return number height
local function tight_cell(panels)
  local width, height = 0, 0
  for _, one in ipairs(panels) do
    width = math.max(width, one.margins.left + one.width + one.margins.right)
    height = math.max(height, one.margins.bottom + one.height + one.margins.top)
  end
  return math.floor(width + 0.5), math.floor(height + 0.5)
end

---@param figures nearfield.Figure[]
---@param settings { columns: integer?, title: string?, size: number[]? }
---@param format nearfield.plot.Format
---@return nearfield.plot.Page
function layout.draw(figures, settings, format)
  local columns = math.min(#figures, settings.columns or #figures <= 3 and 3 or math.ceil(math.sqrt(#figures)))
  local rows, size = (#figures + columns - 1) // columns, settings.size
  local width, height = default_cell(figures, columns)
  width = (size and size[1] / columns or width) * INCH
  local title = text.wrap(settings.title, TITLE_FONT, (width - TITLE_FONT) * columns)
  local heading = #title > 0 and (#title * text.LEADING + 0.75) * TITLE_FONT or 0
  height = size and math.max(1, (size[2] * INCH - heading) / rows) or height * INCH

  local panels = {}
  for i, figure in ipairs(figures) do panels[i] = panel.new(scene.new(figure.layers, figure.settings)) end
  for _ = 1, SETTLING_PASSES do
    for _, one in ipairs(panels) do panel.fit(one, width, height) end
    share_margins(panels, columns)
  end
  if not size then width, height = tight_cell(panels) end

  local drawn = page.new(format, width * columns, height * rows + heading)
  local sheet = canvas.new(drawn, { x = 0, y = 0, width = drawn.width, height = drawn.height })
  for i, one in ipairs(panels) do
    local x, y = (i - 1) % columns * width, (rows - 1 - (i - 1) // columns) * height
    panel.draw(one, sheet, { x = x, y = y, width = width, height = height })
  end
  sheet:write(drawn.width / 2, drawn.height - heading / 2 - 2, title, { size = TITLE_FONT })
  sheet:finish()
  return drawn
end

return layout
