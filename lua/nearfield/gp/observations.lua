--- Reads what a user gives to kriging into aligned rows: points, values, known noise and trend columns.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local points = require "nearfield.data.points"

local observations = {}

--- What the columns of a model's points are. The trend's own columns come after the inputs.
---@class nearfield.KrigingColumns
---@field dimension integer of the inputs
---@field names? string[] of the inputs
---@field extra integer how many columns only the trend reads
---@field extra_names? string[] of those, if they are found by name
---@field response? string the name of y

---@class nearfield.Observations
---@field x nearfield.Array inputs, then the trend's own columns
---@field y nearfield.Array
---@field noise? nearfield.Array

---@param who string
---@param x any
---@param names string|string[]
---@return nearfield.Frame
local function named_columns(who, x, names)
  if options.class_of(x) ~= "frame" then
    errors.raise(who, 'the column "%s" is named, but the points are not a frame', names[1] or names)
  end
  return x:select(frames.resolve(x, who, names))
end

---@param x any
---@return any x a frame if it is a plain table of named columns or of records
local function as_frame(x)
  local is_plain = type(x) == "table" and not options.class_of(x) and next(x)
  local is_named = is_plain and (x[1] == nil or type(x[1]) == "table" and next(x[1]) and not x[1][1])
  return is_named and frames.frame(x) or x
end

---@alias nearfield.ObservedTable { matrix: nearfield.Array, about: nearfield.PointsAbout, label: string }

--- Keeps the rows that every table kept.
---@param who string
---@param tables table<string, nearfield.ObservedTable>
local function align(who, tables)
  local rows, is_kept = tables.x.about.rows, nil
  for _, part in pairs(tables) do
    if part.about.rows ~= rows then
      errors.raise(who, "%s must have a row for each of the %d points; it has %d", part.label, rows, part.about.rows)
    end
    if part.about.kept then
      local own = arrays.full(false, rows)
      own:put(part.about.kept, true)
      is_kept = is_kept and is_kept & own or own
    end
  end
  if not is_kept then return end
  if not is_kept:any() then errors.raise(who, "every row has a NaN or an infinity") end
  for _, part in pairs(tables) do
    part.matrix = part.matrix:take(part.about.kept and is_kept:take(part.about.kept) or is_kept)
  end
end

