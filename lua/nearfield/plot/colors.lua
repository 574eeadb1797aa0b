--- Colours that stay distinct to colour-blind readers. Each is an integer, 0xRRGGBB.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"

local colors = {}

--- The colours of Okabe and Ito, and the neutral ones.
local NAMED = {
  blue = 0x0072B2, orange = 0xE69F00, green = 0x009E73, red = 0xD55E00, purple = 0xCC79A7,
  sky = 0x56B4E9, yellow = 0xF0E442, black = 0x000000, gray = 0xB0B0B0, white = 0xFFFFFF,
}
local NAMES = { "blue", "orange", "green", "red", "purple", "sky", "yellow", "black", "gray", "white" }

colors.BLACK, colors.GRAY = NAMED.black, NAMED.gray

--- Okabe and Ito's, with the pale yellow late, among five from Paul Tol's muted scheme.
colors.SERIES = {
  NAMED.blue, NAMED.orange, NAMED.green, NAMED.red, NAMED.purple, NAMED.sky,
  0x332288, 0x999933, 0x882255, NAMED.yellow, 0x117733, 0xAA4499,
}

-- Evenly spaced stops of viridis (van der Walt and Smith) and of ColorBrewer's RdBu, whose white
-- middle is darkened so that points near zero show on the page.
local MAPS = {
  viridis = { 0x440154, 0x482475, 0x414487, 0x355F8D, 0x2A788E, 0x21918C, 0x22A884, 0x44BF70, 0x7AD151,
    0xBDDF26, 0xFDE725 },
  diverging = { 0x053061, 0x2166AC, 0x4393C3, 0x92C5DE, 0xE0E0E0, 0xF4A582, 0xD6604D, 0xB2182B, 0x67001F },
}
local LEVELS = 255

---@param who string
---@param name string one of the names, or "#rrggbb"
---@return integer
function colors.parse(who, name)
  local digits = name:match("^#(%x%x%x%x%x%x)$")
  local color = digits and tonumber(digits, 16) or NAMED[name == "grey" and "gray" or name]
  if not color then
    errors.raise(who, 'the colour "%s" is neither "#rrggbb" nor a name; %s', name, errors.suggest(name, NAMES))
  end
  return color
end

--- The colour of the nth series or class.
---@param n integer
---@return integer
function colors.nth(n)
  return colors.SERIES[(n - 1) % #colors.SERIES + 1]
end

---@param from integer
---@param to integer
---@param fraction number
---@return integer
local function mix(from, to, fraction)
  local mixed = 0
  for shift = 0, 16, 8 do
    local a, b = from >> shift & 255, to >> shift & 255
    mixed = mixed | math.floor(a + (b - a) * fraction + 0.5) << shift
  end
  return mixed
end

--- A colour map's levels, from low to high.
---@param name "viridis"|"diverging"
---@return nearfield.Array
function colors.palette(name)
  local stops, levels = MAPS[name], {}
  for level = 1, LEVELS do
    local place = (level - 1) / (LEVELS - 1) * (#stops - 1)
    local before = math.min(math.floor(place), #stops - 2)
    levels[level] = mix(stops[before + 1], stops[before + 2], place - before)
  end
  return arrays.array(levels, { type = "integer" })
end

return colors
