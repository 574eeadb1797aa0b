--- The man page.
local about = require "nearfield.cli.about"
local commands = require "commands"
local nf = require "nearfield"

local ENVIRONMENT = {
  { "OMP_NUM_THREADS", "the number of threads" },
  { "NEARFIELD_VECTOR_LEVEL", "baseline, avx2 or avx512, in place of the widest that the processor has" },
  { "NEARFIELD_TRACEBACK", "if set, errors show the library's own lines too" },
}

local FILES = {
  { "~/.nearfield_history", "the last lines typed at the prompt" },
  { "PREFIX/share/nearfield/examples", "recipes to run and to copy" },
  { "PREFIX/share/nearfield/annotations", "a library for the Lua language server" },
  { "PREFIX/share/doc/nearfield", "the manual" },
}

local STATUSES = {
  { "0", "success" }, { "1", "an error" }, { "2", "a wrong command line" }, { "130", "Ctrl-C" },
}

---@param text string
---@return string
local function escape(text)
  text = text:gsub("[\\'`^~-]", { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ["`"] = "\\(ga", ["^"] = "\\(ha",
    ["~"] = "\\(ti" })
  return "\\&" .. text:gsub("\n", " "):gsub("[\xC2-\xF4][\x80-\xBF]*", function(character)
    return ("\\[u%04X]"):format(utf8.codepoint(character))
  end)
end

---@param rows string[][]
---@return string
local function list(rows)
  local items = {}
  for i, row in ipairs(rows) do items[i] = (".TP\n\\fB%s\\fR\n%s"):format(escape(row[1]), escape(row[2])) end
  return table.concat(items, "\n")
end

---@return string
return function()
  local described = {}
  for i, command in ipairs(commands) do
    described[i] = (".SS %s\n%s\n%s"):format(escape(command.usage), escape(command.text), list(command.rows))
  end
  return table.concat({
    ('.TH NEARFIELD 1 "" "nearfield %s"'):format(nf.version), ".nh", ".ad l",
    ".SH NAME", "nearfield \\- two-sample tests, spatial aggregation, kriging and adaptive sampling",
    ".SH SYNOPSIS", list(about.FORMS),
    ".SH DESCRIPTION",
    escape("Nearfield runs recipes, which are Lua 5.4 files. Results go to standard output; progress and notes go to "
      .. 'standard error. "nearfield new" writes a recipe to start from, and "nearfield help" explains each function.'),
    ".SH OPTIONS", list(about.OPTIONS),
    ".SH COMMANDS", escape("Each also takes --help and --threads."), table.concat(described, "\n"),
    ".SH EXIT STATUS", list(STATUSES),
    ".SH ENVIRONMENT", list(ENVIRONMENT),
    ".SH FILES", list(FILES),
    ".SH SEE ALSO", ".BR lua5.4 (1),", ".BR editrc (5)", "",
  }, "\n")
end
