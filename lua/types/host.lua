---@meta nearfield.host

--- What the nearfield program adds to Lua. A stock interpreter has no such module.
---@class nearfield.host
---@field program string the program's own full path
---@field interactive boolean whether standard input is a terminal
local host = {}

--- Calls `body` with Ctrl-C raising an error that no pcall can keep. Calls must not nest.
---@param body function
---@param handler fun(raised: any): any
---@return "ok"|"error"|"interrupted" outcome
---@return any handled what `handler` returned
function host.protect(body, handler) end

--- The names in a folder, in any order; none if it cannot be read.
---@param folder string
---@return string[]
function host.list(folder) end

return host
