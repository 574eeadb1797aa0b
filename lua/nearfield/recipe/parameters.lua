--- nf.parameters, and running a recipe with values that do not come from a command line.
local declaration = require "nearfield.recipe.declaration"
local errors = require "nearfield.errors"
local values = require "nearfield.cli.values"

local parameters = {}

--- Stands in for the command line while `inspect` or `run` has a recipe running.
---@type (fun(declared: nearfield.Declaration): table)?
local supply

---@param declared nearfield.Declaration
---@return table
local function from_command_line(declared)
  local words = rawget(_G, "arg") or {}
  local line = {
    name = (words[0] or "recipe"):match("[^/]*$"),
    description = declared.description,
    arguments = declared.arguments,
    flags = declared.flags,
  }
  local needed = #words > 0
  for _, option in ipairs(declared.options) do needed = needed or option.required == true end
  return needed and require("nearfield.cli.flags").parse(line, words) or {}
end

--- Makes a typed 2 the float that its default is, so that the recipe's arithmetic cannot wrap around.
---@param value any
---@param kind string
---@return any
local function as_declared(value, kind)
  if kind ~= "number" or value == nil then return value end
  if type(value) == "number" then return value * 1.0 end
  local list = {}
  for i, item in ipairs(value) do list[i] = item * 1.0 end
  return list
end

--- Declares a recipe's parameters and returns their values: those on the command line, or the defaults.
--- Reading a name that was not declared is an error.
---@param declared table an optional description, then `name = default` or `name = { default =, help =, … }`
---@return table<string, any>
function parameters.parameters(declared)
  local read = declaration.read(declared)
  local given = (supply or from_command_line)(read)
  local result, names = {}, {}
  for i, option in ipairs(read.options) do
    local name = option[1]
    names[i] = name
    local value = given[name]
    if value == nil then value = option.default end
    result[name] = as_declared(value, option.items or option[2])
  end
  return setmetatable(result, {
    __index = function(_, name)
      -- Library code asks any table for its first item, to tell whether it is a list.
      if type(name) == "string" and declared[name] == nil then
        errors.raise("nf.parameters", '"%s" was not declared; %s', name, errors.suggest(name, names))
      end
    end,
  })
end

--- Calls a recipe with globals of its own and no arguments.
---@param path string
---@param supplier fun(declared: nearfield.Declaration): table
---@return any ...
local function call_recipe(path, supplier)
  local globals = setmetatable({ arg = { [0] = path } }, { __index = _G })
  local chunk, problem = loadfile(path, "t", globals)
  if not chunk then error(problem, 0) end
  local outer = supply
  local _ <close> = setmetatable({}, { __close = function() supply = outer end })
  supply = supplier
  return chunk()
end

--- What a recipe declares. It runs up to its call of nf.parameters, or to its end if it has none.
---@param path string
---@return nearfield.Declaration?
function parameters.inspect(path)
  local thread = coroutine.create(call_recipe)
  local ok, found = coroutine.resume(thread, path, coroutine.yield)
  local stopped = coroutine.status(thread) == "suspended"
  coroutine.close(thread)
  if not ok then error(found, 0) end
  return stopped and found or nil
end

---@param path string
---@param declared nearfield.Declaration
---@param given table<string, any>
---@return table
local function check_given(path, declared, given)
  local checked, known, names = {}, {}, {}
  for i, option in ipairs(declared.options) do
    local name = option[1]
    known[name], names[i] = true, name
    if given[name] ~= nil or option.required then checked[name] = values.check(path, given[name], option) end
  end
  for name in pairs(given) do
    if not known[name] then
      errors.raise(path, "unknown parameter %s; %s", errors.describe(name), errors.suggest(name, names))
    end
  end
  return checked
end

--- Runs a recipe with the given values for its parameters, and returns what it returns.
---@param path string
---@param given table<string, any>
---@return any ...
function parameters.run(path, given)
  local unused = next(given) ~= nil
  local results = table.pack(call_recipe(path, function(declared)
    unused = false
    return check_given(path, declared, given)
  end))
  if unused then errors.raise(path, "it was given values, but does not call nf.parameters") end
  return table.unpack(results, 1, results.n)
end

return parameters
