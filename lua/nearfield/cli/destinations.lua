--- Checks where a command will write, before it starts work that may take hours.
local console = require "nearfield.cli.console"
local disk = require "nearfield.io.disk"
local resolve = require("nearfield.native.run").resolve

local destinations = {}

--- One spelling for each file, whether or not it exists yet; nil if its folder does not.
---@param path string
---@return string?
local function canonical(path)
  local folder, name = path:match("^(.-)([^/]*)$")
  folder = resolve(folder .. ".")
  return resolve(path) or folder and folder .. "/" .. name
end

--- Whether a text, a list, or an item between commas names this file.
---@param value any
---@param target string
---@return boolean
local function names(value, target)
  for _, item in ipairs(type(value) == "table" and value or { value }) do
    if type(item) == "string" then
      if canonical(item) == target then return true end
      for part in item:gmatch("[^,]+") do
        if canonical(part) == target then return true end
      end
    end
  end
  return false
end

--- Refuses a path in no folder, a study, and a file that the command also reads or writes as something else.
---@param who string
---@param output nearfield.Option
---@param all nearfield.Option[]
---@param typed table<string, any>
function destinations.check(who, output, all, typed)
  local path = typed[output[1]]
  local about = disk.stat(path)
  if path == "-" or about and about.kind == "other" then return end
  local target = canonical(path)
  if not target or about and about.kind == "folder" then
    return console.usage_error("%s: cannot write %s: %s", who, path, target and "it is a folder" or "no such folder")
  end
  for _, option in ipairs(all) do
    local value = typed[option[1]] or option.usual
    if option ~= output and (about or option.file) and names(value, target) then
      console.usage_error('%s: %s is given as both "%s" and "%s"; write to another file', who, path,
        option[1], output[1])
    end
  end
  disk.spare_study(path, who)
end

return destinations
