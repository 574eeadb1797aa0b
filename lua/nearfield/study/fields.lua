--- The `{name}` fields of a command's words and templates.
local errors = require "nearfield.errors"
local records = require "nearfield.study.record"

local fields = {}

--- The fields that every run has, unless a parameter takes the name.
fields.BUILT_IN = { "seed", "replicate", "folder", "here" }

--- Replaces each field with what `replace` gives. `{{name}}` stands for `{name}`; a shell's `${name}` and
--- all other braces stay.
---@param text string
---@param replace fun(name: string, format: string): string?
---@return string
local function substitute(text, replace)
  return (text:gsub("(%$?)({+)([%a_][%w_]*)([^{}\n]*)(}+)", function(dollar, opening, name, format, closing)
    if dollar ~= "" and #opening == 1 or format ~= "" and not format:find("^:%%[-+ 0]*%d?%d?%.?%d?%d?[deEfgGs]$") then
      return nil
    end
    if #opening > 1 and #closing > 1 then return dollar .. opening:sub(2) .. name .. format .. closing:sub(2) end
    local value = replace(name, format:sub(2))
    return value and dollar .. opening:sub(2) .. value .. closing:sub(2)
  end))
end

--- The names of the fields in a text.
---@param text string
---@return string[]
function fields.names(text)
  local names = {}
  substitute(text, function(name) names[#names + 1] = name end)
  return names
end

--- Raises an error for a field that is none of the parameters.
---@param who string
---@param text string
---@param place string where the text is from
---@param parameters string[]
function fields.check(who, text, place, parameters)
  local known = table.move(fields.BUILT_IN, 1, #fields.BUILT_IN, #parameters + 1, { table.unpack(parameters) })
  local words = " " .. table.concat(known, " ") .. " "
  for _, name in ipairs(fields.names(text)) do
    if not words:find(" " .. name .. " ", 1, true) then
      errors.raise(who, "{%s} in %s is not a parameter (write {{%s}} to keep the braces); %s", name, place, name,
        errors.suggest(name, known))
    end
  end
end

--- The text with its fields filled in. A value is never read for fields of its own.
---@param text string
---@param values table<string, any> a field without one stays
---@return string
function fields.fill(text, values)
  return substitute(text, function(name, format)
    local value = values[name]
    if value == nil then return nil end
    if format == "" then return records.text(value) end
    if format:find("s$") then return format:format(records.text(value)) end
    if type(value) ~= "number" or format:find("d$") and not math.tointeger(value) then
      error(("{%s:%s} cannot show %s"):format(name, format, errors.describe(value)), 0)
    end
    return (format:format(value):gsub(",", "."))
  end)
end

return fields
