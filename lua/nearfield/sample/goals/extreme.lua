--- The goals of the least and the greatest value, by expected improvement.
local arrays = require "nearfield.data.array"
local goals = require "nearfield.sample.goal"
local nf = require "nearfield"
local options = require "nearfield.options"
local summary = require "nearfield.summary"
local surrogates = require "nearfield.sample.surrogate"
local taming = require "nearfield.sample.taming"

local extreme = {}

local NEAR_BEST, STEADY_RUNS, USUAL_SHARE = 4, 5, 1e-4

local OPTIONS = {
  { "tolerance", "number", above = 0,
    help = "settled when no run promises this much (default: 0.0001 of the values' standard deviation)" },
}
local MINIMUM, MAXIMUM = options.schema("nf.goal.minimum", OPTIONS), options.schema("nf.goal.maximum", OPTIONS)

--- The point of greatest expected improvement, and that improvement.
---@param view nearfield.SampleView
---@param sign integer 1 for the minimum
---@return number[]? point, number gain, number best
local function most_promising(view, sign)
  view.cache.tamed = view.cache.tamed or taming.fit(view, sign)
  local model = view:believing(view.cache.tamed)
  local sites = view.pending and arrays.stack { view.x, view.pending } or view.x
  local known = model:predict(sites, { variance = false }) * sign
  local best, noise = known:min(), surrogates.noise(model)
  local point, gain = view:best(function(points)
    local mean, variance = model:predict(points)
    local sd = variance:sqrt():maximum(1e-150)
    local z = ((best - mean * sign) / sd):maximum(-37)
    local improvement = (sd * (z * nf.normal.cdf(z) + surrogates.density(z))):maximum(0)
    -- A noisy run teaches little where the model is already surer than the run would be.
    return noise > 0 and improvement * (1 - (noise / (variance + noise)):sqrt()) or improvement
  end, { around = sites:take(known:order():slice(1, math.min(NEAR_BEST, #known))) })
  return point, gain, best * sign
end

--- The best run: by its value or, if runs are noisy, by the model's estimate there.
---@param view nearfield.SampleView
---@param sign integer
---@return table
local function best_run(view, sign)
  local is_noisy = surrogates.noise(view.model) > 0 and (view.measured.noise or view.sampler.settings.noise
    or view.model.noise > 1e-4 * view.y:var())
  local mean, variance = view.model:predict(view.x)
  local values, row, best = is_noisy and mean or view.y, 1, nil
  for index, trial in ipairs(view.trials) do
    if trial.measurement then
      if not best or values[row] * sign < best.value * sign then
        best = { value = values[row], sd = is_noisy and math.sqrt(variance[row]) or 0.0, parameters = trial.run.values,
          run = index + #view.sampler.outside, at = {} }
      end
      row = row + #trial.images
    end
  end
  assert(best)
  for j, name in ipairs(view.domain.names) do best.at[j] = best.parameters[name] end
  return best
end

---@param name "minimum"|"maximum"
---@param sign integer
---@param settings { tolerance: number? }
---@return nearfield.Goal
local function new_goal(name, sign, settings)
  return goals.define {
    name = "the " .. name,
    propose = function(view)
      local point, gain, best = most_promising(view, sign)
      return point, ("expected to improve on %.6g by %.2g"):format(best, gain)
    end,
    settled = function(view)
      local tolerance = settings.tolerance or USUAL_SHARE * view.y:std()
      for back = 0, STEADY_RUNS - 1 do
        local earlier = view:earlier(back)
        if not earlier then return nil end
        earlier.cache.promise = earlier.cache.promise or select(2, most_promising(earlier, sign))
        if earlier.cache.promise > tolerance then return nil end
      end
      return ("no run promises to improve by %.2g"):format(tolerance)
    end,
    report = function(view, found)
      local best = best_run(view, sign)
      found[name] = best
      if best.sd > 0 and not (view.measured.noise or view.sampler.settings.noise) then
        table.insert(found.notes, ('the runs look noisy (sd %.2g), so the %s is an estimate; if they are exact, give '
          .. 'noise = "none"'):format(math.sqrt(view.model.noise), name))
      end
      return { { name, summary.value(best.value) .. (best.sd > 0 and (" ± %.2g"):format(best.sd) or "") },
        { "at", view.domain:describe(assert(view.domain:locate(best.parameters))) } }
    end,
    layers = function(view, found)
      local at = view.domain:to_user(arrays.array { view.domain:locate(found[name].parameters) })
      return { nf.plot.points(at:column(1), view.dimension > 1 and at:column(2) or { found[name].value },
        { label = name, color = "red", size = 9 }) }
    end,
  }
end

--- Looks for the least value, running where the expected improvement is greatest.
---@param given? { tolerance: number? }
---@return nearfield.Goal
function extreme.minimum(given)
  return new_goal("minimum", 1, MINIMUM:check(given))
end

--- Looks for the greatest value, running where the expected improvement is greatest.
---@param given? { tolerance: number? }
---@return nearfield.Goal
function extreme.maximum(given)
  return new_goal("maximum", -1, MAXIMUM:check(given))
end

return extreme
