--- `nf.pockets` and `nf.landscape`: a default graph, and the classes of `nf.by.persistence` as a list.
local classes = require "nearfield.graph.classes"
local errors = require "nearfield.errors"
local objects = require "nearfield.graph.objects"
local operators = require "nearfield.graph.near"
local options = require "nearfield.options"
local persistence = require "nearfield.geometry.persistence"
local proximity = require "nearfield.geometry.near"
local rules = require "nearfield.graph.rules"
local sampling = require "nearfield.geometry.sampling"
local summary = require "nearfield.summary"

local aggregate, near = operators.aggregate, operators.near

local pockets = {}

-- Past this many links, a grid in four dimensions or more does without its diagonals.
local MOST_LINKS = 3e7
-- At most, besides two for each dimension: enough that a point on a slope nearly always has a lower one.
local MORE_NEIGHBORS = 10
-- Runs repeated at one place must not use up the neighbours.
local MOST_REPEATS = 20
local MOST_FOR_RELATIVE = 6

---@class nearfield.Pocket
---@field at number[]
---@field value number
---@field persistence number infinite for the deepest
---@field index integer the row of its bottom
---@field size integer the points in its basin

---@class nearfield.Pockets
---@field [integer] nearfield.Pocket deepest first
---@field labels nearfield.Array the pocket that each row drains to
---@field basins nearfield.Classes
---@field peaks boolean whether they are maxima
---@field notes string[]
local Pockets = { __name = "nearfield.pockets" }
Pockets.__index = Pockets

