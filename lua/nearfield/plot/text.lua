--- Users' text: made printable, measured, wrapped and quoted for gnuplot.
local text = {}

--- The distance between lines, in font sizes.
text.LEADING = 1.25

local REPLACEMENT, WORD_JOINER = "\u{FFFD}", "\u{2060}"

--- Valid UTF-8 whose only control character is the newline, as XML and Pango require.
---@param given string
---@return string
function text.printable(given)
  local valid, bad = utf8.len(given)
  while not valid do
    given = given:sub(1, bad - 1) .. REPLACEMENT .. given:sub(bad + 1)
    valid, bad = utf8.len(given, bad)
  end
  return (given:gsub("\r\n", "\n"):gsub("[\0-\9\11-\31\127]", " "):gsub("\xEF\xBF[\xBE\xBF]", REPLACEMENT))
end

--- One printable line as a gnuplot string. Every byte is an octal escape, so none is ever syntax.
---@param line string
---@return string
function text.quote(line)
  -- gnuplot would copy "&#x" and "]]>" into an SVG as markup, and read "\U+" as an escape.
  line = line:gsub("&#x", "&" .. WORD_JOINER .. "#x"):gsub("%]%]>", "]]" .. WORD_JOINER .. ">")
    :gsub("\\U%+", "\\" .. WORD_JOINER .. "U+")
  return '"' .. line:gsub(".", function(byte) return ("\\%03o"):format(byte:byte()) end) .. '"'
end

--- A generous estimate of a line's width, after DejaVu Sans, the widest of the usual fonts.
---@param line string
---@param size number
---@return number
function text.width(line, size)
  local _, narrow = line:gsub("[ ijlftrI.,:;'|!()%[%]/-]", "")
  local _, wide = line:gsub("[mwMW@%%\xE3-\xF4]", "")
  local _, capital = line:gsub("[A-Z]", "")
  return size * (0.64 * (utf8.len(line) or #line) - 0.29 * narrow + 0.32 * wide + 0.07 * capital)
end

--- The lines of a text, broken at its newlines and between words. No text has no lines.
---@param given string?
---@param size number
---@param width number
---@return string[]
function text.wrap(given, size, width)
  local lines = {}
  if not given or given == "" then return lines end
  for paragraph in text.printable(given):gmatch("[^\n]*") do
    local line = ""
    for spaces, word in paragraph:gmatch("( *)([^ ]+)") do
      if line ~= "" and text.width(line .. spaces .. word, size) > width then
        lines[#lines + 1], line = line, word
      else
        line = line .. spaces .. word
      end
    end
    lines[#lines + 1] = line
  end
  return lines
end

--- A text as one line, cut short with an ellipsis if it is wider than `width`.
---@param given string
---@param size number
---@param width number
---@return string
function text.fit(given, size, width)
  local line = text.printable(given):gsub("\n", " ")
  if text.width(line, size) <= width then return line end
  local kept = ""
  for character in line:gmatch(utf8.charpattern) do
    if text.width(kept .. character, size) + size > width then break end
    kept = kept .. character
  end
  return kept .. "…"
end

return text
