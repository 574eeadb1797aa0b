--- HDF5 input: a plain dataset is an array; a compound one, or a group of columns, is a frame.
local arrays = require "nearfield.data.array"
local build = require "nearfield.data.frame.build"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local selection = require "nearfield.io.selection"

local hdf5 = {}

--- An open file, and the module that reads it.
---@class nearfield.Hdf5Source: nearfield.Source
---@field native nearfield.native.hdf5
---@field file nearfield.Hdf5File

--- One column that a dataset or a group offers.
---@class nearfield.Hdf5Column
---@field name string
---@field path string its dataset
---@field position integer within a row of that dataset
---@field rows integer
---@field is_readable boolean

--- The only dataset, or the only group with any, of a file.
---@param source nearfield.Hdf5Source
---@return string
local function only_table(source)
  local paths = source.native.datasets(source.file)
  if #paths == 0 then source.fail("it holds no dataset") end
  if #paths == 1 then return paths[1] end
  local group = paths[1]:match("^(.*)/") or "/"
  for _, path in ipairs(paths) do
    local about = assert(source.native.describe(source.file, path))
    if (path:match("^(.*)/") or "/") ~= group or #about.shape > 1 or about.fields[1].name ~= "" then
      source.fail('it holds several datasets; name one, or a group, in the option "dataset": %s',
        errors.suggest("", paths))
    end
  end
  return group
end

--- The columns of a dataset. `name` is that of its plain values.
---@param path string
---@param about nearfield.Hdf5Object
---@param name string
---@return nearfield.Hdf5Column[]
local function columns_of_dataset(path, about, name)
  local columns = {}
  for j, field in ipairs(about.fields) do
    columns[j] = { name = field.name == "" and name or field.name, path = path, position = j,
      rows = about.shape[1], is_readable = field.is_readable }
  end
  return columns
end

--- The datasets of a group as columns. Single values, such as settings, are no part of the table.
---@param source nearfield.Hdf5Source
---@param path string
---@param members string[]
---@return nearfield.Hdf5Column[]
local function columns_of_group(source, path, members)
  local columns = {}
  for _, name in ipairs(members) do
    local member = path:gsub("/*$", "/", 1) .. name
    local about = assert(source.native.describe(source.file, member))
    if #about.shape > 0 then
      local is_plain = #about.shape == 1 and #about.fields == 1 and about.fields[1].name == ""
      columns[#columns + 1] = { name = name, path = member, position = 1, rows = about.shape[1],
        is_readable = is_plain and about.fields[1].is_readable }
    end
  end
  return columns
end

---@param source nearfield.Hdf5Source
---@param path string
---@param rows integer
---@param chosen? integer[]
---@return nearfield.FrameColumn[]
local function read_rows(source, path, rows, chosen)
  local first, last, step = selection.range(source, rows)
  return source.native.read(source.file, path, first, math.max((last - first) // step + 1, 0), step, chosen)
end

---@param source nearfield.Hdf5Source
---@param path string
---@param offered nearfield.Hdf5Column[]
---@return nearfield.Frame
local function read_frame(source, path, offered)
  local all_names, chosen, names, positions = {}, {}, {}, {}
  for j, column in ipairs(offered) do all_names[j] = column.name end
  for _, j in ipairs(selection.columns(source, all_names, source.settings.columns)) do
    local column, first = offered[j], chosen[1] or offered[j]
    if not column.is_readable then
      if source.settings.columns then source.fail('"%s" is not one number or text a row', column.name) end
      table.insert(source.notes,
        ('left out "%s" of %s, which is not one number or text a row'):format(column.name, source.path))
    elseif column.rows ~= first.rows then
      source.fail('"%s" has %d rows, but "%s" has %d; choose with the option "columns" or "dataset"',
        column.name, column.rows, first.name, first.rows)
    else
      table.insert(chosen, column)
      names[#chosen], positions[#chosen] = column.name, column.position
    end
  end
  if #chosen == 0 then
    source.fail('"%s" has no columns; for the option "dataset", %s', path,
      errors.suggest("", source.native.datasets(source.file)))
  end
  local columns = {}
  if chosen[1].path == path then
    columns = read_rows(source, path, chosen[1].rows, positions)
  else
    for j, column in ipairs(chosen) do columns[j] = read_rows(source, column.path, column.rows, { 1 })[1] end
  end
  local frame = frames.assemble(source.who, names, columns, { notes = source.notes })
  return frames.from_file(frame, source.path)
end

---@param source nearfield.Hdf5Source
---@param path string
---@param shape integer[]
---@return nearfield.Array
local function read_array(source, path, shape)
  local keys = source.settings.columns
  if not keys then return read_rows(source, path, shape[1], #shape == 1 and { 1 } or nil)[1] --[[@as any]] end
  local chosen = selection.columns(source, build.default_names(shape[2] or 1), keys)
  return arrays.beside(read_rows(source, path, shape[1], chosen))
end

---@param source nearfield.Hdf5Source
---@return nearfield.Frame|nearfield.Array
function hdf5.read(source)
  if not package.searchpath("nearfield.native.hdf5", package.cpath) then
    source.fail("this build has no HDF5; install libhdf5-dev, and build with -DNEARFIELD_HDF5=ON")
  end
  if source.path == "-" then source.fail("HDF5 cannot come through a pipe") end
  local native = require "nearfield.native.hdf5"
  local file <close> = native.open(source.path, ("%s: cannot read %s"):format(source.who, source.path))
  source.native, source.file = native, file
  local path = source.settings.dataset or only_table(source)
  local about = native.describe(file, path) or source.fail('it has no dataset or group "%s"; %s', path,
    errors.suggest(path:match("^/*(.*)"), native.datasets(file)))
  if about.members then return read_frame(source, path, columns_of_group(source, path, about.members)) end
  local shape, field = assert(about.shape), about.fields[1]
  local is_plain = field and field.name == "" and field.is_readable and not field.is_text
  if #shape ~= 1 and not (#shape == 2 and is_plain and shape[2] > 0) then
    source.fail('"%s" has the shape (%s); a table is a vector, or a matrix of numbers', path,
      table.concat(shape, ", "))
  end
  if is_plain then return read_array(source, path, shape) end
  return read_frame(source, path, columns_of_dataset(path, about, path:match("[^/]*$")))
end

return hdf5
