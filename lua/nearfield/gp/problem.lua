--- One kernel on one set of sites, as a likelihood to climb: bounds, priors and starting values.
local arrays = require "nearfield.data.array"
local layouts = require "nearfield.gp.layout"
local native = require "nearfield.native.gp"
local sites = require "nearfield.gp.sites"
local trend = require "nearfield.gp.trend"

local problem = {}

-- Bounds on a length, in ranges of its column, and on a variance, in those of the first term or of the data.
problem.SHORTEST, problem.LONGEST = 1e-4, 1e4
problem.LEAST_POWER = 0.1
local LEAST_VARIANCE, MOST_VARIANCE, MOST_NOISE = 1e-16, 1e12, 1e4

-- Estimated noise below this share of the data's variance only steadies the arithmetic.
problem.JITTER_SHARE = 1e-5

-- The weak prior on a length's logarithm keeps a few points from being taken for noise, or for a plane.
local USUAL_LENGTH, PRECISION_BELOW, PRECISION_ABOVE = 0.5, 1.5, 0.01

--- What all the problems of one fit share.
---@class nearfield.FitContext
---@field who string
---@field recipe nearfield.KrigingRecipe
---@field ranges number[] by column; 0 for a constant one
---@field sizes number[] by column: the range, or a stand-in for it
---@field spread number the mean square of the values
---@field noise number|false `false` if it is estimated
---@field noise_is_optional boolean
---@field grid_lines? integer in the longest side, if the sites lie on a grid
---@field longest? number a tighter bound on the lengths, in ranges
---@field evaluations integer
---@field peaks table<string, nearfield.Peak> the latest of each kernel

---@class nearfield.Problem
---@field context nearfield.FitContext
---@field layout nearfield.Layout
---@field process nearfield.native.gp.Process
---@field freedoms number[][] by slot: least, most, centre, and the precisions below and above it
local Problem = {}
Problem.__index = Problem

--- A point in a search. With a profiled scale, `values` are relative to the first variance.
---@class nearfield.Peak
---@field problem nearfield.Problem
---@field values number[] by slot
---@field scale number
---@field reached number the log-likelihood plus the log prior
---@field score? number the same, less the price of noise

--- The range that a length is measured against, and whether the data say anything about that length.
---@param context nearfield.FitContext
---@param slot nearfield.Slot
---@return number range, boolean varies
function problem.range_of(context, slot)
  local range, size = 0, 0
  for k, column in ipairs(slot.part.columns) do
    if #slot.columns > 1 or slot.columns[1] == column then
      local half_turn = slot.part.periods[k] > 0 and slot.part.periods[k] / 2 or math.huge
      range = math.max(range, math.min(context.ranges[column], half_turn))
      size = math.max(size, math.min(context.sizes[column], half_turn))
    end
  end
  return size, range > 0
end

--- A scale can be profiled out if nothing fixes one.
---@param layout nearfield.Layout
---@param all nearfield.Sites
---@return boolean
local function has_free_scale(layout, all)
  for _, slot in ipairs(layout.slots) do
    if not slot.columns and slot.value and slot.value ~= 0 then return false end
  end
  return not (all.known_noise and all.known_noise:max() > 0)
end

---@param context nearfield.FitContext
---@param slot nearfield.Slot
---@param unit number of variances
---@return number[]
local function freedom_of(context, slot, unit)
  if slot.value then return { slot.value, slot.value, slot.value, 0, 0 } end
  if slot.kind == "power" then return { problem.LEAST_POWER, 2, 1.8, 0, 0 } end
  if slot.kind ~= "length" then
    return { LEAST_VARIANCE * unit, (slot.kind == "variance" and MOST_VARIANCE or MOST_NOISE) * unit, unit, 0, 0 }
  end
  local range, varies = problem.range_of(context, slot)
  if not varies then return { range, range, range, 0, 0 } end
  local longest = context.longest or problem.LONGEST
  return { problem.SHORTEST * range, longest * range, USUAL_LENGTH * range, PRECISION_BELOW, PRECISION_ABOVE }
end

---@param context nearfield.FitContext
---@param terms nearfield.KernelTerm[]
---@param all nearfield.Sites
---@param conditioning? nearfield.Array for Vecchia's likelihood
---@return nearfield.Problem
function problem.new(context, terms, all, conditioning)
  local layout = layouts.new(terms, #context.ranges, context.recipe.nugget, context.noise)
  local process, freedoms = sites.process(all, layout), {}
  process.is_profiled, process.conditioning = has_free_scale(layout, all), conditioning
  if conditioning then process.values = trend.residuals(all.trend, all.points, all.values) end
  for i, slot in ipairs(layout.slots) do
    freedoms[i] = freedom_of(context, slot, process.is_profiled and 1 or context.spread)
  end
  if process.is_profiled then freedoms[1] = { 1, 1, 1, 0, 0 } end
  return setmetatable({ context = context, layout = layout, process = process, freedoms = freedoms }, Problem)
end

--- Whether anything is left to estimate, apart from a profiled scale.
---@return boolean
function Problem:is_open()
  for _, freedom in ipairs(self.freedoms) do
    if freedom[1] < freedom[2] then return true end
  end
  return false
end

--- Starting values: the centre of each prior, or those of a peak with the same slots.
---@param from? { values: number[] }
---@param stretch number multiplies the lengths
---@param white? number the free noise and nugget, as a share of the first variance; nil keeps them
---@return number[]
function Problem:start(from, stretch, white)
  local values = {}
  for i, slot in ipairs(self.layout.slots) do
    local freedom = self.freedoms[i]
    local value = from and from.values[i] or freedom[3]
    if slot.kind == "length" then value = value * stretch end
    if slot.kind == "length" and not from then value = value * 0.3 ^ (slot.term - 1) end
    if white and not slot.term then value = white * values[1] end
    values[i] = math.min(math.max(value, freedom[1]), freedom[2])
  end
  return values
end

--- Climbs from `values`. With no `steps` it only evaluates them.
---@param values number[]
---@param how { steps: integer?, tolerance: number?, rival: number?, is_exact: boolean? }
---@return nearfield.Peak
function Problem:climb(values, how)
  self.bounds = self.bounds or arrays.array(self.freedoms)
  local bounds, parameters = self.bounds, arrays.array(values)
  if how.is_exact then
    bounds = bounds:copy()
    bounds:put({ #values }, 0)
    parameters[#values] = 0
  end
  self.process.parameters = parameters
  local found = native.maximize(self.context.who, self.process, { freedoms = bounds, steps = how.steps or 0,
    tolerance = how.tolerance or 0, rival = how.rival or -math.huge })
  self.context.evaluations = self.context.evaluations + math.tointeger(found.evaluations)
  return { problem = self, values = found.parameters:totable(), scale = found.scale, reached = found.reached }
end

---@param peak nearfield.Peak
---@return boolean
function problem.has_noise(peak)
  return peak.values[#peak.values] * peak.scale > problem.JITTER_SHARE * peak.problem.context.spread
end

--- A peak's values in the data's own units.
---@param peak nearfield.Peak
---@return nearfield.KrigingParameters
function problem.parameters(peak)
  local values = {}
  for i, slot in ipairs(peak.problem.layout.slots) do
    values[i] = peak.values[i] * (slot.columns and 1 or peak.scale)
  end
  local terms, nugget, noise = layouts.filled(peak.problem.layout, values)
  return { terms = terms, nugget = nugget, noise = noise, jitter = 0.0 }
end

return problem
