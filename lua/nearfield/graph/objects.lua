--- Objects: positions with features. Every level of a hierarchy is a set of them.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local space = require "nearfield.neighbors.space"
local summary = require "nearfield.summary"

local objects = {}

--- What depends on the positions alone. Objects that differ only in their features share it.
---@class nearfield.Site
---@field grid? nearfield.Grid|false
---@field spacing? number
---@field origin? nearfield.Array
---@field graphs table<string, table> by rule, weakly held
---@field latest? table keeps the last of those alive

---@class nearfield.Grid
---@field points nearfield.Array each object's cell, from 0
---@field periods? nearfield.Array in steps
---@field metric "euclidean"
---@field lines nearfield.Array on each axis
---@field axes nearfield.GridAxis[]

---@class nearfield.Outlines
---@field points nearfield.Array the vertices of all paths; a closed path does not repeat its first
---@field sizes nearfield.Array of each path
---@field owners nearfield.Array the object of each path
---@field closed nearfield.Array
---@field holes? nearfield.Array whether each path is a hole in the last one that is not

---@class nearfield.Objects
---@field points nearfield.Array
---@field dimension integer
---@field names? string[] of the axes
---@field metric nearfield.Metric
---@field periods? nearfield.Array
---@field features table<string, nearfield.Array>
---@field kind "point"|"group"|"curve"|"region"
---@field notes string[]
---@field rows? nearfield.Array the input rows that remain, if some were dropped
---@field classes? nearfield.Classes what they redescribe
---@field labels? nearfield.Array the object that each part belongs to
---@field methods? table<string, function> those of their shape
---@field trace? fun(): nearfield.Outlines
---@field site nearfield.Site
---@field [string] any
local Objects = {}

local metatable = { __name = "nearfield.objects" }

function metatable.__len(self)
  return #self.points
end

function metatable.__index(self, key)
  if math.type(key) == "integer" then return key >= 1 and key <= #self and self:get(key) or nil end
  local methods = rawget(self, "methods")
  return methods and methods[key] or Objects[key]
end

