--- From what a run returned or printed to its status and its named outputs.
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local native = require "nearfield.native.run"
local native_io = require "nearfield.native.io"
local options = require "nearfield.options"
local records = require "nearfield.study.record"

local outputs = {}

local MOST_OUTPUTS = 10000
local DEEPEST = 20
local LONGEST_QUOTE = 200
local SCALARS = { number = true, string = true, boolean = true }
local NOT_FINITE = { nan = 0 / 0, inf = math.huge, infinity = math.huge }

--- A result that has no outputs.
---@param status string
---@param format string
---@param ... any
---@return nearfield.Result
function outputs.failure(status, format, ...)
  return { status = status, reason = records.clean(format:format(...)) }
end

--- The result of a run whose process failed.
---@param ending nearfield.Ending
---@param code integer
---@param timeout? number
---@return nearfield.Result
function outputs.from_ending(ending, code, timeout)
  if ending == "timeout" then return outputs.failure("timeout", "no result after %g s", timeout) end
  if ending == "exit" then return outputs.failure("failed", "exit status %d", code) end
  local words = native.explain(ending, code)
  if ending == "signal" then return outputs.failure("signal", "killed by signal %d (%s)", code, words) end
  return outputs.failure("failed", "cannot start the program: %s", words)
end

--- Text cut to a length that suits a reason.
---@param text string
---@return string
function outputs.shorten(text)
  return #text > LONGEST_QUOTE and text:sub(1, LONGEST_QUOTE) .. "..." or text
end

--- The last line that is not blank, without the space around it.
---@param text string
---@return string
function outputs.last_line(text)
  local backward = text:reverse()
  local last = backward:find("%S")
  if not last then return "" end
  local line = backward:sub(last, (backward:find("[\r\n]", last) or 0) - 1):reverse()
  return (line:gsub("^%s+", ""))
end

--- A number as C, Fortran or Python prints it.
---@param word string
---@return number?
local function to_number(word)
  local sign, rest = word:lower():match("^([+-]?)(.*)")
  local special = NOT_FINITE[rest:match("^(nan)%(%w*%)$") or rest]
  if special then return sign == "-" and -special or special end
  return rest:find("^[%d.][%d.de+-]*$") and tonumber(sign .. rest:gsub("d", "e")) or nil
end

---@class nearfield.Flattened
---@field values table<string, any>
---@field count integer
---@field not_finite string[] a phrase for each

--- Names nested values as `fit_slope` and `at_1`. Returns why it cannot, if so.
---@param flat nearfield.Flattened
---@param name string?
---@param value any
---@param depth integer
---@return string? problem
local function flatten(flat, name, value, depth)
  if SCALARS[type(value)] then
    name, flat.count = name or "value", flat.count + 1
    if flat.values[name] ~= nil then return ('two outputs are named "%s"'):format(name) end
    if flat.count > MOST_OUTPUTS then return ("there are more than %d outputs"):format(MOST_OUTPUTS) end
    if type(value) == "number" and value - value ~= 0 then
      table.insert(flat.not_finite, ('output "%s" is %s'):format(name, json.number(value)))
    else
      flat.values[name] = type(value) == "string" and records.clean(value) or value
    end
    return nil
  end
  local class = options.class_of(value)
  if class == "null" then return nil end
  if class == "array" or class == "frame" then value, class = value:totable(), nil end
  if type(value) ~= "table" or depth > DEEPEST then
    return ('output "%s" is %s'):format(name or "value",
      depth > DEEPEST and "nested too deeply" or errors.describe(value))
  end
  for key, item in next, value do
    -- Of one of Nearfield's own results, such as a test, the plain public fields are the outputs.
    if not class or SCALARS[type(item)] and tostring(key):find("^%a") then
      local prefix = name or type(key) ~= "string" and "value"
      key = records.clean(tostring(key))
      local problem = flatten(flat, prefix and prefix .. "_" .. key or key, item, depth + 1)
      if problem then return problem end
    end
  end
end

--- The result of a run that gave a Lua value.
---@param value any
---@return nearfield.Result
function outputs.from_value(value)
  if value == nil then return outputs.failure("missing", "nothing was returned") end
  local flat = { values = {}, count = 0, not_finite = {} }
  local problem = flatten(flat, nil, value, 0)
  if problem then return outputs.failure("invalid", "%s", outputs.shorten(problem)) end
  if flat.count == 0 then return outputs.failure("empty", "there are no outputs") end
  table.sort(flat.not_finite)
  return {
    status = flat.not_finite[1] and "nan" or "ok",
    reason = flat.not_finite[1] and records.clean(outputs.shorten(table.concat(flat.not_finite, ", "))),
    outputs = next(flat.values) and json.encode(flat.values),
  }
end

--- As `from_value`, for what a parser returns: text that is a number counts as one.
---@param value any
---@return nearfield.Result
function outputs.from_parsed(value)
  return outputs.from_value(type(value) == "string" and to_number(value) or value)
end

local NOT_FINITE_MARK = '"\\u0000%s"'

--- Puts quotes and a mark around the NaN and Infinity that Python and printf write into JSON.
---@param text string
---@return string
local function mark_not_finite(text)
  local is_quoted = false
  return (text:gsub('\\[\\"]', { ["\\\\"] = "\\u005c", ['\\"'] = "\\u0022" }):gsub('([^"]*)("?)', function(run, quote)
    is_quoted = not is_quoted
    if not is_quoted then return nil end
    return run:gsub("[+-]?%a+", function(word) return to_number(word) and NOT_FINITE_MARK:format(word) end) .. quote
  end))
end

---@param value any
---@return any
local function unmark(value)
  if type(value) == "string" then return value:byte() == 0 and to_number(value:sub(2)) or value end
  if type(value) == "table" then
    for key, item in pairs(value) do value[key] = unmark(item) end
  end
  return value
end

---@param text string
---@return any value nil unless the text is a JSON object or list
local function to_json(text)
  if not text:find("^%s*[{[]") then return nil end
  local parsed, value = native_io.parse_json(text, json.null)
  if parsed then return value end
  parsed, value = native_io.parse_json(mark_not_finite(text), json.null)
  return parsed and unmark(value) or nil
end

--- The result of a run whose text is JSON, or ends in a line that is a number or JSON.
---@param text string
---@param source string what the text is, such as "standard output"
---@return nearfield.Result
function outputs.from_text(text, source)
  text = text:gsub("^\u{FEFF}", "")
  local line = outputs.last_line(text)
  if line == "" then return outputs.failure("empty", "%s is empty", source) end
  local value = to_number(line) or to_json(text) or to_json(line)
  if value then return outputs.from_value(value) end
  return outputs.failure("invalid", "the last line of %s is not a number or JSON: %s", source, outputs.shorten(line))
end

return outputs
