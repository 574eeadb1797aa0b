--- How delimited text is laid out, judged from its first records: the separator, the header and the first row.
local native = require "nearfield.native.io"

local layout = {}

local SEPARATORS = { "\t", ";", "|", ",", " " }
local PLAIN_ROWS, VOTING_ROWS, PROBE_BYTES = 16, 8, 1 << 14
local NUMBER, WORD = "[inoeINOE]", "[tq!]"
local VOTES = {}
for letter in ("inoeINOEtq!"):gmatch(".") do VOTES[letter:byte()] = letter:find(NUMBER) and 1 or -1 end

---@class nearfield.CsvLayout
---@field dialect nearfield.CsvDialect
---@field start integer the offset of the first row
---@field width integer
---@field kinds string those of the cells of one row
---@field names? string[]
---@field has_row_labels? boolean

--- The sampled records under one separator.
---@class nearfield.CsvTrial
---@field dialect nearfield.CsvDialect
---@field records nearfield.CsvRecord[]
---@field width integer the usual number of cells
---@field agreeing number the share of the records that have that many
---@field share number of numbers among the cells of those that have any

---@param kinds string
---@param pattern string
---@return integer
local function count(kinds, pattern)
  return (select(2, kinds:gsub(pattern, "")))
end

--- Whether a record has `width` cells, apart from empty ones at its end.
---@param record nearfield.CsvRecord
---@param width integer
---@return boolean
local function fits(record, width)
  return #record.kinds >= width and not record.kinds:find("[^_]", width + 1)
end

--- The commonest number of cells. Records with numbers count for more, and lone words, like titles, for less.
---@param records nearfield.CsvRecord[]
---@return integer
local function usual_width(records)
  local votes, best = {}, nil
  for _, record in ipairs(records) do
    local width = #record.kinds
    votes[width] = (votes[width] or 0) + (record.kinds:find(NUMBER) and 8 or width > 1 and 4 or 1)
    if not best or votes[width] > votes[best] then best = width end
  end
  return best or 0
end

---@param source nearfield.Source
---@param separator string
---@return nearfield.CsvDialect
local function dialect_of(source, separator)
  local settings = source.settings
  return { separator = separator, decimal = settings.decimal, decimal_is_sure = settings.decimal ~= nil,
    hash_is_data = false, na = settings.na }
end

--- Whether rows of numbers follow the first record, all of its width, so that a longer look is not needed.
---@param records nearfield.CsvRecord[]
---@return boolean
local function is_plain(records)
  for i = 2, #records do
    local kinds = records[i].kinds
    if #kinds ~= #records[1].kinds or not kinds:find("[in].*[in]") then return false end
  end
  return true
end

