--- nf.recipe: a recipe with declared parameters as what a study runs. Each run is a process of its own.
local errors = require "nearfield.errors"
local files = require "nearfield.study.files"
local guards = require "nearfield.study.guards"
local json = require "nearfield.io.json"
local launches = require "nearfield.study.launch"
local native = require "nearfield.native.run"
local options = require "nearfield.options"
local parameters = require "nearfield.recipe.parameters"
local records = require "nearfield.study.record"

local recipes = {}

local WHO = "nf.recipe"

local SCHEMA = options.schema(WHO, {
  { "with", "table", default = {}, help = "values of parameters that are the same in every run" },
  { "output", "boolean", default = true, help = "false if the recipe returns and prints no outputs" },
}, require("nearfield.study.limits").OPTIONS)

---@class nearfield.Recipe
---@field path string
---@field declared table<string, nearfield.Option>
---@field names string[] of what it declares
---@field settings table
local Recipe = { __name = "nearfield.recipe" }
Recipe.__index = Recipe

function Recipe:__tostring()
  return "the recipe " .. self.path
end

--- A recipe to run for each setting. Its outputs are what it returns, or else the last line that it prints.
---@param path string
---@param given? table
---@return nearfield.Recipe
function recipes.recipe(path, given)
  options.argument(WHO, path, { "the path", "string" })
  local self = setmetatable({ path = path, declared = {}, names = {}, settings = SCHEMA:check(given) }, Recipe)
  if files.kind(path) ~= "file" then errors.raise(WHO, "there is no file %s", path) end
  if not path:find("%.lua$") and not loadfile(path, "t") then
    errors.raise(WHO, "%s is not Lua; to sweep another program, see nf.command, or try nearfield new sweep", path)
  end
  local declaration = parameters.inspect(path) or errors.raise(WHO, "%s does not call nf.parameters", path)
  for i, option in ipairs(declaration.options) do self.declared[option[1]], self.names[i] = option, option[1] end
  return self
end

--- A parameter that takes a list takes a swept value as a list of one.
---@param value any
---@return any[]
local function as_list(value)
  return type(value) == "table" and value or { value }
end

---@param self nearfield.Recipe
---@param values table<string, any>
local function check_values(self, values)
  for name, value in pairs(values) do
    local option = self.declared[name] or errors.raise(WHO, "%s has no parameter %s; %s", self.path,
      errors.describe(name), errors.suggest(name, self.names))
    require("nearfield.cli.values").check(self.path, option[2] == "list" and as_list(value) or value, option)
  end
end

--- Makes the recipe ready for a driver.
---@param names string[] of the parameters
---@param settings table the driver's
---@return nearfield.Runner
function Recipe:prepare(names, settings)
  local fixed, is_given = self.settings.with, {}
  check_values(self, fixed)
  for _, name in ipairs(names) do
    if fixed[name] ~= nil then errors.raise(WHO, '"%s" is both swept and in "with"', name) end
    is_given[name] = true
  end
  local lists = {}
  for name, option in pairs(self.declared) do
    if option.required and not is_given[name] and fixed[name] == nil then
      errors.raise(WHO, '%s needs a value for "%s"', self.path, name)
    end
    lists[name] = option[2] == "list" or nil
  end
  local seed = self.declared.seed
  local call = { path = self.path, fixed = fixed, lists = lists, is_seeded = seed and seed[2] ~= "string" }
  local launch = launches.new(settings)
  launch.is_recipe, launch.output = true, self.settings.output
  launch.words = {
    launches.own_program(), "-e", 'require("nearfield.study.recipe").serve(...)', json.encode(call, { who = WHO }),
  }
  local digest, texts, scripts = require("nearfield.study.fingerprint").of(assert(loadfile(self.path, "t", {})))
  scripts[self.path] = true
  for path in pairs(scripts) do launch.guards[path] = guards.new(path) end
  for _, value in pairs(fixed) do
    for _, item in ipairs(as_list(value)) do
      if type(item) == "string" then texts[item] = true end
    end
  end
  local named = require("nearfield.study.mentions").new()
  named:add_texts(texts, scripts, self.path)
  local description = {
    parts = {
      ["the recipe"] = digest, ["a fixed value"] = next(fixed) and native.digest(records.encode(fixed)),
      ['option "output"'] = not launch.output and "false" or nil, Nearfield = require("nearfield.data.engine").version,
    },
    files = named.roles,
  }
  return {
    label = tostring(self), grace = settings.grace, launch = launch, guards = launch.guards,
    stem = self.path:match("[^/]*$"):gsub("%.lua$", ""),
    admit = function(values) return check_values(self, values) end,
    describe = function() return description end,
    execute = function(task) return launches.execute(launch, task) end,
  }
end

--- The main function of a run's process.
---@param call_text string JSON, the same for every run
---@param values_text string JSON
---@param seed_text string
---@param returned_path string where to leave what the recipe returns
function recipes.serve(call_text, values_text, seed_text, returned_path)
  local call, values = json.decode(call_text), json.decode(values_text)
  local seed = assert(math.tointeger(tonumber(seed_text)))
  for name, value in pairs(call.fixed) do values[name] = value end
  if call.is_seeded and values.seed == nil then values.seed = seed end
  for name in pairs(call.lists) do values[name] = values[name] and as_list(values[name]) end
  math.randomseed(seed)
  local returned = parameters.run(call.path, values)
  if returned == nil then return end
  local result = require("nearfield.study.outputs").from_value(returned)
  local file <close> = assert(native.open(returned_path, "new"))
  assert(native.write(file, require("nearfield.study.journal").encode(result)))
end

return recipes
