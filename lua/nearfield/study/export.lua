--- How the commands hand over a table of runs.
local console = require "nearfield.cli.console"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"

local export = {}

--- Writes runs to a file or to "-", and their notes to standard error. JSON is a list of records.
---@param runs nearfield.Frame
---@param path string
---@param is_json? boolean
---@param study string the path of the study, which must not be written over
function export.write(runs, path, is_json, study)
  if native.resolve(path) == native.resolve(study) then
    console.usage_error("nearfield: %s is the study itself; name another file", path)
  end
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
