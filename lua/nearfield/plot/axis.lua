--- An axis: its range, and the ticks that fit along it.
local text = require "nearfield.plot.text"

local axis = {}

--- The font size of tick labels.
axis.FONT = 9

local LARGEST = 1.79e308
local WIDEST_CATEGORY = 110
local SUPERSCRIPTS = {
  ["0"] = "⁰", ["1"] = "¹", ["2"] = "²", ["3"] = "³", ["4"] = "⁴", ["5"] = "⁵", ["6"] = "⁶", ["7"] = "⁷",
  ["8"] = "⁸", ["9"] = "⁹", ["-"] = "⁻",
}

---@class nearfield.plot.Tick
---@field at number on the scale, so a logarithm on a log axis
---@field label? string a minor tick has none

---@class nearfield.plot.Axis: nearfield.plot.Scale
---@field title? string
---@field categories? string[] the names of the places 1, 2, …
---@field ticks nearfield.plot.Tick[]
---@field widest number the width of its longest tick label
---@field slanted? boolean whether the labels need turning to fit

---@param low number
---@param high number
---@return boolean
local function is_constant(low, high)
  return math.abs(high - low) <= math.max(1e-13 * math.abs(low), 1e-300)
end

---@param value number
---@return number
local function finite(value)
  return math.max(-LARGEST, math.min(value, LARGEST))
end

---@class nearfield.plot.AxisRequest
---@field range? number[] the user's; an infinite end follows the data
---@field log? boolean
---@field margin number the share of the data's range to add at each end
---@field grounded? boolean whether an end at zero stays there

--- The axis for data between `low` and `high`, which are in the wrong order if there is none.
---@param low number
---@param high number
---@param request nearfield.plot.AxisRequest
---@return nearfield.plot.Axis
function axis.new(low, high, request)
  local function scaled(value) return request.log and math.log(value, 10) or value + 0.0 end
  if low > high then low, high = request.log and 1 or 0, request.log and 10 or 1 end
  low, high = scaled(low), scaled(high)
  local margin = high * request.margin - low * request.margin
  if is_constant(low, high) then
    margin = (request.log or math.abs(low) < 1e-290) and 1 or math.abs(low) / 10
  end
  local grounded = request.grounded and not request.log
  if request.grounded and request.log then low = low - 0.2 end
  if not (grounded and low == 0) then low = finite(low - margin) end
  if not (grounded and high == 0 and low < 0) then high = finite(high + margin) end

  local first, last = table.unpack(request.range or {})
  local from = first and first > -math.huge and scaled(first)
  local to = last and last < math.huge and scaled(last)
  low, high = from or low, to or high
  if is_constant(low, high) or low > high and not (from and to) then
    if to and not from then
      low = finite(high - math.max(1, math.abs(high)))
    else
      high = finite(low + math.max(1, math.abs(low)))
    end
  end
  return { low = low, high = high, log = request.log, length = 1, ticks = {}, widest = 0 }
end

--- The distance along the axis of a value on its scale.
---@param self nearfield.plot.Axis
---@param at number
---@return number
function axis.place(self, at)
  return (at / 2 - self.low / 2) / (self.high / 2 - self.low / 2) * self.length
end

---@param exponent integer
---@return string
local function power_of_ten(exponent)
  return "10" .. tostring(exponent):gsub(".", SUPERSCRIPTS)
end

