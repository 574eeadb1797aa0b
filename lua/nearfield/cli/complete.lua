--- The words that may come next on a command line, for the shells' completion.
local about = require "nearfield.cli.about"
local dispatch = require "nearfield.cli.dispatch"
local flags = require "nearfield.cli.flags"
local host = require "nearfield.host"

---@param option? nearfield.Option
---@return string[]
local function values_of(option)
  return option and (option.choices or option.offers and option.offers()) or {}
end

--- A recipe's own parameters are left out: finding them would run it.
---@param name string
---@param words string[] those after the name and before `last`
---@param last string
---@return string[]
local function after_command(name, words, last)
  local command = dispatch.find(name)
  if not command then return {} end
  local line, spellings, takes_value = dispatch.line(name, command, {}), { "--help" }, {}
  for _, option in ipairs(flags.all(line)) do
    local flag, placeholder = flags.spelling(option):match("^(%S+)(.*)")
    spellings[#spellings + 1], takes_value[flag] = flag, placeholder ~= "" and option or nil
  end
  if takes_value[words[#words]] then return values_of(takes_value[words[#words]]) end
  if last:find("^%-") then return spellings end
  local position = 1
  for i, word in ipairs(words) do
    if not (word:find("^%-%-") or takes_value[words[i - 1]]) then position = position + 1 end
  end
  return values_of(line.arguments[position])
end

---@param last string
---@return string[]
local function first_words(last)
  if last:find("^%-") then return about.FLAGS end
  if last:find("/") then return {} end
  local words = dispatch.names()
  for _, name in ipairs(host.list(".")) do
    local is_folder = not name:find("^%.") and host.list(name)[1]
    words[#words + 1] = is_folder and name .. "/" or name:match("^[%w_.-]+%.lua$")
  end
  return words
end

---@param typed string the line up to the cursor, with the program's name
---@return string[] words sorted; none where a file's name is wanted
return function(typed)
  local words, last = {}, typed:match("%S*$")
  for word in typed:sub(1, #typed - #last):gsub("\\ ", "_"):gmatch("%S+") do words[#words + 1] = word end
  local at = 2
  while (words[at] or ""):find("^%-%-threads") do at = at + (words[at]:find("=") and 1 or 2) end
  local fitting = {}
  local all = words[at] and after_command(words[at], { table.unpack(words, at + 1) }, last) or first_words(last)
  for _, word in ipairs(all) do
    if word:sub(1, #last) == last then fitting[#fitting + 1] = word end
  end
  table.sort(fitting)
  return fitting
end
