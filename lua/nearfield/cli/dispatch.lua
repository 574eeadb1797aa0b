--- Finds and runs the commands, which are the modules in commands/.
local dispatch = {}

local FOLDER = debug.getinfo(1, "S").source:match("^@(.*)dispatch%.lua$") .. "commands"

---@class nearfield.Command
---@field summary string one line
---@field description? string more, for its own help
---@field arguments? nearfield.Option[] by position; required unless `required = false` or with a default
---@field flags? nearfield.Option[] its own options
---@field find_flags? fun(words: string[]): nearfield.Option[], string[] in place of `flags`; may respell the words
---@field schema? nearfield.Schema of the function behind it; options that can be typed become flags too
---@field run fun(given: table, options: table): integer? takes its own values, then the schema's typed ones

---@return string[] names sorted
function dispatch.names()
  local names = {}
  for _, file in ipairs(require("nearfield.host").list(FOLDER)) do
    names[#names + 1] = file:match("^([%l_]+)%.lua$")
  end
  table.sort(names)
  return names
end

---@param name string
---@return nearfield.Command?
function dispatch.find(name)
  for _, known in ipairs(dispatch.names()) do
    if known == name then return (require("nearfield.cli.commands." .. name)) end
  end
end

--- What a command takes.
---@param name string
---@param command nearfield.Command
---@param words string[] those after the name
---@return nearfield.CommandLine
---@return table<string, nearfield.Option> own those that are not its schema's
---@return string[] words as the parser should see them
function dispatch.line(name, command, words)
  local values = require "nearfield.cli.values"
  local flags = command.flags
  if command.find_flags then flags, words = command.find_flags(words) end
  local line = {
    name = "nearfield " .. name,
    description = command.summary .. (command.description and "\n\n" .. command.description or ""),
    arguments = command.arguments or {},
    flags = { table.unpack(flags or {}) },
  }
  local own = {}
  for _, list in ipairs { line.arguments, line.flags } do
    for _, option in ipairs(list) do own[option[1]] = option end
  end
  for _, option in ipairs(command.schema and command.schema.options or {}) do
    if not own[option[1]] and values.kinds(option) then table.insert(line.flags, option) end
  end
  return line, own, words
end

---@param name string
---@param command nearfield.Command
---@param typed string[] the words after the name
---@return integer? status
function dispatch.run(name, command, typed)
  local line, own, words = dispatch.line(name, command, typed)
  local given, options = {}, {}
  for key, option in pairs(own) do given[key] = option.default end
  local parsed = require("nearfield.cli.flags").parse(line, words)
  for key, value in pairs(parsed) do (own[key] and given or options)[key] = value end
  local all = table.move(line.flags, 1, #line.flags, #line.arguments + 1, { table.unpack(line.arguments) })
  for _, option in ipairs(all) do
    if option.file == "output" and parsed[option[1]] then
      require("nearfield.cli.destinations").check(line.name, option, all, parsed)
    end
  end
  return command.run(given, options)
end

return dispatch
