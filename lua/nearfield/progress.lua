--- A progress bar on standard error, drawn only when that is a terminal.
local base = require "nearfield.native.base"

local progress = {}

local BAR_WIDTH = 20
local LINE_WIDTH = 79
local FIRST_DRAW_SECONDS = 0.5
local DRAW_SECONDS = 0.1
local ERASE_LINE = "\r\27[K"

local on_terminal = base.is_terminal(2) and os.getenv("TERM") ~= "dumb"
local drawn = false

--- Draws the bar, in place of the last one.
---@param stage string what is being done, such as "permutations"
---@param fraction number from 0 to 1
---@param detail? string
function progress.show(stage, fraction, detail)
  if not on_terminal then return end
  fraction = fraction > 0 and math.min(fraction, 1) or 0
  local filled = math.floor(fraction * BAR_WIDTH)
  local bar = ("#"):rep(filled) .. ("-"):rep(BAR_WIDTH - filled)
  local line = ("%s [%s] %3d%% %s"):format(stage, bar, math.floor(fraction * 100), detail or "")
  drawn = true
  -- A line that is wrapped or broken cannot be erased.
  io.stderr:write(ERASE_LINE .. require("nearfield.summary").line(line, LINE_WIDTH))
end

--- Erases the bar, if there is one.
function progress.clear()
  if drawn then io.stderr:write(ERASE_LINE) end
  drawn = false
end

--- A time in words: "40 s", "3 min", "26 h".
---@param seconds number
---@return string
function progress.duration(seconds)
  if seconds < 100 then return ("%d s"):format(math.ceil(seconds)) end
  if seconds < 6000 then return ("%d min"):format(math.ceil(seconds / 60)) end
  return ("%d h"):format(math.ceil(seconds / 3600))
end

---@class nearfield.Progress
---@field stage string
---@field total number
---@field done number
---@field started number
---@field next_draw number
local Progress = { __name = "nearfield.progress", __close = progress.clear }
Progress.__index = Progress

--- Counts one step, or sets the count. It is cheap enough to call on every turn of a loop.
---@param done? number
---@param detail? string
function Progress:step(done, detail)
  if done and type(done) ~= "number" or detail and type(detail) ~= "string" then
    require("nearfield.errors").raise("progress:step", "done must be a number, and detail must be text")
  end
  self.done = done or self.done + 1
  if self.done >= self.total then return progress.clear() end
  local now = on_terminal and base.clock()
  if not now or now < self.next_draw then return end
  self.next_draw = now + DRAW_SECONDS
  local parts = { detail }
  if self.done > 0 then
    parts[#parts + 1] = progress.duration((now - self.started) * (self.total / self.done - 1)) .. " left"
  end
  progress.show(self.stage, self.done / self.total, table.concat(parts, ", "))
end

local TOTAL = { "total", "number", min = 0 }
local STAGE = { "stage", "string" }

--- A bar for a Lua loop, shown once the loop has taken half a second. Declare it `<close>`.
---@param stage string
---@param total number of steps
---@return nearfield.Progress
function progress.progress(stage, total)
  local options = require "nearfield.options"
  local now = base.clock()
  return setmetatable({
    stage = options.argument("nf.progress", stage, STAGE),
    total = options.argument("nf.progress", total, TOTAL),
    done = 0,
    started = now,
    next_draw = now + FIRST_DRAW_SECONDS,
  }, Progress)
end

require("nearfield.methods").guard("progress", Progress)

return progress
