--- Which columns are compared.
local errors = require "nearfield.errors"
local options = require "nearfield.options"

local columns = {}

local IDENTIFIERS = {}
for _, stem in ipairs { "run", "event", "evt", "lumi", "lumiblock", "luminosityblock", "entry", "row" } do
  for _, suffix in ipairs { "", "number", "num", "no", "nr", "id" } do IDENTIFIERS[stem .. suffix] = true end
end
for _, name in ipairs { "id", "index", "unnamed0" } do IDENTIFIERS[name] = true end

--- Whether a column numbers the events instead of measuring them. Two samples nearly always differ in those.
---@param frame nearfield.Frame
---@param name string
---@return boolean
local function is_identifier(frame, name)
  if frame:type(name) == "text" then return false end
  local values, word = frame:column(name), name:lower():gsub("%W", "")
  return IDENTIFIERS[word] and values:eq(values:round()):all() or false
end

---@param value any
---@return boolean
function columns.has_names(value)
  return options.class_of(value) == "frame" and not value.unnamed
end

---@param kind string
---@param names (string|integer)[]
---@return string
local function left_out(kind, names)
  return ("left out the %s column%s %s"):format(kind, #names > 1 and "s" or "", table.concat(names, ", "))
end

--- Both samples without the columns that are not features: those set aside, and run or event numbers.
---@param inputs any[] the samples as the user gave them
---@param aside string[] such as weights and errors
---@param notes string[]
---@return any benchmark, any trial
function columns.features(inputs, aside, notes)
  local kept, identifiers = {}, {}
  for i, input in ipairs(inputs) do
    for _, name in ipairs(options.class_of(input) == "frame" and aside or {}) do
      if input:has(name) then input = input:drop { name } end
    end
    if columns.has_names(inputs[1]) and columns.has_names(inputs[2]) then
      for _, name in ipairs(input:names()) do
        if #input:names() > 1 and is_identifier(input, name) then
          input = input:drop { name }
          if not identifiers[name] then identifiers[name], identifiers[#identifiers + 1] = true, name end
        end
      end
    end
    kept[i] = input
  end
  if #identifiers > 0 then
    table.insert(notes, left_out("identifier", identifiers) .. '; the option "columns" can name any column')
  end
  return kept[1], kept[2]
end

--- Which columns vary. The others are named in a note.
---@param who string
---@param pooled nearfield.Array
---@param names string[]?
---@param notes string[]
---@return integer[] positions
function columns.varying(who, pooled, names, notes)
  local varying, constant = {}, {}
  for j, varies in ipairs(pooled:min("columns"):lt(pooled:max("columns")):totable()) do
    if varies then table.insert(varying, j) else table.insert(constant, names and names[j] or j) end
  end
  if #varying == 0 then errors.raise(who, "every row of both samples is the same: nothing can be compared") end
  if #constant > 0 then table.insert(notes, left_out("constant", constant)) end
  return varying
end

--- Some columns of a matrix, which is not copied if they are all of them.
---@param matrix nearfield.Array
---@param positions integer[] in rising order
---@return nearfield.Array
function columns.keep(matrix, positions)
  return #positions < select(2, matrix:shape()) and matrix:columns(positions) or matrix
end

return columns