function Pockets:__tostring()
  local rows = { { "", "at", "value", "persistence", "size" } }
  for _, i in ipairs(summary.ends(#self, 10)) do
    local pocket, at = self[i], {}
    for j, x in ipairs(pocket and pocket.at or at) do at[j] = summary.value(x) end
    rows[#rows + 1] = pocket and { i, table.concat(at, ", "), pocket.value, pocket.persistence, pocket.size } or { "…" }
  end
  return summary.text(self.peaks and summary.count(#self, "peak") .. ", highest first"
    or summary.count(#self, "pocket") .. ", deepest first", rows, self.notes)
end

--- The bottoms as objects of the next level, with the features `value`, `persistence` and `size`.
---@return nearfield.Objects
function Pockets:objects()
  local basins = self.basins
  return require("nearfield.graph.redescribe").redescribe(basins, rules.shape { name = "bottom", kind = "group",
    describe = function() return { points = basins.objects.points:take(basins.features.bottom) } end })
end

--- A frame with a row for each pocket.
---@return nearfield.Frame
function Pockets:frame()
  return self:objects():frame()
end

---@param found nearfield.Pockets
---@param given? table
---@return nearfield.Layer
local function draw(found, given)
  return found:objects():plot(given or { color = "red", size = 7 })
end

--- A layer that marks the bottoms.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? table as for `objects:plot`
---@return nearfield.Layer
function Pockets:plot(path, given)
  return require("nearfield.plot.figure").plot(draw, self, path, given)
end

local ON_GRID = rules.near("the neighbours on a grid, for pockets", function(on)
  local is_huge = on.dimension > 3 and 2 * on.dimension ^ 2 * #on > MOST_LINKS
  local grid = sampling.of("nf.pockets", on) --[[@as nearfield.Grid]]
  return require("nearfield.native.graph").radius(grid, is_huge and 1 or math.sqrt(2), grid.lines)
end)

--- Near neighbours, and links across the gaps, so that separate clusters of points are not separate pockets.
local SCATTERED = rules.near("the neighbours of scattered points, for pockets", function(on)
  local sampled = sampling.of("nf.pockets", on)
  local scaled = objects.new { points = sampled.points, metric = sampled.metric, periods = sampled.periods,
    kind = "point", features = {}, notes = {} }
  local is_cheap = on.dimension <= MOST_FOR_RELATIVE and not on.periods
  local graph = aggregate(scaled, is_cheap and proximity.relative() or proximity.spanning())
  local repeats = math.min(#on / #select(2, on.points:groups()), MOST_REPEATS)
  local places = math.min(4 * on.dimension, 2 * on.dimension + MORE_NEIGHBORS)
  local k = math.min(math.floor(places * repeats), #on // 4 + 2, #on - 1)
  if on.dimension == 1 or k == 0 then return graph.links end
  return graph:union(aggregate(scaled, near.k(k, { mode = "symmetric" }))).links
end)

---@param who string
---@param on nearfield.Objects
---@return nearfield.Graph
local function default_graph(who, on)
  return aggregate(on, sampling.grid(who, on) and ON_GRID or SCATTERED)
end

---@param who string
---@param source any
---@param graph nearfield.Graph
---@param values nearfield.Array
---@param settings table
---@return nearfield.Pockets
local function find(who, source, graph, values, settings)
  local on, found = graph.objects, persistence.classify(who, graph, values, settings)
  found.graph = graph
  local basins, features = classes.new(on, found, "persistence"), found.features --[[@as table]]
  local self = { basins = basins, notes = basins.notes, labels = sampling.by_row(source, on, found.labels, 0),
    peaks = settings.peaks }
  local rows = self.labels ~= found.labels and on.rows:take(features.bottom) or features.bottom
  local sizes = basins:sizes()
  for i, at in ipairs(on.points:take(features.bottom):totable()) do
    self[i] = { at = at, value = features.value[i], persistence = features.persistence[i],
      index = rows[i], size = sizes[i] }
  end
  local pieces = features.persistence:eq(math.huge):sum()
  if pieces > 1 then table.insert(self.notes, ("the points lie in %d pieces, each with a pocket"):format(pieces)) end
  return setmetatable(self, Pockets)
end

local POCKETS = options.schema("nf.pockets", persistence.OPTIONS, sampling.OPTIONS)

--- The minima of a field that are deep enough to count, deepest first, with their basins; or else its peaks.
---@param source nearfield.Points|nearfield.Objects|nearfield.Graph a graph says which points are neighbours
---@param values nearfield.Values|string one for each point, or the name of a feature or a column
---@param given? table
---@return nearfield.Pockets
function pockets.pockets(source, values, given)
  local who, settings = POCKETS.who, POCKETS:check(given)
  local graph = options.class_of(source) == "graph" and (source --[[@as nearfield.Graph]]):symmetrize()
  local on, heights = sampling.read(who, graph and graph.objects or source, values, settings)
  return find(who, source, graph or default_graph(who, on), heights, settings)
end

--- Fixed points with their graph, on which many sets of values can be searched.
---@class nearfield.Landscape
---@field graph nearfield.Graph
local Landscape = { __name = "nearfield.landscape" }
Landscape.__index = Landscape

function Landscape:__tostring()
  return ("a landscape of %s"):format(summary.count(#self.graph, "point"))
end

local SEARCH = options.schema("landscape:pockets", persistence.OPTIONS)

--- `nf.pockets` of one value for each point.
---@param values nearfield.Values|string
---@param given? table
---@return nearfield.Pockets
function Landscape:pockets(values, given)
  local graph = self.graph
  return find(SEARCH.who, graph, graph, sampling.values(SEARCH.who, graph.objects, values), SEARCH:check(given))
end

local LANDSCAPE = options.schema("nf.landscape", { sampling.OPTIONS[1], sampling.OPTIONS[3] })

--- Prepares fixed points for finding the pockets of many fields, such as draws from a posterior.
---@param source nearfield.Points|nearfield.Objects|nearfield.Graph
---@param given? { columns?: any, period?: nearfield.Period }
---@return nearfield.Landscape
function pockets.landscape(source, given)
  local who, settings, class = LANDSCAPE.who, LANDSCAPE:check(given), options.class_of(source)
  local is_read = class == "graph" or class == "objects"
  if is_read then sampling.check_unused(who, settings) end
  ---@type any
  local on = is_read and source or objects.read(who, source, {}, settings)
  if #on == 0 then errors.raise(who, "there are no points") end
  return setmetatable({ graph = class == "graph" and on:symmetrize() or default_graph(who, on) }, Landscape)
end

require("nearfield.methods").guard("landscape", Landscape)
require("nearfield.methods").guard("pockets", Pockets)

return pockets