function metatable.__tostring(self)
  local facts, names = {}, collections.keys(self.features)
  local grid = self.kind == "point" and self:grid()
  if grid then
    local lines, cells = {}, 1.0
    for j, axis in ipairs(grid.axes) do lines[j], cells = axis.lines, cells * axis.lines end
    facts[1] = { "grid", table.concat(lines, "×") .. (cells > #self and ", with holes" or "") }
  end
  if self.classes then
    table.insert(facts, { "made from", summary.count(#self.classes.objects, self.classes.objects.kind) })
  end
  if self.periods then table.insert(facts, { "periods", table.concat(self.periods:totable(), ", ") }) end
  if names[1] then table.insert(facts, { "features", table.concat(names, ", ") }) end
  return summary.text(("%s in %d-D"):format(summary.count(#self, self.kind), self.dimension), facts, self.notes)
end

--- Objects from fields that are already checked.
---@param fields table
---@return nearfield.Objects
function objects.new(fields)
  fields.dimension = select(2, fields.points:shape())
  fields.site = fields.site or { graphs = setmetatable({}, { __mode = "v" }) }
  return setmetatable(fields, metatable)
end

--- The same objects with more features, unchecked.
---@param original nearfield.Objects
---@param features table<string, nearfield.Array>
---@return nearfield.Objects
function objects.extended(original, features)
  return objects.new(collections.merged(original, { features = collections.merged(original.features, features) }))
end

--- A feature as an array of its own, with a row for each object.
---@param who string
---@param name any
---@param value any
---@param count integer
---@param settings? { missing: string? }
---@return nearfield.Array
local function read_feature(who, name, value, count, settings)
  local label = ('the feature "%s"'):format(options.argument(who, name, { "a feature's name", "string" }))
  if settings and options.schemas["nf.field"].by_name[name] then label = label .. " (options come third)" end
  local feature = checks.array(who, value, label)
  if #feature ~= count then
    errors.raise(who, "%s must have %s, one for each object, not %d", label, summary.count(count, "row"), #feature)
  end
  if not (settings and settings.missing == "drop") and feature:find_nonfinite() then
    points.from(value, who, settings and { missing = settings.missing }, label)
  end
  return select(2, feature:shape()) == 1 and feature:reshape() or feature:copy()
end

--- Replaces the features that name columns of a frame by those columns, and leaves the others as the positions.
---@param frame nearfield.Frame
---@param features table
---@param settings table
---@return nearfield.Frame
---@return table
local function split_frame(frame, features, settings)
  local frames, taken, used = require "nearfield.data.frame", {}, {}
  for name, value in pairs(features) do
    if type(value) == "string" or options.class_of(value) == nil and type(value) == "table"
      and type(value[1]) == "string" then
      local columns = frames.resolve(frame, "nf.field", value)
      taken[name] = frame:select(columns)
      table.move(columns, 1, #columns, #used + 1, used)
    end
  end
  return settings.columns and frame or frame:drop(collections.union(used)), collections.merged(features, taken)
end

--- Leaves out the objects with a feature that is not finite. On a grid they become holes.
---@param fields table
local function drop_incomplete(fields)
  local is_kept = arrays.full(true, #fields.points)
  for name, feature in pairs(fields.features) do
    if fields.rows then feature = feature:take(fields.rows) end
    fields.features[name] = feature
    is_kept = is_kept & (feature:is_matrix() and feature:isfinite():all("rows") or feature:isfinite())
  end
  local kept = is_kept:find()
  if #kept == #is_kept then return end
  fields.points, fields.rows = fields.points:take(kept), fields.rows and fields.rows:take(kept) or kept
  for name, feature in pairs(fields.features) do fields.features[name] = feature:take(kept) end
  table.insert(fields.notes,
    ("dropped %s with a NaN or an infinity in a feature"):format(summary.count(#is_kept - #kept, "row")))
end

--- The options that say what the positions are.
objects.OPTIONS = { points.COLUMNS, points.MISSING, space.METRIC, space.PERIOD }

local FIELD = options.schema("nf.field", objects.OPTIONS)

--- `nf.field`, for a function that has checked the options.
---@param who string
---@param source any
---@param features table
---@param settings table
---@return nearfield.Objects
function objects.read(who, source, features, settings)
  local class = options.class_of(options.argument(who, source, { "the points", "array|frame|table" }))
  if class == "frame" then source, features = split_frame(source, features, settings) end
  local matrix, about
  if class and #source == 0 or not class and next(source) == nil then
    local width = class and select(2, source:shape()) or 1
    matrix, about = arrays.zeros(0, math.max(width, 1)), { rows = 0, notes = {} }
  else
    matrix, about = points.from(source, who, settings)
  end
  local fields = space.resolve(who, settings, select(2, matrix:shape()), about.names) --[[@as table]]
  fields.points = rawequal(matrix, source) and matrix:copy() or matrix
  fields.kind, fields.names, fields.rows, fields.notes = "point", about.names, about.kept, about.notes
  fields.features = {}
  for name, value in pairs(features) do fields.features[name] = read_feature(who, name, value, about.rows, settings) end
  if settings.missing == "drop" then drop_incomplete(fields) end
  return objects.new(fields)
end

--- Makes objects from positions and their features: the lowest level of a hierarchy.
--- A feature has a row for each point, or names columns of a frame.
---@param source nearfield.Points
---@param features? table<string, nearfield.Points|string|string[]>|string[]|string
---@param given? { columns?: any, missing?: string, metric?: nearfield.Metric, period?: nearfield.Period }
---@return nearfield.Objects
function objects.field(source, features, given)
  features = options.argument(FIELD.who, features, { "the features", "table|string", default = {} })
  local named = {}
  for key, value in pairs(type(features) == "string" and { features } or features) do
    named[math.type(key) and type(value) == "string" and value or key] = value
  end
  return objects.read(FIELD.who, source, named, FIELD:check(given))
end

--- Objects themselves, or bare points as objects.
---@param value any
---@param who string
---@return nearfield.Objects
function objects.from(value, who)
  if getmetatable(value) == metatable then return value end
  options.argument(who, value, { "the first argument", "objects|array|frame|table" })
  return objects.read(who, value, {}, {})
end

--- The same objects with features added or replaced. Grids and graphs that were found for these serve those too.
---@param features table<string, nearfield.Points>
---@return nearfield.Objects
function Objects:with(features)
  local who, added = "objects:with", {}
  for name, value in pairs(options.argument(who, features, { "the features", "table" })) do
    added[name] = read_feature(who, name, value, #self)
  end
  return objects.extended(self, added)
end

--- A feature by name, or values with a row for each object.
---@param feature string|nearfield.Values
---@param who? string
---@return nearfield.Array
function Objects:feature(feature, who)
  who = who or "objects:feature"
  if type(feature) == "string" then
    return self.features[feature]
      or errors.raise(who, 'no feature "%s"; %s', feature, errors.suggest(feature, collections.keys(self.features)))
  end
  local values = arrays.from(options.argument(who, feature, { "the feature", "string|array|list|frame" }), who)
  if #values ~= #self then
    errors.raise(who, "the feature must have %s, one for each object, not %d", summary.count(#self, "row"), #values)
  end
  if select(2, values:shape()) == 0 then errors.raise(who, "the feature has no columns") end
  return values
end

--- One object as a table of its position `at` and its features, also written `objects[i]`.
---@param i integer
---@return table
function Objects:get(i)
  i = checks.index("objects:get", i, #self, "object")
  local object = { at = self.points[i]:totable() }
  for name, feature in pairs(self.features) do
    object[name] = feature:is_matrix() and feature[i]:totable() or feature[i]
  end
  return object
end

---@param self nearfield.Objects
---@return nearfield.Grid|false
local function find_grid(self)
  local cells, axes = native.find_grid(self)
  if not (cells and axes) then return false end
  local periods, lines, room, spanned = {}, {}, 1.0, 0
  for j, axis in ipairs(axes) do
    periods[j], lines[j] = axis.period, axis.lines
    room, spanned = room * axis.lines, spanned + (axis.lines > 1 and 1 or 0)
  end
  local grid = { points = cells, axes = axes, lines = arrays.array(lines), metric = "euclidean",
    periods = self.periods and arrays.array(periods) }
  -- Scattered points rounded to a few digits lie on lines too, but few of them have a point in the next cell.
  if 2 * #self >= room then return grid end
  return native.describe(native.radius(grid, 1, grid.lines)) >= 0.9 * spanned * #self and grid
end

--- The grid that the objects lie on, or nil. Rows may come in any order, and cells may be empty.
---@return nearfield.Grid?
function Objects:grid()
  if self.site.grid == nil then self.site.grid = find_grid(self) end
  return self.site.grid or nil
end

--- What stands for a grid step among scattered objects: the median distance to neighbour number 2 × dimension.
---@return number
function Objects:spacing()
  if not self.site.spacing then
    local distinct = self.points:take((select(2, self.points:groups())))
    local k = math.min(2 * self.dimension, #distinct - 1)
    self.site.spacing = k < 1 and 1 or select(2, require("nearfield").knn(distinct,
      { k = k, metric = self.metric, period = self.periods })):column(k):median()
  end
  return self.site.spacing
end

---@param self nearfield.Objects
---@return nearfield.Array
local function find_origin(self)
  if #self == 0 or not self.periods then return arrays.zeros(self.dimension) end
  local low, high, half = self.points:min("columns"), self.points:max("columns"), self.periods / 2
  return (low:ge(0) & high:le(self.periods)):choose(0, (low:ge(-half) & high:le(half)):choose(-half, low))
end

--- Where the data's period starts on each periodic axis: at 0, half a period before it, or the least coordinate.
---@return nearfield.Array
function Objects:origin()
  if self.classes then return self.classes.objects:origin() end
  self.site.origin = self.site.origin or find_origin(self)
  return self.site.origin
end

--- Positions moved by whole periods into the period that starts at the origin.
---@param positions nearfield.Array
---@return nearfield.Array
function Objects:wrapped(positions)
  if not self.periods then return positions end
  local turns = ((positions - self:origin()) / self.periods:gt(0):choose(self.periods, 1) + 1e-12):floor()
  return positions - turns * self.periods
end

--- The paths that draw curves and regions, or nil for objects without extent.
---@return nearfield.Outlines?
function Objects:outlines()
  return self.trace and self.trace()
end

--- A frame with a row for each object: its position, then its features.
---@return nearfield.Frame
function Objects:frame()
  return require("nearfield.graph.export").objects(self)
end

--- A layer that shows the objects, or with `arrows` one of their features.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? table
---@return nearfield.Layer
function Objects:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.graph.pictures").objects, self, path, given)
end

require("nearfield.methods").guard("objects", Objects)

return objects
