--- Delimited text: CSV, tab-separated values, and columns between runs of spaces.
local build = require "nearfield.data.frame.build"
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local layout = require "nearfield.io.csv.layout"
local native = require "nearfield.native.io"
local options = require "nearfield.options"
local selection = require "nearfield.io.selection"
local summary = require "nearfield.summary"

local csv = {}

local HEAD_BYTES = 1 << 16
local TOTALS = { total = true, totals = true, sum = true, ["grand total"] = true }

---@param who string
---@param separator string?
---@return string?
local function check_separator(who, separator)
  separator = separator == "\\t" and "\t" or separator
  if separator and not separator:find("^[\t ,;|:!$%%&*/<=>@^~]$") then
    errors.raise(who, 'option "separator" must be one character, such as "," ";" or "\\t", not "%s"', separator)
  end
  return separator
end

--- The offset after `count` more lines.
---@param source nearfield.Source
---@param offset integer
---@param count integer
---@return integer
local function skip_lines(source, offset, count)
  while count > 0 do
    local block = native.bytes(source.input, offset, 4096)
    if block == "" then source.fail('option "skip" is past its last line') end
    local stop = block:find("\n", 1, true)
    offset, count = offset + (stop or #block), count - (stop and 1 or 0)
  end
  return offset
end

--- Brings the text to UTF-8 with line feeds, and finds where the table may begin.
---@param source nearfield.Source
---@return integer start
---@return string? separator
local function prepare(source)
  local input, settings = source.input, source.settings
  local mark = native.bytes(input, 0, 2)
  local encoding = settings.encoding or (mark == "\xFF\xFE" or mark == "\xFE\xFF") and "UTF-16"
  if encoding then native.recode(input, encoding) end
  local head = native.bytes(input, 0, HEAD_BYTES)
  if head:find("\0", 1, true) then
    source.fail('it has zero bytes, so it is damaged or not text; UTF-16 needs encoding = "UTF-16LE"')
  end
  if not head:find("\n", 1, true) and head:find("\r[^\n]") then native.feed_lines(input) end
  local start = head:find("^\u{FEFF}") and 3 or 0
  local declared, stop = head:match('^sep=([\t,;|])\r?[\r\n]()', start + 1)
  start = settings.skip and skip_lines(source, start, settings.skip) or stop and stop - 1 or start
  return start, check_separator(source.who, settings.separator) or declared
end

--- A distinct name for each column.
---@param source nearfield.Source
---@param found nearfield.CsvLayout
---@return string[]
local function name_columns(source, found)
  local names, header, taken = build.default_names(found.width), source.settings.names or found.names or {}, {}
  if source.settings.names and #header ~= found.width then
    source.fail('option "names" has %s for %s', summary.count(#header, "name"), summary.count(found.width, "column"))
  end
  if found.has_row_labels then names[1] = "row" end
  for j, default in ipairs(names) do
    local given = header[j] and header[j] ~= "" and tostring(header[j]) or default
    local name, copies = given, taken[given] or 1
    while taken[name] do
      copies = copies + 1
      name = given .. "_" .. copies
    end
    if name ~= given then
      table.insert(source.notes, ('named column %d of %s "%s", as "%s" is taken'):format(j, source.path, name, given))
    end
    names[j], taken[name], taken[given] = name, 1, copies
  end
  if not utf8.len(table.concat(names)) then
    source.fail('its header is not UTF-8; give its encoding, such as encoding = "windows-1252"')
  end
  return names
end

--- A letter for each column: "_" to skip it, "t" for text, "a" for whatever it holds.
---@param source nearfield.Source
---@param found nearfield.CsvLayout
---@param names string[]
---@param chosen integer[]
---@return string
local function wishes_of(source, found, names, chosen)
  local wishes = {}
  for j = 1, #names do wishes[j] = "_" end
  for _, j in ipairs(chosen) do wishes[j] = j == 1 and found.has_row_labels and "t" or "a" end
  for _, j in ipairs(selection.columns(source, names, source.settings.text or {})) do
    if wishes[j] == "a" then wishes[j] = "t" end
  end
  return table.concat(wishes)
end

--- The first column that is numbers but for its commas and points.
---@param read nearfield.CsvColumns
---@param width integer
---@return integer?
local function doubtful_column(read, width)
  for j = 1, width do
    if read.doubts[j] and read.doubts[j].reason:find("mark") then return j end
  end
end

--- Reads the rows, with the other decimal mark if later rows show that the first ones misled.
---@param source nearfield.Source
---@param found nearfield.CsvLayout
---@param names string[]
---@param wishes string
---@return nearfield.CsvColumns
local function read_rows(source, found, names, wishes)
  local limit = selection.last_row(source)
  local read = native.read_csv(source.input, found.dialect, found.start, wishes, limit)
  local j = doubtful_column(read, #names)
  if not j then return read end
  local doubt = read.doubts[j]
  if doubt.reason == "other mark" and found.dialect.decimal == "." then
    found.dialect.decimal = ","
    local again = native.read_csv(source.input, found.dialect, found.start, wishes, limit)
    if not doubtful_column(again, #names) then return again end
  end
  return source.fail('line %d, column "%s" is "%s", %s; give decimal = "." or decimal = ",", or list the column '
    .. 'in the option "text"', read.lines and read.lines[doubt.row] or read.first_line + doubt.row - 1, names[j],
    doubt.text, doubt.reason == "other mark" and "but other numbers have the other decimal mark"
    or "which could be a fraction or thousands")
end

--- Refuses a last row that is called a total and adds up the others, as spreadsheets have.
---@param source nearfield.Source
---@param frame nearfield.Frame
local function check_no_total(source, frame)
  local last, is_called, is_sum = #frame, false, false
  if last < 3 or source.settings.rows then return end
  local row = frame:row(last)
  for _, value in pairs(row) do
    is_called = is_called or type(value) == "string" and TOTALS[value:lower():match("^[^:]*")]
  end
  for name, value in pairs(is_called and row or {}) do
    is_sum = is_sum or type(value) == "number"
      and math.abs(frame:column(name):sum() - 2 * value) < 1e-3 * math.abs(value)
  end
  if is_sum then
    source.fail("%s is a total; give rows = { 1, -2 } to leave it out, or { 1, -1 } to keep it",
      frame:locate(last))
  end
end

---@param source nearfield.Source
---@return nearfield.Frame
function csv.read(source)
  local settings, notes = source.settings, source.notes
  local found = layout.find(source, prepare(source))
  local all_names = name_columns(source, found)
  local chosen = selection.columns(source, all_names, settings.columns)
  local read = read_rows(source, found, all_names, wishes_of(source, found, all_names, chosen))
  local names, columns = {}, {}
  for _, j in ipairs(chosen) do
    local values, doubt = read.columns[j], read.doubts[j]
    -- A separator at the end of each line makes a column with no name and no value.
    local is_padding = not settings.columns and not settings.names and (found.names and found.names[j] or "") == ""
      and (found.names or j == found.width) and found.kinds:sub(j, j) == "_" and type(values) ~= "table"
      and values:isnan():all()
    if not is_padding then names[#names + 1], columns[#columns + 1] = all_names[j], values end
    if doubt then
      table.insert(notes, ('kept column "%s" of %s as text, since a number would lose digits of %s'):format(
        all_names[j], source.path, doubt.text))
    end
  end
  if read.comments > 0 then
    table.insert(notes, ("skipped %s among the rows of %s"):format(
      summary.count(read.comments, "comment or repeated header", "comments or repeated headers"), source.path))
  end
  if read.empty_rows > 0 then
    table.insert(notes, ("skipped %s of %s"):format(summary.count(read.empty_rows, "empty row"), source.path))
  end
  local frame = frames.assemble(source.who, names, columns, {
    notes = notes, unnamed = not (found.names or settings.names) or nil,
    _origin = { file = source.path, first_line = read.first_line, lines = read.lines },
  })
  check_no_total(source, frame)
  return selection.rows(source, frame)
end

---@param path string
---@param value nearfield.Frame|nearfield.Array
---@param settings table
---@param who string
function csv.write(path, value, settings, who)
  local separator = check_separator(who, settings.separator) or path:lower():find("%.tsv$") and "\t" or ","
  local header, columns = {}, { value }
  local is_frame = options.class_of(value) == "frame"
  local has_text = false
  if is_frame then ---@cast value nearfield.Frame
    for j, name in ipairs(value:names()) do
      header[j], columns[j] = { name }, value:column(name)
      has_text = has_text or value:type(name) == "text" or value:type(name) == "boolean"
    end
  else
    for j, name in ipairs(build.default_names(select(2, value:shape()))) do header[j] = { name } end
    has_text = value--[[@as nearfield.Array]]:type() == "boolean"
  end
  if #header == 0 then errors.raise(who, "there are no columns to write to %s", path) end
  local has_header = settings.header
  if has_header == nil then has_header = is_frame and not value.unnamed or has_text or #value == 0 end
  disk.replace(path, function(output)
    if has_header then native.put_csv(output, header, 1, separator) end
    native.put_csv(output, columns, #value, separator)
  end, who)
end

return csv
