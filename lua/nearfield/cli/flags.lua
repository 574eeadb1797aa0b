--- Reads a command line against a list of options, with lua-argparse.
local argparse = require "argparse"
local console = require "nearfield.cli.console"
local errors = require "nearfield.errors"
local values = require "nearfield.cli.values"

local flags = {}

---@class nearfield.CommandLine
---@field name string as the user would type it
---@field description? string
---@field arguments nearfield.Option[] given by position
---@field flags nearfield.Option[] given by name

---@type nearfield.Option
local THREADS = { "threads", "integer", min = 1, help = "number of threads (default: all cores)" }

---@param option nearfield.Option
---@return string
local function flag_of(option)
  return "--" .. option[1]:gsub("_", "-")
end

--- A flag as it is typed, with what stands for its value.
---@param option nearfield.Option
---@return string
function flags.spelling(option)
  if option[2] ~= "boolean" then return flag_of(option) .. " " .. values.placeholder(option) end
  return option.default and "--no-" .. flag_of(option):sub(3) or flag_of(option)
end

--- What an argument or a flag does, with its choices and its default.
---@param option nearfield.Option
---@return string
function flags.describe(option)
  if option[2] == "boolean" and option.default then return "turn off: " .. (option.help or option[1]) end
  local text = option.help or ""
  if option.choices then text = text .. (text == "" and "" or ": ") .. table.concat(option.choices, ", ") end
  local default = option.default and values.show(option.default) or ""
  if default ~= "" then text = ("%s (default: %s)"):format(text, default) end
  return (text:gsub("^ ", ""))
end

--- A line's flags, with --threads unless it has its own.
---@param line nearfield.CommandLine
---@return nearfield.Option[]
function flags.all(line)
  for _, list in ipairs { line.arguments, line.flags } do
    for _, option in ipairs(list) do
      if option[1] == THREADS[1] then return line.flags end
    end
  end
  return table.move({ THREADS }, 1, 1, #line.flags + 1, { table.unpack(line.flags) })
end

---@param option nearfield.Option
---@return boolean
local function is_optional(option)
  return option.required == false or option.default ~= nil
end

---@param line nearfield.CommandLine
---@return string
function flags.usage(line)
  local words = { line.name }
  for _, option in ipairs(line.arguments) do
    words[#words + 1] = (is_optional(option) and "[%s]" or option.many and "%s..." or "%s"):format(option[1]:upper())
  end
  return table.concat(words, " ") .. " [options]"
end

---@param line nearfield.CommandLine
---@param typed table<string, string> receives the word for each option
---@return table parser
local function make_parser(line, typed)
  local parser = argparse(line.name, line.description):help_max_width(100):help_description_margin(26)
  parser:add_help { description = "show this help" }
  for _, option in ipairs(line.arguments) do
    parser:argument(option[1]:upper()):description(flags.describe(option))
      :args(is_optional(option) and "?" or option.many and "+" or 1)
      :action(function(_, _, word) typed[option[1]] = word or typed[option[1]] end)
  end
  for _, option in ipairs(flags.all(line)) do
    if option[2] == "boolean" then
      parser:flag(flags.spelling(option)):description(flags.describe(option))
    else
      parser:option(flag_of(option)):argname(values.placeholder(option)):description(flags.describe(option))
        :count(option.required and 1 or "0-1"):action(function(_, _, word) typed[option[1]] = word end)
    end
  end
  return parser:usage("Usage: " .. flags.usage(line))
end

--- What --help prints.
---@param line nearfield.CommandLine
---@return string
function flags.help(line)
  return make_parser(line, {}):get_help()
end

--- Brings the spellings that argparse does not know to ones that it does: `--a_b`, a value that starts
--- with a minus sign, and a switch that is set either way (`--x`, `--no-x`, `--x=false`).
---@param line nearfield.CommandLine
---@param words string[]
---@param typed table<string, string>
---@return string[]
local function normalize(line, words, typed)
  local by_flag, known = {}, { "--help" }
  for _, option in ipairs(flags.all(line)) do
    by_flag[flag_of(option)], known[#known + 1] = option, flag_of(option)
  end
  -- A last argument OUT may be given as the other commands take it.
  local last = line.arguments[#line.arguments]
  local takes_out = last and last[1] == "out" and is_optional(last)
  local result, i = {}, 1
  while words[i] and words[i] ~= "--" do
    local word = words[i]
    local flag, rest = word:match("^(%-%-[^=]+)(.*)")
    flag = flag and flag:gsub("_", "-")
    local option = by_flag[flag]
    local negated = flag and not option and rest == "" and by_flag[flag:gsub("^%-%-no%-", "--")]
    if negated and assert(values.kinds(negated)).boolean then
      typed[negated[1]] = "false"
    elseif option and option[2] == "boolean" then
      typed[option[1]] = rest == "" and "true" or rest:sub(2)
    elseif option and rest == "" and words[i + 1] and not words[i + 1]:find("^%-%-") then
      result[#result + 1], i = flag .. "=" .. words[i + 1], i + 1
    elseif flag == "--out" and not option and takes_out and (rest ~= "" or words[i + 1]) then
      typed.out, i = rest ~= "" and rest:sub(2) or words[i + 1], i + (rest == "" and 1 or 0)
    elseif flag and not option and flag ~= "--help" then
      console.usage_error("%s: unknown option %s; %s", line.name, flag, errors.suggest(flag, known))
    else
      result[#result + 1] = flag and flag .. rest or word
    end
    i = i + 1
  end
  return table.move(words, i, #words, #result + 1, result)
end

---@param line nearfield.CommandLine
---@param option nearfield.Option
---@param label string
---@param word string
---@return any
local function convert(line, option, label, word)
  local rule = setmetatable({ label }, { __index = option })
  local ok, result = pcall(values.check, line.name, values.parse(option, word), rule)
  if ok then return result end
  -- The mistake is on the command line, not at the recipe's line.
  console.usage_error("%s", result:sub(result:find(line.name .. ": " .. label, 1, true) or 1))
end

--- Prints the help and exits if asked to. Otherwise returns the checked values that were typed, by name,
--- and sets the thread count if that was.
---@param line nearfield.CommandLine
---@param words string[]
---@return table<string, any>
function flags.parse(line, words)
  local all = flags.all(line)
  local typed, given = {}, {}
  local ok, message = make_parser(line, typed):pparse(normalize(line, words, typed))
  if not ok then console.usage_error("%s: %s; see %s --help", line.name, message, line.name) end
  for list, label_of in pairs { [line.arguments] = function(o) return o[1]:upper() end, [all] = flag_of } do
    for _, option in ipairs(list) do
      local name = option[1]
      if typed[name] then
        given[name] = option.many and typed[name] or convert(line, option, label_of(option), typed[name])
      end
    end
  end
  if given.threads and all[#all] == THREADS then
    require("nearfield").threads(given.threads)
    given.threads = nil
  end
  return given
end

return flags
