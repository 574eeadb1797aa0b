--- The texts of --help and --version.
local about = {}

about.FLAGS = { "--help", "--version", "--threads" }

about.FORMS = {
  { "nearfield RECIPE.lua [ARGUMENT...]", 'run a recipe; "-" reads it from standard input' },
  { "nearfield COMMAND [ARGUMENT...]", "run a command" },
  { "nearfield -e CODE", "run Lua code, with Nearfield as nf" },
  { "nearfield", "start a prompt" },
}

about.OPTIONS = {
  { "--threads N", "number of threads (default: OMP_NUM_THREADS, or all cores)" },
  { "--version", "show the version, vector level, threads and BLAS in use" },
  { "-h, --help", "show this help" },
}

local USAGE = [[
Usage:
%s

Commands:
%s

Options, which come first:
%s

Commands, and recipes that declare parameters, have a --help of their own.]]

---@return string
function about.help()
  local dispatch, summary = require "nearfield.cli.dispatch", require "nearfield.summary"
  local rows = {}
  for i, name in ipairs(dispatch.names()) do rows[i] = { name, assert(dispatch.find(name)).summary } end
  local host = require "nearfield.host"
  local examples = host.program:gsub("bin/[^/]*$", "share/nearfield/examples")
  return USAGE:format(summary.table(about.FORMS, "left"), summary.table(rows, "left"),
    summary.table(about.OPTIONS, "left")) .. (host.list(examples)[1] and "\nExamples are in " .. examples or "")
end

---@return string
function about.version()
  local nf = require "nearfield"
  return ("nearfield %s (%s)\nvector level: %s\nthreads: %d\nBLAS: %s")
    :format(nf.version, _VERSION, nf.vector_level(), nf.threads(), nf.blas())
end

return about
