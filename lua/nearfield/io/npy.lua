--- NumPy's .npy files: a plain array is a vector or a matrix, and a structured one is a frame.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local native = require "nearfield.native.io"
local options = require "nearfield.options"
local selection = require "nearfield.io.selection"

local npy = {}

local MAGIC = "\x93NUMPY"
local OWN_ORDER = string.pack("=I2", 1) == "\1\0" and "<" or ">"
local SIZES = { f = "^2 4 8 16 ", i = "^1 2 4 8 ", u = "^1 2 4 8 ", b = "^1 " }
local TYPES = { number = OWN_ORDER .. "f8", integer = OWN_ORDER .. "i8", boolean = "|b1" }
local MOST_VALUES = 1 << 36

---@param source nearfield.Source
---@return string header a Python dictionary
---@return integer start the offset of the values
local function read_header(source)
  local lead = native.bytes(source.input, 0, 12)
  if lead:sub(1, 6) ~= MAGIC:sub(1, #lead) then source.fail("it is not a .npy file") end
  if #lead < 12 then source.fail("it is cut off in its header") end
  local version = lead:byte(7)
  if version < 1 or version > 3 then source.fail("version %d of the .npy format is unknown", version) end
  local length, after = string.unpack(version == 1 and "<I2" or "<I4", lead, 9)
  local header = native.bytes(source.input, after - 1, length)
  if #header < length then source.fail("it is cut off in its header") end
  if version < 3 then header = header:gsub("[\128-\255]", function(byte) return utf8.char(byte:byte()) end) end
  return header, after - 1 + length
end

---@param source nearfield.Source
---@param code string such as "<f8"
---@param offset integer
---@return nearfield.BinaryField
local function field_of(source, code, offset)
  local order, kind, digits = code:match("^([<>|=]?)(%a)(%d?%d?%d?%d?%d?%d?)$")
  if kind == "O" then source.fail("it holds pickled Python objects; save an array of numbers") end
  local is_known = kind and digits ~= "" and (kind:find("[USV]") or (SIZES[kind] or ""):find("%D" .. digits .. " "))
  if not is_known then source.fail('values of type "%s" are not supported', code) end
  return { kind = kind, size = tonumber(digits) * (kind == "U" and 4 or 1), offset = offset,
    is_swapped = (order == "<" or order == ">") and order ~= OWN_ORDER }
end

--- The named fields of a structured type, and the size of a record.
---@param source nearfield.Source
---@param list string such as "[('x', '<f8'), ('y', '<i4')]"
---@return string[] names, nearfield.BinaryField[] fields, integer stride
local function fields_of(source, list)
  local names, fields, offset, at = {}, {}, 0, 2
  while not list:find("^%s*%]$", at) do
    local _, name, code, stop = list:match([[^%s*%((['"])(.-)%1, *'([^']*)'%),?()]], at)
    if not name or name:find("', ") then source.fail("its fields are nested or hold arrays; save plain columns") end
    local field = field_of(source, code, offset)
    if field.kind ~= "V" then names[#names + 1], fields[#fields + 1] = name:gsub("\\(['\\])", "%1"), field end
    offset, at = offset + field.size, stop
  end
  return names, fields, offset
end

---@param source nearfield.Source
---@param field nearfield.BinaryField of kind "S" (bytes) or "U" (UTF-32)
---@param start integer
---@param stride integer
---@param count integer
---@return string[]
local function read_texts(source, field, start, stride, count)
  local bytes, texts, known = native.bytes(source.input, start, stride * count), {}, {}
  local format = (field.is_swapped == (OWN_ORDER == "<") and ">" or "<") .. "I4"
  local function decode(unit)
    local code = string.unpack(format, unit)
    return code <= 0x10FFFF and utf8.char(code) or source.fail("its text is damaged")
  end
  for i = 1, count do
    local at = (i - 1) * stride + field.offset
    local raw = bytes:sub(at + 1, at + field.size)
    known[raw] = known[raw] or (field.kind == "U" and raw:gsub("....", decode) or raw):match("^.*[^\0]") or ""
    texts[i] = known[raw]
  end
  return texts
end

---@param source nearfield.Source
---@param names string[]
---@param fields nearfield.BinaryField[]
---@param start integer
---@param stride integer
---@param rows integer
---@return nearfield.Frame
local function read_records(source, names, fields, start, stride, rows)
  local chosen, numeric, kept, columns = selection.columns(source, names, source.settings.columns), {}, {}, {}
  for _, j in ipairs(chosen) do numeric[#numeric + 1] = SIZES[fields[j].kind] and fields[j] or nil end
  local vectors = native.unpack(source.input, start, stride, numeric, rows)
  for i, j in ipairs(chosen) do
    kept[i] = names[j]
    columns[i] = SIZES[fields[j].kind] and table.remove(vectors, 1)
      or read_texts(source, fields[j], start, stride, rows)
  end
  return frames.assemble(source.who, kept, columns, { _origin = { file = source.path } })
end

---@param source nearfield.Source
---@param header string
---@return integer rows, integer? columns
local function shape_of(source, header)
  local text, shape = header:match("'shape': *%(([%d, L]*)%)"), {}
  if not text then source.fail("its header is damaged") end
  for digits in text:gmatch("%d+") do
    shape[#shape + 1] = tonumber(digits)
    if shape[#shape] > MOST_VALUES then source.fail("its shape (%s) is too large", text) end
  end
  if #shape > 2 then source.fail("it has %d dimensions (%s); reshape it to rows and columns", #shape, text) end
  return shape[1] or 1, shape[2]
end

---@param source nearfield.Source
---@return nearfield.Array|nearfield.Frame
function npy.read(source)
  local header, start = read_header(source)
  local rows, width = shape_of(source, header)
  local code, list = header:match("'descr': *'([^']*)'"), header:match("'descr': *(%[.*%])")
  local order = header:match("'fortran_order': *(%a+)")
  if not (code or list) or order ~= "True" and order ~= "False" then source.fail("its header is damaged") end
  local names, fields = { "x1" }, {}
  local stride
  if code then
    fields[1] = field_of(source, code, 0)
    stride = fields[1].size
  else
    names, fields, stride = fields_of(source, list)
  end
  local is_plain = code and SIZES[fields[1].kind]
  if stride == 0 or code and fields[1].kind == "V" then source.fail("its values have no type that can be read") end
  if width and not is_plain then source.fail("records and text must be in one dimension, not two") end
  local needed, present = (rows + 0.0) * (width or 1) * stride, native.size(source.input) - start
  if needed > present then source.fail("it is cut off: %d of %.0f bytes of values are there", present, needed) end
  if needed < present then source.fail("%.0f bytes follow its values; save one array in a file", present - needed) end
  if not is_plain then return selection.rows(source, read_records(source, names, fields, start, stride, rows)) end
  local array = order == "True" and width and native.unpack(source.input, start, stride, fields, width, rows)[1]
    :transpose() or native.unpack(source.input, start, stride, fields, rows, width)[1]
  return selection.of_columns(source, selection.rows(source, array))
end

---@param types string
---@param shape string
---@return string
local function header_of(types, shape)
  local text = ("{'descr': %s, 'fortran_order': False, 'shape': (%s), }"):format(types, shape)
  local is_simple = #text < 65000 and not text:find("[\128-\255]")
  local lead = MAGIC .. (is_simple and "\1\0" or "\3\0")
  text = text .. (" "):rep(-(#lead + (is_simple and 2 or 4) + #text + 1) % 64) .. "\n"
  return lead .. string.pack(is_simple and "<s2" or "<s4", text)
end

---@param path string
---@param value nearfield.Frame|nearfield.Array
---@param _ table
---@param who string
function npy.write(path, value, _, who)
  local rows, width = value:shape()
  if options.class_of(value) == "array" then ---@cast value nearfield.Array
    return disk.replace(path, function(output)
      native.put(output, header_of("'" .. TYPES[value:type()] .. "'",
        rows .. "," .. (value:is_matrix() and " " .. width or "")))
      native.put(output, value)
    end, who)
  end
  ---@cast value nearfield.Frame
  if width == 0 then errors.raise(who, "there are no columns to write to %s", path) end
  local types, vectors = {}, {}
  for j, name in ipairs(value:names()) do
    if not TYPES[value:type(name)] then
      errors.raise(who, 'column "%s" is text; drop it, or write a CSV or JSON file instead of %s', name, path)
    end
    if name:find("%c") or not utf8.len(name) then errors.raise(who, "a .npy file cannot hold the name %q", name) end
    types[j] = ("('%s', '%s')"):format(name:gsub("['\\]", "\\%0"), TYPES[value:type(name)])
    vectors[j] = value:column(name)
  end
  disk.replace(path, function(output)
    native.put(output, header_of("[" .. table.concat(types, ", ") .. "]", rows .. ","))
    native.put_records(output, vectors)
  end, who)
end

return npy
