--- The texts of --help and --version.
local about = {}

local USAGE = [[
Usage: nearfield RECIPE.lua [ARGUMENT...]   run a recipe; "-" reads it from standard input
       nearfield COMMAND [ARGUMENT...]      run a command
       nearfield -e CODE                    run Lua code, with Nearfield as nf
       nearfield                            start a prompt

Commands:
%s

Options, which come first:
  --threads N  number of threads (default: OMP_NUM_THREADS, or all cores)
  --version    show the version, vector level, threads and BLAS in use
  -h, --help   show this help

Commands, and recipes that declare parameters, have a --help of their own.]]

---@return string
function about.help()
  local dispatch = require "nearfield.cli.dispatch"
  local rows = {}
  for i, name in ipairs(dispatch.names()) do rows[i] = { name, assert(dispatch.find(name)).summary } end
  return USAGE:format(require("nearfield.summary").table(rows, "left"))
end

---@return string
function about.version()
  local nf = require "nearfield"
  return ("nearfield %s (%s)\nvector level: %s\nthreads: %d\nBLAS: %s")
    :format(nf.version, _VERSION, nf.vector_level(), nf.threads(), nf.blas())
end

return about
