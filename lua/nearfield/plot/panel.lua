--- One figure on the page: the room that its labels need, and the drawing of all its parts.
local arrays = require "nearfield.data.array"
local axis = require "nearfield.plot.axis"
local canvas = require "nearfield.plot.canvas"
local legend = require "nearfield.plot.legend"
local text = require "nearfield.plot.text"

local panel = {}

local TITLE_FONT, LABEL_FONT = 11, 10
local EDGE, GAP, TICK, BAR_GAP, BAR_WIDTH, SMALLEST = 6, 4, 3.5, 10, 11, 12
local BREAK = { 0 / 0, 0 / 0 }

---@class nearfield.plot.Panel
---@field scene nearfield.plot.Scene
---@field margins { left: number, right: number, top: number, bottom: number }
---@field width number of the area inside the axes, as is the height
---@field height number
---@field titles table<string, string[]> the lines of the main title and of those of the axes
---@field items table[] of the legend
---@field rows integer of the legend

---@param lines string[]
---@param size number
---@return number
local function block_height(lines, size)
  return #lines > 0 and #lines * size * text.LEADING + GAP or 0
end

--- How far an axis's ticks and their labels reach from it.
---@param along nearfield.plot.Axis
---@param horizontal? boolean
---@return number
local function tick_depth(along, horizontal)
  if not horizontal then return TICK + GAP / 2 + along.widest end
  return TICK + GAP / 2 + axis.FONT + (along.slanted and along.widest * math.sqrt(0.5) or 0)
end

--- How far the labels of the horizontal axis stick out at its ends.
---@param x nearfield.plot.Axis
---@return number left
---@return number right
local function overhang(x)
  local left, right = 0, 0
  for _, tick in ipairs(x.ticks) do
    local place, width = axis.place(x, tick.at), text.width(tick.label or "", axis.FONT)
    left = math.max(left, width * (x.slanted and math.sqrt(0.5) or 0.5) - place)
    right = math.max(right, (x.slanted and 0 or width / 2) + place - x.length)
  end
  return left, right
end

---@param length number
---@return number
local function whole_pixels(length)
  return math.floor(length * canvas.ZOOM + 0.5) / canvas.ZOOM
end

---@param self nearfield.plot.Panel
local function widen_margins(self)
  local scene, titles, margins = self.scene, self.titles, self.margins
  local left, right = overhang(scene.x)
  local bar = scene.shading
    and BAR_GAP + BAR_WIDTH + tick_depth(scene.shading) + block_height(titles.shading, LABEL_FONT)
  for side, needed in pairs {
    left = math.max(left, tick_depth(scene.y) + block_height(titles.y, LABEL_FONT)),
    right = math.max(right, bar or GAP),
    bottom = tick_depth(scene.x, true) + block_height(titles.x, LABEL_FONT),
    top = GAP + block_height(titles.main, TITLE_FONT) + self.rows * legend.ROW_HEIGHT,
  } do
    margins[side] = math.max(margins[side], EDGE + needed)
  end
end

--- Sizes the axes for a cell of the page, then widens the margins to hold the labels that result.
--- Each depends on the other, so a few calls are needed for both to settle.
---@param self nearfield.plot.Panel
---@param cell_width number
---@param cell_height number
function panel.fit(self, cell_width, cell_height)
  local scene, margins = self.scene, self.margins
  local width = math.max(SMALLEST, cell_width - margins.left - margins.right)
  local height = math.max(SMALLEST, cell_height - margins.top - margins.bottom)
  if scene.settings.equal then
    local aspect = math.abs((scene.y.high / 2 - scene.y.low / 2) / (scene.x.high / 2 - scene.x.low / 2))
    width, height = math.min(width, height / aspect), math.min(height, width * aspect)
  end
  self.width, self.height = whole_pixels(math.max(width, 1)), whole_pixels(math.max(height, 1))
  axis.fit(scene.x, self.width, true)
  axis.fit(scene.y, self.height, false)
  if scene.shading then axis.fit(scene.shading, self.height, false) end
  local across = self.width + 2 * (math.min(margins.left, margins.right) - EDGE)
  local upright = self.height + 2 * (math.min(margins.top, margins.bottom) - EDGE)
  self.titles = {
    main = text.wrap(scene.settings.title, TITLE_FONT, across),
    x = text.wrap(scene.x.title, LABEL_FONT, across),
    y = text.wrap(scene.y.title, LABEL_FONT, upright),
    shading = text.wrap(scene.shading and scene.shading.title, LABEL_FONT, upright),
  }
  self.items, self.rows = legend.arrange(scene.entries, self.width + margins.right - EDGE)
  widen_margins(self)
