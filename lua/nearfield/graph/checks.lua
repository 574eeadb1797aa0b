--- The arguments that the spatial operators share: an object's number, a mask, a value for each of many things.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local summary = require "nearfield.summary"

local checks = {}

--- A number from 1 to `count`.
---@param who string
---@param value any
---@param count integer
---@param noun string such as "object"
---@return integer
function checks.index(who, value, count, noun)
  if math.type(value) == "integer" and value >= 1 and value <= count then return value end
  return options.argument(who, value, { "the number of the " .. noun, "integer", min = 1, max = count })
end

--- A list or an array as an array, which may be the caller's own.
---@param who string
---@param value any
---@param label string
---@return nearfield.Array
function checks.array(who, value, label)
  if arrays.is_array(value) then return value end
  return arrays.from(options.argument(who, value, { label, "array|list|frame" }), who)
end

--- Numbers from 1 to `count`, as a vector: one number, a list of them, or a mask.
---@param who string
---@param value any
---@param count integer
---@param noun string
---@return nearfield.Array
function checks.indices(who, value, count, noun)
  if type(value) == "number" then value = { value } end
  local chosen = checks.array(who, value, "the choice")
  if chosen:type() == "boolean" then return checks.vector(who, chosen, count, "the mask", noun):find() end
  if #chosen > 0 then
    local wrong = (chosen:ne(chosen:floor()) | chosen:lt(1) | chosen:gt(count)):find()[1]
    if wrong then checks.index(who, chosen:reshape()[wrong], count, noun) end
  end
  return chosen:astype("integer"):reshape()
end

--- One value for each of `count` things.
---@param who string
---@param value any
---@param count integer
---@param label string
---@param noun string
---@return nearfield.Array
function checks.vector(who, value, count, label, noun)
  local vector = checks.array(who, value, label)
  local rows, columns = vector:shape()
  if rows ~= count or columns ~= 1 then
    errors.raise(who, "%s must have one value for each %s, %d in all, not %s", label, noun, count,
      columns == 1 and summary.count(rows, "value") or ("%d×%d"):format(rows, columns))
  end
  return vector:is_matrix() and vector:reshape() or vector
end

--- True or false for each of `count` things.
---@param who string
---@param value any
---@param count integer
---@param noun string
---@return nearfield.Array
function checks.mask(who, value, count, noun)
  local mask = checks.vector(who, value, count, "the mask", noun)
  if mask:type() == "boolean" then return mask end
  if count > 0 then errors.raise(who, "the mask must hold true or false, as from values:gt(0), not numbers") end
  return arrays.full(false, 0)
end

--- A predicate's answer. Lua counts 0 and any array as true, which is never what one that returns them means.
---@param who string
---@param answer any
---@return boolean
function checks.answer(who, answer)
  if answer and answer ~= true then
    errors.raise(who, "the function must return true or false, not %s", type(answer))
  end
  return answer == true
end

--- A mask over `count` things, or the answers of a function of each one's number.
---@param who string
---@param predicate any
---@param count integer
---@param noun string
---@return nearfield.Array
function checks.chosen(who, predicate, count, noun)
  if type(predicate) ~= "function" then return checks.mask(who, predicate, count, noun) end
  local mask = arrays.full(false, count)
  for i = 1, count do mask[i] = checks.answer(who, predicate(i)) end
  return mask
end

--- Refuses a maker of rules that was passed without being called, and would be taken for a predicate.
---@param who string
---@param value any
---@param makers table<string, function>
---@param prefix string such as "nf.near"
function checks.called(who, value, makers, prefix)
  for name, maker in pairs(makers) do
    if value == maker then errors.raise(who, "%s.%s must be called: write %s.%s(…)", prefix, name, prefix, name) end
  end
end

return checks
