--- The columns of a graph: arrays with one value or one row for each link, ordered by its start and then its end.
local cells = require "nearfield.graph.cells"
local checks = require "nearfield.graph.checks"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

---@alias nearfield.Column nearfield.Values|fun(from: integer, to: integer, link: integer): number
---@alias nearfield.Feature string|nearfield.Values

---@class nearfield.GraphColumns
---@field objects nearfield.Objects
---@field links nearfield.Lists
---@field link_count integer
local Columns = {}

--- A number for each link, from an array, a list or `column(from, to, link)`.
---@param column nearfield.Column
---@param who? string
---@return nearfield.Array
function Columns:column(column, who)
  who = who or "graph:column"
  if type(column) == "function" then return native.apply(self.links, column, false, who) end
  return checks.vector(who, column, self.link_count, "the column", "link")
end

--- The object where each link starts, or a feature there.
---@param feature? nearfield.Feature
---@return nearfield.Array
function Columns:from(feature)
  local starts = native.owners(self.links)
  return feature ~= nil and self.objects:feature(feature, "graph:from"):take(starts) or starts
end

--- The object where each link ends, or a feature there.
---@param feature? nearfield.Feature
---@return nearfield.Array
function Columns:to(feature)
  local ends = native.items(self.links)
  return feature ~= nil and self.objects:feature(feature, "graph:to"):take(ends) or ends
end

---@param places nearfield.Objects|nearfield.Grid
---@return nearfield.LinkVector
local function step_in(places)
  return { values = places.points, periods = places.periods, from = -1, to = 1 }
end

--- The vector along each link, the short way round on a periodic axis.
---@return nearfield.Array
function Columns:displacement()
  return native.measure(self.links, "components", step_in(self.objects))
end

--- The unit vector along each link, or zeros between objects at one place.
---@return nearfield.Array
function Columns:direction()
  return native.measure(self.links, "direction", step_in(self.objects))
end

--- The length of each link, in the objects' metric.
---@return nearfield.Array
function Columns:length()
  local metric = self.objects.metric
  if metric == "euclidean" or self.link_count == 0 then
    return native.measure(self.links, "length", step_in(self.objects))
  end
  local sides = self:displacement():abs()
  return metric == "manhattan" and sides:sum("rows") or sides:max("rows")
end

--- The length of each link in grid steps, or among scattered objects in units of their spacing.
---@return nearfield.Array
function Columns:steps()
  local grid = self.objects:grid()
  return grid and native.measure(self.links, "length", step_in(grid)) or self:length() / self.objects:spacing()
end

--- A feature at the end of each link, minus the same at its start.
---@param feature nearfield.Feature
---@return nearfield.Array
function Columns:difference(feature)
  local values = self.objects:feature(feature, "graph:difference")
  if not values:is_matrix() then return self:to(values) - self:from(values) end
  return native.measure(self.links, "components", { values = values, from = -1, to = 1 })
end

---@param who string
---@param values nearfield.Array
---@param width integer
local function check_width(who, values, width)
  local columns = select(2, values:shape())
  if columns ~= width then
    errors.raise(who, "the vectors must have %s, not %d", summary.count(width, "component"), columns)
  end
end

--- The cosine between a vector feature at the start of each link and the same, or another, at its end.
--- It is 0 where either is zero.
---@param at_start nearfield.Feature
---@param at_end? nearfield.Feature
---@return nearfield.Array
function Columns:cosine(at_start, at_end)
  local who = "graph:cosine"
  local a, b = self.objects:feature(at_start, who), self.objects:feature(at_end or at_start, who)
  check_width(who, b, select(2, a:shape()))
  return native.measure(self.links, "cosine", { values = a, from = 1, to = 0 }, { values = b, from = 0, to = 1 })
end

local ANGLES = {
  { "at", "string", default = "both", choices = { "both", "from", "to" },
    help = "the end whose vector counts; both are added" },
  { "units", "string", default = "auto", choices = { "auto", "data", "steps" },
    help = "of the angles on a grid; auto takes steps if its cells are long" },
}
local ALIGNMENT = options.schema("graph:alignment", ANGLES)

--- `graph:alignment` for another function, or with a limit the mask of the links that exceed it.
---@param schema nearfield.Schema
---@param graph nearfield.GraphColumns
---@param feature any
---@param given table?
---@param limit? number
---@return nearfield.Array
---@return string? note
local function align(schema, graph, feature, given, limit)
  local settings, on = schema:check(given), graph.objects
  local at, values = settings.at, on:feature(feature, schema.who)
  check_width(schema.who, values, on.dimension)
  local grid = (settings.units == "steps" or settings.units == "auto" and cells.are_long(on)) and on:grid()
  if grid then values = cells.in_steps(on, values) end
  return native.measure(graph.links, "cosine",
    { values = values, from = at == "to" and 0 or 1, to = at == "from" and 0 or 1 }, step_in(grid or on), limit),
    grid and settings.units == "auto" and "the cells are long, so angles were measured in grid steps" or nil
end

--- The cosine between each link and a vector feature, summed over its two ends. It is 0 where either is zero.
---@param feature nearfield.Feature
---@param given? { at?: "both"|"from"|"to", units?: "auto"|"data"|"steps" }
---@return nearfield.Array
function Columns:alignment(feature, given)
  return (align(ALIGNMENT, self, feature, given))
end

local NEARBY = options.schema("graph:nearby", {
  { "depth", "integer", default = 1, min = 1, max = 1000, help = "how many links away from either end to look" },
})
local STATISTIC = { "the statistic", "string", default = "mean", choices = { "mean", "std", "median", "min", "max" } }

--- For each link, a statistic of a column over the links around it, leaving out itself and its reverse.
---@param column nearfield.Column
---@param statistic? "mean"|"std"|"median"|"min"|"max"
---@param given? { depth?: integer }
---@return nearfield.Array
function Columns:nearby(column, statistic, given)
  local who = NEARBY.who
  return native.nearby(self.links, self:column(column, who), options.argument(who, statistic, STATISTIC),
    NEARBY:check(given).depth)
end

return { methods = Columns, align = align, ANGLES = ANGLES }
