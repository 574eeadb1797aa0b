-- Prints a file that is made from the doc comments and the schemas: nearfield.1, nearfield.lua, api.md or commands.md.
package.path = arg[0]:gsub("generate%.lua$", "?.lua;") .. package.path

local MAKERS = {
  ["nearfield.1"] = function() return require("manual")() end,
  ["nearfield.lua"] = function() return require("annotations")() end,
  ["api.md"] = function() return require("reference").api() end,
  ["commands.md"] = function() return require("reference").commands() end,
}

io.stdout:write(assert(MAKERS[arg[1]], "no such file is generated")())
