--- Resolved kernel terms as the engine takes them: a covariance, and a slot for each of its parameters.
local native = require "nearfield.native.gp"

local layouts = {}

---@class nearfield.Slot
---@field kind "variance"|"length"|"power"|"nugget"|"noise"
---@field value number|false `false` if it is to be estimated
---@field term? integer
---@field part? nearfield.KernelPart
---@field columns? integer[] those that a length or a power serves

---@class nearfield.Layout
---@field covariance userdata
---@field terms nearfield.KernelTerm[]
---@field slots nearfield.Slot[] the covariance's parameters in order, and then the noise
---@field has_nugget boolean

---@param slots nearfield.Slot[]
---@param kind "length"|"power"
---@param values (number|false)[]
---@param term integer
---@param part nearfield.KernelPart
---@return fun(k: integer): integer slot_of the part's kth column
local function add_slots(slots, kind, values, term, part)
  local before = #slots
  for k, value in ipairs(values) do
    slots[before + k] = { kind = kind, value = value, term = term, part = part,
      columns = #values == 1 and part.columns or { part.columns[k] } }
  end
  return function(k) return before + math.min(k, #values) end
end

---@param slots nearfield.Slot[]
---@param factors table[]
---@param axes table[]
---@param term integer
---@param part nearfield.KernelPart
local function add_part(slots, factors, axes, term, part)
  local length_of = add_slots(slots, "length", part.lengths, term, part)
  local power_of = add_slots(slots, "power", part.powers, term, part)
  -- The Gaussian is the same in both forms, and quicker as one factor.
  local is_radial = part.form == "radial" or part.kernel == "gaussian"
  for k, column in ipairs(part.columns) do
    if k == 1 or not is_radial then
      factors[#factors + 1] = { shape = part.kernel, power = power_of(k), first = #axes + 1 }
    end
    for turn = 1, part.periods[k] > 0 and 2 or 1 do
      axes[#axes + 1] = { column = column, length = length_of(k), period = part.periods[k], is_sine = turn == 2 }
    end
    factors[#factors].last = #axes
  end
end

--- Each term's slots are its variance, then each part's lengths and powers. A nugget follows, unless it is 0.
---@param terms nearfield.KernelTerm[]
---@param dimension integer
---@param nugget? number|false
---@param noise? number|false
---@return nearfield.Layout
function layouts.new(terms, dimension, nugget, noise)
  local slots, sums, factors, axes = {}, {}, {}, {}
  for t, term in ipairs(terms) do
    slots[#slots + 1] = { kind = "variance", value = term.variance, term = t }
    sums[t] = { variance = #slots, first = #factors + 1 }
    for _, part in ipairs(term.parts) do add_part(slots, factors, axes, t, part) end
    sums[t].last = #factors
  end
  local has_nugget = nugget ~= nil and nugget ~= 0
  if has_nugget then
    slots[#slots + 1] = { kind = "nugget", value = nugget }
    factors[#factors + 1] = { shape = "nugget", power = 1, first = 1, last = #axes }
    sums[#sums + 1] = { variance = #slots, first = #factors, last = #factors }
  end
  local covariance = native.covariance(dimension, #slots, sums, factors, axes)
  slots[#slots + 1] = { kind = "noise", value = noise == nil and 0 or noise }
  return { covariance = covariance, terms = terms, slots = slots, has_nugget = has_nugget }
end

--- The slots' values in order.
---@param layout nearfield.Layout
---@return (number|false)[]
function layouts.values(layout)
  local values = {}
  for i, slot in ipairs(layout.slots) do values[i] = slot.value end
  return values
end

--- Terms like the layout's that hold these values, one for each slot.
---@param layout nearfield.Layout
---@param values number[]
---@return nearfield.KernelTerm[] terms, number nugget, number noise
function layouts.filled(layout, values)
  local terms, taken = {}, 0
  local function take(count)
    taken = taken + count
    return table.move(values, taken - count + 1, taken, 1, {})
  end
  for t, term in ipairs(layout.terms) do
    terms[t] = { variance = take(1)[1], parts = {} }
    for k, part in ipairs(term.parts) do
      terms[t].parts[k] = { kernel = part.kernel, form = part.form, columns = part.columns, periods = part.periods,
        lengths = take(#part.lengths), powers = take(#part.powers) }
    end
  end
  return terms, layout.has_nugget and values[#values - 1] or 0.0, values[#values]
end

---@param terms nearfield.KernelTerm[] with all their variances
---@return number
function layouts.total_variance(terms)
  local sum = 0.0
  for _, term in ipairs(terms) do sum = sum + term.variance end
  return sum
end

return layouts
