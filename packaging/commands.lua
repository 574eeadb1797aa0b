--- A page for each command.
local dispatch = require "nearfield.cli.dispatch"
local flags = require "nearfield.cli.flags"

---@type { name: string, usage: string, text: string, rows: string[][] }[]
local commands = {}

for i, name in ipairs(dispatch.names()) do
  local command = assert(dispatch.find(name))
  local line, rows = dispatch.line(name, command, {}), {}
  for j, option in ipairs(line.arguments) do rows[j] = { option[1]:upper(), flags.describe(option) } end
  for _, option in ipairs(line.flags) do rows[#rows + 1] = { flags.spelling(option), flags.describe(option) } end
  local text = command.summary:gsub("^%l", string.upper) .. "." .. (" " .. (command.description or "")):gsub("^ $", "")
  commands[i] = { name = name, usage = flags.usage(line), text = text, rows = rows }
end

return commands
