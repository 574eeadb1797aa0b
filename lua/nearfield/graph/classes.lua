--- Equivalence classes of objects.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local classes = {}

---@class nearfield.Classes
---@field labels nearfield.Array the class of each object, or 0 for none
---@field count integer
---@field objects nearfield.Objects
---@field graph? nearfield.Graph the links that joined them
---@field method string how they were found
---@field lists nearfield.Lists the members of each
---@field features table<string, nearfield.Array> with a row for each class
---@field notes string[]
local Classes = {}

local metatable = { __name = "nearfield.classes" }

function metatable.__len(self)
  return self.count
end

function metatable.__index(self, key)
  if math.type(key) == "integer" then return key >= 1 and key <= #self and self:members(key) or nil end
  if key ~= "lists" then return Classes[key] end
  self.lists = native.from_labels(self.labels, self.count)
  return self.lists
end

function metatable.__tostring(self)
  local sizes, facts = self:sizes(), { { "found by", self.method } }
  local left_out = #self.objects - sizes:sum()
  if #self > 0 then facts[2] = { "sizes", ("%d to %d, median %g"):format(sizes:min(), sizes:max(), sizes:median()) } end
  if left_out > 0 then table.insert(facts, { "in no class", left_out }) end
  return summary.text(("%s of %s"):format(summary.count(#self, "class", "classes"),
    summary.count(#self.objects, self.objects.kind)), facts, self.notes)
end

--- Classes from what a classifier found.
---@param on nearfield.Objects
---@param found nearfield.Classification
---@param method string
---@return nearfield.Classes
function classes.new(on, found, method)
  return setmetatable({
    objects = on, labels = found.labels, count = found.count, graph = found.graph, features = found.features or {},
    method = method, notes = collections.union((found.graph or on).notes, found.notes),
  }, metatable)
end

--- How many classes there are, if the labels already number them without gaps. That spares a search for them.
---@param labels nearfield.Array
---@return integer?
local function gapless_count(labels)
  if #labels == 0 or labels:type() ~= "integer" then return nil end
  local count = labels:max()
  return labels:min() >= 0 and count <= #labels and labels:reduce(labels, "count", count):all() and count or nil
end

--- Makes classes from a whole number for each object, with 0 for no class. Gaps in the numbers are closed up.
---@param source nearfield.Objects|nearfield.Graph|nearfield.Points
---@param labels nearfield.Values
---@return nearfield.Classes
function classes.classes(source, labels)
  local who, graph = "nf.classes", options.class_of(source) == "graph" and source or nil
  ---@cast graph nearfield.Graph?
  local on = objects.from(graph and graph.objects or source, who)
  local given = checks.vector(who, labels, #on, "the labels", "object")
  local count = gapless_count(given)
  if count then return classes.new(on, { labels = given:copy(), count = count, graph = graph }, "the given labels") end
  local groups, firsts = given:groups()
  local distinct = given:take(firsts):astype("number")
  if not (distinct:ge(0) & distinct:eq(distinct:floor()) & distinct:isfinite()):all() then
    errors.raise(who, "the labels must be whole numbers, from 0 up")
  end
  local used = distinct:take(distinct:gt(0)):unique()
  local is_renumbered = #used > 0 and used[#used] ~= #used
  return classes.new(on, {
    labels = distinct:locate(used):take(groups), count = #used, graph = graph,
    notes = { is_renumbered and "closed up the gaps in the labels" or nil },
  }, "the given labels")
end

--- The objects in a class, in rising order, also written `classes[c]`.
---@param c integer
---@return nearfield.Array
function Classes:members(c)
  return native.row(self.lists, checks.index("classes:members", c, #self, "class"))
end

--- The number of objects in each class.
---@return nearfield.Array
function Classes:sizes()
  return self.labels:reduce(self.labels, "count", self.count)
end

--- The classes where a mask or `predicate(c)` is true, numbered again from 1.
---@param predicate nearfield.Values|fun(c: integer): boolean?
---@return nearfield.Classes
function Classes:subset(predicate)
  local kept = checks.chosen("classes:subset", predicate, #self, "class"):find()
  local renumbered, features = arrays.zeros(#self + 1):astype("integer"), {}
  renumbered:put(kept + 1, arrays.sequence(#kept))
  for name, feature in pairs(self.features) do features[name] = feature:take(kept) end
  return classes.new(self.objects, {
    labels = renumbered:take(self.labels + 1), count = #kept, graph = self.graph, features = features,
    notes = self.notes,
  }, self.method)
end

--- The objects' positions, moved by whole periods so that each class lies in one piece.
---@return nearfield.Array
function Classes:unwrapped()
  local on = self.objects
  return on.periods and native.unwrap(self.lists, on, on:origin()) or on.points
end

--- A frame with a row for each object: its position, its features and its class.
---@return nearfield.Frame
function Classes:frame()
  return require("nearfield.graph.export").classes(self)
end

--- A layer that shows the objects, coloured by class.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? table
---@return nearfield.Layer
function Classes:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.graph.pictures").classes, self, path, given)
end

require("nearfield.methods").guard("classes", Classes)

return classes
