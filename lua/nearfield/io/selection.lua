--- The options `columns` and `rows` of nf.read, which mean the same in every format.
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"

local selection = {}

--- The positions of the columns with these names or numbers. Nil means all.
---@param source nearfield.Source
---@param names string[]
---@param keys string|(string|integer)[]|nil
---@return integer[]
function selection.columns(source, names, keys)
  local position, chosen = {}, {}
  for j, name in ipairs(names) do position[name] = j end
  if type(keys) == "string" then keys = { keys } end
  for i, key in ipairs(keys or names) do
    chosen[i] = position[key] or position[frames.find(source.who, names, key, source.path)]
  end
  return chosen
end

--- The wanted rows out of `count`.
---@param source nearfield.Source
---@param count integer
---@return integer first, integer last, integer step
function selection.range(source, count)
  local who, rows = source.who, source.settings.rows or count
  if type(rows) == "number" then return 1, math.min(rows, count), 1 end
  if #rows < 2 or #rows > 3 then errors.raise(who, 'option "rows" must be a count or { first, last, step }') end
  local first = options.argument(who, rows[1], { "the first row", "integer", min = 1 })
  local last = options.argument(who, rows[2], { "the last row", "integer" })
  local step = options.argument(who, rows[3], { "the step between rows", "integer", default = 1, min = 1 })
  return first, last < 0 and count + 1 + last or math.min(last, count), step
end

--- The last row that must be read when their number is not known.
---@param source nearfield.Source
---@return integer
function selection.last_row(source)
  return math.max(0, (select(2, selection.range(source, 1 << 62))))
end

--- The wanted rows of a frame or an array.
---@generic T
---@param source nearfield.Source
---@param value T
---@return T
function selection.rows(source, value)
  local first, last, step = selection.range(source, #value)
  if first == 1 and last == #value and step == 1 then return value end
  return value--[[@as nearfield.Frame]]:slice(first, math.max(last, 0), step)
end

--- The wanted columns of a frame or an array.
---@param source nearfield.Source
---@param value any
---@return any
function selection.of_columns(source, value)
  local keys = source.settings.columns
  if not keys then return value end
  if options.class_of(value) == "frame" then return value:select(frames.resolve(value, source.who, keys)) end
  local names = require("nearfield.data.frame.build").default_names((select(2, value:shape())))
  return value:columns(selection.columns(source, names, keys))
end

return selection
