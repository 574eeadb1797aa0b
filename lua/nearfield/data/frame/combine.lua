--- Frames put together: rows after rows, and columns beside the rows that they match.
local arrays = require "nearfield.data.array"
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame.columns"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@class nearfield.Frame
local Frame = frames.methods

--- One column of several frames, end to end.
---@param who string
---@param parts nearfield.Frame[]
---@param name string
---@return nearfield.FrameColumn
local function stacked_column(who, parts, name)
  local pieces = {}
  for _, part in ipairs(parts) do
    local piece = part._columns[frames.name_in(part, who, name)]
    if #piece > 0 and pieces[1] and column.is_text(piece) ~= column.is_text(pieces[1]) then
      errors.raise(who, 'column "%s" is text in one frame and numbers in another', name)
    end
    pieces[#pieces + 1] = #piece > 0 and piece or nil
  end
  return pieces[1] and column.join(pieces) or parts[1]:column(name)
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
    for _, name in ipairs(part._names) do frames.name_in(parts[1], who, name) end
  end
  for j, name in ipairs(names) do columns[j] = stacked_column(who, parts, name) end
  return frames.assemble(who, names, columns, { notes = notes, unnamed = self.unnamed })
end

--- The pairs of rows with equal labels, in the order of the left ones.
---@param left nearfield.Array
---@param right nearfield.Array
---@param labels integer how many there are
---@param keeps boolean whether a left row without a match is paired with row `#right + 1`
---@return nearfield.Array? left_rows nil for each row once
---@return nearfield.Array right_rows
---@return integer unmatched
local function match_rows(left, right, labels, keeps)
  local counts = right:reduce(right, "count", labels)
  local is_matched = counts:gt(0):take(left)
  local unmatched = #left - is_matched:sum()
  if not counts:gt(1):any() then
    local row_of_label = column.filled(#right + 1, labels)
    row_of_label:put(right, arrays.sequence(#right))
    local rows = not keeps and unmatched > 0 and is_matched:find() or nil
    return rows, row_of_label:take(rows and left:take(rows) or left), unmatched
  end
  local repeats = (keeps and counts:maximum(1) or counts):take(left)
  local before = counts:gt(0):choose(counts:cumsum() - counts, #right):take(left)
  local sorted = arrays.stack { right:order(), arrays.sequence(#right + 1, #right + 1) }
  local ends, pair = repeats:cumsum(), arrays.sequence(repeats:sum())
  local rows = (pair - 1):locate(ends) + 1
  return rows, sorted:take(pair + (before - ends + repeats):take(rows)), unmatched
end

local join_schema = options.schema("frame:join", {
  { "on", "list|string", help = "the columns that must agree (default: all that both frames have)" },
  { "unmatched", "string", default = "keep", choices = { "keep", "drop" },
    help = "what to do with this frame's rows that have no match" },
})

--- Each row beside every row of another frame that agrees with it in some columns.
---@param other nearfield.Frame
---@param given? { on: string|string[]?, unmatched: "keep"|"drop"? }|string
---@return nearfield.Frame
function Frame:join(other, given)
  local who = "frame:join"
  options.argument(who, other, { "the other frame", "frame" })
  local settings = join_schema:check(type(given) == "string" and { on = given } or given --[[@as table?]])
  local on, keys = settings.on and frames.resolve(self, who, settings.on) or {}, {}
  for _, name in ipairs(settings.on and {} or self._names) do on[#on + 1] = other:has(name) and name or nil end
  if #on == 0 then errors.raise(who, "the frames have no column in common") end
  for j, name in ipairs(on) do keys[j] = stacked_column(who, { self, other }, name) end
  local labels, firsts = column.groups(keys)
  local rows, other_rows, unmatched = match_rows(labels:slice(1, #self), labels:slice(#self + 1), #firsts,
    settings.unmatched == "keep")
  local joined = rows and self:take(rows) or self
  local names, columns = joined:names(), frames.columns_of(joined, joined._names)
  for _, name in ipairs(other:drop(on)._names) do
    local values = other._columns[name]
    if unmatched > 0 and settings.unmatched == "keep" then
      values = column.join { values, column.filled(column.is_text(values) and "" or 0 / 0, 1) }
    end
    names[#names + 1] = self._columns[name] and name .. "_2" or name
    columns[#names] = column.take(values, other_rows)
  end
  joined = frames.assemble(who, names, columns, joined)
  if unmatched > 0 then
    table.insert(joined.notes, ("%s %s without a match in %s"):format(
      settings.unmatched == "keep" and "kept" or "dropped", summary.count(unmatched, "row"),
      table.concat(on, ", ")))
  end
  return joined
end

frames.metatable.__concat = Frame.append
