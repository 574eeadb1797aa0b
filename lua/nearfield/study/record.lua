--- A run as a study holds it, and the key that finds it again.
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"

local records = {}

--- One try at a run, as an executor gets it.
---@class nearfield.Task
---@field id integer
---@field attempt integer from 1
---@field seed integer
---@field replicate integer
---@field parameters string JSON

--- How a try ended or, with the status "running", that it began.
---@class nearfield.Result
---@field id? integer
---@field attempt? integer
---@field status string
---@field reason? string
---@field outputs? string JSON
---@field started? number seconds since 1970
---@field seconds? number
---@field host? string
---@field folder? string under the study's folder

---@class nearfield.Run
---@field id integer rises in the order that runs were added
---@field key string
---@field replicate integer
---@field seed integer
---@field status string
---@field reason? string why it failed
---@field attempts integer those that have ended
---@field finish_order? integer rises in the order that results came
---@field why? string why it was chosen
---@field started? number
---@field seconds? number
---@field host? string
---@field folder? string
---@field parameters string JSON
---@field outputs? string JSON
---@field metadata? string JSON
---@field values table<string, any> the parameters
---@field results table<string, any> the outputs; empty if there are none
---@field about any the metadata

local DECODED = { values = "parameters", results = "outputs", about = "metadata" }

--- The value of JSON that a study holds.
---@param text any
---@param is_free? boolean whether it may be other than a table
---@return any
function records.decode(text, is_free)
  local value = json.decode(tostring(text), { who = "nf.study", file = "the study is damaged: a record" })
  if is_free or type(value) == "table" then return value end
  return errors.raise("nf.study", "the study is damaged: a record is %s", errors.describe(value))
end

--- The metatable of a run, which decodes its JSON when asked.
records.RUN = {
  __index = function(run, name)
    local text = DECODED[name] and rawget(run, DECODED[name])
    if not text then return name == "results" and {} or nil end
    run[name] = records.decode(text, name == "about")
    return run[name]
  end,
}

--- The statuses of runs that have no result.
records.UNFINISHED = { pending = true, running = true, withdrawn = true }

--- A record as a JSON object, also when it is empty.
---@param values table<string, any>
---@return string
function records.encode(values)
  return next(values) and json.encode(values) or "{}"
end

--- A value as a program gets it: the shortest text that gives the same number, with 2.0 as 2.
---@param value number|string|boolean
---@return string
function records.text(value)
  if type(value) ~= "number" then return tostring(value) end
  return json.number(math.abs(value) < 2 ^ 53 and 1 / value ~= -math.huge and math.tointeger(value) or value)
end

--- One text for all equal settings.
---@param values table<string, any>
---@return string
function records.canonical(values)
  local items = {}
  for name, value in pairs(values) do
    items[#items + 1] = name .. (type(value) == "string" and '"' or "=") .. records.text(value)
  end
  table.sort(items)
  return table.concat(items, "\0")
end

---@param canonical string a setting's
---@param replicate integer
---@return string
function records.key(canonical, replicate)
  return native.digest(replicate .. "\0" .. canonical)
end

--- The bytes of some text that are UTF-8, with "?" for each of the others and for zero.
---@param text string
---@return string
function records.clean(text)
  local pieces, from = {}, 1
  while true do
    local _, bad = utf8.len(text, from)
    pieces[#pieces + 1] = text:sub(from, bad and bad - 1)
    if not bad then return (table.concat(pieces, "?"):gsub("\0", "?")) end
    from = bad + 1
  end
end

return records