end

---@param scene nearfield.plot.Scene
---@return nearfield.plot.Panel
function panel.new(scene)
  return {
    scene = scene, margins = { left = 30, right = EDGE + GAP, top = EDGE + GAP, bottom = 20 },
    width = 0, height = 0, titles = {}, items = {}, rows = 0,
  }
end

---@param sheet nearfield.plot.Canvas
---@param path number[][]
local function rule(sheet, path)
  sheet:draw(arrays.array(path), { shape = "line", color = 0, opacity = 1, size = 0.7 })
end

---@param sheet nearfield.plot.Canvas
---@param box nearfield.plot.Box
local function draw_border(sheet, box)
  local x, y, right, top = box.x, box.y, box.x + box.width, box.y + box.height
  rule(sheet, { { x, y }, { right, y }, { right, top }, { x, top }, { x, y }, { right, y } })
end

--- Draws ticks, their labels and a title along the axis that starts at (x, y).
---@param sheet nearfield.plot.Canvas
---@param along nearfield.plot.Axis
---@param title string[]
---@param start number[]
---@param side "left"|"right"|"bottom"
local function draw_axis(sheet, along, title, start, side)
  local horizontal = side == "bottom"
  local function at(place, depth)
    if horizontal then return start[1] + place, start[2] - depth end
    return start[1] + (side == "left" and -depth or depth), start[2] + place
  end
  local font = { size = axis.FONT, align = side == "left" and "right" or side == "right" and "left" or nil }
  if along.slanted then font.align, font.angle = "right", 45 end
  local path = { BREAK }
  for _, tick in ipairs(along.ticks) do
    local place = axis.place(along, tick.at)
    table.move({ { at(place, 0) }, { at(place, tick.label and TICK or TICK / 2) }, BREAK }, 1, 3, #path + 1, path)
    local x, y = at(place, TICK + GAP / 2 + (horizontal and axis.FONT / (along.slanted and 4 or 2) or 0))
    sheet:write(x, y, { tick.label }, font)
  end
  rule(sheet, path)
  local x, y = at(along.length / 2, tick_depth(along, horizontal) + (block_height(title, LABEL_FONT) + GAP) / 2)
  sheet:write(x, y, title, { size = LABEL_FONT, angle = horizontal and 0 or 90 })
end

---@param self nearfield.plot.Panel
---@param sheet nearfield.plot.Canvas
---@param area nearfield.plot.Box
local function draw_color_bar(self, sheet, area)
  local box = { x = area.x + area.width + BAR_GAP, y = area.y, width = BAR_WIDTH, height = area.height }
  local bar = canvas.new(sheet.page, box)
  bar:image(arrays.beside { self.scene.palette, self.scene.palette })
  bar:finish()
  draw_border(sheet, box)
  draw_axis(sheet, self.scene.shading, self.titles.shading, { box.x + box.width, box.y }, "right")
end

--- Draws the panel in the middle of a cell.
---@param self nearfield.plot.Panel
---@param sheet nearfield.plot.Canvas the whole page, which takes the labels and is finished last
---@param cell nearfield.plot.Box
function panel.draw(self, sheet, cell)
  local scene, margins = self.scene, self.margins
  local area = {
    x = whole_pixels(cell.x + (cell.width - self.width + margins.left - margins.right) / 2),
    y = whole_pixels(cell.y + (cell.height - self.height + margins.bottom - margins.top) / 2),
    width = self.width, height = self.height,
  }
  local inside = canvas.new(sheet.page, area)
  for i, layer in ipairs(scene.layers) do layer:draw(inside, scene, scene.colors[i]) end
  inside:finish()
  draw_border(sheet, area)
  draw_axis(sheet, scene.x, self.titles.x, { area.x, area.y }, "bottom")
  draw_axis(sheet, scene.y, self.titles.y, { area.x, area.y }, "left")
  if scene.shading then draw_color_bar(self, sheet, area) end
  local top = area.y + area.height + GAP / 2 + self.rows * legend.ROW_HEIGHT
  legend.draw(sheet, self.items, area.x, top)
  sheet:write(area.x + area.width / 2, top + block_height(self.titles.main, TITLE_FONT) / 2, self.titles.main,
    { size = TITLE_FONT })
end

return panel
