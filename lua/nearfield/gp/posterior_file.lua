--- The sampler's part of a model file.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.gp.file_checks"
local layouts = require "nearfield.gp.layout"

local file = {}

local between, list, record, unless = checks.between, checks.list, checks.record, checks.unless

file.SEED = between(math.mininteger, math.maxinteger, "integer")

--- A check of one value for each of the first `count` slots.
---@param layout nearfield.Layout
---@param count integer
---@return nearfield.FileCheck
function file.values(layout, count)
  local rules = { variance = between(1e-308, 1e300), length = checks.SIZE, power = between(1e-308, 2) }
  return function(values, place)
    list(checks.AMOUNT, count, count)(values, place)
    for i = 1, count do (rules[layout.slots[i].kind] or checks.AMOUNT)(values[i], place) end
  end
end

--- A check of a run whose rows are checked by `row`.
---@param row nearfield.FileCheck
---@return nearfield.FileCheck
function file.run(row)
  return function(run, place)
    record { chains = between(1, 64, "integer"), warmup = checks.COUNT, step = checks.SIZE,
      acceptance = between(0, 1) } (
      run, place)
    list(row, 8 * run.chains)(run.values, place .. ".values")
    if #run.values % run.chains ~= 0 then checks.refuse(place .. ".values", "as many for each chain") end
  end
end

--- The sampled model that a kriging file holds beside its plain one.
---@param who string
---@param path string
---@param model nearfield.Kriging
---@param saved table
---@return nearfield.SampledKriging
function file.restore_kriging(who, path, model, saved)
  local mixture = require "nearfield.gp.posterior_mixture"
  local layout = mixture.layout(model)
  checks.verify(who, path, function()
    record { run = file.run(file.values(layout, #layouts.values(layout))), options = record { seed = file.SEED,
      chains = unless(nil, between(1, 64, "integer")), warmup = unless(nil, between(10, 1e5, "integer")),
      draws = unless(nil, between(8, 1e6, "integer")) } } (saved, "model.posterior")
  end, saved)
  saved.run.values = arrays.array(saved.run.values, { type = "number" })
  return mixture.new(who, model, saved.run, model.state.parameters.jitter, saved.options)
end

return file
