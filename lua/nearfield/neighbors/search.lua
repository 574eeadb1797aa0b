--- Exact searches for the k nearest points and for those within a radius.
local Neighborhoods = require "nearfield.neighbors.neighborhoods"
local native = require "nearfield.native.neighbors"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local space = require "nearfield.neighbors.space"
local summary = require "nearfield.summary"

local search = {}

local QUERIES = { "queries", "array|frame|table",
  help = "the points to search from (default: each point, without itself)" }
local NEAREST = { { "k", "integer", default = 5, min = 1, help = "how many neighbours to find" }, QUERIES }
local WITHIN = { { "radius", "number", required = true, min = 0, help = "the greatest distance" }, QUERIES }

local INDEX = options.schema("nf.index", space.OPTIONS, points.OPTIONS)
local KNN = options.schema("nf.knn", NEAREST, space.OPTIONS, points.OPTIONS)
local RADIUS = options.schema("nf.radius", WITHIN, space.OPTIONS, points.OPTIONS)
local INDEX_KNN = options.schema("index:knn", NEAREST)
local INDEX_RADIUS = options.schema("index:radius", WITHIN)

---@class nearfield.Index
---@field tree nearfield.native.neighbors.Tree
---@field about nearfield.PointsAbout
---@field points nearfield.Array which a study reads to tell one index from another
---@field settings table the checked options
---@field notes string[]
---@operator len: integer
local Index = { __name = "nearfield.index" }
Index.__index = Index

---@param who string
---@param given nearfield.Points
---@param settings table
---@return nearfield.Index
local function build(who, given, settings)
  local matrix, about = points.from(given, who, settings)
  local tree = native.build(who, matrix, space.resolve(who, settings, about.dimension, about.names))
  return setmetatable({ tree = tree, points = matrix, about = about, settings = settings, notes = about.notes }, Index)
end

---@param who string
---@param index nearfield.Index
---@param given nearfield.Points?
---@return nearfield.Array? queries
---@return nearfield.PointsAbout about of the queries, or else of the index's points
---@return string[] notes of both
local function read_queries(who, index, given)
  local notes = table.move(index.notes, 1, #index.notes, 1, {})
  if given == nil then return nil, index.about, notes end
  local queries, about = points.like(given, index.about, who, index.settings)
  return queries, about, table.move(about.notes, 1, #about.notes, #notes + 1, notes)
end

--- Rows found among the kept points, as rows of the user's input.
---@param index nearfield.Index
---@param rows nearfield.Array
---@return nearfield.Array
local function original_rows(index, rows)
  return index.about.kept and index.about.kept[rows] or rows
end

---@param who string
---@param index nearfield.Index
---@param settings table
---@return nearfield.Array index, nearfield.Array distance, string[] notes
local function find_nearest(who, index, settings)
  local queries, about, notes = read_queries(who, index, settings.queries)
  local rows, distance = native.knn(who, index.tree, settings.k, queries)
  rows = original_rows(index, rows)
  return points.with_dropped(rows, about, 0), points.with_dropped(distance, about, 0 / 0), notes
end

---@param who string
---@param index nearfield.Index
---@param settings table
---@return nearfield.Neighborhoods
local function find_within(who, index, settings)
  local queries, about, notes = read_queries(who, index, settings.queries)
  local rows, distance, counts = native.radius(who, index.tree, settings.radius, queries)
  return setmetatable({
    radius = settings.radius, index = original_rows(index, rows), distance = distance,
    counts = points.with_dropped(counts, about, 0), notes = notes,
  }, Neighborhoods)
end

--- Finds the k nearest points of the index, as `nf.knn` does.
---@param given? { k: integer?, queries: nearfield.Points? }
---@return nearfield.Array index, nearfield.Array distance, string[] notes
function Index:knn(given)
  return find_nearest(INDEX_KNN.who, self, INDEX_KNN:check(given))
end

--- Finds the points of the index within a radius, as `nf.radius` does.
---@param given { radius: number, queries: nearfield.Points? }
---@return nearfield.Neighborhoods
function Index:radius(given)
  return find_within(INDEX_RADIUS.who, self, INDEX_RADIUS:check(given))
end

--- Frees the index's memory now, as leaving the scope of a `<close>` variable does.
function Index:close()
  self.tree:close()
end

Index.__close = Index.close

---@return integer
function Index:__len()
  return self.about.kept and #self.about.kept or self.about.rows
end

---@return string
function Index:__tostring()
  local names = self.about.names
  return summary.text("Index of " .. summary.count(#self, "point"), {
    { "columns", names and table.concat(names, ", ") or self.about.dimension },
    { "metric", self.settings.metric .. (self.settings.period and ", periodic" or "") },
  }, self.notes)
end

--- Builds an index of points, to search many times.
---@param given nearfield.Points
---@param settings? table
---@return nearfield.Index
function search.index(given, settings)
  return build(INDEX.who, given, INDEX:check(settings))
end

--- Finds the k nearest neighbours of each point, or of each of `queries`.
--- Both matrices have a row for each query, nearest first. Ties go to the lowest row.
---@param given nearfield.Points
---@param settings? table
---@return nearfield.Array index, nearfield.Array distance, string[] notes
function search.knn(given, settings)
  settings = KNN:check(settings)
  local index <close> = build(KNN.who, given, settings)
  return find_nearest(KNN.who, index, settings)
end

--- Finds all the neighbours within a radius of each point, or of each of `queries`.
---@param given nearfield.Points
---@param settings table
---@return nearfield.Neighborhoods
function search.radius(given, settings)
  settings = RADIUS:check(settings)
  local index <close> = build(RADIUS.who, given, settings)
  return find_within(RADIUS.who, index, settings)
end

require("nearfield.methods").guard("index", Index)

return search
