---@meta nearfield.native.graph

--- Lists of object numbers in the engine: a graph's links, the members of classes or the vertices of curves.
---@class nearfield.Lists

---@alias nearfield.Places nearfield.Objects|nearfield.Grid

--- On each link, `from` times the row at its start plus `to` times the row at its end.
---@class nearfield.LinkVector
---@field values nearfield.Array
---@field from number
---@field to number
---@field periods? nearfield.Array

---@class nearfield.GridAxis
---@field lines integer empty ones included
---@field origin number
---@field step number the mean, on a stretched axis
---@field period number in steps, or 0
---@field even boolean false for a stretched axis

---@alias nearfield.graph.Measure "components"|"direction"|"length"|"cosine"
---@alias nearfield.graph.Operation "union"|"intersection"|"without"

--- src/graph describes each of these. Here rows, items and links count from 1.
---@class nearfield.native.graph
---@field describe fun(lists: nearfield.Lists): integer, boolean the items in all, and whether known to be symmetric
---@field sizes fun(lists: nearfield.Lists): nearfield.Array
---@field longest fun(lists: nearfield.Lists): integer
---@field row fun(lists: nearfield.Lists, row: integer): nearfield.Array
---@field rows fun(lists: nearfield.Lists, rows: nearfield.Array): nearfield.Array end to end
---@field ends fun(lists: nearfield.Lists): nearfield.Array, nearfield.Array each row's first and last item, or 0
---@field items fun(lists: nearfield.Lists): nearfield.Array
---@field owners fun(lists: nearfield.Lists): nearfield.Array the row of each item
---@field find fun(lists: nearfield.Lists, row: integer, item: integer): integer?
---@field from_labels fun(labels: nearfield.Array, count: integer): nearfield.Lists
---@field from_pairs fun(count: integer, from: nearfield.Array, to: nearfield.Array): nearfield.Lists
---@field radius fun(places: nearfield.Places, radius: number, lines?: nearfield.Array): nearfield.Lists
---@field nearest fun(places: nearfield.Places, k: integer): nearfield.Lists
---@field filter fun(graph: nearfield.Lists, keep: nearfield.Array): nearfield.Lists
---@field induce fun(graph: nearfield.Lists, included: nearfield.Array): nearfield.Lists
---@field reverse fun(graph: nearfield.Lists): nearfield.Lists
---@field combine fun(a: nearfield.Lists, b: nearfield.Lists, operation: nearfield.graph.Operation): nearfield.Lists
---@field symmetrize fun(graph: nearfield.Lists, mutual?: boolean): nearfield.Lists
---@field contract fun(graph: nearfield.Lists, labels: nearfield.Array, count: integer): nearfield.Lists
---@field find_grid fun(places: nearfield.Places): nearfield.Array?, nearfield.GridAxis[]? cells and axes
local native = {}

---@param graph nearfield.Lists
---@param kind nearfield.graph.Measure
---@param a nearfield.LinkVector
---@param b? nearfield.LinkVector for a cosine
---@param limit? number for a mask of the lengths or cosines above it
---@return nearfield.Array
function native.measure(graph, kind, a, b, limit) end

--- The column of `call(from, to, link)`.
---@param graph nearfield.Lists
---@param call function
---@param is_mask boolean
---@param who string
---@return nearfield.Array
function native.apply(graph, call, is_mask, who) end

---@param graph nearfield.Lists
---@param places nearfield.Places
---@param scores nearfield.Array
---@param incoming boolean
---@param who string
---@return nearfield.Array keep
function native.choose(graph, places, scores, incoming, who) end

---@param graph nearfield.Lists
---@param values nearfield.Array
---@param statistic string
---@param depth integer
---@return nearfield.Array
function native.nearby(graph, values, statistic, depth) end

---@param graph nearfield.Lists
---@param starts nearfield.Array
---@param costs nearfield.Array
---@param limit number
---@return nearfield.Array cost
---@return nearfield.Array previous
function native.search(graph, starts, costs, limit) end

---@param graph nearfield.Lists
---@param least_size integer
---@param included? nearfield.Array
---@return nearfield.Array labels
---@return integer count
function native.components(graph, least_size, included) end

---@param graph nearfield.Lists
---@param labels nearfield.Array of its components
---@param count integer
---@return nearfield.Array sinks
---@return nearfield.Array cyclic
function native.sinks(graph, labels, count) end

---@param members nearfield.Lists
---@param places nearfield.Places
---@param origin nearfield.Array
---@return nearfield.Array
function native.unwrap(members, places, origin) end

---@param forward nearfield.Lists
---@param backward nearfield.Lists
---@param labels nearfield.Array
---@param count integer
---@param places nearfield.Places
---@return nearfield.Lists paths
---@return nearfield.Array closed
function native.trace(forward, backward, labels, count, places) end

---@param paths nearfield.Lists
---@param closed nearfield.Array
---@param span integer
---@param places nearfield.Places
---@return table<string, nearfield.Array>
function native.measure_curves(paths, closed, span, places) end

---@param paths nearfield.Lists
---@param closed nearfield.Array
---@param span integer
---@param places nearfield.Places
---@return nearfield.Array positions
---@return nearfield.Array tangents
function native.curve_vertices(paths, closed, span, places) end

return native
