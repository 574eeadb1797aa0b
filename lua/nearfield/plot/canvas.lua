--- A rectangle of the page, measured in points from its lower left corner, that clips what is drawn on it.
--- Each canvas becomes one gnuplot `plot` command, followed by its data in binary.
local arrays = require "nearfield.data.array"
local native = require "nearfield.native.plot"
local text = require "nearfield.plot.text"

local canvas = {}

--- Pixels in a point, for PNG files and for bitmaps inside the others: 200 to the inch.
canvas.ZOOM = 200 / 72

-- Beyond these, a bitmap is quicker to make and smaller to keep than vectors.
local MOST_MARKERS, MOST_VERTICES = 10000, 40000

-- For each marker, gnuplot's point type.
local POINT_TYPES = { circle = 7, square = 5, triangle = 9, diamond = 13, cross = 2, plus = 1, ring = 6 }
-- Dashes and gaps, in line widths.
local DASHES = { dashed = "(8,7)", dotted = "(1,5)" }

---@class nearfield.plot.Pen
---@field shape string a marker, "line" or "area"
---@field color integer
---@field opacity number
---@field size number the diameter of a marker, or the width of a line
---@field colors? nearfield.Array one for each vertex, instead of `color`
---@field sizes? nearfield.Array one for each marker, instead of `size`
---@field dash? string

---@class nearfield.plot.Box
---@field x number
---@field y number
---@field width number
---@field height number

---@class nearfield.plot.Canvas
---@field page nearfield.plot.Page
---@field box nearfield.plot.Box
---@field elements string[]
---@field data string[]
---@field labels string[]
---@field bitmap? userdata what dense layers have painted since the last vector element
local Canvas = {}
Canvas.__index = Canvas

--- As `string.format`, with a decimal point in any locale. `%s` takes a number or gnuplot's own syntax.
---@param format string
---@param ... number|string
---@return string
function canvas.command(format, ...)
  local values = { ... }
  for i, value in ipairs(values) do
    if math.type(value) == "float" then values[i] = ("%.9g"):format(value):gsub(",", ".") end
  end
  return format:format(table.unpack(values))
end
local command = canvas.command

---@param page nearfield.plot.Page
---@param box nearfield.plot.Box
---@return nearfield.plot.Canvas
function canvas.new(page, box)
  return setmetatable({ page = page, box = box, elements = {}, data = {}, labels = {} }, Canvas)
end

---@return integer width
---@return integer height
function Canvas:pixels()
  return math.floor(self.box.width * canvas.ZOOM + 0.5), math.floor(self.box.height * canvas.ZOOM + 0.5)
end

---@param bitmap any closed afterwards
---@param width integer
---@param height integer
function Canvas:add_bitmap(bitmap, width, height)
  local owned <close> = bitmap
  local dx, dy = self.box.width / width, self.box.height / height
  table.insert(self.elements, command(
    "'-' binary array=(%s,%s) dx=%s dy=%s origin=(%s,%s) format='%%4uint8' with rgbalpha",
    width, height, dx, dy, dx / 2, dy / 2))
  table.insert(self.data, native.pixels(owned))
end

function Canvas:flush_bitmap()
  if self.bitmap then self:add_bitmap(self.bitmap, self:pixels()) end
  self.bitmap = nil
end

--- Stretches a matrix of colours over the canvas, with its first row at the bottom.
---@param colors nearfield.Array
function Canvas:image(colors)
  self:flush_bitmap()
  local height, width = colors:shape()
  self:add_bitmap(native.bitmap(width, height, colors), width, height)
end

---@param rows nearfield.Array
---@param style string
function Canvas:add_rows(rows, style)
  -- gnuplot warns of data in which no vertex has a place.
  if native.extent(rows:column(1) + rows:column(2)) == math.huge then return end
  self:flush_bitmap()
  local count, width = rows:shape()
  table.insert(self.elements, command("'-' binary record=%s format='%%%sfloat64' using %s with %s",
    count, width, ("1:2:3:4"):sub(1, 2 * width - 1), style))
  table.insert(self.data, rows:tobytes())
end