--- A number down to the digit worth 10^last.
---@param value number
---@param last integer
---@param plain boolean whether to do without a power of ten
---@return string
local function format_number(value, last, plain)
  local label = "0"
  if plain then
    label = ("%." .. math.max(0, -last) .. "f"):format(value)
  elseif value ~= 0 then
    local digits = math.max(0, math.floor(math.log(math.abs(value), 10) + 1e-9) - last)
    local mantissa, exponent = ("%." .. digits .. "e"):format(value):match("(.*)e(.*)")
    label = mantissa:gsub("(%p%d-)0+$", "%1"):gsub("%p$", "") .. "×" .. power_of_ten(tonumber(exponent) // 1)
  end
  -- The decimal mark follows the locale that a recipe may have set.
  return (label:gsub(",", "."):gsub("^%-", "−"))
end

--- At most about `count` ticks at multiples of 1, 2 or 5 times a power of ten.
---@param low number
---@param high number
---@param count number
---@return nearfield.plot.Tick[]
local function linear_ticks(low, high, count)
  local least = high / count - low / count
  local last = math.floor(math.log(least, 10))
  local multiple = least / 10 ^ last
  multiple = multiple <= 1 and 1 or multiple <= 2 and 2 or multiple <= 5 and 5 or 10
  local step, largest = multiple * 10 ^ last, math.max(-low, high)
  if multiple == 10 then last = last + 1 end
  local plain = largest >= 1e-3 and (largest < 1e6 or largest < 1e15 and largest > 1e3 * step)
  local ticks = {}
  for k = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do
    ticks[#ticks + 1] = { at = k * step, label = format_number(k * step, last, plain) }
  end
  return ticks
end

---@param low number a logarithm, as is `high`
---@param high number
---@param count number
---@return nearfield.plot.Tick[]
local function log_ticks(low, high, count)
  local ticks, decades = {}, high - low
  if decades < 1 and high < 308 and low > -300 then
    for _, tick in ipairs(linear_ticks(10 ^ low, 10 ^ high, math.min(count, 6))) do
      if tick.at > 0 then ticks[#ticks + 1] = { at = math.log(tick.at, 10), label = tick.label } end
    end
    return ticks
  end
  local stride, plain = math.ceil(decades / count), low > -4 and high < 5
  for exponent = math.floor(low), math.floor(high + 1e-9) do
    for multiple = 1, decades <= 8 and 9 or 1 do
      local at, label = exponent + math.log(multiple, 10), nil
      if multiple == 1 and exponent % stride == 0 and not plain then
        label = power_of_ten(exponent)
      elseif multiple == 1 and exponent % stride == 0 or decades < 2 and (multiple == 2 or multiple == 5) then
        label = format_number(multiple * 10 ^ exponent, exponent, plain)
      end
      if at >= low - 1e-9 and at <= high + 1e-9 and (label or decades <= 30) then
        ticks[#ticks + 1] = { at = at, label = label }
      end
    end
  end
  return ticks
end

---@param self nearfield.plot.Axis
---@param low number
---@param high number
---@return nearfield.plot.Tick[]
local function category_ticks(self, low, high)
  local ticks, names = {}, self.categories or {}
  for at = 1, #names, math.ceil((high - low) * axis.FONT * 1.4 / self.length) do
    if at >= low and at <= high then
      ticks[#ticks + 1] = { at = at, label = text.fit(names[at], axis.FONT, WIDEST_CATEGORY) }
    end
  end
  return ticks
end

--- Sets the ticks, and returns whether their labels fit side by side.
---@param self nearfield.plot.Axis
---@param ticks nearfield.plot.Tick[]
---@return boolean
local function set_ticks(self, ticks)
  local nearest, previous = math.huge, -math.huge
  self.ticks, self.widest = ticks, 0
  for _, tick in ipairs(ticks) do
    if tick.label then
      local place = axis.place(self, tick.at)
      self.widest = math.max(self.widest, text.width(tick.label, axis.FONT))
      nearest, previous = math.min(nearest, math.abs(place - previous)), place
    end
  end
  return self.widest + axis.FONT / 2 <= nearest
end

--- Gives the axis its length on the page, and ticks to suit.
---@param self nearfield.plot.Axis
---@param length number
---@param horizontal boolean
function axis.fit(self, length, horizontal)
  self.length = length
  local low, high = math.min(self.low, self.high), math.max(self.low, self.high)
  if self.categories then
    self.slanted = not set_ticks(self, category_ticks(self, low, high)) and horizontal
    return
  end
  local count = math.max(6, math.min(10, length / (horizontal and 32 or 24)))
  while not set_ticks(self, (self.log and log_ticks or linear_ticks)(low, high, count))
    and horizontal and count > 2.5 do
    count = count / 1.25
  end
end

return axis
