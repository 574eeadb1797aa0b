---@meta nearfield.native.hdf5

---@class nearfield.Hdf5File

--- A group has `members`. A dataset has `shape`, and `fields`: the parts of one of its values.
---@class nearfield.Hdf5Object
---@field members? string[]
---@field shape? integer[]
---@field fields { name: string, is_readable: boolean, is_text: boolean }[]

---@class nearfield.native.hdf5
---@field open fun(path: string, label: string): nearfield.Hdf5File
---@field datasets fun(file: nearfield.Hdf5File): string[] the path of every dataset
---@field describe fun(file: nearfield.Hdf5File, path: string): nearfield.Hdf5Object? nil if there is none
local native = {}

--- A column for each position in `chosen`, which counts the fields of each value in a row. Without `chosen`,
--- one matrix of a plain dataset.
---@param file nearfield.Hdf5File
---@param path string
---@param first integer
---@param count integer
---@param step integer
---@param chosen? integer[]
---@return nearfield.FrameColumn[]
function native.read(file, path, first, count, step, chosen) end

return native
