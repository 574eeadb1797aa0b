--- What a frame is, and the methods that deal with its columns. Each returns a new frame.
local arrays = require "nearfield.data.array"
local build = require "nearfield.data.frame.build"
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.FrameOrigin
---@field file string
---@field first_line? integer that of row 1, when each row is one line after the last
---@field lines? nearfield.Array otherwise, each row's line

---@class nearfield.Frame
---@operator len: integer
---@field notes string[]
---@field unnamed? boolean whether the names were made up, as for a file without a header
---@field _names string[]
---@field _columns table<string, nearfield.FrameColumn>
---@field _count integer
---@field _origin? nearfield.FrameOrigin
---@field _outputs? string[] the columns that runs gave, if it comes from a study
local Frame = {}
local metatable = { __name = "nearfield.frame" }

local frames = { methods = Frame, metatable = metatable }

---@param list any[]
---@return any[]
local function copy(list)
  return table.move(list, 1, #list, 1, {})
end

--- A frame of columns that are already vectors or lists of texts.
---@param who string
---@param names string[]
---@param columns nearfield.FrameColumn[]
---@param about? table its `notes`, `unnamed`, `_origin` and `_outputs`, such as a parent frame has
---@return nearfield.Frame
function frames.assemble(who, names, columns, about)
  about = about or {}
  local by_name, count = {}, columns[1] and #columns[1] or 0
  for j, name in ipairs(names) do
    if type(name) ~= "string" then options.argument(who, name, { "a column's name", "string" }) end
    if by_name[name] then errors.raise(who, 'two columns are named "%s"', name) end
    if #columns[j] ~= count then
      errors.raise(who, 'column "%s" has %s, but "%s" has %d', name, summary.count(#columns[j], "row"),
        names[1], count)
    end
    by_name[name] = columns[j]
  end
  return setmetatable({
    _names = copy(names), _columns = by_name, _count = count, _origin = about._origin,
    notes = copy(about.notes or {}), unnamed = about.unnamed, _outputs = about._outputs,
  }, metatable)
end

--- The name in `names` that a user's name or position means: the same, or else the only one in another case.
---@param names string[]
---@param key any
---@return string?
function frames.match(names, key)
  if type(key) ~= "string" then return type(key) == "number" and names[key] or nil end
  for _, name in ipairs(names) do
    if name == key then return name end
  end
  local found
  for _, name in ipairs(names) do
    if name:lower() == key:lower() then
      if found then return nil end
      found = name
    end
  end
  return found
end

--- As `match`, but a miss is an error that suggests the nearest name.
---@param who string
---@param names string[]
---@param key any
---@param place? string the file or argument that has the names
---@return string
function frames.find(who, names, key, place)
  return frames.match(names, key) or errors.raise(who, "no column %s%s; %s", errors.describe(key),
    place and " in " .. place or "",
    type(key) == "number" and "the last is " .. #names or errors.suggest(key, names))
end

--- The name of the column that a user means.
---@param frame nearfield.Frame
---@param who string
---@param key any
---@param label? string what a message calls a frame that has no file
---@return string
local function find(frame, who, key, label)
  return frame._columns[key] and key or frames.find(who, frame._names, key, frame:file() or label)
end

frames.name_in = find

--- The names that one name, or a list of names or positions, means. Nil means all.
---@param frame nearfield.Frame
---@param who string
---@param keys any
---@return string[]
function frames.resolve(frame, who, keys)
  if keys == nil then return frame:names() end
  options.argument(who, keys, { "the columns", "string|integer|list" })
  local names = {}
  for j, key in ipairs(type(keys) == "table" and keys or { keys }) do names[j] = find(frame, who, key) end
  return names
end

---@param frame nearfield.Frame
---@param names string[]
---@return nearfield.FrameColumn[]
local function columns_of(frame, names)
  local columns = {}
  for j, name in ipairs(names) do columns[j] = frame._columns[name] end
  return columns
end

frames.columns_of = columns_of

--- A frame from named columns (in alphabetical order), a list of records, a list of rows or a matrix.
---@param source table|nearfield.Array
---@param settings? { names: string[]? }|string[] the list of names alone will do
---@return nearfield.Frame
function frames.frame(source, settings)
  return frames.assemble("nf.frame", build.columns(source, settings))
end

--- The same frame, marked as read from a file.
---@param frame nearfield.Frame
---@param path string
---@return nearfield.Frame
function frames.from_file(frame, path)
  frame._origin = { file = path }
  return frame
end

--- The file that an array was read from, for messages.
---@type table<nearfield.Array, string>
frames.file_of_array = setmetatable({}, { __mode = "k" })

--- An array or a frame itself, or the one that a Lua table describes.
---@param value any
---@param who string
---@param label string
---@return any value an array or a frame
function frames.array_or_frame(value, who, label)
  options.argument(who, value, { label, "array|frame|table" })
  if options.class_of(value) then return value end
  local first = value[1]
  local is_named = next(value) and (first == nil or type(first) == "table" and next(first) and not first[1])
  local made, reason = errors.attempt(is_named and frames.frame or arrays.array, value)
  return made or errors.raise(who, "in %s, %s", label, reason)
end

--- The names of the columns, in order.
---@return string[]
function Frame:names()
  return copy(self._names)
end

--- The numbers of rows and of columns.
---@return integer, integer
function Frame:shape()
  return self._count, #self._names
end

--- Whether there is a column of that name.
---@param name string
---@return boolean
function Frame:has(name)
  return (self._columns[name] or frames.match(self._names, name)) ~= nil
end

--- A column by name or position: a vector, or a list of texts. It is the frame's own, not a copy.
---@param name string|integer
---@return any
function Frame:column(name)
  return self._columns[find(self, "frame:column", name)]
end

--- What a column holds.
---@param name string|integer
---@return "text"|"number"|"integer"|"boolean"
function Frame:type(name)
  return column.type(self._columns[find(self, "frame:type", name)])
end

--- The file that the rows were read from.
---@return string?
function Frame:file()
  return self._origin and self._origin.file
end

--- Where a row is, for a message: "row 3", or "row 3 (events.csv, line 12)".
---@param row integer
---@return string
function Frame:locate(row)
  row = options.argument("frame:locate", row, { "the row", "integer" })
  local origin = self._origin
  if not origin then return "row " .. row end
  local line = origin.lines and origin.lines[row] or origin.first_line and origin.first_line + row - 1
  return ("row %d (%s%s)"):format(row, origin.file, line and ", line " .. line or "")
end

--- These columns, in this order.
---@param names string|(string|integer)[]|nil
---@return nearfield.Frame
function Frame:select(names)
  names = frames.resolve(self, "frame:select", names)
  return frames.assemble("frame:select", names, columns_of(self, names), self)
end

--- All columns but these.
---@param names string|(string|integer)[]
---@return nearfield.Frame
function Frame:drop(names)
  local dropped, kept = {}, {}
  for _, name in ipairs(frames.resolve(self, "frame:drop", names or {})) do dropped[name] = true end
  for _, name in ipairs(self._names) do kept[#kept + 1] = not dropped[name] and name or nil end
  return self:select(kept)
end

--- One row as a record.
---@param i integer
---@return table<string, any>
function Frame:row(i)
  if not (math.type(i) and i >= 1 and i <= self._count and i % 1 == 0) then
    errors.raise("frame:row", "no row %s in a frame of %s", errors.describe(i), summary.count(#self, "row"))
  end
  local row = {}
  for name, values in pairs(self._columns) do row[name] = values[i] end
  return row
end

--- `for i, row in frame:rows() do … end`
---@return fun(): integer?, table<string, any>?
function Frame:rows()
  local i = 0
  return function()
    i = i + 1
    if i <= self._count then return i, self:row(i) end
  end
end

--- The list of every row's record.
---@return table<string, any>[]
function Frame:totable()
  local records, names = {}, self._names
  for i = 1, self._count do records[i] = {} end
  for _, name in ipairs(names) do
    local values = self._columns[name]
    local list = column.is_text(values) and values or values--[[@as nearfield.Array]]:totable()
    for i = 1, #list do records[i][name] = list[i] end
  end
  return records
end

--- Adds or replaces columns. Each is a vector, a list, one value for all rows, or a function of the row.
---@param changes table<string, any>
---@return nearfield.Frame
function Frame:with(changes)
  local who = "frame:with"
  local names, changed = self:names(), {}
  for _, name in ipairs(build.sorted_names(options.argument(who, changes, { "the columns", "table" }), who)) do
    local value = changes[name]
    if type(value) == "function" then
      local list = {}
      for i, row in self:rows() do list[i] = value(row, i) end
      changed[name] = column.from_list(list, #self, who, name)
    elseif type(value) == "table" or type(value) == "userdata" then
      changed[name] = column.from(value, who, name)
    else
      changed[name] = column.filled(value, #self)
    end
    if #self._names > 0 and #changed[name] ~= #self then
      errors.raise(who, 'column "%s" has %d rows, but the frame has %d', name, #changed[name], #self)
    end
    if not self._columns[name] then names[#names + 1] = name end
  end
  local columns = {}
  for j, name in ipairs(names) do columns[j] = changed[name] or self._columns[name] end
  return frames.assemble(who, names, columns, self)
end

--- Renames columns: `{ old = "new" }`, or a list of all the new names.
---@param changes table<string|integer, string>
---@return nearfield.Frame
function Frame:rename(changes)
  local who = "frame:rename"
  local new_name, names = {}, {}
  for old, new in pairs(options.argument(who, changes, { "the names", "table" })) do
    new_name[find(self, who, old)] = new
  end
  for j, name in ipairs(self._names) do names[j] = new_name[name] or name end
  local renamed = frames.assemble(who, names, columns_of(self, self._names), self)
  renamed.unnamed = nil
  return renamed
end

--- These columns, or all, as a matrix of numbers. Missing values stay NaN.
---@param names? string|(string|integer)[]
---@return nearfield.Array
function Frame:matrix(names)
  names = frames.resolve(self, "frame:matrix", names)
  if #names == 0 then errors.raise("frame:matrix", "there are no columns") end
  for _, name in ipairs(names) do
    if column.is_text(self._columns[name]) then
      errors.raise("frame:matrix", 'column "%s" is text; name the columns that you want', name)
    end
  end
  local matrix = arrays.beside(columns_of(self, names))
  return matrix:type() == "number" and matrix or matrix:astype("number")
end

function metatable.__len(frame)
  return frame._count
end

-- frame[i] is a row, so that ipairs walks a frame.
function metatable.__index(frame, key)
  if math.type(key) == "integer" then return key >= 1 and key <= frame._count and frame:row(key) or nil end
  return Frame[key]
end

metatable.__tostring = require "nearfield.data.frame.print"

return frames
