---@meta nearfield.native.design

---@class nearfield.native.design
---@field sobol_dimensions integer the most that `sobol` takes
local design = {}

--- Points of Sobol's sequence, from number `first`, counted from 0.
---@param count integer
---@param dimension integer
---@param seed integer
---@param first integer
---@param scramble boolean
---@return nearfield.Array
function design.sobol(count, dimension, seed, first, scramble) end

--- A maximin Latin hypercube of cell centres.
---@param count integer
---@param dimension integer
---@param seed integer
---@return nearfield.Array
function design.latin(count, dimension, seed) end

return design
