--- docs/api.md and docs/commands.md.
local about = require "nearfield.cli.about"
local catalog = require "nearfield.help.catalog"
local pages = require "nearfield.help.pages"

local reference = {}

local GENERATED = "<!-- Written by scripts/reference from the doc comments and the schemas. -->\n"

local API = [=[
# API

Every name in `local nf = require "nearfield"`, then what the results hold. `help(nf.krige)` at the prompt and
`nearfield help krige` show the same text.

Arguments in brackets may be left out. Options are one table, and an unknown key is an error. An option is shown as
`name = default`, with the values that it takes in brackets. `points` are an array, a frame or a nested list; a flat
list is one column. Indices start at 1.
]=]

local COMMANDS = [[
# Commands

Results go to standard output; progress and notes go to standard error. [recipes.md](recipes.md) covers recipes and
exit statuses, and [install.md](install.md#the-prompt) the prompt. Each command also takes `--help` and `--threads N`.
]]

--- Keeps what is outside backticks from being read as markup.
---@param text string
---@return string
local function escape(text)
  return ((text .. "``"):gsub("([^`]*)(`[^`]*`)", function(prose, code)
    return prose:gsub("[*<\\]", "\\%0") .. (code == "``" and "" or code)
  end))
end

---@param rows string[][]
---@return string
local function list(rows)
  local items = {}
  for i, row in ipairs(rows) do
    items[i] = ("- `%s`%s\n"):format(row[1], row[2] ~= "" and ": " .. escape(row[2]) or "")
  end
  return table.concat(items)
end

--- Members are left out, because their own pages follow.
---@param blocks string[]
---@param heading string
---@param page nearfield.help.Page
local function add_page(blocks, heading, page)
  blocks[#blocks + 1] = ("%s `%s`\n"):format(heading, page.title)
  blocks[#blocks + 1] = page.text ~= "" and escape(page.text) .. "\n" or nil
  for _, section in ipairs(page.sections) do
    local rows = #section.rows == 1 and list(section.rows):sub(2) or "\n\n" .. list(section.rows)
    blocks[#blocks + 1] = section.title ~= "Members" and section.title .. ":" .. rows or nil
  end
end

---@return string
function reference.api()
  local blocks, area = { GENERATED, API }, nil
  for _, entry in ipairs(catalog.names) do
    if entry.area ~= area then area, blocks[#blocks + 1] = entry.area, ("## Names: %s\n"):format(entry.area) end
    add_page(blocks, "###", pages.of_entry(entry))
    for _, member in ipairs(entry.members or {}) do add_page(blocks, "###", pages.of_entry(member)) end
  end
  for _, kind in ipairs(catalog.kinds) do
    add_page(blocks, "## Result:", pages.of_kind(kind))
    for _, method in ipairs(kind.members) do add_page(blocks, "###", pages.of_entry(method)) end
  end
  return table.concat(blocks, "\n")
end

---@return string
function reference.commands()
  local blocks = { GENERATED, COMMANDS, list(about.FORMS), "These options come first:\n", list(about.OPTIONS) }
  for _, command in ipairs((require "commands")) do
    blocks[#blocks + 1] = ("## %s\n\n    %s\n\n%s\n\n%s")
      :format(command.name, command.usage, escape(command.text), list(command.rows))
  end
  return table.concat(blocks, "\n")
end

return reference
