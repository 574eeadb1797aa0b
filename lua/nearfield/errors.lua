--- Errors that point at the user's line and name the function that was called.
local errors = {}

local library_folder = debug.getinfo(1, "S").source:match("^(.*)errors%.lua$")

--- Whether a chunk, named as in `debug.getinfo().source`, belongs to Nearfield.
---@param source string
---@return boolean
function errors.is_library(source)
  return source:sub(1, #library_folder) == library_folder
end

--- Puts the file and line of the nearest caller outside Nearfield before a message.
---@param message string
---@return string
function errors.locate(message)
  for level = 2, math.maxinteger do
    local frame = debug.getinfo(level, "Sl")
    if not frame then break end
    if frame.currentline > 0 and not errors.is_library(frame.source) then
      return ("%s:%d: %s"):format(frame.short_src, frame.currentline, message)
    end
  end
  return message
end

--- Raises "file:line: who: message".
---@param who string the public function, such as "nf.knn"
---@param format string as for `string.format`; the user's text goes in the arguments
---@param ... any
---@return any ... nothing, but `return errors.raise(…)` may end any function
function errors.raise(who, format, ...)
  error(errors.locate(who .. ": " .. format:format(...)), 0)
end

--- Calls a public function for another one, which reports a failure in its own words.
---@param call function
---@param ... any
---@return any result
---@return string? reason why there is none, without the place and the function's name
function errors.attempt(call, ...)
  local is_done, result = pcall(call, ...)
  if is_done then return result end
  local message = tostring(result)
  if message:find("interrupted", 1, true) then error(result, 0) end
  return nil, message:match("nf%.%a+: (.*)") or message
end

--- The name of a kind of value, as a sentence needs it: "an array", "a frame", "classes".
---@param name string
---@return string
function errors.with_article(name)
  if name:find("[^su]s$") then return name end
  return (name:find("^[aeio]") and "an " or "a ") .. name
end

--- A value as a message should show it.
---@param value any
---@return string
function errors.describe(value)
  if type(value) == "string" then return ('"%s"'):format(value) end
  if type(value) == "number" or type(value) == "boolean" or value == nil then return tostring(value) end
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and metatable.__name or type(value)
  return errors.with_article((name:gsub("^nearfield%.", "")))
end

--- Edits between two words, counting a swap of neighbours as one.
---@param a string
---@param b string
---@return integer
local function edit_distance(a, b)
  local before, above = {}, {}
  for j = 0, #b do above[j] = j end
  for i = 1, #a do
    local row = { [0] = i }
    for j = 1, #b do
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], before[j - 2] + 1)
      end
    end
    before, above = above, row
  end
  return above[#b]
end

--- The end of a message about an unknown name: the nearest known one, or else the list.
---@param name any
---@param known string[]
---@return string hint such as `did you mean "seed"?`
function errors.suggest(name, known)
  if #known == 0 then return "there are none" end
  local word = tostring(name):sub(1, 80):lower()
  local nearest, least = nil, math.max(1, #word // 3) + 1
  for _, candidate in ipairs(known) do
    local other = candidate:sub(1, 80):lower()
    local distance = edit_distance(word, other)
    if #word >= 3 and other:sub(1, #word) == word then distance = math.min(distance, 1) end
    if distance < least then nearest, least = candidate, distance end
  end
  if nearest then return ('did you mean "%s"?'):format(nearest) end
  local shown = math.min(#known, 40)
  return "choose from " .. table.concat(known, ", ", 1, shown) .. (shown < #known and ", …" or "")
end

return errors
