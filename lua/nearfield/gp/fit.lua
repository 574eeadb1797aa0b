--- Estimates what a recipe leaves open. Large data are fitted in stages, each starting from the last.
local errors = require "nearfield.errors"
local layouts = require "nearfield.gp.layout"
local neighborhoods = require "nearfield.gp.neighborhoods"
local problem = require "nearfield.gp.problem"
local search = require "nearfield.gp.search"
local sites = require "nearfield.gp.sites"

local fit = {}

fit.EXACT_SITES = 5000
fit.VECCHIA_NEIGHBORS = 30
fit.SPATIAL_DIMENSIONS = 3

local PILOT_SITES, MIDDLE_SITES, CHOOSING_SITES, FINAL_SITES = 150, 450, 1200, 3500
local CHOOSING_CONDITIONALS, FINAL_CONDITIONALS = 2000, 20000

--- What the user asked for. `false` stands for a value that is to be estimated.
---@class nearfield.KrigingRecipe
---@field columns nearfield.KrigingColumns
---@field terms nearfield.KernelTerm[]
---@field chooses_kernel boolean
---@field chooses_form boolean
---@field nugget number|false
---@field noise number|false
---@field noise_is_optional boolean
---@field mean? number
---@field trend string
---@field method "auto"|"exact"|"local"
---@field neighbors? integer
---@field ranges? number[]
---@field seed integer

---@param recipe nearfield.KrigingRecipe
---@param count integer of sites
---@return boolean
function fit.is_local(recipe, count)
  local most = fit.EXACT_SITES * (recipe.columns.dimension > fit.SPATIAL_DIMENSIONS and 2 or 1)
  return recipe.method == "local" or recipe.method == "auto" and count > most
end

