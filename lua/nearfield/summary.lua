--- The text that results print as: a title, aligned facts or a table, then notes.
local summary = {}

local SHOWN_AT_EACH_END = 5

--- A value for reading: numbers to six significant digits. Files keep every digit.
---@param value any
---@return string
function summary.value(value)
  if math.type(value) ~= "float" then return tostring(value) end
  return value ~= value and "nan" or ("%.6g"):format(value)
end

--- A count with its noun: "1 row", "3 rows".
---@param count integer
---@param noun string
---@param plural? string if not the noun and an s
---@return string
function summary.count(count, noun, plural)
  return ("%d %s"):format(count, count == 1 and noun or plural or noun .. "s")
end

---@param text string
---@return integer
local function width_of(text)
  return utf8.len(text) or #text
end

--- Text on one line, without control characters, cut to `most` characters with an ellipsis.
---@param text string
---@param most integer
---@return string
function summary.line(text, most)
  if width_of(text) > most then text = text:sub(1, (utf8.len(text) and utf8.offset(text, most) or most) - 1) .. "…" end
  return (text:gsub("%c", " "))
end

--- The positions to show out of `count`: all of a few, or both ends with `false` for the gap.
---@param count integer
---@param at_each_end? integer
---@return (integer|false)[]
function summary.ends(count, at_each_end)
  local kept = at_each_end or SHOWN_AT_EACH_END
  local positions = {}
  if count <= 2 * kept + 2 then
    for i = 1, count do positions[i] = i end
    return positions
  end
  for i = 1, kept do
    positions[i], positions[kept + 1 + i] = i, count - kept + i
  end
  positions[kept + 1] = false
  return positions
end

--- Rows of values as indented lines with aligned columns.
---@param rows any[][]
---@param align? "left"|"right" the default is right
---@return string
function summary.table(rows, align)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for j = 1, #row do widths[j] = math.max(widths[j] or 0, width_of(summary.value(row[j]))) end
  end
  for i, row in ipairs(rows) do
    local cells = {}
    for j = 1, #row do
      local text = summary.value(row[j])
      local padding = (" "):rep(widths[j] - width_of(text))
      cells[j] = align == "left" and text .. (j < #row and padding or "") or padding .. text
    end
    lines[i] = "  " .. table.concat(cells, "  ")
  end
  return table.concat(lines, "\n")
end

--- A result's whole summary.
---@param title string
---@param facts? any[][] pairs of a label and a value
---@param notes? string[]
---@return string
function summary.text(title, facts, notes)
  local lines = { title }
  if facts and #facts > 0 then lines[2] = summary.table(facts, "left") end
  for _, note in ipairs(notes or {}) do lines[#lines + 1] = "  note: " .. note end
  return table.concat(lines, "\n")
end

return summary
