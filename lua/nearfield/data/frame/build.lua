--- The columns of a new frame, from each form that nf.frame takes.
local column = require "nearfield.data.frame.column"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local build = {}

---@param map table
---@param who string
---@return string[]
function build.sorted_names(map, who)
  local names = {}
  for name in pairs(map) do
    names[#names + 1] = options.argument(who, name, { "a column's name", "string" })
  end
  table.sort(names)
  return names
end

---@param records table[]
---@param who string
---@return table<string, nearfield.FrameColumn>
local function columns_of_records(records, who)
  local columns = {}
  for i = 1, #records do
    local record = records[i]
    if type(record) ~= "table" then options.argument(who, record, { "row " .. i, "table" }) end
    for name in pairs(record) do columns[name] = true end
  end
  for _, name in ipairs(build.sorted_names(columns, who)) do
    columns[name] = column.from_list(records, #records, who, name, name)
  end
  return columns
end

---@param source nearfield.Array|any[][] a matrix or a list of rows
---@param names string[]?
---@param who string
---@return string[] names, nearfield.FrameColumn[] columns, table about
local function from_rows(source, names, who)
  local is_list = type(source) == "table"
  local width = is_list and #source[1] or select(2, source:shape())
  if names and #names ~= width then
    errors.raise(who, "%s for %s", summary.count(#names, "name"), summary.count(width, "column"))
  end
  local unnamed = not names or nil
  names = names or build.default_names(width)
  for i = 1, is_list and #source or 0 do
    if type(source[i]) ~= "table" or #source[i] ~= width then
      errors.raise(who, "row %d must be a list of %s, as row 1 is", i, summary.count(width, "value"))
    end
  end
  local columns = {}
  for j = 1, width do
    columns[j] = is_list and column.from_list(source, #source, who, names[j], j) or source:column(j)
  end
  return names, columns, { unnamed = unnamed }
end

--- "x1", "x2", …: the names of columns that came without any.
---@param count integer
---@return string[]
function build.default_names(count)
  local names = {}
  for j = 1, count do names[j] = "x" .. j end
  return names
end

--- Whether a table has single values under names, as one setting of a study has.
---@param source any
---@return boolean
local function is_one_record(source)
  for name, value in pairs(source) do
    if type(name) ~= "string" or type(value) == "table" or type(value) == "userdata" then return false end
  end
  return next(source) ~= nil
end

local frame_schema = options.schema("nf.frame", {
  { "names", "list", help = "the names of a matrix's columns, or the columns that come first" },
})

--- The parts of the frame that the arguments of nf.frame describe.
---@param source any a table or an array
---@param settings? { names: string[]? }|string[] the list of names alone will do
---@return string[] names, nearfield.FrameColumn[] columns, table? about
function build.columns(source, settings)
  local who = "nf.frame"
  options.argument(who, source, { "the data", "table|array" })
  if type(settings) == "table" and settings[1] then settings = { names = settings } end
  local first = frame_schema:check(settings).names
  if type(source) ~= "table" or type(source[1]) == "table" and source[1][1] ~= nil then
    return from_rows(source, first, who)
  end
  if is_one_record(source) then source = { source } end
  local by_name = source[1] ~= nil and columns_of_records(source, who) or source
  local names, columns, placed = { table.unpack(first or {}) }, {}, {}
  for _, name in ipairs(names) do placed[options.argument(who, name, { "each name", "string" })] = true end
  local given = build.sorted_names(by_name, who)
  for _, name in ipairs(given) do names[#names + 1] = not placed[name] and name or nil end
  for j, name in ipairs(names) do
    if by_name[name] == nil and #given > 0 then
      errors.raise(who, "no column %s; %s", errors.describe(name), errors.suggest(name, given))
    end
    columns[j] = column.from(by_name[name] == nil and {} or by_name[name], who, name)
  end
  return names, columns
end

return build
