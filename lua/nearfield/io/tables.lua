--- nf.read and nf.write: they choose a format and hand over to its module.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local native = require "nearfield.native.io"
local options = require "nearfield.options"

local tables = {}

--- A file that is being read.
---@class nearfield.Source
---@field who string
---@field path string
---@field input nearfield.Input
---@field settings table the checked options
---@field notes string[]
---@field fail fun(format: string, ...): any raises an error that names the file

local MODULES = { csv = "csv", npy = "npy", json = "json_table", hdf5 = "hdf5" }
local BY_EXTENSION = { npy = "npy", json = "json", jsonl = "json", ndjson = "json",
  h5 = "hdf5", hdf5 = "hdf5", hdf = "hdf5" }
local BY_SIGNATURE = { ["^\x93NUMPY"] = "npy", ["^\x89HDF"] = "hdf5" }
local FOREIGN_SIGNATURES = {
  ["^\x1F\x8B"] = "compressed with gzip; unpack it, or pipe zcat into the path -",
  ["^PK\3\4"] = "a zip archive, such as .xlsx or .npz; save it as CSV or .npy",
  ["^\xD0\xCF\x11\xE0"] = "an Excel workbook; save it as CSV",
  ["^PAR1\x15"] = "a Parquet file; docs/files.md shows how to convert it",
  ["^SQLite f"] = "a database; for a study, use nf.study(path):runs() or nearfield export",
  ["^root%z"] = "a ROOT file; docs/files.md shows how to convert it",
}
local FOREIGN_EXTENSIONS = { "h5", "hdf5", "hdf", "npz", "xlsx", "xls", "parquet", "root", "gz", "zip",
  "jsonl", "ndjson", "vtk", "vtu", "nc", "mat", "fits", "png", "svg", "pdf", "html" }
local FORMAT_OF_OPTION = { separator = "csv", decimal = "csv", header = "csv", skip = "csv", names = "csv",
  na = "csv", text = "csv", encoding = "csv", dataset = "hdf5" }

--- The options that settle how a CSV file is laid out.
---@type nearfield.Option[]
tables.CSV_OPTIONS = {
  { "separator", "string", help = 'the character between cells; " " is any run of spaces (default: detected)' },
  { "decimal", "string", choices = { ".", "," }, help = "the decimal mark (default: detected)" },
  { "header", "boolean", help = "whether a line of names comes first (default: detected)" },
  { "skip", "integer", min = 0, help = "how many lines to pass over at the top" },
  { "names", "list", help = "a name for each column, in place of the header's" },
  { "na", "list", help = "further spellings of a missing value, such as -999" },
  { "text", "list|string", help = "columns to keep as text" },
  { "encoding", "string", help = 'such as "windows-1252" (default: UTF-8)' },
}

local read_schema = options.schema("nf.read", {
  { "columns", "list|string", help = "the columns to read, by name or number" },
  { "rows", "integer|list", min = 0, help = "how many rows to read, or { first, last, step }" },
  { "format", "string", choices = { "csv", "npy", "json", "hdf5" }, help = "if the file's start and name mislead" },
  { "dataset", "string", help = "the dataset or group of an HDF5 file that holds several" },
}, tables.CSV_OPTIONS)

local write_schema = options.schema("nf.write", {
  { "format", "string", choices = { "csv", "npy", "json" }, help = "default: by the extension, or else csv" },
  { "separator", "string", help = "the character between cells (default: a comma, or a tab for .tsv)" },
  { "header", "boolean", help = "whether to write the names (default: if the columns have any)" },
})

---@param path string
---@return string?
local function extension_of(path)
  return path:lower():match("%.(%w+)$")
end

---@param source nearfield.Source
---@return string
local function detect_format(source)
  local head = native.bytes(source.input, 0, 8)
  if head == "" then source.fail("it is empty") end
  for signature, format in pairs(BY_SIGNATURE) do
    if head:find(signature) then return format end
  end
  for signature, advice in pairs(FOREIGN_SIGNATURES) do
    if head:find(signature) then source.fail("it is %s", advice) end
  end
  return BY_EXTENSION[extension_of(source.path)] or "csv"
end

---@param who string
---@param settings table
---@param format string
local function check_options_apply(who, settings, format)
  for name in pairs(settings) do
    if (FORMAT_OF_OPTION[name] or format) ~= format then
      errors.raise(who, 'option "%s" is for the format %s, not %s', name, FORMAT_OF_OPTION[name], format)
    end
  end
end

--- Reads a CSV, .npy, JSON or HDF5 file. Named columns and all CSV files give a frame; a bare matrix or vector
--- gives an array.
---@param path string "-" is standard input
---@param given? table
---@return nearfield.Frame|nearfield.Array|any
function tables.read(path, given)
  local who = "nf.read"
  options.argument(who, path, { "the path", "string" })
  local settings = read_schema:check(given)
  if settings.na then
    local spellings = {}
    for i, value in ipairs(settings.na) do spellings[i] = tostring(value) end
    settings.na = spellings
  end
  local input <close> = disk.open(path, who)
  local source = { who = who, path = path, input = input, settings = settings, notes = {} }
  function source.fail(format, ...) errors.raise(who, "cannot read %s: %s", path, format:format(...)) end
  local format = settings.format or detect_format(source)
  check_options_apply(who, settings, format)
  local value = require("nearfield.io." .. MODULES[format]).read(source)
  if options.class_of(value) == "array" then frames.file_of_array[value] = path end
  return value
end

--- Writes a frame, an array or a list as CSV, .npy or JSON, with every digit. The file is replaced whole or not at all.
---@param path string "-" is standard output
---@param value nearfield.Frame|nearfield.Array|table also a result that has a method `frame`
---@param given? { format: string?, separator: string?, header: boolean? }
function tables.write(path, value, given)
  local who = "nf.write"
  options.argument(who, path, { "the path", "string" })
  local settings, extension = write_schema:check(given), extension_of(path)
  for _, foreign in ipairs(settings.format and {} or FOREIGN_EXTENSIONS) do
    if extension == foreign then errors.raise(who, "cannot write .%s files; use .csv, .npy or .json", extension) end
  end
  local format = settings.format or BY_EXTENSION[extension] or "csv"
  check_options_apply(who, settings, format)
  local class = options.class_of(value)
  if class and class ~= "frame" and type(value) == "table" and type(value.frame) == "function" then
    value = value:frame()
  end
  options.argument(who, value, { "the data", "frame|array|table" })
  if format ~= "json" then value = frames.array_or_frame(value, who, "the data") end
  require("nearfield.io." .. MODULES[format]).write(path, value, settings, who)
end

return tables
