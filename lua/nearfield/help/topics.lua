--- Finds what the user asks about, and lays its page out for a terminal.
local catalog = require "nearfield.help.catalog"
local errors = require "nearfield.errors"
local nf = require "nearfield"
local pages = require "nearfield.help.pages"
local source = require "nearfield.help.source"

local topics = {}

local WIDTH, WIDEST_TERM = 80, 24

--- Appends words to a line that is at `indent` already, and breaks it there.
---@param start string
---@param text string
---@param indent integer
---@return string
local function wrap(start, text, indent)
  local lines, line, is_empty = {}, start, true
  for word in text:gmatch("%S+") do
    if not is_empty and utf8.len(line .. word) >= WIDTH then
      lines[#lines + 1], line, is_empty = line, (" "):rep(indent), true
    end
    line, is_empty = line .. (is_empty and "" or " ") .. word, false
  end
  lines[#lines + 1] = line:gsub("%s+$", "")
  return table.concat(lines, "\n")
end

---@param page nearfield.help.Page
---@return string
local function lay_out(page)
  local lines = { page.title, page.text ~= "" and wrap("  ", page.text, 2) or nil }
  for _, section in ipairs(page.sections) do
    local indent = 0
    for _, row in ipairs(section.rows) do indent = math.max(indent, math.min(#row[1], WIDEST_TERM) + 4) end
    lines[#lines + 1] = "\n" .. section.title
    for _, row in ipairs(section.rows) do
      local term = "  " .. row[1]
      if #term + 2 > indent and row[2] ~= "" then lines[#lines + 1], term = term, "" end
      lines[#lines + 1] = wrap(term .. (" "):rep(indent - #term), row[2], indent)
    end
  end
  return table.concat(lines, "\n")
end

--- All that `nf` holds, by area.
---@return string
function topics.overview()
  local rows, results = {}, {}
  for _, entry in ipairs(catalog.names) do
    if not rows[1] or rows[#rows][1] ~= entry.area then rows[#rows + 1] = { entry.area, "" } end
    rows[#rows][2] = rows[#rows][2] .. " " .. entry.name:sub(4)
  end
  for _, kind in ipairs(catalog.kinds) do results[#results + 1] = kind.members[1] and kind.name end
  return lay_out {
    title = "nf",
    text = 'Ask about a function, a method or a result: help(nf.krige), help "model:predict", help(model), '
      .. "or nearfield help krige.",
    sections = {
      { title = "Names", rows = rows }, { title = "Results", rows = { { "", table.concat(results, " ") } } },
    },
  }
end

--- The names that have a page, without "nf.".
---@return string[]
function topics.names()
  local names = {}
  for i, entry in ipairs(catalog.entries) do names[i] = entry.name:gsub("^nf%.", "") end
  for _, kind in ipairs(catalog.kinds) do names[#names + 1] = kind.name end
  return names
end

---@param texts string[]
---@param fits fun(entry: nearfield.help.Entry): boolean
local function add_entries(texts, fits)
  for _, entry in ipairs(catalog.entries) do
    if fits(entry) then texts[#texts + 1] = lay_out(pages.of_entry(entry)) end
  end
end

--- The pages of a name; or else of all the members and methods that end in it.
---@param name string
---@return string[]
function topics.by_name(name)
  local texts = {}
  add_entries(texts, function(entry) return entry.name == "nf." .. name or entry.name:gsub(":", ".") == name
    or entry.name == name end)
  for _, kind in ipairs(catalog.kinds) do
    if kind.name == name then texts[#texts + 1] = lay_out(pages.of_kind(kind)) end
  end
  if not texts[1] then add_entries(texts, function(entry) return entry.name:match("[%w_]+$") == name end) end
  return texts
end

--- The pages of one of Nearfield's functions, tables or results.
---@param value any
---@return string[]
function topics.by_value(value)
  local texts, place, array = {}, source.place_of(value), nf.zeros(0)
  add_entries(texts, function(entry)
    local native_method = entry.name:match("^array:(.*)")
    return rawequal(entry.value, value) or entry.declaration.place == place and not entry.value
      or native_method ~= nil and rawequal(array[native_method], value)
  end)
  local kind = catalog.kind_of_class[(catalog.class_of(value) or {}).name]
  texts[#texts + 1] = kind and lay_out(pages.of_kind(kind))
  return texts
end

---@param topic any
---@return string
function topics.text(topic)
  if topic == nil or rawequal(topic, nf) then return topics.overview() end
  local is_name = type(topic) == "string"
  local texts = is_name and topics.by_name(topic) or topics.by_value(topic)
  if not texts[1] then
    errors.raise("help", "there is no help on %s; %s", errors.describe(topic),
      is_name and topics.hint(topic, topics.names()) or "it is not one of Nearfield's")
  end
  return table.concat(texts, "\n\n")
end

---@param name string
---@param known string[]
---@return string
function topics.hint(name, known)
  local word, mentions = name:gsub("^nf%.", ""), {}
  for _, entry in ipairs(#word > 2 and catalog.names or {}) do
    mentions[#mentions + 1] = entry.declaration.text:lower():find(word:lower(), 1, true) and entry.name or nil
  end
  return errors.suggest(word, known):match("^did you mean.*")
    or mentions[1] and "see " .. table.concat(mentions, ", ") or "help alone lists the names"
end

return topics