--- Adds a pen's colours to the rows if they vary, and returns gnuplot's words for them.
---@param rows nearfield.Array
---@param pen nearfield.plot.Pen
---@return nearfield.Array rows
---@return string color
local function with_color(rows, pen)
  local transparency = math.floor((1 - pen.opacity) * 255 + 0.5) << 24
  if not pen.colors then return rows, ("linecolor rgb '#%08x'"):format(transparency | pen.color) end
  return arrays.beside { rows, pen.colors + transparency }, "linecolor rgb variable"
end

---@param places nearfield.Array
---@param pen nearfield.plot.Pen
function Canvas:add_markers(places, pen)
  local unit = self.page.format.marker
  local rows, color = with_color(pen.sizes and arrays.beside { places, pen.sizes / unit } or places, pen)
  self:add_rows(rows, command("points pointtype %s pointsize %s linewidth 0.8 %s", POINT_TYPES[pen.shape],
    pen.sizes and "variable" or pen.size / unit, color))
end

---@param path nearfield.Array
---@param pen nearfield.plot.Pen
function Canvas:add_lines(path, pen)
  local rows, color = with_color(path, pen)
  self:add_rows(rows, command("lines linewidth %s dashtype %s %s", pen.size,
    DASHES[pen.dash] or "solid", color))
end

---@param path nearfield.Array
---@param pen nearfield.plot.Pen
function Canvas:add_areas(path, pen)
  -- gnuplot fills with one colour at a time.
  local seen = {}
  for _, color in ipairs(pen.colors and pen.colors:totable() or { pen.color }) do
    if not seen[color] then
      seen[color] = true
      self:add_rows(pen.colors and path:take(pen.colors:eq(color)) or path, command(
        "filledcurves closed fillstyle transparent solid %s noborder fillcolor rgb '#%06x'", pen.opacity, color))
    end
  end
end

--- Draws a marker at each vertex, or else the lines or areas of a path whose gaps are NaN.
---@param vertices nearfield.Array n × 2
---@param pen nearfield.plot.Pen
function Canvas:draw(vertices, pen)
  local is_marker = POINT_TYPES[pen.shape] ~= nil
  if not is_marker and #vertices > MOST_VERTICES / 8 then
    local keep = native.thin(vertices, 0.25 / canvas.ZOOM, pen.colors):find()
    vertices, pen.colors = vertices:take(keep), pen.colors and pen.colors:take(keep)
  end
  if #vertices > (is_marker and MOST_MARKERS or MOST_VERTICES) then
    self.bitmap = self.bitmap or native.bitmap(self:pixels())
    native.paint(self.bitmap, vertices, pen, canvas.ZOOM)
  elseif #vertices > 0 then
    local add = is_marker and self.add_markers or pen.shape == "line" and self.add_lines or self.add_areas
    add(self, vertices, pen)
  end
end

---@class nearfield.plot.Font
---@field size number
---@field align? "left"|"center"|"right" the default is center
---@field angle? number in degrees
---@field color? integer

--- Writes printable lines, centred as a block on a place across their direction.
---@param x number
---@param y number
---@param lines string[]
---@param font nearfield.plot.Font
function Canvas:write(x, y, lines, font)
  local angle = font.angle or 0
  for i, line in ipairs(lines) do
    local rise = ((#lines + 1) / 2 - i) * font.size * text.LEADING
    table.insert(self.labels, command(
      "set label %s at %s,%s %s rotate by %s font ',%s' textcolor rgb '#%06x' noenhanced front\n",
      text.quote(line), x - rise * math.sin(math.rad(angle)), y + rise * math.cos(math.rad(angle)),
      font.align or "center", angle, font.size, font.color or 0))
  end
end

--- Adds everything drawn to the page's script.
function Canvas:finish()
  self:flush_bitmap()
  local box, page = self.box, self.page
  table.insert(page.script, table.concat {
    command("set lmargin at screen %s\nset rmargin at screen %s\n", box.x / page.width,
      (box.x + box.width) / page.width),
    command("set bmargin at screen %s\nset tmargin at screen %s\n", box.y / page.height,
      (box.y + box.height) / page.height),
    command("set xrange [0:%s]\nset yrange [0:%s]\nunset label\n", box.width, box.height),
    table.concat(self.labels),
    -- A plot needs something to draw, and a line at -1 is out of sight.
    "plot ", #self.elements > 0 and table.concat(self.elements, ", ") or "-1", "\n",
    table.concat(self.data), "\n",
  })
end

return canvas
