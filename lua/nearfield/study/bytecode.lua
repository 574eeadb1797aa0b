--- What a Lua function does, read from its compiled form. Comments, layout, local names and its place in
--- the file leave no trace. The layout read here is that of ldump.c in Lua 5.4.
local bytecode = {}

local HEADER_BYTES = 32
local LOAD_CONSTANT, GET_UPVALUE, GET_UPVALUE_FIELD = 3, 9, 11
local INTEGER, FLOAT, SHORT_TEXT, LONG_TEXT = 3, 19, 4, 20

---@class nearfield.Code
---@field text string equal for functions that compile alike
---@field constants string[] the texts that it holds
---@field fields table<integer, table<string, true>> by upvalue: the keys read from it with a dot
---@field calls string[][] each such key that a text follows at once, as in `require "model"`, with that text
---@field whole table<integer, true> the upvalues that are used in any other way

---@class nearfield.DumpReader
---@field dump string
---@field at integer
---@field pieces string[]
---@field code nearfield.Code

---@param reader nearfield.DumpReader
---@param count integer
---@return string
local function take(reader, count)
  reader.at = reader.at + count
  return reader.dump:sub(reader.at - count, reader.at - 1)
end

---@param reader nearfield.DumpReader
---@return integer
local function take_size(reader)
  local size = 0
  repeat
    local byte = take(reader, 1):byte()
    size = size << 7 | byte & 127
  until byte >= 128
  return size
end

---@param reader nearfield.DumpReader
---@return table<integer, string> texts by position from 0
local function take_constants(reader)
  local texts, first = {}, reader.at
  for i = 0, take_size(reader) - 1 do
    local tag = take(reader, 1):byte()
    if tag == INTEGER or tag == FLOAT then take(reader, 8) end
    if tag == SHORT_TEXT or tag == LONG_TEXT then
      texts[i] = take(reader, take_size(reader) - 1)
      table.insert(reader.code.constants, texts[i])
    end
  end
  table.insert(reader.pieces, reader.dump:sub(first, reader.at - 1))
  return texts
end

--- Reads one function and those inside it.
---@param reader nearfield.DumpReader
---@param outer? table<integer, integer> which upvalue of the outermost function each of its parent's is
local function take_function(reader, outer)
  for _ = 1, 3 do take_size(reader) end -- no source, the first line and the last
  local shape = take(reader, 3)
  local instructions = take(reader, 4 * take_size(reader))
  table.insert(reader.pieces, shape .. #instructions .. ":" .. instructions)
  local texts, origins, code = take_constants(reader), {}, reader.code
  for i = 0, take_size(reader) - 1 do
    local is_local, position = take(reader, 3):byte(1, 2)
    origins[i] = not outer and i + 1 or outer and is_local == 0 and outer[position] or nil
    if outer then table.insert(reader.pieces, string.char(is_local, position)) end
  end
  for at = 1, #instructions, 4 do
    local instruction = ("I4"):unpack(instructions, at)
    local operation, upvalue = instruction & 127, origins[instruction >> 16 & 255]
    if upvalue and operation == GET_UPVALUE then code.whole[upvalue] = true end
    if upvalue and operation == GET_UPVALUE_FIELD then
      local key, following = texts[instruction >> 24], ("I4"):unpack(instructions, at + 4)
      code.fields[upvalue] = code.fields[upvalue] or {}
      code.fields[upvalue][key] = true
      local argument = following & 127 == LOAD_CONSTANT and texts[following >> 15]
      code.calls[#code.calls + 1] = argument and { key, argument } or nil
    end
  end
  for _ = 1, take_size(reader) do take_function(reader, origins) end
  for _ = 1, 4 do take_size(reader) end -- the stripped debug tables
end

---@param subject function written in Lua
---@return nearfield.Code
function bytecode.read(subject)
  local code = { text = "", constants = {}, fields = {}, calls = {}, whole = {} }
  local reader = { dump = string.dump(subject, true), at = HEADER_BYTES + 1, pieces = {}, code = code }
  take_function(reader)
  assert(reader.at == #reader.dump + 1, "this Lua compiles to an unknown layout")
  code.text = table.concat(reader.pieces)
  return code
end

return bytecode
