--- The methods that choose, order and group the rows of a frame.
local arrays = require "nearfield.data.array"
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame.columns"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.Frame
local Frame = frames.methods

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
    errors.raise(who, "no row %s in a frame of %s",
      summary.value(rows:min() < 1 and rows:min() or rows:max()), summary.count(#frame, "row"))
  end
  return rows:astype("integer")
end

---@param frame nearfield.Frame
---@param who string
---@param rows nearfield.Array positions that are in range
---@return nearfield.Frame
local function take(frame, who, rows)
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
  return take(self, "frame:take", positions_of(self, "frame:take", rows))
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
  return take(self, who, first <= last and arrays.sequence(first, last, step) or arrays.sequence(0))
end

---@param frame nearfield.Frame
---@param who string
---@param wanted table<string, any>
---@return nearfield.Array
local function mask_of_values(frame, who, wanted)
  local mask = column.filled(true, #frame)
  for key, choices in pairs(wanted) do
    local name = frames.name_in(frame, who, key)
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
    return self:take(kept)
  end
  if type(condition) == "table" and condition[1] == nil then
    return take(self, who, mask_of_values(self, who, condition):find())
  end
  local mask = column.from(condition, who, "mask")
  if column.type(mask) ~= "boolean" and #mask > 0 then
    errors.raise(who, "a mask holds true and false; frame:take picks rows by position")
  end
  return take(self, who, positions_of(self, who, mask))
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
  local rows
  for j = #names, 1, -1 do
    local keys = column.keys(self._columns[names[j]])
    local order = (rows and keys:take(rows) or keys):order {
      descending = descending == true or descending and descending[j] == true }
    rows = rows and rows:take(order) or order
  end
  return rows or arrays.sequence(#self)
end

--- The rows in the order that `frame:order` gives.
---@param names? string|string[]
---@param settings? { descending: boolean|boolean[]? }
---@return nearfield.Frame
function Frame:sort(names, settings)
  return take(self, "frame:sort", self:order(names, settings))
end

--- The groups of rows that agree in these columns, for `:count()`, `:mean()` and the like.
---@param names string|string[]
---@return nearfield.Groups
function Frame:group(names)
  return require("nearfield.data.frame.groups").new(self, frames.resolve(self, "frame:group", names or {}))
end

--- The mean of a column for each pair of values of two others, as a sweep's table or heat map needs it.
---@param down string the column whose values stand for the matrix's rows
---@param across string the one for its columns
---@param name string
---@return nearfield.Array means NaN where there is no row
---@return any down_values sorted
---@return any across_values sorted
function Frame:pivot(down, across, name)
  local who = "frame:pivot"
  local names = frames.resolve(self, who, { down, across, name })
  if #names ~= 3 or names[1] == names[2] or names[3] == names[1] or names[3] == names[2] then
    errors.raise(who, "name three different columns: down, across and the values")
  end
  local means = self:group { names[1], names[2] }:mean(names[3])
  local rows, columns = means:group(names[1]), means:group(names[2])
  local cells = arrays.full(0 / 0, #rows * #columns)
  if #means > 0 then cells:put((rows.labels - 1) * #columns + columns.labels, means:column(3)) end
  return cells:reshape(#rows, #columns), rows.keys:column(1), columns.keys:column(1)
end

--- Lines, bars or a heat map of one column's mean against others.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? { x: string, y: string?, by: string?, kind: string? }
---@return nearfield.Figure
function Frame:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.plot.means").plot, self, path, given)
end
