--- The interactive prompt.
local guard = require "nearfield.cli.guard"

local prompt = {}

---@param sign string
---@return string? line nil at the end of input
---@return boolean interrupted
local function read_line(sign)
  io.stdout:write(sign):flush()
  local line
  local outcome = require("nearfield.host").protect(function() line = io.stdin:read() end, tostring)
  if not line then io.stdout:write("\n") end
  return line, outcome == "interrupted"
end

--- Reads lines until they make an expression or whole statements.
---@return function? chunk nil at the end of input
local function read_chunk()
  local code
  while true do
    local line, interrupted = read_line(code and ">> " or "> ")
    if interrupted then return function() end end
    if not line then return nil end
    code = code and code .. "\n" .. line or line
    local expression, expression_problem = load("return " .. code, "=prompt")
    local statements, problem = load(code, "=prompt")
    if expression or statements then return expression or statements end
    if not (problem .. "\n" .. expression_problem .. "\n"):find("<eof>\n") then
      return function() error(problem, 0) end
    end
  end
end

---@param ... any
local function show(...)
  if select("#", ...) > 0 then print(...) end
end

--- Runs until the end of input. An error or Ctrl-C ends only the line that met it.
function prompt.run()
  rawset(_G, "nf", (require "nearfield"))
  print("Nearfield is loaded as nf. Ctrl-D leaves.")
  for chunk in read_chunk do
    guard.run(function() show(chunk()) end)
  end
end

return prompt
