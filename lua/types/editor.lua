---@meta nearfield.native.editor

---@class nearfield.LineEditor
---@field __close function

local editor = {}

--- A line editor on the terminal, which starts with the lines of a history file if that can be read.
---@param history_file? string
---@return nearfield.LineEditor
function editor.open(history_file) end

--- Reads a line, with its newline; nil at the end of input or after a signal. On Tab, `complete` gets the text before
--- the cursor, and returns the text to insert and whether it has printed anything.
---@param self nearfield.LineEditor
---@param sign string
---@param complete fun(before: string): string, boolean?
---@return string?
function editor.read(self, sign, complete) end

--- Adds a line to the history, and writes the history file if it can.
---@param self nearfield.LineEditor
---@param line string
---@param history_file? string
function editor.remember(self, line, history_file) end

return editor