---@param who string
---@param recipe nearfield.KrigingRecipe
---@param all nearfield.Sites
---@return nearfield.FitContext
local function context_of(who, recipe, all)
  local low, high = all.points:min("columns"), all.points:max("columns")
  local ranges, sizes = (high - low):totable(), {}
  for column, range in ipairs(ranges) do
    if range == math.huge then errors.raise(who, "the range of column %d overflows", column) end
    sizes[column] = recipe.ranges and recipe.ranges[column] or range > 0 and range or math.max(math.abs(low[column]), 1)
  end
  local spread = (all.values * all.values):mean()
  if spread > 1e280 or spread < 1e-260 and all.values:abs():max() > 0 then
    errors.raise(who, "the values are too %s for their variance to be a number; rescale them",
      spread > 1 and "large" or "small")
  end
  local lines, most = sites.grid_lines(all, recipe.columns.dimension)
  return { grid_lines = lines and most, who = who, recipe = recipe, ranges = ranges, sizes = sizes, spread = spread,
    evaluations = 0, peaks = {},
    noise = not all.conflict and recipe.noise or recipe.noise ~= 0 and recipe.noise,
    noise_is_optional = recipe.noise_is_optional and not all.conflict }
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param conditioning? nearfield.Array
---@return nearfield.Stage
local function stage_of(context, all, conditioning)
  local count = conditioning and #conditioning or #all.values
  return { context = context, sites = all, conditioning = conditioning, tolerance = 0.01 + count / 2000 }
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param count integer
---@return nearfield.Stage
local function exact_stage(context, all, count)
  if #all.values < 1.5 * count then return stage_of(context, all) end
  return stage_of(context, sites.subset(all, neighborhoods.order(#all.values, context.recipe.seed):slice(1, count)))
end

--- Conditioning sets by the nearness that these terms imply.
---@param who string
---@param all nearfield.Sites
---@param terms nearfield.KernelTerm[]
---@param seed integer
---@param wanted integer
---@return nearfield.Array
function fit.conditioning(who, all, terms, seed, wanted)
  local gauge = neighborhoods.gauge(terms)
  return neighborhoods.conditioning(who, neighborhoods.places(gauge, all.points), gauge.space,
    { order = neighborhoods.order(#all.values, seed), size = fit.VECCHIA_NEIGHBORS, wanted = wanted })
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param peak nearfield.Peak
---@param wanted integer
---@return nearfield.Stage
local function local_stage(context, all, peak, wanted)
  local terms = layouts.filled(peak.problem.layout, peak.values)
  return stage_of(context, all, fit.conditioning(context.who, all, terms, context.recipe.seed, wanted))
end

--- A peak that holds a recipe's usual values, or those of an earlier fit.
---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param earlier? nearfield.KrigingParameters
---@return nearfield.Peak
local function guess(context, all, earlier)
  local terms = earlier and search.variant(context.recipe, search.name_of(earlier.terms)) or context.recipe.terms
  local posed = problem.new(context, terms, all)
  if not earlier then return { problem = posed, values = posed:start(nil, 1, 0), scale = 1, reached = 0 } end
  local values = layouts.values(layouts.new(earlier.terms, #context.ranges, posed.layout.has_nugget and
    math.max(earlier.nugget, 1e-300) or 0, earlier.noise + earlier.jitter))
  local scale = posed.process.is_profiled and values[1] or 1
  for i, slot in ipairs(posed.layout.slots) do values[i] = values[i] / (slot.columns and 1 or scale) end
  return { problem = posed, values = values, scale = scale, reached = 0 }
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param earlier? nearfield.KrigingParameters
---@return nearfield.Peak
local function fit_exactly(context, all, earlier)
  if earlier then return search.again(exact_stage(context, all, FINAL_SITES), guess(context, all, earlier)) end
  local stage = exact_stage(context, all, PILOT_SITES + 5 * #context.ranges)
  local peak = search.choose(stage, search.from_scratch(stage))
  if stage.sites == all then return search.doubt_noise(stage, peak) end
  if #all.values >= 2 * MIDDLE_SITES then
    -- A change of kernel takes many steps, which cost a tenth as much here as on the next stage.
    stage = exact_stage(context, all, MIDDLE_SITES)
    peak = search.choose(stage, search.again(stage, peak))
  end
  stage = exact_stage(context, all, CHOOSING_SITES)
  peak = search.doubt_noise(stage, search.choose(stage, search.finer(stage, search.again(stage, peak))))
  if stage.sites == all or fit.is_local(context.recipe, #all.values) then return peak end
  return search.again(exact_stage(context, all, FINAL_SITES), peak)
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param earlier? nearfield.KrigingParameters
---@return nearfield.Peak
local function fit_locally(context, all, earlier)
  local peak = guess(context, all, earlier)
  if not earlier and context.recipe.columns.dimension > fit.SPATIAL_DIMENSIONS then
    -- With many inputs, no site has neighbours much nearer than a sample has, and the exact likelihood sees more.
    peak = fit_exactly(context, all)
    -- A few neighbours do not screen off the rest under a Gaussian kernel.
    if peak.problem.layout.terms[1].parts[1].kernel == "gaussian" then return peak end
  elseif not earlier then
    local stage = local_stage(context, all, peak, CHOOSING_CONDITIONALS)
    peak = search.finer(stage, search.from_scratch(stage))
    stage = local_stage(context, all, peak, CHOOSING_CONDITIONALS)
    peak = search.doubt_noise(stage, search.choose(stage, search.again(stage, peak)))
  end
  return search.again(local_stage(context, all, peak, FINAL_CONDITIONALS), peak)
end

---@param context nearfield.FitContext
---@param all nearfield.Sites
---@param earlier? nearfield.KrigingParameters
---@return nearfield.Peak
local function find_peak(context, all, earlier)
  local peak = guess(context, all)
  local posed = peak.problem
  if context.spread == 0 then
    -- The data give no scale. One value says nothing of how far the next lies; equal ones say that it is near.
    local size = math.abs(all.trend.offset)
    local variance = (size > 1e-100 and size < 1e100 and size or 1) ^ 2 * (#all.values > 1 and 1e-6 or 1)
    for i, slot in ipairs(posed.layout.slots) do
      if not slot.columns then peak.values[i] = slot.value or slot.term and variance or 0.0 end
    end
    return peak
  end
  local is_local = fit.is_local(context.recipe, #all.values) and #all.values > 1
  if posed:is_open() then return (is_local and fit_locally or fit_exactly)(context, all, earlier) end
  if not posed.process.is_profiled then return peak end
  return search.from_scratch(is_local and local_stage(context, all, peak, #all.values) or stage_of(context, all))
end

---@class nearfield.FitReport
---@field evaluations integer of the likelihood
---@field estimated integer how many parameters the data settled
---@field bounds { kind: string, columns: integer[], side: "lower"|"upper" }[] those that were hit
---@field constant integer[] columns that do not vary
---@field is_flat boolean whether the values do not vary

---@param context nearfield.FitContext
---@param peak nearfield.Peak
---@return nearfield.FitReport
local function report_of(context, peak)
  local report = { evaluations = context.evaluations, estimated = 0, bounds = {}, constant = {},
    is_flat = context.spread == 0 }
  for i, slot in ipairs(peak.problem.layout.slots) do
    local freedom, value = peak.problem.freedoms[i], peak.values[i]
    report.estimated = report.estimated + (not slot.value and value > 0 and 1 or 0)
    local side = value <= freedom[1] * 1.001 and "lower" or value >= freedom[2] / 1.001 and "upper"
    if side and freedom[1] < freedom[2] and (slot.term or side == "upper") and context.spread > 0
      and (slot.term or value * peak.scale > problem.JITTER_SHARE * context.spread) then
      table.insert(report.bounds, { kind = slot.kind, columns = slot.columns, side = side })
    end
  end
  for column = 1, context.recipe.columns.dimension do
    if context.ranges[column] == 0 then table.insert(report.constant, column) end
  end
  return report
end

---@param who string
---@param recipe nearfield.KrigingRecipe
---@param all nearfield.Sites
---@param earlier? nearfield.KrigingParameters of the same recipe, to start from
---@param longest? number a tighter bound on the lengths, in ranges
---@return nearfield.KrigingParameters, nearfield.FitReport
function fit.estimate(who, recipe, all, earlier, longest)
  local context = context_of(who, recipe, all)
  context.longest = longest
  local peak = find_peak(context, all, earlier)
  local found = problem.parameters(peak)
  if context.noise_is_optional and not problem.has_noise(peak) and context.evaluations > 1 then
    local sill = found.nugget + layouts.total_variance(found.terms)
    -- The search had the least jitter too, which is this.
    found.jitter, found.noise = found.noise + math.min(#all.values, 2 * fit.EXACT_SITES) * 2 ^ -52 * sill, 0.0
  end
  return found, report_of(context, peak)
end

return fit
