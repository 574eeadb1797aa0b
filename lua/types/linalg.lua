---@meta nearfield.native.linalg

---@class nearfield.native.linalg
---@field multiply fun(a: nearfield.Array, b: nearfield.Array): nearfield.Array
---@field eigen fun(matrix: nearfield.Array): nearfield.Array
---@field solve fun(a_transposed: nearfield.Array, sides_transposed: nearfield.Array)
---@field blas fun(): string
local native = {}

return native
