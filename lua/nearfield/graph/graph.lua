--- Graphs, and the operations that make one graph from others. Each remembers how it was made.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local columns = require "nearfield.graph.columns"
local errors = require "nearfield.errors"
local native = require "nearfield.native.graph"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local graphs = {}

---@class nearfield.Derivation
---@field step string the method that made the graph, or "aggregate"
---@field rule? string
---@field graph? nearfield.Graph what it was made from
---@field other? nearfield.Graph
---@field keep? nearfield.Array which links of `graph` were kept
---@field values? nearfield.Array the column of `graph` that decided
---@field measure? fun(): nearfield.Array computes that column, where it was not stored
---@field limit? number

---@class nearfield.Graph: nearfield.GraphColumns
---@field objects nearfield.Objects
---@field links nearfield.Lists
---@field link_count integer an edge that runs both ways is two links
---@field symmetric boolean whether each link has its reverse
---@field included? nearfield.Array the objects of a subgraph
---@field source nearfield.Derivation
---@field notes string[]
local Graph = collections.merged(columns.methods)

local metatable = { __name = "nearfield.graph" }

function metatable.__len(self)
  return #self.objects
end

function metatable.__index(self, key)
  if key ~= "symmetric" then return Graph[key] end
  self.symmetric = self:symmetrize().link_count == self.link_count
  return self.symmetric
end

