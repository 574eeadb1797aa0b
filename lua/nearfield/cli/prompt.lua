--- The interactive prompt.
local editor = require "nearfield.native.editor"
local guard = require "nearfield.cli.guard"
local host = require "nearfield.host"
local literal = require "nearfield.cli.literal"
local names = require "nearfield.cli.names"
local options = require "nearfield.options"

local prompt = {}

local WIDTH = 80
local HISTORY = os.getenv("HOME") and os.getenv("HOME") .. "/.nearfield_history"

---@param words string[]
local function print_columns(words)
  local width = 0
  for _, word in ipairs(words) do width = math.max(width, #word + 2) end
  local columns = math.max(1, WIDTH // width)
  for i, word in ipairs(words) do
    io.stdout:write((i - 1) % columns == 0 and "\n" or (" "):rep(width - #words[i - 1]), word)
  end
  io.stdout:write("\n"):flush()
end

--- What all the fitting names have in common, or if that is typed already, a list of them.
---@param before string
---@return string inserted, boolean? has_printed
local function complete(before)
  if not before:find("%S") then return "  " end
  local fitting, last = names.complete(before)
  local first, final, shared = fitting[1] or last, fitting[#fitting] or last, #last
  for character in first:sub(#last + 1):gmatch(utf8.charpattern) do
    if final:sub(shared + 1, shared + #character) ~= character then break end
    shared = shared + #character
  end
  if shared > #last or #fitting < 2 then return first:sub(#last + 1, shared) end
  print_columns(fitting)
  return "", true
end

---@param terminal nearfield.LineEditor
---@param sign string
---@return string? line nil at the end of input
---@return boolean interrupted
local function read_line(terminal, sign)
  io.stdout:flush()
  local line
  local outcome = host.protect(function() line = editor.read(terminal, sign, complete) end, tostring)
  if not line then io.stdout:write("\n") end
  line = line and line:gsub("\n$", "")
  if line and line:find("%S") then editor.remember(terminal, line, HISTORY) end
  return line, outcome == "interrupted"
end

--- A local would be gone by the next line, so lines pasted from a recipe make globals.
---@param code string
---@return function?
local function without_local(code)
  local rest = code:match("^%s*local%s+(.*)")
  return rest and load(rest, "=prompt")
end

--- Reads lines until they make an expression or whole statements.
---@param terminal nearfield.LineEditor
---@return function? chunk nil at the end of input
local function read_chunk(terminal)
  local code
  while true do
    local line, interrupted = read_line(terminal, code and ">> " or "> ")
    if interrupted then return function() end end
    if not line then return nil end
    code = code and code .. "\n" .. line or line
    local expression, expression_problem = load("return " .. code, "=prompt")
    local statements, problem = load(code, "=prompt")
    if expression or statements then return expression or without_local(code) or statements end
    if not (problem .. "\n" .. expression_problem .. "\n"):find("<eof>\n") then
      return function() error(problem, 0) end
    end
  end
end

--- Nearfield's own functions and tables of them show their help, and plain tables what they hold.
---@param value any
---@return string
local function text_of(value)
  if type(value) == "string" then return value end
  if rawequal(value, (require "nearfield")) then return require("nearfield.help.topics").overview() end
  local may_have_help = type(value) == "function" or type(value) == "table" and not options.class_of(value)
  return may_have_help and require("nearfield.help.topics").by_value(value)[1] or literal(value)
end

--- Values that take several lines each start their own.
---@param ... any
local function show(...)
  local texts = table.pack(...)
  for i = 1, texts.n do texts[i] = text_of(texts[i]) end
  if texts.n > 0 then print(table.concat(texts, table.concat(texts):find("\n") and "\n" or "\t")) end
end

--- Runs until the end of input. An error or Ctrl-C ends only the line that met it.
function prompt.run()
  -- The editor drops the bytes that are not characters in the locale.
  os.setlocale("C.UTF-8", "ctype")
  local terminal <close> = editor.open(HISTORY)
  print("Nearfield is loaded as nf. Tab completes, help(nf.krige) explains, and Ctrl-D leaves.")
  for chunk in read_chunk, terminal do
    guard.run(function() show(chunk()) end)
  end
end

return prompt
