--- What commands and recipes say on standard error.
local console = {}

local UsageError = { __name = "nearfield.usage_error" }

---@return string
function UsageError:__tostring()
  return self.message
end

--- Prints what was done to the data, one note to a line.
---@param notes? string[]
function console.notes(notes)
  for _, note in ipairs(notes or {}) do io.stderr:write("note: ", note, "\n") end
end

--- Raises an error about the command line, which the program reports with exit status 2.
---@param format string as for `string.format`; the user's text goes in the arguments
---@param ... any
function console.usage_error(format, ...)
  error(setmetatable({ message = format:format(...) }, UsageError))
end

---@param raised any
---@return boolean
function console.is_usage_error(raised)
  return getmetatable(raised) == UsageError
end

return console
