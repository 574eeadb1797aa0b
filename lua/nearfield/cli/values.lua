--- Between the words of a command line and the values of options.
local options = require "nearfield.options"

local values = {}

---@class nearfield.Option
---@field items? string the kind of a list's items; without it, those typed as numbers become numbers
---@field file? boolean|"output" whether the text is a path, or one that the command writes
---@field usual? any what a recipe uses if the flag is not typed
---@field offers? fun(): string[] words for the shell to complete, where there are no `choices`
---@field many? boolean a last argument that takes one word or more, as a list of texts

local TRUTHS = { ["true"] = true, ["false"] = false }
local TYPABLE = { "number", "integer", "string", "boolean", "list" }

--- The kinds of an option that can be typed, as a set, or nil if there are none.
---@param option nearfield.Option
---@return table<string, true>?
function values.kinds(option)
  local all, kinds = "|" .. option[2] .. "|", {}
  for _, kind in ipairs(TYPABLE) do
    if all:find("|" .. kind .. "|", 1, true) or all == "|any|" then kinds[kind] = true end
  end
  return next(kinds) and kinds or nil
end

--- Only the C locale's decimal point, whatever the locale; `tonumber` also takes the current one's.
---@param word string
---@return number?
local function to_number(word)
  return not word:find(",", 1, true) and tonumber(word) or nil
end

---@param word string
---@param items? string
---@return any[]
local function to_list(word, items)
  local list = {}
  if word == "" then return list end
  for item in (word .. ","):gmatch("%s*(.-)%s*,") do
    list[#list + 1] = items ~= "string" and to_number(item) or item
  end
  return list
end

--- The value that a word stands for. A word that fits none of the kinds stays text, for the check to name.
---@param option nearfield.Option
---@param word string
---@return any
function values.parse(option, word)
  local kinds = assert(values.kinds(option))
  local number = (kinds.number or kinds.integer) and to_number(word)
  if number then return number end
  if kinds.boolean and TRUTHS[word] ~= nil then return TRUTHS[word] end
  local is_text = kinds.string and not word:find(",", 1, true) and not (option.choices and to_number(word))
  if kinds.list and not is_text then return to_list(word, option.items) end
  return word
end

--- Checks a value as `options.argument` does. Where the option names the kind of a list's `items`, its
--- bounds and choices apply to each of them.
---@param who string
---@param value any
---@param option nearfield.Option
---@return any
function values.check(who, value, option)
  value = options.argument(who, value, option)
  if not (option.items and type(value) == "table") then return value end
  local list = {}
  for i, item in ipairs(value) do
    local rule = setmetatable({ ("%s item %d"):format(option[1], i), option.items }, { __index = option })
    list[i] = options.argument(who, item, rule)
  end
  return list
end

--- A value as it would be typed.
---@param value any
---@return string
function values.show(value)
  if type(value) ~= "table" then return tostring(value) end
  local words = {}
  for i, item in ipairs(value) do words[i] = values.show(item) end
  return table.concat(words, ",")
end

--- What stands for an option's value in the help.
---@param option nearfield.Option
---@return string
function values.placeholder(option)
  local kinds = assert(values.kinds(option))
  return option.file and (kinds.list and "FILE,..." or "FILE") or kinds.list and "A,B,..."
    or kinds.number and "X" or kinds.string and (option.choices and "NAME" or "TEXT") or "N"
end

return values
