--- How the commands hand over a table of runs.
local console = require "nearfield.cli.console"
local json = require "nearfield.io.json"

local export = {}

--- Writes runs to a file or to "-", and their notes to standard error. JSON is a list of records.
---@param runs nearfield.Frame
---@param path string
---@param is_json? boolean
function export.write(runs, path, is_json)
  if is_json or path:lower():find("%.json$") then
    local lines = {}
    for i, row in runs:rows() do lines[i] = "\n" .. json.encode(row) end
    require("nearfield.io.disk").write(path, "[" .. table.concat(lines, ",") .. "\n]\n", "export")
  else
    require("nearfield.io.tables").write(path, runs)
  end
  console.notes(runs.notes)
end

return export
