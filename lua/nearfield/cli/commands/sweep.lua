--- nearfield sweep: a recipe, once for each setting of its parameters.
local console = require "nearfield.cli.console"
local errors = require "nearfield.errors"
local nf = require "nearfield"
local slurm = require "nearfield.study.slurm"
local sweeps = require "nearfield.study.sweep"
local values = require "nearfield.cli.values"

local FAILED = 3

local OWN_FLAGS = {
  { "out", "string", file = "output", help = "write the table to a .csv, .tsv or .json file" },
  { "json", "boolean", help = "print JSON" },
  { "output", "boolean", default = true, help = "counting a run without outputs as failed" },
}
for _, list in ipairs { sweeps.SCHEMA.options, slurm.FLAGS } do
  for _, option in ipairs(list) do
    OWN_FLAGS[#OWN_FLAGS + 1] = option[1] ~= "run" and values.kinds(option) and option or nil
  end
end

---@param option nearfield.Option
---@param word string
---@param problem string
local function refuse(option, word, problem)
  console.usage_error('nearfield sweep: --%s cannot take "%s": %s', option[1]:gsub("_", "-"), word, problem)
end

--- LOW:HIGH, LOW:HIGH:STEP, LOW:HIGH:log or LOW:HIGH:log:COUNT.
---@param option nearfield.Option
---@param word string
---@return nearfield.Range
local function to_range(option, word)
  local low, high, rest = word:match("^([^:]*):([^:]*)(.*)")
  local step, count = tonumber(rest:sub(2)), tonumber(rest:match("^:log:(.+)") or "")
  if not (tonumber(low) and tonumber(high) and (rest == "" or rest == ":log" or step or count)) then
    refuse(option, word, "write LOW:HIGH, LOW:HIGH:STEP, LOW:HIGH:log or LOW:HIGH:log:COUNT")
  end
  local range, reason = errors.attempt(nf.range, tonumber(low), tonumber(high),
    { step = step, count = count, log = rest:find("^:log") ~= nil, integer = option[2] == "integer" })
  if reason then refuse(option, word, reason) end
  return range
end

---@param option nearfield.Option
---@param word string
---@param value any
---@return any
local function checked(option, word, value)
  local ok, result = pcall(values.check, "sweep", value, option)
  if not ok then refuse(option, word, result:match("sweep: (.*)")) end
  return result
end

--- The list or the range that a word gives a parameter. In text, `\,` is a comma.
---@param option nearfield.Option
---@param word string
---@return any[]|nearfield.Range
local function to_values(option, word)
  local list = {}
  for item in (word:gsub("\\,", "\0") .. ","):gmatch("(.-),") do
    item = item:gsub("\0", ",")
    if option[2] ~= "string" and item:find(":") then
      local range = to_range(option, item)
      if item == word then return range end
      if not range:size() or range:size() > 1e6 then refuse(option, word, "a range in a list needs a step") end
      for position = 1, math.floor(range:size() or 0) do list[#list + 1] = range:get(position) end
    else
      list[#list + 1] = checked(option, word, values.parse(option, item))
    end
  end
  return list
end

--- The recipe's parameters become flags. An option of the sweep whose name they take is --sweep-NAME.
---@param words string[]
---@return nearfield.Option[] flags
---@return string[] words with a value for each of the recipe's switches
local function find_flags(words)
  local is_named = words[1] and not words[1]:find("^%-")
  local recipe, flags = is_named and nf.recipe(words[1]) or { names = {}, declared = {} }, {}
  for i, name in ipairs(recipe.names) do
    local option = recipe.declared[name]
    local default = option.default ~= nil and (" (default: %s)"):format(values.show(option.default)) or ""
    flags[i] = { name, "string", usual = option.default,
      help = (option.help or "a parameter of the recipe") .. default }
  end
  for _, option in ipairs(OWN_FLAGS) do
    local is_taken = recipe.declared[option[1]] ~= nil
    flags[#flags + 1] = is_taken and setmetatable({ "sweep_" .. option[1] }, { __index = option }) or option
  end
  local spelled = {}
  for i, word in ipairs(words) do
    local name = (word:match("^%-%-(.+)") or ""):gsub("%-", "_")
    local option = recipe.declared[name] or recipe.declared[name:match("^no_(.*)")]
    local is_switch = option and option[2] == "boolean" and (words[i + 1] or "--"):find("^%-%-")
    spelled[i] = is_switch and ("--%s=%s"):format(option[1], option[1] == name) or word
  end
  return flags, spelled
end

---@param given table
---@return integer status
local function run(given)
  local declared, own = nf.recipe(given.recipe).declared, {}
  local settings, fixed = { over = {} }, {}
  for name, option in pairs(declared) do
    if given[name] and option[2] == "list" then
      fixed[name] = checked(option, given[name], values.parse(option, given[name]))
    elseif given[name] then
      settings.over[name] = to_values(option, given[name])
    end
  end
  for _, option in ipairs(OWN_FLAGS) do
    local name = option[1]
    local value = given[declared[name] and "sweep_" .. name or name]
    if sweeps.SCHEMA.by_name[name] then settings[name] = value else own[name] = value end
  end
  settings.executor = slurm.from_flags("nearfield sweep", own)
  settings.run = nf.recipe(given.recipe, { with = fixed, output = own.output })
  local runs, shown = sweeps.run("sweep", settings)
  runs.notes = table.move(runs.notes, shown + 1, #runs.notes, 1, {})
  if own.out or own.json or not require("nearfield.native.base").is_terminal(1) then
    require("nearfield.study.export").write(runs, own.out or "-", own.json)
  else
    print(runs)
  end
  return runs.failed > 0 and FAILED or 0
end

return {
  summary = "run a recipe for each setting of its parameters",
  description = "Give a parameter a list (1,1.5,2), steps (0.7:0.95:0.05) or a range (0:1, 1e-3:1:log, "
    .. "1e-3:1:log:4). The same line again resumes. The exit status is 3 if any run has failed.",
  arguments = { { "recipe", "string", file = true, help = "a recipe that calls nf.parameters; name it first" } },
  find_flags = find_flags,
  run = run,
}
