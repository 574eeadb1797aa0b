--- Runs the user's code, and reports its errors without the library's frames.
local host = require "nearfield.host"

local guard = {}

local FAILURE, USAGE, INTERRUPTED = 1, 2, 130
local MOST_CALLERS = 10
local MOST_LEVELS = 200

--- The user's lines on the stack, innermost first.
---@return string[]
local function user_frames()
  local errors = require "nearfield.errors"
  local frames = {}
  for level = 2, MOST_LEVELS do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.currentline > 0 and not errors.is_library(frame.source) then
      frames[#frames + 1] = ("%s:%d"):format(frame.short_src, frame.currentline)
    end
  end
  return frames
end

---@param raised any
---@return string
local function text_of(raised)
  local metatable = getmetatable(raised)
  local printable = type(raised) ~= "table" or type(metatable) == "table" and metatable.__tostring
  return printable and tostring(raised) or "a table was raised as an error"
end

--- The message handler, which runs while the stack still stands.
---@param raised any
---@return { text: string, usage: boolean? }
local function explain(raised)
  if require("nearfield.cli.console").is_usage_error(raised) then
    return { text = tostring(raised), usage = true }
  end
  local text = text_of(raised)
  if os.getenv("NEARFIELD_TRACEBACK") then return { text = debug.traceback(text, 2) } end
  local frames = user_frames()
  if frames[1] and text:sub(1, #frames[1] + 1) ~= frames[1] .. ":" then
    -- `error(message, 2)` has already named a caller.
    local named = frames[2] and text:sub(1, #frames[2] + 1) == frames[2] .. ":"
    if named then table.remove(frames, 1) else text = frames[1] .. ": " .. text end
  end
  local lines = { text }
  for i = 2, math.min(#frames, MOST_CALLERS + 1) do lines[i] = "  called from " .. frames[i] end
  return { text = table.concat(lines, "\n") }
end

--- Calls `body`, reports how it failed if it did, and returns an exit status.
---@param body fun(): integer?
---@return integer
function guard.run(body)
  local status
  local outcome, failure = host.protect(function() status = body() end, explain)
  if outcome == "ok" then return status or 0 end

  local progress = package.loaded["nearfield.progress"]
  if type(progress) == "table" then progress.clear() end
  io.stdout:flush()
  if outcome == "interrupted" then
    io.stderr:write("nearfield: interrupted\n")
    return INTERRUPTED
  end
  -- Lua calls no handler when memory runs out.
  if type(failure) ~= "table" then failure = { text = tostring(failure) } end
  local is_signed = failure.usage or failure.text:find("^nearfield %l+: ")
  io.stderr:write(is_signed and "" or "nearfield: ", failure.text, "\n")
  return failure.usage and USAGE or FAILURE
end

return guard
