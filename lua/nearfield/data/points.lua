--- The one way that points enter: an array, a frame or a nested list becomes a finite matrix of numbers.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local points = {}

---@alias nearfield.Points nearfield.Array|nearfield.Frame|number[]|number[][]

---@class nearfield.PointsAbout
---@field names? string[] nil when the columns have none
---@field dimension integer
---@field rows integer how many there were before any was dropped
---@field kept? nearfield.Array the positions of the rows that remain; nil when all do
---@field notes string[]

---@type nearfield.Option
points.COLUMNS = { "columns", "list|string", help = "the columns to use (default: all that hold numbers)" }
---@type nearfield.Option
points.MISSING = { "missing", "string", default = "error", choices = { "error", "drop" },
  help = "what to do about rows with a NaN or an infinity" }
points.OPTIONS = { points.COLUMNS, points.MISSING }

local array_or_frame = frames.array_or_frame

--- The row that spoils a text column in which most cells are numbers.
---@param texts string[]
---@return integer? row
---@return boolean all_numbers
local function spoiling_row(texts)
  local numbers, others, first = 0, 0, nil
  for i, text in ipairs(texts) do
    if tonumber(text) then
      numbers = numbers + 1
    elseif text ~= "" then
      others = others + 1
      -- A spelling of "missing" would have been read as NaN but for the real culprit.
      if not first or #texts[first] <= 4 and texts[first]:lower():find("^n[/aul]+n?$") then first = i end
      if 2 * others > #texts then return nil, false end
    end
  end
  return numbers >= others and first or nil, others == 0 and numbers > 0
end

--- The numbers in a text column, with NaN for any other cell.
---@param texts string[]
---@return nearfield.Array
local function numbers_in(texts)
  local numbers = {}
  for i, text in ipairs(texts) do numbers[i] = tonumber(text) or (0 / 0) end
  return arrays.array(numbers, { type = "number" })
end

