--- Schemas for option tables. One schema checks a function's options and documents them.
local errors = require "nearfield.errors"

local options = {}

local NOTHING = {}

---@class nearfield.Option
---@field [1] string its name
---@field [2] string the kinds that it takes, joined by "|", such as "number|list"
---@field help string a short phrase
---@field default? any
---@field required? boolean
---@field choices? string[] the texts allowed
---@field each? string the kinds that the items of a list take
---@field min? number
---@field max? number
---@field above? number an exclusive lower bound
---@field below? number an exclusive upper bound

---@class nearfield.Schema
---@field who string the function that it serves
---@field options nearfield.Option[]
---@field names string[]
---@field by_name table<string, nearfield.Option>
local Schema = {}
Schema.__index = Schema

--- The schema of each function that has been loaded, by its public name.
---@type table<string, nearfield.Schema>
options.schemas = {}

---@type nearfield.Option
options.SEED = { "seed", "integer", default = 1, help = "seed of the random numbers" }

--- The name of a value's class without its prefix, such as "array" or "frame".
---@param value any
---@return string?
function options.class_of(value)
  local metatable = getmetatable(value)
  local name = type(metatable) == "table" and metatable.__name
  return type(name) == "string" and name:match("^nearfield%.(.*)") or nil
end

---@param value any
---@return boolean
local function is_plain_table(value)
  return type(value) == "table" and not options.class_of(value)
end

-- Any other kind is the name of a class.
---@type table<string, { [1]: string, [2]: fun(value: any): boolean }>
local KINDS = {
  any = { "any value", function() return true end },
  number = { "a finite number", function(v) return type(v) == "number" and v - v == 0 end },
  integer = { "a whole number", function(v) return type(v) == "number" and math.tointeger(v) ~= nil end },
  string = { "text", function(v) return type(v) == "string" end },
  boolean = { "true or false", function(v) return type(v) == "boolean" end },
  ["function"] = { "a function", function(v) return type(v) == "function" end },
  table = { "a table", is_plain_table },
  list = { "a list", function(v) return is_plain_table(v) and (v[1] ~= nil or next(v) == nil) end },
}

---@param kinds string
---@param value any
---@return string? kind the first of `kinds` that the value is
local function match_kind(kinds, value)
  if KINDS[kinds] then return KINDS[kinds][2](value) and kinds or nil end
  for kind in kinds:gmatch("[^|]+") do
    local known = KINDS[kind]
    if known and known[2](value) or options.class_of(value) == kind then return kind end
  end
end

--- Kinds in words: "a whole number or a list".
---@param kinds string
---@return string
function options.describe_kinds(kinds)
  local words = {}
  for kind in kinds:gmatch("[^|]+") do
    words[#words + 1] = KINDS[kind] and KINDS[kind][1] or errors.with_article(kind)
  end
  return table.concat(words, " or ")
end

---@param option nearfield.Option
---@param value number
---@return string? bound the one that the value breaks
local function broken_bound(option, value)
  if option.min and value < option.min then return "at least " .. option.min end
  if option.max and value > option.max then return "at most " .. option.max end
  if option.above and value <= option.above then return "above " .. option.above end
  if option.below and value >= option.below then return "below " .. option.below end
end

---@param who string
---@param label string
---@param option nearfield.Option
---@param value any
---@return any
local function check_value(who, label, option, value)
  local kind = match_kind(option[2], value)
  local wanted = not kind and options.describe_kinds(option[2])
    or type(value) == "number" and broken_bound(option, value)
  if wanted then
    errors.raise(who, "%s must be %s, not %s", label:format(option[1]), wanted, errors.describe(value))
  end
  if kind == "string" and option.choices then
    for _, choice in ipairs(option.choices) do
      if choice == value then return value end
    end
    errors.raise(who, '%s cannot be "%s"; %s', label:format(option[1]), value,
      errors.suggest(value, option.choices))
  end
  for i, item in ipairs(kind == "list" and option.each and value or NOTHING) do
    options.argument(who, item, { ("item %d of %s"):format(i, label:format(option[1])), option.each })
  end
  return kind == "integer" and math.tointeger(value) or value
end

--- Checks one positional argument as an option is checked, and returns it or its default.
---@param who string
---@param value any
---@param rule table an option without `help`, such as `{ "radius", "number", above = 0 }`
---@return any
function options.argument(who, value, rule)
  if value == nil and rule.default ~= nil then return rule.default end
  return check_value(who, "%s", rule, value)
end

--- Returns a new table of the given options and the defaults of the others.
---@param given table?
---@param who? string the name for messages, if not the schema's own
---@return table
function Schema:check(given, who)
  who = who or self.who
  if given ~= nil and not is_plain_table(given) then
    errors.raise(who, "the options must be a table, not %s", errors.describe(given))
  end
  local checked = {}
  for name, value in pairs(given or checked) do
    local option = self.by_name[name]
    if not option then
      errors.raise(who, "unknown option %s; %s", errors.describe(name), errors.suggest(name, self.names))
    end
    checked[name] = check_value(who, 'option "%s"', option, value)
  end
  for _, option in ipairs(self.options) do
    if checked[option[1]] == nil then
      if option.required then errors.raise(who, 'option "%s" is required: %s', option[1], option.help) end
      checked[option[1]] = option.default
    end
  end
  return checked
end

--- Declares the options of a public function. Further lists add options that functions share.
---@param who string such as "nf.knn" or "frame:sort"
---@param ... nearfield.Option[]
---@return nearfield.Schema
function options.schema(who, ...)
  local schema = setmetatable({ who = who, options = {}, names = {}, by_name = {} }, Schema)
  for _, list in ipairs { ... } do
    for _, option in ipairs(list) do
      table.insert(schema.options, option)
      table.insert(schema.names, option[1])
      schema.by_name[option[1]] = option
    end
  end
  options.schemas[who] = schema
  return schema
end

return options
