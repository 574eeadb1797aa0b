---@meta nearfield.native.frame

---@class nearfield.native.frame
local native = {}

--- The column of `list[i]`, or of `list[i][key]`, in which nil and NaN are missing.
---@param list table
---@param count integer
---@param key? string|integer
---@return nearfield.FrameColumn?
---@return integer bad_row the first that does not fit, if there is no column
---@return integer first_row the one that set the type
function native.column(list, count, key) end

--- The largest key, or nil and a key that is no position.
---@param list table
---@return integer?, any
function native.last_position(list) end

--- A label for each text, from 1 in order of first appearance, and the text of each label.
---@param texts string[]
---@return nearfield.Array, string[]
function native.label_texts(texts) end

---@param texts string[]
---@param rows nearfield.Array
---@return string[]
function native.take_texts(texts, rows) end

return native
