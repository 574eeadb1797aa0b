--- The flags that say how a command reads its tables.
local tables = require "nearfield.io.tables"

local reading = {}

---@type nearfield.Option[]
reading.FLAGS = {
  { "dataset", "list", items = "string", help = "the HDF5 dataset or group; or the first file's and the second's" },
  { "rows", "integer|list", min = 1, help = "read only this many rows of each file, or FIRST,LAST,STEP" },
  table.unpack(tables.CSV_OPTIONS),
}

--- Reads a table as the flags say.
---@param path string
---@param place integer 1 for the command's first file, 2 for any other
---@param given table
---@param columns? any
---@return any frame or array
function reading.read(path, place, given, columns)
  local datasets = given.dataset or {}
  local settings = { columns = columns, rows = given.rows, dataset = datasets[place] or datasets[1] }
  for _, option in ipairs(tables.CSV_OPTIONS) do settings[option[1]] = given[option[1]] end
  return tables.read(path, settings)
end

return reading
