--- Makes methods say so when they are called with a dot.
local errors = require "nearfield.errors"

local methods = {}

--- The function that each guard stands for.
---@type table<function, function>
methods.originals = {}

---@param who string
---@param name string
---@param method function
---@return function
local function guarded(who, name, method)
  local known = setmetatable({}, { __mode = "k" })
  local function guard(self, ...)
    local metatable = getmetatable(self)
    if not known[metatable] then
      if not metatable or type(self) == "string" or type(self[name]) ~= "function" then
        errors.raise(who, "call it with a colon, as %s(…)", who)
      end
      known[metatable] = true
    end
    return method(self, ...)
  end
  methods.originals[guard] = method
  return guard
end

--- Guards the methods that a class has so far. Those in C check for themselves.
---@param label string what stands before the colon in messages
---@param class table
function methods.guard(label, class)
  for name, method in pairs(class) do
    if type(method) == "function" and name:sub(1, 2) ~= "__" and debug.getinfo(method, "S").what == "Lua" then
      class[name] = guarded(label .. ":" .. name, name, method)
    end
  end
end

return methods
