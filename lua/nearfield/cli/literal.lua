--- Values as Lua would spell them, for reading: long and deep tables are cut short.
local summary = require "nearfield.summary"

local WIDTH, MOST_ITEMS, DEEPEST = 80, 40, 3

---@param value any
---@return boolean
local function prints_itself(value)
  local metatable = getmetatable(value)
  return type(value) ~= "table" or type(metatable) == "table" and metatable.__tostring ~= nil
end

--- The keys of a list's items, then the others in order.
---@param value table
---@return any[]
local function keys_of(value)
  local keys, count = {}, rawlen(value)
  for key in pairs(value) do
    if not (math.type(key) == "integer" and key >= 1 and key <= count) then keys[#keys + 1] = key end
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  table.move(keys, 1, #keys, count + 1)
  for i = 1, count do keys[i] = i end
  return keys
end

---@param value any
---@param depth integer
---@return string
local function spell(value, depth)
  if type(value) == "string" then return (("%q"):format(value):gsub("\n", "n")) end
  if prints_itself(value) then return tostring(value) end
  if depth == DEEPEST then return "{ … }" end
  local keys, items, is_flat = keys_of(value), {}, true
  for i, position in ipairs(summary.ends(#keys, MOST_ITEMS // 2 // (depth + 1))) do
    local key = position and keys[position]
    local label = position and position > rawlen(value)
      and (type(key) == "string" and key:match("^[%a_][%w_]*$") or "[" .. spell(key, DEEPEST) .. "]")
    items[i] = position and (label and label .. " = " or "") .. spell(value[key], depth + 1) or "…"
    is_flat = is_flat and not items[i]:find("\n")
  end
  local line = items[1] and "{ " .. table.concat(items, ", ") .. " }" or "{}"
  if is_flat and (#line <= WIDTH or type(value[1]) == "number") then return line end
  return "{\n  " .. table.concat(items, ",\n"):gsub("\n", "\n  ") .. "\n}"
end

---@param value any
---@return string
return function(value)
  return spell(value, 0)
end
