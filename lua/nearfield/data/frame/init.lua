--- Frames: ordered, named columns of numbers or text. Every method returns a new frame.
local arrays = require "nearfield.data.array"
local build = require "nearfield.data.frame.build"
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.Origin
---@field file string
---@field first_line? integer that of row 1, when each row is one line after the last
---@field lines? nearfield.Array otherwise, each row's line

---@class nearfield.Frame
---@operator len: integer
---@field notes string[]
---@field unnamed? boolean whether the names were made up, as for a file without a header
---@field package _names string[]
---@field package _columns table<string, nearfield.Column>
---@field package _count integer
---@field package _origin? nearfield.Origin
local Frame = {}
local metatable = { __name = "nearfield.frame" }

local frames = {}

---@param list any[]
---@return any[]
local function copy(list)
  return table.move(list, 1, #list, 1, {})
end

--- A frame of columns that are already vectors or lists of texts.
---@param who string
---@param names string[]
---@param columns nearfield.Column[]
---@param about? { notes: string[]?, unnamed: boolean?, _origin: nearfield.Origin? } such as a parent frame
---@return nearfield.Frame
function frames.assemble(who, names, columns, about)
  about = about or {}
  local by_name, count = {}, columns[1] and #columns[1] or 0
  for j, name in ipairs(names) do
    options.argument(who, name, { "a column's name", "string" })
    if by_name[name] then errors.raise(who, 'two columns are named "%s"', name) end
    if #columns[j] ~= count then
      errors.raise(who, 'column "%s" has %s, but "%s" has %d', name, summary.count(#columns[j], "row"),
        names[1], count)
    end
    by_name[name] = columns[j]
  end
  return setmetatable({
    _names = copy(names), _columns = by_name, _count = count, _origin = about._origin,
    notes = copy(about.notes or {}), unnamed = about.unnamed,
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

---@param frame nearfield.Frame
---@param who string
---@param key any
---@return string
local function find(frame, who, key)
  return frame._columns[key] and key or frames.find(who, frame._names, key, frame:file())
end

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
---@return nearfield.Column[]
local function columns_of(frame, names)
  local columns = {}
  for j, name in ipairs(names) do columns[j] = frame._columns[name] end
  return columns
end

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
  local made, result = pcall(is_named and frames.frame or arrays.array, value)
  if made then return result end
  local reason = tostring(result)
  if reason:find("interrupted", 1, true) then error(result, 0) end
  return errors.raise(who, "in %s, %s", label, reason:match("nf%.%a+: (.*)") or reason)
end

---@return string[]
function Frame:names()
  return copy(self._names)
end

--- The numbers of rows and of columns.
---@return integer, integer
function Frame:shape()
  return self._count, #self._names
end

---@param name string
---@return boolean
function Frame:has(name)
  return frames.match(self._names, name) ~= nil
end

--- A column by name or position: a vector, or a list of texts. It is the frame's own, not a copy.
---@param name string|integer
---@return any
function Frame:column(name)
  return self._columns[find(self, "frame:column", name)]
end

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

--- The positions that a mask or a list of positions picks.
---@param frame nearfield.Frame
---@param who string
---@param rows any
---@return nearfield.Array
local function positions_of(frame, who, rows)
  rows = column.from(options.argument(who, rows, { "the rows", "array|list" }), who, "rows")
  local kind = column.type(rows)
  if kind == "boolean" then
    if #rows ~= #frame then errors.raise(who, "the mask has %d rows, but the frame has %d", #rows, #frame) end
    return rows:find()
  end
  if kind == "text" or kind == "number" and #rows > 0 and rows:floor():ne(rows):any() then
    errors.raise(who, "the rows must be whole numbers or a mask")
  end
  if #rows > 0 and (rows:min() < 1 or rows:max() > #frame) then
    errors.raise(who, "no row %s in a frame of %s", summary.value(rows:min() < 1 and rows:min() or rows:max()),
      summary.count(#frame, "row"))
  end
  return rows:astype("integer")
end

---@param frame nearfield.Frame
---@param who string
---@param rows any
---@return nearfield.Frame
local function take(frame, who, rows)
  rows = positions_of(frame, who, rows)
  local columns, origin = {}, frame._origin
  for j, name in ipairs(frame._names) do columns[j] = column.take(frame._columns[name], rows) end
  local taken = frames.assemble(who, frame._names, columns, frame)
  taken._origin = origin and {
    file = origin.file,
    lines = origin.lines and origin.lines:take(rows) or origin.first_line and rows + (origin.first_line - 1),
  }
  return taken
end

--- The rows at these positions, or under a mask.
---@param rows nearfield.Array|integer[]|boolean[]
---@return nearfield.Frame
function Frame:take(rows)
  return take(self, "frame:take", rows)
end

--- Rows `first` to `last`, every `step`. As in string.sub, -1 is the last row and the ends are clipped.
---@param first? integer
---@param last? integer
---@param step? integer
---@return nearfield.Frame
function Frame:slice(first, last, step)
  local who, count = "frame:slice", #self
  first = options.argument(who, first, { "first", "integer", default = 1 })
  last = options.argument(who, last, { "last", "integer", default = -1 })
  step = options.argument(who, step, { "step", "integer", default = 1, min = 1 })
  first = math.max(first < 0 and count + 1 + first or first, 1)
  last = math.min(last < 0 and count + 1 + last or last, count)
  return take(self, who, first <= last and arrays.sequence(first, last, step) or {})
end

---@param frame nearfield.Frame
---@param who string
---@param wanted table<string, any>
---@return nearfield.Array
local function mask_of_values(frame, who, wanted)
  local mask = column.filled(true, #frame)
  for key, choices in pairs(wanted) do
    local name = find(frame, who, key)
    local values = frame._columns[name]
    choices = options.class_of(choices) == "array" and choices:totable() or choices
    choices = type(choices) == "table" and choices or { choices }
    local kinds = ({ text = "string", boolean = "boolean" })[column.type(values)] or "number"
    for _, choice in ipairs(choices) do
      if type(choice) ~= kinds then
        errors.raise(who, 'column "%s" holds %s values, which never equal %s', name, column.type(values),
          errors.describe(choice))
      end
    end
    mask = mask & column.among(values, choices)
  end
  return mask
end

--- The rows with these values (`{ class = "g", run = { 1, 2 } }`), under a mask, or that a function accepts.
---@param condition table|nearfield.Array|fun(row: table, i: integer): any
---@return nearfield.Frame
function Frame:where(condition)
  local who = "frame:where"
  options.argument(who, condition, { "the condition", "table|array|function" })
  if type(condition) == "function" then
    local kept = {}
    for i, row in self:rows() do kept[#kept + 1] = condition(row, i) and i or nil end
    return take(self, who, kept)
  end
  if type(condition) == "table" and condition[1] == nil then
    return take(self, who, mask_of_values(self, who, condition))
  end
  local mask = column.from(condition, who, "mask")
  if column.type(mask) ~= "boolean" then
    errors.raise(who, "a mask holds true and false; frame:take picks rows by position")
  end
  return take(self, who, mask)
end

--- The mask of the rows that lack a value (NaN or "") in one of these columns, or in any.
---@param names? string|string[]
---@return nearfield.Array
function Frame:missing(names)
  local mask = column.filled(false, #self)
  for _, name in ipairs(frames.resolve(self, "frame:missing", names)) do
    mask = mask | column.missing(self._columns[name])
  end
  return mask
end

--- The rows that have a value in each of these columns, or in all.
---@param names? string|string[]
---@return nearfield.Frame
function Frame:complete(names)
  local kept = self:take(~self:missing(frames.resolve(self, "frame:complete", names)))
  if #kept < #self then
    table.insert(kept.notes, ("dropped %s with missing values"):format(summary.count(#self - #kept, "row")))
  end
  return kept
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
  local records = {}
  for i, row in self:rows() do records[i] = row end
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

local sort_schema = options.schema("frame:sort", {
  { "descending", "boolean|list", default = false, help = "largest first: for all the columns, or for each" },
})

--- The positions of the rows, sorted by the first of these columns, then the next. Ties keep their order,
--- and NaN comes last.
---@param names? string|string[]
---@param settings? { descending: boolean|boolean[]? }
---@return nearfield.Array
function Frame:order(names, settings)
  names = frames.resolve(self, "frame:sort", names)
  local descending = sort_schema:check(settings).descending
  local rows = column.filled(true, #self):find()
  for j = #names, 1, -1 do
    local keys = column.keys(self._columns[names[j]]):take(rows)
    if descending == true or descending and descending[j] then
      keys = keys:type() == "integer" and -1 - keys or -keys
    end
    rows = rows:take(keys:order())
  end
  return rows
end

--- The rows in the order that `frame:order` gives.
---@param names? string|string[]
---@param settings? { descending: boolean|boolean[]? }
---@return nearfield.Frame
function Frame:sort(names, settings)
  return self:take(self:order(names, settings))
end

--- This frame's rows, then those of others with the same columns in any order. Also `a .. b`.
---@param ... nearfield.Frame
---@return nearfield.Frame
function Frame:append(...)
  local who = "frame:append"
  local parts, notes, columns = {}, {}, {}
  for _, part in ipairs { self, ... } do
    options.argument(who, part, { "each part", "frame" })
    table.move(part.notes, 1, #part.notes, #notes + 1, notes)
    parts[#parts + 1] = #part._names > 0 and part or nil
  end
  local names = (parts[1] or self)._names
  for _, part in ipairs(parts) do
    for _, name in ipairs(part._names) do find(parts[1], who, name) end
  end
  for j, name in ipairs(names) do
    local pieces = {}
    for _, part in ipairs(parts) do
      local piece = part._columns[find(part, who, name)]
      if #piece > 0 and pieces[1] and column.is_text(piece) ~= column.is_text(pieces[1]) then
        errors.raise(who, 'column "%s" is text in one frame and numbers in another', name)
      end
      pieces[#pieces + 1] = #piece > 0 and piece or nil
    end
    columns[j] = pieces[1] and column.join(pieces) or parts[1]._columns[name]
  end
  return frames.assemble(who, names, columns, { notes = notes, unnamed = self.unnamed })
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

--- The groups of rows that agree in these columns, for `:count()`, `:mean()` and the like.
---@param names string|string[]
---@return nearfield.Groups
function Frame:group(names)
  return require("nearfield.data.frame.groups").new(self, frames.resolve(self, "frame:group", names or {}))
end

function metatable.__len(frame)
  return frame._count
end

-- frame[i] is a row, so that ipairs walks a frame.
function metatable.__index(frame, key)
  if math.type(key) == "integer" then return key >= 1 and key <= frame._count and frame:row(key) or nil end
  return Frame[key]
end

metatable.__concat = Frame.append
metatable.__tostring = require "nearfield.data.frame.print"

return frames
