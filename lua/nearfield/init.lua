--- Nearfield's public names. Each area's init.lua maps its names to the modules that define them,
--- and a module loads when one of its names is first used.
local AREAS = {
  "data", "io", "neighbors", "twosample", "graph", "geometry", "gp", "study",
  "sample", "plot", "report", "recipe", "help",
}

---@class nearfield
local nf = {}

---@return table<string, string> modules by public name
local function list_exports()
  local exports = {}
  for _, area in ipairs(AREAS) do
    for name, module in pairs((require("nearfield." .. area))) do exports[name] = module end
  end
  return exports
end

local exports = list_exports()

---@param name string
---@return any
local function load_name(_, name)
  if not exports[name] then return nil end
  nf[name] = require(exports[name])[name]
  return nf[name]
end

local function iterate()
  for name in pairs(exports) do load_name(nf, name) end
  return next, nf
end

return setmetatable(nf, { __name = "nearfield", __index = load_name, __pairs = iterate })