--- The frame of the columns that count as coordinates.
---@param frame nearfield.Frame
---@param request table
---@param notes string[]
---@return nearfield.Frame
local function numeric_columns(frame, request, notes)
  local who, chosen = request.who, request.columns
  frame = frame:select(frames.resolve(frame, who, chosen))
  local left_out = {}
  for _, name in ipairs(frame:names()) do
    if frame:type(name) == "text" then
      local texts = frame:column(name)
      local row, all_numbers = spoiling_row(texts)
      if row and not request.drop then
        errors.raise(who, '%s, column "%s" of %s is "%s", not a number%s', frame:locate(row), name,
          request.label, texts[row], request.hint)
      elseif row or chosen and all_numbers then
        frame = frame:with { [name] = numbers_in(texts) }
      elseif chosen then
        errors.raise(who, 'column "%s" of %s is text, not numbers', name, frame:file() or request.label)
      else
        left_out[#left_out + 1] = name
      end
    end
  end
  if #left_out > 0 then
    notes[#notes + 1] = ("left out the text column%s %s of %s"):format(#left_out > 1 and "s" or "",
      table.concat(left_out, ", "), frame:file() or request.label)
  end
  return frame:drop(left_out)
end

---@param array nearfield.Array
---@param request table
---@return nearfield.Array
local function matrix_of_array(array, request)
  local rows, width = array:shape()
  if not array:is_matrix() then array = array:reshape(rows, 1) end
  if request.columns then
    local positions = type(request.columns) == "table" and request.columns or { request.columns }
    for _, j in ipairs(positions) do
      if not (math.type(j) == "integer" and j >= 1 and j <= width) then
        errors.raise(request.who, "no column %s in %s, whose columns are numbered 1 to %d", errors.describe(j),
          request.label, width)
      end
    end
    array = array:columns(positions)
  end
  return array:type() == "number" and array or array:astype("number")
end

--- Drops the rows with a NaN or an infinity, or names the first of them.
---@param matrix nearfield.Array
---@param frame nearfield.Frame?
---@param about nearfield.PointsAbout
---@param request table
---@return nearfield.Array
local function finite_rows(matrix, frame, about, request)
  local i, j = matrix:find_nonfinite()
  if not (i and j) then return matrix end
  local is_kept = matrix:isfinite():all("rows")
  local bad_rows = is_kept:eq(false):find()
  if not request.drop then
    local value = matrix:get(i, j)
    errors.raise(request.who, "%s, column %s of %s is %s%s%s",
      frame and frame:locate(i) or "row " .. i .. (request.file and " (" .. request.file .. ")" or ""),
      errors.describe(about.names and about.names[j] or j), request.label,
      value ~= value and "missing (NaN)" or "infinite",
      #bad_rows > 1 and (", the first of %d such rows"):format(#bad_rows) or "", request.hint)
  end
  about.kept = is_kept:find()
  table.insert(about.notes, ("dropped %s of %s with a NaN or an infinity"):format(
    summary.count(#bad_rows, "row"), request.file or request.label))
  return matrix:take(about.kept)
end

---@param value any an array or a frame
---@param who string
---@param settings table? only `missing` is read
---@param label string
---@param columns any
---@return nearfield.Array
---@return nearfield.PointsAbout
local function convert(value, who, settings, label, columns)
  local missing = settings and settings.missing
  local request = { who = who, label = label, columns = columns, drop = missing == "drop",
    hint = missing and '; missing = "drop" leaves such rows out' or "" }
  local about = { notes = {}, rows = #value }
  local frame, matrix
  if options.class_of(value) == "frame" then
    table.move(value.notes, 1, #value.notes, 1, about.notes)
    request.file = value:file()
    frame = numeric_columns(value, request, about.notes)
    about.names = not frame.unnamed and frame:names() or nil
    matrix = frame:names()[1] and frame:matrix()
  else
    request.file = frames.file_of_array[value]
    matrix = matrix_of_array(value, request)
  end
  about.dimension = matrix and select(2, matrix:shape()) or 0
  if about.dimension == 0 then errors.raise(who, "there is no column of numbers in %s", label) end
  return finite_rows(matrix, frame, about, request), about
end

---@param who string
---@param label string
---@param matrix nearfield.Array
---@param about nearfield.PointsAbout
---@return nearfield.Array
---@return nearfield.PointsAbout
local function not_empty(who, label, matrix, about)
  if #matrix > 0 then return matrix, about end
  return errors.raise(who, about.rows > 0 and "every row of %s has a NaN or an infinity"
    or "there are no rows in %s", label)
end

--- A finite n×d matrix of numbers, with n and d at least 1. It may be the caller's own: never write to it.
---@param value nearfield.Points
---@param who string
---@param settings? { columns: any, missing: string? } checked options; other keys are ignored
---@param label? string the argument, for messages
---@return nearfield.Array
---@return nearfield.PointsAbout
function points.from(value, who, settings, label)
  label = label or "the points"
  value = array_or_frame(value, who, label)
  return not_empty(who, label, convert(value, who, settings, label, settings and settings.columns))
end

--- Points in the space of earlier ones, such as queries. Named columns are found in any order or case, and
--- others are ignored; unnamed ones go by position. There may be no rows.
---@param value nearfield.Points
---@param earlier { names: string[]?, dimension: integer }
---@param who string
---@param settings? { columns: any, missing: string? }
---@param label? string
---@return nearfield.Array
---@return nearfield.PointsAbout
function points.like(value, earlier, who, settings, label)
  label = label or "the queries"
  value = array_or_frame(value, who, label)
  local is_frame = options.class_of(value) == "frame"
  local width = select(2, value:shape())
  local is_flat = not is_frame and not value:is_matrix()
  if #value == 0 and is_flat then value, width = value:reshape(0, earlier.dimension), earlier.dimension end
  local columns = settings and settings.columns
  if is_frame and earlier.names and not value.unnamed then
    columns = {}
    for j, name in ipairs(earlier.names) do
      columns[j] = frames.name_in(value, who, name, label)
    end
  elseif width == earlier.dimension and not (type(columns) == "table" and math.type(columns[1])
    and math.max(table.unpack(columns)) <= earlier.dimension) then
    -- The columns were chosen already.
    columns = nil
  end
  local matrix, about = convert(value, who, settings, label, columns)
  if about.dimension ~= earlier.dimension then
    errors.raise(who, "%s must have %s, not %d%s", label, summary.count(earlier.dimension, "column"),
      about.dimension, is_flat and #value == earlier.dimension and "; write one point as { { x, y } }" or "")
  end
  return matrix, about
end

--- Refuses two frames unless each column of numbers in one is also in the other.
---@param who string
---@param inputs nearfield.Frame[]
---@param labels string[]
local function check_same_columns(who, inputs, labels)
  local shared, complaints = {}, {}
  for side, frame in ipairs(inputs) do
    local alone = {}
    for _, name in ipairs(frame:names()) do
      if frame:type(name) ~= "text" then
        table.insert(not inputs[3 - side]:has(name) and alone or side == 1 and shared or {}, name)
      end
    end
    if #alone > 0 then
      table.insert(complaints, ("only %s has %s"):format(frame:file() or labels[side], table.concat(alone, ", ")))
    end
  end
  if #complaints == 0 then return end
  errors.raise(who, "the columns differ: %s; %s", table.concat(complaints, "; "), #shared == 0
    and "give them the same names" or 'choose some with the option "columns" from ' .. table.concat(shared, ", "))
end

--- Two samples with the same columns, in the order of the first.
---@param first nearfield.Points
---@param second nearfield.Points
---@param who string
---@param settings? { columns: any, missing: string? }
---@param labels? string[]
---@return nearfield.Array first, nearfield.Array second, nearfield.PointsAbout, nearfield.PointsAbout
function points.pair(first, second, who, settings, labels)
  labels = labels or { "the first sample", "the second sample" }
  first, second = array_or_frame(first, who, labels[1]), array_or_frame(second, who, labels[2])
  local function is_named(value) return options.class_of(value) == "frame" and not value.unnamed end
  if is_named(second) and not is_named(first) then
    local b, a, about_b, about_a = points.pair(second, first, who, settings, { labels[2], labels[1] })
    return a, b, about_a, about_b
  end
  local a, about_a = points.from(first, who, settings, labels[1])
  if is_named(second) and not (settings and settings.columns) then
    check_same_columns(who, { first, second }, labels)
  end
  local b, about_b = not_empty(who, labels[2], points.like(second, about_a, who, settings, labels[2]))
  return a, b, about_a, about_b
end

--- One finite number for each row, from a vector, a flat list, or a matrix or frame of one column.
---@param value nearfield.Points
---@param who string
---@param label? string
---@return nearfield.Array vector
function points.values(value, who, label)
  label = label or "the values"
  local matrix, about = convert(array_or_frame(value, who, label), who, nil, label)
  if about.dimension ~= 1 then errors.raise(who, "%s must be one column, not %d", label, about.dimension) end
  return matrix:column(1)
end

--- Gives dropped rows their places back, so that a result lines up with the user's input.
---@param values nearfield.Array a row for each that was kept
---@param about { rows: integer, kept: nearfield.Array? }
---@param filler number
---@return nearfield.Array
function points.with_dropped(values, about, filler)
  if not about.kept then return values end
  local all = arrays.full(filler, about.rows, values:is_matrix() and select(2, values:shape()) or nil)
    :astype(values:type())
  all:put(about.kept, values)
  return all
end

return points
