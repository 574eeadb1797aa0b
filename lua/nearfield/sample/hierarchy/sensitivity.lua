--- Sensitivity to parameters: a GP classifier for the structures of each setting.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local export = require "nearfield.graph.export"
local frames = require "nearfield.data.frame"
local nf = require "nearfield"
local options = require "nearfield.options"
local runs = require "nearfield.sample.hierarchy.runs"
local sweeps = require "nearfield.study.sweep"

local SCHEMA = options.schema("nf.sensitivity", {
  runs.OVER, runs.LEVEL,
  { "classifier", "table", help = "options of nf.gpclassify (default: the sampler)" },
  { "jobs", "integer", min = 1, help = "how many fits run at once (default: one for each thread)" },
  { "study", "string", help = "a file that stores the fits, so that they are not done again" },
  options.SEED,
})

--- The outputs of one fit, by the names of their columns.
---@param classifier nearfield.GPClassifier
---@param axes string[]
---@return table<string, number>
local function outputs_of(classifier, axes)
  local outputs = { variance = classifier.variance }
  for j, axis in ipairs(axes) do
    local drawn = classifier.posterior and classifier.posterior.rho[j]
    outputs["rho_" .. axis] = classifier.rho[j]
    outputs["rho_" .. axis .. "_low"], outputs["rho_" .. axis .. "_high"] = drawn and drawn.low, drawn and drawn.high
  end
  if classifier.posterior then outputs.rhat, outputs.ess = math.min(classifier.rhat, 1e9), classifier.ess end
  return outputs
end

--- The distinct ways in which the settings divide the points, and for each setting which is its own.
---@param run nearfield.HierarchyRun
---@param level string
---@param settings table[]
---@return nearfield.Array[] partitions, integer[] places, integer[] counts
local function partitions_of(run, level, settings)
  local partitions, place_of, places, counts = {}, {}, {}, {}
  local bar <close> = nf.progress("settings", #settings)
  for i, values in ipairs(settings) do
    run = run:rerun(values)
    local labels = run:labels(level)
    -- Groups are numbered as they first appear, so equal partitions get equal bytes.
    local groups = labels:groups()
    local key = groups:tobytes()
    if not place_of[key] then partitions[#partitions + 1], place_of[key] = groups, #partitions + 1 end
    places[i], counts[i] = place_of[key], runs.count(labels)
    bar:step()
  end
  return partitions, places, counts
end

---@param who string
---@param field nearfield.Objects
---@param settings table
---@return table options of nf.gpclassify
local function classifier_options(who, field, settings)
  local chosen = { method = "hmc", seed = settings.seed, period = field.periods and field.periods:totable() }
  for name, value in pairs(settings.classifier or {}) do chosen[name] = value end
  require("nearfield.gp.classify").schema:check(chosen, who .. ', option "classifier"')
  return chosen
end

--- A row of outputs for each partition.
---@param who string
---@param field nearfield.Objects
---@param partitions nearfield.Array[]
---@param settings table
---@return nearfield.Frame
local function fit_each(who, field, partitions, settings)
  local points, axes = field.points, export.axis_names(field)
  local chosen, numbers = classifier_options(who, field, settings), {}
  -- The dearest fits go first, so that the jobs end together.
  for k = 1, #partitions do numbers[k] = k end
  table.sort(numbers, function(a, b) return partitions[a]:max() * #numbers + a > partitions[b]:max() * #numbers + b end)
  local fits = sweeps.run(who, { over = { partition = numbers }, jobs = settings.jobs or nf.threads(),
    study = settings.study,
    run = function(p) return outputs_of(nf.gpclassify(points, partitions[p.partition], chosen), axes) end })
  for _, fit in fits:rows() do
    if fit.status ~= "ok" then errors.raise(who, "a classifier's fit failed: %s", fit.reason or fit.status) end
  end
  return fits:sort("partition")
end

--- Fits the GP classifier to the structures of each setting, and gives each axis's ρ and characteristic length.
---@param run nearfield.HierarchyRun
---@param given table
---@return nearfield.Frame
local function sensitivity(run, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  runs.check(who, run)
  local level, tried, names = runs.level(who, run, settings.level), runs.settings(who, run, settings.over)
  local partitions, places, counts = partitions_of(runs.lazy(run), level, tried)
  local fits = fit_each(who, run.field, partitions, settings)
  local found, table_of_settings = fits:take(places), frames.frame(tried, names)
  local function add(name, values)
    if table_of_settings:has(name) then errors.raise(who, 'the parameter "%s" has the name of a result', name) end
    table_of_settings = table_of_settings:with { [name] = values }
  end
  add("count", arrays.array(counts):astype("integer"))
  local axes = export.axis_names(run.field)
  for _, axis in ipairs(axes) do add("rho_" .. axis, found:column("rho_" .. axis)) end
  for _, axis in ipairs(axes) do add("length_" .. axis, (2 * found:column("rho_" .. axis)) ^ -0.5) end
  for _, axis in ipairs(found:has("rhat") and axes or {}) do
    for _, side in ipairs { "_low", "_high" } do add("rho_" .. axis .. side, found:column("rho_" .. axis .. side)) end
  end
  for _, name in ipairs { "variance", "rhat", "ess", "partition" } do
    if found:has(name) then add(name, found:column(name)) end
  end
  local notes, limits = { table.unpack(fits.notes) }, require "nearfield.gp.posterior_chains"
  if #partitions < #tried then
    notes[#notes + 1] = ("the %d settings divide the points in %d ways, and each was fitted once"):format(#tried,
      #partitions)
  end
  local unmixed = fits:has("rhat") and (fits:column("rhat"):gt(limits.MOST_RHAT)
    | fits:column("ess"):lt(limits.LEAST_ESS)):sum()
  if unmixed and unmixed > 0 then
    notes[#notes + 1] = ('the chains of %d of the fits have not fully mixed; see "rhat" and "ess"'):format(unmixed)
  end
  table_of_settings.notes = notes
  return table_of_settings
end

return { sensitivity = sensitivity }