---@param who string
---@param tables table<string, nearfield.ObservedTable>
---@param notes string[]
---@return nearfield.Observations
local function assemble(who, tables, notes)
  align(who, tables)
  local read = { x = arrays.beside { tables.x.matrix, tables.trend and tables.trend.matrix } }
  for _, key in ipairs { "x", "y", "noise", "trend" } do
    local part = tables[key]
    for _, note in ipairs(part and part.about.notes or {}) do
      if not table.concat(notes, "\n"):find(note, 1, true) then notes[#notes + 1] = note end
    end
    if part and (key == "y" or key == "noise") then
      if part.about.dimension ~= 1 then
        errors.raise(who, "%s must be one column, not %d", part.label, part.about.dimension)
      end
      read[key] = part.matrix:column(1)
    end
  end
  if read.noise and read.noise:min() < 0 then
    errors.raise(who, "the noise is a variance, but that of row %d is negative", read.noise:argmin())
  end
  return read
end

--- The columns that come with the points, each given as values or by name.
---@param who string
---@param x any
---@param given table<string, any>
---@param missing string?
---@return table<string, nearfield.ObservedTable> tables, string[] used_names
local function read_companions(who, x, given, missing)
  local tables, used = {}, {}
  for _, key in ipairs { "y", "noise", "trend" } do
    local value, label = given[key], key == "y" and "y" or "the " .. key
    local is_named = type(value) == "string" or type(value) == "table" and not options.class_of(value)
      and type(value[1]) == "string"
    if is_named then
      value = named_columns(who, x, value)
      table.move(value:names(), 1, #value:names(), #used + 1, used)
    end
    if value ~= nil or key == "y" then
      local settings = { missing = missing, columns = is_named and value:names() or nil }
      local matrix, about = points.from(value, who, settings, label)
      tables[key] = { matrix = matrix, about = about, label = label }
    end
  end
  return tables, used
end

--- A table of runs without its outputs and what the study keeps beside them. Any other frame stays whole.
---@param frame nearfield.Frame
---@param notes string[]
---@return nearfield.Frame
local function parameters_of(frame, notes)
  if not (frame:has("reason") and frame:has("seed")) then return frame end
  local others = {}
  for _, name in ipairs(collections.union(frame._outputs or {}, { "replicate", "status", "reason", "seed", "why" },
    frame:has("attempts") and require("nearfield.study.results").DETAILS or { "identity" })) do
    others[#others + 1] = frame:has(name) and name or nil
  end
  notes[#notes + 1] = ("left out %s, which are no parameters of the runs"):format(table.concat(others, ", "))
  return frame:drop(others)
end

--- The first data of a model.
---@param who string
---@param x nearfield.Points
---@param given { y: any, noise: any, trend: any } values, or the names of columns of x
---@param settings { columns: any, missing: string? }
---@param notes string[]
---@return nearfield.Observations, nearfield.KrigingColumns
function observations.read(who, x, given, settings, notes)
  x = as_frame(x)
  local tables, used = read_companions(who, x, given, settings.missing)
  if used[1] and not settings.columns then x = x:drop(used) end
  if options.class_of(x) == "frame" and not settings.columns then x = parameters_of(x, notes) end
  local matrix, about = points.from(x, who, settings, "x")
  tables.x = { matrix = matrix, about = about, label = "x" }
  local trend = tables.trend and tables.trend.about
  return assemble(who, tables, notes), { dimension = about.dimension, names = about.names,
    extra = trend and trend.dimension or 0, extra_names = trend and trend.names,
    response = tables.y.about.names and tables.y.about.names[1] }
end

---@param who string
---@param columns nearfield.KrigingColumns
---@param value any the points
---@param trend any the trend's columns, unless they are among the points
---@param label string
---@return nearfield.ObservedTable?
local function trend_like(who, columns, value, trend, label)
  if columns.extra == 0 then
    return trend ~= nil and errors.raise(who, "the model's trend has no columns of its own") or nil
  end
  if trend == nil and not (columns.extra_names and options.class_of(value) == "frame") then
    errors.raise(who, 'the trend needs its columns at %s: give them as the option "trend"', label)
  end
  local matrix, about = points.like(trend or value, { dimension = columns.extra, names = columns.extra_names }, who,
    nil, "the trend")
  return { matrix = matrix, about = about, label = "the trend" }
end

--- Further data for a model.
---@param who string
---@param columns nearfield.KrigingColumns
---@param x any
---@param given { y: any, noise: any, trend: any }
---@return nearfield.Observations
function observations.more(who, columns, x, given)
  x = as_frame(x)
  local y = given.y
  if type(y) == "number" then
    -- One value means one point, which may then be written flat.
    local is_flat = type(x) == "table" and type(x[1]) == "number"
    x = type(x) == "number" and { x } or is_flat and { x } or x
    if arrays.is_array(x) and not x:is_matrix() then x = x:reshape(1, #x) end
    y = { y }
  end
  local matrix, about = points.like(x, columns, who, nil, "x")
  local noise = type(given.noise) == "number" and arrays.full(given.noise + 0.0, #matrix) or given.noise
  local tables = read_companions(who, x, { y = y, noise = noise })
  tables.x = { matrix = matrix, about = about, label = "x" }
  tables.trend = trend_like(who, columns, x, given.trend, "the new points") --[[@as any]]
  return assemble(who, tables, {})
end

--- Queries, with the trend's columns beside them.
---@param who string
---@param columns nearfield.KrigingColumns
---@param queries any
---@param trend any
---@return nearfield.Array
function observations.queries(who, columns, queries, trend)
  queries = type(queries) == "number" and { queries } or as_frame(queries)
  local matrix, about = points.like(queries, columns, who)
  local extra = trend_like(who, columns, queries, trend, "the queries")
  if not extra then return matrix end
  align(who, { x = { matrix = matrix, about = about, label = "the queries" }, trend = extra })
  return arrays.beside { matrix, extra.matrix }
end

return observations
