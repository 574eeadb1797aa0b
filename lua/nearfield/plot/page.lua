--- A page in one of the file formats: the gnuplot script that draws it, and the bytes that come back.
local canvas = require "nearfield.plot.canvas"
local errors = require "nearfield.errors"
local native = require "nearfield.native.plot"

local page = {}

local MISSING = "gnuplot is not installed, or is not on the PATH. Install it with "
  .. "`sudo apt-get install gnuplot-nox` (Debian, Ubuntu) or your system's gnuplot package."

--- Makes an SVG fit to embed in HTML, and as large as the same figure in the other formats.
---@param svg string
---@return string
local function tidy_svg(svg)
  return (svg:gsub("^<%?xml.-%?>%s*", ""):gsub('width="(%d+)" height="(%d+)"', 'width="%1pt" height="%2pt"', 1)
    :gsub("%s*<title>[^<]*</title>", ""):gsub("<text>", '<text xml:space="preserve">'))
end

--- Each terminal is set so that fonts and line widths are in points.
---@class nearfield.plot.Format
---@field terminal fun(width: integer, height: integer): string
---@field marker number the diameter of a marker of point size 1
---@field ending string what a whole file has near its end
---@field stretches_sharply? boolean whether a small bitmap keeps its edges; viewers of the others blur it
---@field tidy? fun(picture: string): string

---@type table<string, nearfield.plot.Format>
page.FORMATS = {
  png = {
    terminal = function(width, height)
      local zoom = canvas.ZOOM
      return canvas.command("pngcairo rounded size %s,%s fontscale %s linewidth %s pointscale %s",
        math.floor(width * zoom + 0.5), math.floor(height * zoom + 0.5), 0.75 * zoom, zoom, zoom)
    end,
    marker = 6, ending = "IEND", stretches_sharply = true,
  },
  pdf = {
    terminal = function(width, height)
      return canvas.command("pdfcairo size %sin,%sin fontscale 0.75 linewidth 2", width / 72, height / 72)
    end,
    marker = 6, ending = "%%EOF",
  },
  svg = {
    terminal = function(width, height) return canvas.command("svg size %s,%s", width, height) end,
    marker = 7.5, ending = "</svg>", tidy = tidy_svg,
  },
}

---@class nearfield.plot.Page
---@field width integer in points, as is the height
---@field height integer
---@field format nearfield.plot.Format
---@field script string[]

---@param format nearfield.plot.Format
---@param width number
---@param height number
---@return nearfield.plot.Page
function page.new(format, width, height)
  width, height = math.ceil(width), math.ceil(height)
  local start = "set encoding utf8\nset terminal " .. format.terminal(width, height)
    .. " noenhanced font 'sans-serif,10' background '#ffffff'\n"
    .. "unset key\nunset tics\nunset border\nunset colorbox\nset clip two\nset multiplot\n"
  return { width = width, height = height, format = format, script = { start } }
end

--- Runs gnuplot. Its failure is an error, and its warnings go to standard error.
---@param self nearfield.plot.Page
---@param who string
---@return string? picture nil if gnuplot is missing
---@return string? reason
function page.render(self, who)
  local picture, messages, exit_code, signal = native.gnuplot(table.concat(self.script) .. "unset multiplot\n")
  if not picture then return nil, MISSING end
  messages = messages:sub(-2000):match("^%s*(.-)%s*$")
  local failure = signal ~= 0 and "was stopped by signal " .. signal
    or exit_code ~= 0 and "failed with status " .. exit_code
    or not picture:sub(-32):find(self.format.ending, 1, true) and "did not finish the picture"
  if failure then errors.raise(who, "gnuplot %s%s", failure, messages ~= "" and ":\n" .. messages or "") end
  if messages ~= "" then io.stderr:write("gnuplot: ", messages, "\n") end
  return self.format.tidy and self.format.tidy(picture) or picture
end

return page