---@param source nearfield.Source
---@param start integer
---@param separator string
---@return nearfield.CsvTrial
local function try(source, start, separator)
  local dialect = dialect_of(source, separator)
  local records = native.sample(source.input, dialect, start, PLAIN_ROWS)
  if not is_plain(records) then records = native.sample(source.input, dialect, start) end
  local width, agreeing, rows = usual_width(records), 0, {}
  for _, record in ipairs(records) do
    if fits(record, width) then
      agreeing = agreeing + 1
      rows[#rows + 1] = record.kinds:find("[inoeINOE!]") and record.kinds or nil
    end
  end
  local kinds = table.concat(rows)
  return { dialect = dialect, records = records, width = width,
    agreeing = agreeing / math.max(#records, 1),
    share = (count(kinds, NUMBER) - count(kinds, "!")) / math.max(#kinds, 1) }
end

---@param trial nearfield.CsvTrial
---@param best nearfield.CsvTrial?
---@return boolean
local function is_better(trial, best)
  local is_space = trial.dialect.separator == " "
  if trial.width < 2 or is_space and trial.share <= 0 then return false end
  if not best then return true end
  if is_space and best.dialect.separator ~= "," and trial.agreeing <= 2 * best.agreeing then return false end
  -- One record more or less may be a title or a damaged row.
  local lead = math.abs(trial.agreeing - best.agreeing) * math.min(#trial.records, #best.records)
  if lead > 1.5 or math.abs(trial.share - best.share) < 0.2 then
    return trial.agreeing > best.agreeing
  end
  return trial.share > best.share
end

---@param source nearfield.Source
---@param start integer
---@param separator string?
---@return nearfield.CsvTrial
local function choose_separator(source, start, separator)
  if separator then return try(source, start, separator) end
  local first, best = native.sample(source.input, dialect_of(source, "\n"), start, 1)[1], nil
  local text = first and native.bytes(source.input, first.start, PROBE_BYTES) or ""
  for _, candidate in ipairs(SEPARATORS) do
    if text:find(candidate, 1, true) and candidate ~= source.settings.decimal then
      local trial = try(source, start, candidate)
      if is_better(trial, best) then best = trial end
    end
  end
  return best or try(source, start, "\n")
end

---@param source nearfield.Source
---@param record nearfield.CsvRecord
---@return string
local function text_of(source, record)
  return native.bytes(source.input, record.start, record.stop - record.start)
end

---@param source nearfield.Source
---@param record nearfield.CsvRecord
---@return integer
local function line_of(source, record)
  return 1 + count(native.bytes(source.input, 0, record.start), "\n")
end

--- The positions of the columns that hold numbers at least as often as words.
---@param trial nearfield.CsvTrial
---@return integer[]
local function numeric_columns(trial)
  local kinds, columns = {}, {}
  for i = #trial.records, 1, -1 do
    local record = trial.records[i]
    if fits(record, trial.width) and record.kinds:find(NUMBER) then kinds[#kinds + 1] = record.kinds end
    if #kinds == VOTING_ROWS then break end
  end
  for j = 1, trial.width do
    local balance, has_number = 0, false
    for _, row in ipairs(kinds) do
      local vote = VOTES[row:byte(j)] or 0
      balance, has_number = balance + vote, has_number or vote > 0
    end
    if has_number and balance >= 0 then columns[#columns + 1] = j end
  end
  return columns
end

--- The records above the first sound row that could be the header. Only those with the most names are kept.
---@param trial nearfield.CsvTrial
---@param numeric integer[]
---@return nearfield.CsvRecord[]
local function header_candidates(trial, numeric)
  local candidates, most = {}, 0
  for _, record in ipairs(trial.records) do
    if fits(record, trial.width) then
      local letters = {}
      for i, j in ipairs(numeric) do letters[i] = record.kinds:sub(j, j) end
      local kinds = #numeric > 0 and table.concat(letters) or record.kinds
      local words, numbers, names = count(kinds, WORD), count(kinds, NUMBER), count(record.kinds, WORD)
      if words == 0 and 2 * numbers > #numeric then break end
      local is_header = words > numbers or words > 0 and not kinds:find("[noeNOE]")
        or words + numbers == 0 and names > 0 and not kinds:find("?", 1, true) and #candidates == 0
      if #numeric > 1 and record.kinds:find("^[tq]__+$") then is_header = false end
      if is_header and 2 * count(record.kinds, "[^_]") >= trial.width - 1 and names >= most then
        if names > most then candidates, most = {}, names end
        candidates[#candidates + 1] = (numbers == 0 or #candidates == 0) and record or nil
        if #numeric == 0 and names > 1 then break end
      end
    end
  end
  return candidates
end

---@param cells string[]
---@param pattern string
---@return boolean
local function all_match(cells, pattern)
  for _, cell in ipairs(cells) do
    if not cell:find(pattern) then return false end
  end
  return true
end

--- Settles which of several lines of words is the header.
---@param source nearfield.Source
---@param trial nearfield.CsvTrial
---@param candidates nearfield.CsvRecord[]
---@param has_bare_numbers boolean
---@return nearfield.CsvRecord? header
---@return nearfield.CsvRecord? last the header, or the line of units below it
local function choose_header(source, trial, candidates, has_bare_numbers)
  local first, last, above = candidates[1], candidates[#candidates], candidates[#candidates - 1]
  if not above or not has_bare_numbers then return first, first end
  local cells = native.cells(source.input, trial.dialect, last.start)
  if all_match(cells, "^[%[(].*[%])]$") then return above, last end
  if source.settings.header or text_of(source, first) == text_of(source, last) then return first, first end
  local is_prose = not all_match(native.cells(source.input, trial.dialect, above.start), "^%S*$")
  if above.stop < last.start or is_prose and all_match(cells, "^%S*$") then return last, last end
  local line = line_of(source, last)
  return source.fail("line %d or line %d could be the header; give skip = %d if it is the second, or header = true",
    line_of(source, above), line, line - 1)
end

--- The names in a `#` line just above the rows, as NumPy and gnuplot users write them.
---@param source nearfield.Source
---@param found nearfield.CsvLayout
---@return string[]?
local function names_in_comment(source, found)
  local from = math.max(found.start - 64 * (found.width + 16), 0)
  local above = "\n" .. native.bytes(source.input, from, found.start - from):gsub("^\u{FEFF}", "   ")
  local offset
  for position in above:gmatch("\n *#+ *()%C") do offset = from + position - 2 end
  if not offset then return nil end
  local record = native.sample(source.input, found.dialect, offset)[1]
  if not record or record.start ~= offset or #record.kinds ~= found.width or record.kinds:find("[^tq]") then
    return nil
  end
  table.insert(source.notes, ("took the names in %s from its # line"):format(source.path))
  return native.cells(source.input, found.dialect, offset)
end

--- Deals with words just above the rows that are too few or too many to be a plain header.
---@param source nearfield.Source
---@param found nearfield.CsvLayout
---@param above nearfield.CsvRecord
---@param first_row nearfield.CsvRecord
local function read_odd_header(source, found, above, first_row)
  local cells, width = native.cells(source.input, found.dialect, above.start), found.width
  if found.dialect.separator == " " then
    local names = {}
    for _, cell in ipairs(cells) do
      local is_unit = #names > 0 and cell:find("^[%[(]")
      names[#names + (is_unit and 0 or 1)] = is_unit and names[#names] .. " " .. cell or cell
    end
    cells = names
  end
  if #cells == width and not above.kinds:find("_") then
    found.names = cells
  elseif #cells == width - 1 and first_row.kinds:find("^[qI]") then
    found.names = { "", table.unpack(cells) }
  elseif #cells == width - 1 and #cells > 1 and first_row.kinds:find("^i") and found.dialect.separator == " " then
    local line = line_of(source, above)
    source.fail("line %d is a title, or names all columns but a first one of row numbers; give skip = %d, "
      .. 'and "names" if it is a header', line, line)
  elseif #cells < width and #cells > 1 and fits(first_row, #cells) then
    found.names, found.width = cells, #cells
  elseif #cells == 1 and width == 2 and text_of(source, first_row):find("^%s*%-?%d+,%d") then
    source.fail('line %d is one number with a decimal comma, or two numbers; give decimal = "," or separator = ","',
      line_of(source, first_row))
  elseif count(above.kinds, WORD) > 1 and found.dialect.separator ~= " " then
    local line = line_of(source, above)
    source.fail("line %d has %d names, but the rows below have %d cells; if it is a title, give skip = %d", line,
      #cells, width, line)
  end
end

--- Whether the cells are 0, 1, 2… above fractions, as pandas heads columns that have no names.
---@param source nearfield.Source
---@param trial nearfield.CsvTrial
---@return boolean
local function has_counting_header(source, trial)
  local first, second = trial.records[1], trial.records[2]
  local labels = second and first.kinds:match("^(_?)ii+$")
  if not labels or #first.kinds < 3 or not second.kinds:find("^" .. ("i"):rep(#labels) .. "n+$") then return false end
  for j, cell in ipairs(native.cells(source.input, trial.dialect, first.start)) do
    if j > #labels and cell ~= tostring(j - 1 - #labels) then return false end
  end
  return labels == "_" or source.settings.header
    or source.fail("line %d counts 0, 1, 2…, as a header or a row might; give header = true or header = false",
      line_of(source, first))
end

--- Finds where the rows of a file without a plain header begin.
---@param source nearfield.Source
---@param trial nearfield.CsvTrial
---@param found nearfield.CsvLayout
---@return integer titles how many records are above the table
local function find_first_row(source, trial, found)
  local settings = source.settings
  for i, record in ipairs(trial.records) do
    local is_title = record.kinds:find(WORD) and (not fits(record, trial.width) or record.kinds:find("^[tq]__+$"))
    if not is_title then
      found.start = record.start
      if settings.header == false then return i - 1 end
      local above = trial.records[i - 1]
      if above and not (settings.separator and #above.kinds == 1) then read_odd_header(source, found, above, record) end
      if found.names then return i - 2 end
      if settings.header then
        found.names, found.start = native.cells(source.input, found.dialect, record.start), record.stop
      else
        found.names = names_in_comment(source, found)
      end
      return i - 1
    end
  end
  return 0
end

--- Works out the layout of the text from `start` on.
---@param source nearfield.Source
---@param start integer
---@param separator string? if it is known
---@return nearfield.CsvLayout
function layout.find(source, start, separator)
  local trial = choose_separator(source, start, separator)
  if #trial.records == 0 then source.fail("it has no rows and no header") end
  local dialect, numeric, all_kinds = trial.dialect, numeric_columns(trial), {}
  for i, record in ipairs(trial.records) do all_kinds[i] = record.kinds end
  local kinds = table.concat(all_kinds)
  local has_bare_numbers = kinds:find("[inoe]") ~= nil
  local found = { dialect = dialect, start = start, width = trial.width, kinds = all_kinds[#all_kinds] }
  local header, last, titles = nil, nil, 0
  if source.settings.header ~= false then
    local candidates = has_counting_header(source, trial) and { trial.records[1] } or header_candidates(trial, numeric)
    header, last = choose_header(source, trial, candidates, has_bare_numbers)
  end
  if header and last then
    found.names, found.start = native.cells(source.input, dialect, header.start), last.stop
    while trial.records[titles + 1] ~= header do titles = titles + 1 end
    titles = titles + (last ~= header and 1 or 0)
    dialect.header_line = has_bare_numbers and text_of(source, header) or nil
  else
    titles = find_first_row(source, trial, found)
  end
  if titles > 0 then
    table.insert(source.notes, ("skipped %d line%s of text above the rows of %s"):format(titles,
      titles > 1 and "s" or "", source.path))
  end
  found.has_row_labels = found.names and found.names[1] == "" and found.width > 1
    and found.kinds:find("^[iIq]") ~= nil
  dialect.hash_is_data = numeric[1] ~= 1
  dialect.decimal = dialect.decimal or kinds:find("o") and not kinds:find("[nN]") and "," or "."
  return found
end

return layout