function metatable.__tostring(self)
  local title = ("Graph of %s and %s"):format(summary.count(#self, self.objects.kind),
    self.symmetric and summary.count(self.link_count // 2, "edge") or summary.count(self.link_count, "directed link"))
  local steps, source = {}, self.source
  while source.graph do
    table.insert(steps, 1, source.step)
    source = source.graph.source
  end
  table.insert(steps, 1, source.rule)
  local facts, degrees = { { "made by", table.concat(steps, ", then ") } }, self:degrees()
  if #self > 0 then
    facts[2] = { "neighbours", ("%d to %d, %.3g on average"):format(degrees:min(), degrees:max(), degrees:mean()) }
  end
  return summary.text(title, facts, self.notes)
end

--- A graph around links from the engine.
---@param on nearfield.Objects
---@param links nearfield.Lists
---@param source nearfield.Derivation
---@param notes string[]
---@return nearfield.Graph
function graphs.new(on, links, source, notes)
  local count, symmetric = native.describe(links)
  return setmetatable({
    objects = on, links = links, link_count = count, symmetric = symmetric or nil, source = source, notes = notes,
  }, metatable)
end

---@param parent nearfield.Graph
---@param links nearfield.Lists
---@param source table
---@return nearfield.Graph
local function derived(parent, links, source)
  source.graph = parent
  local graph = graphs.new(parent.objects, links, source, parent.notes)
  graph.included = parent.included
  return graph
end

local GRAPH = options.schema("nf.graph", {
  { "directed", "boolean", default = false, help = "link each pair one way only, from its first object" },
})

--- Makes a graph from pairs of object numbers, one in each row. Repeats, and pairs of one object, are dropped.
---@param source nearfield.Objects|nearfield.Points
---@param pairs nearfield.Values
---@param given? { directed?: boolean }
---@return nearfield.Graph
function graphs.graph(source, pairs, given)
  local who, settings = GRAPH.who, GRAPH:check(given)
  local on, listed = objects.from(source, who), checks.array(who, pairs, "the pairs")
  if #listed > 0 and (select(2, listed:shape()) ~= 2 or listed:type() == "boolean") then
    errors.raise(who, "the pairs must have two columns of numbers, such as { { 1, 2 }, { 2, 3 } }")
  end
  local ends = checks.indices(who, listed, #on, "object")
  local links = native.from_pairs(#on, ends:slice(1, -1, 2), ends:slice(2, -1, 2))
  return graphs.new(on, settings.directed and links or native.symmetrize(links),
    { step = "aggregate", rule = "the given pairs" }, on.notes)
end

--- The objects that object `i` is linked to, in rising order.
---@param i integer
---@return nearfield.Array
function Graph:neighbors(i)
  return native.row(self.links, checks.index("graph:neighbors", i, #self, "object"))
end

--- The place in the columns of the link from `i` to `j`, or nil if there is none.
---@param i integer
---@param j integer
---@return integer?
function Graph:link(i, j)
  local who = "graph:link"
  return native.find(self.links, checks.index(who, i, #self, "object"), checks.index(who, j, #self, "object"))
end

--- How many links leave each object.
---@return nearfield.Array
function Graph:degrees()
  return native.sizes(self.links)
end

--- Each linked pair once, whatever its direction: a row of the lower number and the higher.
---@return nearfield.Array
function Graph:edges()
  local both = self:symmetrize()
  local from, to = both:from(), both:to()
  local rising = from:lt(to):find()
  return arrays.beside { from:take(rising), to:take(rising) }
end

---@param graph nearfield.Graph
---@param source table with `keep`
---@return nearfield.Graph
local function kept(graph, source)
  return derived(graph, native.filter(graph.links, source.keep), source)
end

--- `graph:filter`, on behalf of another function.
---@param who string
---@param graph nearfield.Graph
---@param predicate any
---@return nearfield.Graph
function graphs.filter(who, graph, predicate)
  local keep = type(predicate) == "function" and native.apply(graph.links, predicate, true, who)
    or checks.mask(who, predicate, graph.link_count, "link"):copy()
  return kept(graph, { step = "filter", keep = keep })
end

--- Keeps the links where a mask is true, or for which `predicate(from, to, link)` is.
---@param predicate nearfield.Values|fun(from: integer, to: integer, link: integer): boolean?
---@return nearfield.Graph
function Graph:filter(predicate)
  return graphs.filter("graph:filter", self, predicate)
end

---@param graph nearfield.Graph
---@param step "above"|"below"
---@param column any
---@param limit any
---@return nearfield.Graph
local function limited(graph, step, column, limit)
  local who = "graph:" .. step
  local values = graph:column(column, who)
  options.argument(who, limit, { "the limit", "number" })
  local keep = step == "above" and values:gt(limit) or values:lt(limit)
  return kept(graph, { step = step, keep = keep, values = values, limit = limit })
end

--- Keeps the links whose value exceeds a limit. Unlike a mask, this lets `nf.why` quote the value.
---@param column nearfield.Column
---@param limit number
---@return nearfield.Graph
function Graph:above(column, limit)
  return limited(self, "above", column, limit)
end

--- Keeps the links whose value is less than a limit.
---@param column nearfield.Column
---@param limit number
---@return nearfield.Graph
function Graph:below(column, limit)
  return limited(self, "below", column, limit)
end

local ALONG = options.schema("graph:along", columns.ANGLES)

--- Keeps the links whose `alignment` with a vector feature exceeds a limit, without storing that column.
---@param feature nearfield.Feature
---@param limit number
---@param given? { at?: "both"|"from"|"to", units?: "auto"|"data"|"steps" }
---@return nearfield.Graph
function Graph:along(feature, limit, given)
  options.argument(ALONG.who, limit, { "the limit", "number" })
  local keep, note = columns.align(ALONG, self, feature, given, limit)
  local graph = kept(self, { step = "along", keep = keep, limit = limit,
    measure = function() return self:alignment(feature, given) end })
  graph.notes = note and collections.union(graph.notes, { note }) or graph.notes
  return graph
end

--- `graph:best_out` or `graph:best_in`, on behalf of another function.
---@param who string
---@param graph nearfield.Graph
---@param step "best_out"|"best_in"
---@param score any
---@return nearfield.Graph
function graphs.best(who, graph, step, score)
  local values = graph:column(score, who)
  local keep = native.choose(graph.links, graph.objects, values, step == "best_in", who)
  return kept(graph, { step = step, keep = keep, values = values })
end

--- Keeps the link of highest score out of each object. A tie goes to the step that is first in dictionary order.
---@param score nearfield.Column
---@return nearfield.Graph
function Graph:best_out(score)
  return graphs.best("graph:best_out", self, "best_out", score)
end

--- Keeps the link of highest score into each object.
---@param score nearfield.Column
---@return nearfield.Graph
function Graph:best_in(score)
  return graphs.best("graph:best_in", self, "best_in", score)
end

--- A column of a graph that this one was filtered from, cut down to the links that remain.
---@param column nearfield.Values
---@return nearfield.Array
function Graph:carry(column)
  local values, masks, graph = checks.array("graph:carry", column, "the column"), {}, self
  while graph.link_count ~= #values do
    if not graph.source.keep then
      errors.raise("graph:carry", "no graph that this one was filtered from has %s", summary.count(#values, "link"))
    end
    table.insert(masks, graph.source.keep)
    graph = graph.source.graph --[[@as nearfield.Graph]]
  end
  for i = #masks, 1, -1 do values = values:take(masks[i]) end
  return values
end

--- Turns each link round.
---@return nearfield.Graph
function Graph:reverse()
  if rawget(self, "symmetric") then return self end
  return derived(self, native.reverse(self.links), { step = "reverse" })
end

--- Adds the reverse of each link.
---@return nearfield.Graph
function Graph:symmetrize()
  if select(2, native.describe(self.links)) then return self end
  return derived(self, native.symmetrize(self.links), { step = "symmetrize" })
end

--- Keeps the links that have their reverse.
---@return nearfield.Graph
function Graph:mutual()
  return derived(self, native.symmetrize(self.links, true), { step = "mutual" })
end

---@param a nearfield.Graph
---@param b any
---@param step "union"|"intersection"|"without"
---@return nearfield.Graph
local function combined(a, b, step)
  local who = "graph:" .. step
  options.argument(who, b, { "the other graph", "graph" })
  if a.objects.site ~= b.objects.site and not a.objects.points:equals(b.objects.points) then
    errors.raise(who, "the graphs must be on the same objects")
  end
  local graph = derived(a, native.combine(a.links, b.links, step), { step = step, other = b })
  if step == "union" then
    graph.included = a.included and b.included and a.included | b.included
  elseif step == "intersection" and b.included then
    graph.included = a.included and a.included & b.included or b.included
  end
  return graph
end

--- The links that are in either graph.
---@param other nearfield.Graph
---@return nearfield.Graph
function Graph:union(other)
  return combined(self, other, "union")
end

--- The links that are in both graphs.
---@param other nearfield.Graph
---@return nearfield.Graph
function Graph:intersection(other)
  return combined(self, other, "intersection")
end

--- The links that are not in the other graph.
---@param other nearfield.Graph
---@return nearfield.Graph
function Graph:without(other)
  return combined(self, other, "without")
end

--- The links among the objects where a mask or `predicate(i)` is true. Objects keep their numbers, and the others
--- will be in no class.
---@param predicate nearfield.Values|fun(i: integer): boolean?
---@return nearfield.Graph
function Graph:subgraph(predicate)
  local included = checks.chosen("graph:subgraph", predicate, #self, "object")
  local graph = derived(self, native.induce(self.links, included), { step = "subgraph" })
  graph.included = self.included and self.included & included or included:copy()
  return graph
end

--- The graph from `nf.aggregate` or `nf.graph` that this one comes from.
---@return nearfield.Graph
function Graph:root()
  local parent = self.source.graph
  if parent then return parent:root() end
  return self
end

local SEARCH_OPTIONS = {
  { "cost", "number|array|list|function", min = 0, help = "of each link; 1 counts hops (default: its length)" },
  { "limit", "number", min = 0, help = "the greatest cost to go to" },
}
local SEARCH, PATH = options.schema("graph:search", SEARCH_OPTIONS), options.schema("graph:path", SEARCH_OPTIONS)

---@param schema nearfield.Schema
---@param graph nearfield.Graph
---@param starts any
---@param given table?
---@return nearfield.Array
---@return nearfield.Array
local function search(schema, graph, starts, given)
  local who, settings = schema.who, schema:check(given)
  local cost = settings.cost or graph:length()
  cost = type(cost) == "number" and arrays.full(cost + 0.0, graph.link_count) or graph:column(cost, who)
  if not cost:ge(0):all() then errors.raise(who, "a cost cannot be negative or NaN") end
  return native.search(graph.links, checks.indices(who, starts, #graph, "object"), cost, settings.limit or math.huge)
end

--- The least cost of reaching each object from any of the starts, along the links.
---@param starts integer|nearfield.Values
---@param given? { cost?: number|nearfield.Column, limit?: number }
---@return nearfield.Array cost infinite where it is not reached
---@return nearfield.Array previous the object before each on its way, or 0
function Graph:search(starts, given)
  return search(SEARCH, self, starts, given)
end

--- The objects on the cheapest way from one to another and its cost, or nil if there is no way.
---@param from integer
---@param to integer
---@param given? { cost?: number|nearfield.Column, limit?: number }
---@return nearfield.Array? path
---@return number? cost
function Graph:path(from, to, given)
  from, to = checks.index(PATH.who, from, #self, "object"), checks.index(PATH.who, to, #self, "object")
  local cost, previous = search(PATH, self, from, given)
  if cost[to] == math.huge then return nil end
  local back = { to }
  while back[#back] ~= from do back[#back + 1] = previous[back[#back]] end
  return arrays.array(back, { type = "integer" }):take(arrays.sequence(#back, 1, -1)), cost[to]
end

--- A frame with a row for each link: its ends and its length.
---@return nearfield.Frame
function Graph:frame()
  return require("nearfield.graph.export").graph(self)
end

--- A layer that shows the links, as arrows unless the graph is symmetric.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? table
---@return nearfield.Layer
function Graph:plot(path, given)
  return require("nearfield.plot.figure").plot(require("nearfield.graph.pictures").graph, self, path, given)
end

require("nearfield.methods").guard("graph", Graph)

return graphs
