--- A kernel on labelled points, as both methods take it: the engine's data, and each parameter's prior and start.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local kriging = require "nearfield.gp.problem"
local layouts = require "nearfield.gp.layout"
local native = require "nearfield.native.gp"
local prior = require "nearfield.gp.posterior_prior"

local problem = {}

-- Classes that do not overlap would push the variance up without end, and the sampler's steps shrink as it grows.
local VARIANCE = { laplace = { 1e-2, 1e5, 25, 0.015, 0.25 }, hmc = { 1e-3, 1e4, 50, 1 / 2 ^ 2, 1.5 } }
-- Neal's constant part of the covariance, which holds the classes' base rates. A fixed variance has none, and
-- among many classes it would only slow the chains.
local CONSTANT, FEW_CLASSES = 6, 8
-- At a peak, a length's prior only has to keep a few points from being taken for noise.
local WEAK_BELOW, WEAK_ABOVE = 0.5, 0.02
local MOST_CLASSES, MOST_SAMPLED_ROWS, MOST_ROWS, MOST_CELLS = 1000, 4000, 10000, 2e8
local FIRST_VARIANCE, IDLE_LENGTH, MOST_DECADES = 9, 1e30, 8

---@class nearfield.ClassProblem
---@field data nearfield.LabeledData
---@field layout nearfield.Layout
---@field labeled nearfield.native.gp.Labeled
---@field spreads number[] by column: the range of an even spread with the same sd
---@field units number[] by column: 1, or 0 if it is constant and so left out
---@field freedoms number[][] by slot, without the noise
---@field start number[]
---@field is_open boolean whether anything is left to estimate

---@param method "hmc"|"laplace"
---@param classes integer
---@return integer
function problem.most_rows(method, classes)
  if method == "hmc" then return MOST_SAMPLED_ROWS end
  return math.min(math.floor(math.sqrt(MOST_CELLS / classes)), MOST_ROWS)
end

---@param who string
---@param data nearfield.LabeledData
---@param method "hmc"|"laplace"
local function check_size(who, data, method)
  local count, most = #data.classes, problem.most_rows(method, #data.classes)
  if count > MOST_CLASSES then
    errors.raise(who, "there are %d different labels, and the limit is %d; for a quantity, use nf.krige", count,
      MOST_CLASSES)
  elseif #data.x > most then
    errors.raise(who, 'with %d classes, method "%s" takes at most %d rows, not %d', count, method, most, #data.x)
  end
end

---@param who string
---@param x nearfield.Array
---@return number[]
local function spreads_of(who, x)
  local low = x:min("columns")
  local ranges = x:max("columns") - low
  for column, range in ipairs(ranges) do
    if range > 1e140 or range > 0 and range < 1e-140 then
      errors.raise(who, "the range of column %d is too %s for its ρ to be a number; rescale it", column,
        range > 1 and "large" or "small")
    end
  end
  return (#x > 1 and (x - low):std("columns") * math.sqrt(12) or ranges):totable()
end

---@param self nearfield.ClassProblem
---@param slot nearfield.Slot
---@param method string
---@return number[] freedom, number start
local function length_freedom(self, slot, method)
  local spread, varies = kriging.range_of({ ranges = self.spreads, sizes = self.spreads } --[[@as any]], slot)
  if not varies then return { IDLE_LENGTH, IDLE_LENGTH, IDLE_LENGTH, 0, 0 }, IDLE_LENGTH end
  local dimension = #slot.part.columns
  local freedom = prior.length(spread, dimension)
  if method == "laplace" then freedom[4], freedom[5] = WEAK_BELOW, WEAK_ABOVE end
  -- A start that is too long could settle on calling the labels noise; one that is too short grows.
  return freedom, 0.5 * spread * math.sqrt(dimension) / (#self.data.x) ^ (1 / (dimension + 1))
end

--- The table that the engine reads as labelled sites.
---@param data nearfield.LabeledData
---@param layout nearfield.Layout
---@param order? nearfield.Array of the rows
---@return nearfield.native.gp.Labeled
function problem.labeled(data, layout, order)
  local x, codes, is_logistic = data.x, data.codes, #data.classes <= 2
  if order then x, codes = x:take(order), codes:take(order) end
  return { covariance = layout.covariance, sites = native.embed(layout.covariance, x),
    constant = (layout.terms[1].variance or #data.classes > FEW_CLASSES) and 0 or CONSTANT,
    functions = is_logistic and 1 or #data.classes, labels = codes - (is_logistic and 2 or 1) }
end

---@param who string
---@param data nearfield.LabeledData
---@param terms nearfield.KernelTerm[]
---@param method "hmc"|"laplace"
---@return nearfield.ClassProblem
function problem.new(who, data, terms, method)
  check_size(who, data, method)
  local layout = layouts.new(terms, data.columns.dimension)
  local self = { data = data, layout = layout, spreads = spreads_of(who, data.x), freedoms = {}, start = {},
    units = arrays.zeros(data.columns.dimension):totable(), is_open = false,
    labeled = problem.labeled(data, layout) }
  for i = 1, #layout.slots - 1 do
    local slot = layout.slots[i]
    local freedom = slot.kind == "variance" and VARIANCE[method] or prior.POWER
    local start = slot.kind == "variance" and FIRST_VARIANCE / #terms or freedom[3]
    if slot.kind == "length" then freedom, start = length_freedom(self, slot, method) end
    if slot.kind == "variance" and slot.value and math.abs(math.log(slot.value, 10)) > MOST_DECADES then
      errors.raise(who, "the latents' variance must be from 1e-%d to 1e%d, not %g", MOST_DECADES, MOST_DECADES,
        slot.value)
    end
    if slot.value or #data.classes == 1 then
      start = slot.value or slot.kind == "length" and IDLE_LENGTH or start
      freedom = { start, start, start, 0, 0 }
    end
    for _, column in ipairs(slot.kind == "length" and start ~= IDLE_LENGTH and slot.columns or {}) do
      if slot.value or self.spreads[column] > 0 then self.units[column] = 1.0 end
    end
    self.freedoms[i], self.start[i], self.is_open = freedom, start, self.is_open or freedom[1] < freedom[2]
  end
  return self
end

return problem
