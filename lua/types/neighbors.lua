---@meta nearfield.native.neighbors

-- `who` is the public function, which starts each error message. Without `queries`, a search starts from each
-- point of the tree and leaves that point out.
local neighbors = {}

---@class nearfield.native.neighbors.Tree
local Tree = {}

function Tree:close() end

---@param who string
---@param points nearfield.Array
---@param space nearfield.Space
---@return nearfield.native.neighbors.Tree
function neighbors.build(who, points, space) end

---Matrices with a row for each query, nearest first.
---@param who string
---@param tree nearfield.native.neighbors.Tree
---@param k integer
---@param queries? nearfield.Array
---@return nearfield.Array index, nearfield.Array distance
function neighbors.knn(who, tree, k, queries) end

---The queries' lists one after another, each in rising order of row, and the length of each.
---@param who string
---@param tree nearfield.native.neighbors.Tree
---@param radius number
---@param queries? nearfield.Array
---@return nearfield.Array index, nearfield.Array distance, nearfield.Array counts
function neighbors.radius(who, tree, radius, queries) end

return neighbors
