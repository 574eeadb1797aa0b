--- The notes and the printed summary of a kriging model.
local summary = require "nearfield.summary"

local describe = {}

describe.TITLES = { matern52 = "Matérn 5/2", matern32 = "Matérn 3/2", exponential = "exponential",
  gaussian = "Gaussian", powexp = "power-exponential", spherical = "spherical" }

--- A column's name, or "x1" and so on if it has none.
---@param model nearfield.Kriging
---@param column integer
---@return string
function describe.column(model, column)
  return model.names and model.names[column] or model.dimension == 1 and "x" or "x" .. column
end

---@param model nearfield.Kriging
---@param columns integer[]
---@return string
local function list_columns(model, columns)
  local names = {}
  for k, column in ipairs(columns) do names[k] = describe.column(model, column) end
  return table.concat(names, ", ")
end

--- Whether the jitter is a fair share of what some site adds to the earlier ones.
---@param posterior nearfield.native.gp.Posterior
---@param jitter number
---@return boolean
local function rests_on_jitter(posterior, jitter)
  for k = 1, #posterior.factor do
    if posterior.factor:get(k, k) ^ 2 < 10 * jitter then return true end
  end
  return false
end

---@param model nearfield.Kriging
---@return string[]
function describe.notes(model)
  local notes, all, report = { table.unpack(model.data_notes) }, model.state.sites, model.report
  local function note(format, ...) notes[#notes + 1] = format:format(...) end
  if all.labels then note("merged %s of a site and its value", summary.count(#model - #all.values, "repeat")) end
  if all.conflict then
    note("rows %d and %d have different values at one site; the conflict is treated as noise",
      table.unpack(all.conflict))
  end
  if #all.values == 1 then
    note("there is only one site, so the lengths and the variance are guesses")
  elseif report.is_flat then
    note("the values are constant, so the lengths and the variance are guesses")
  end
  if report.constant[1] and #all.values > 1 then
    note("the data say nothing about the constant column%s %s", report.constant[2] and "s" or "",
      list_columns(model, report.constant))
  end
  for _, bound in ipairs(report.bounds) do
    note("the %s%s is at its %s bound", bound.kind,
      bound.columns and " of " .. list_columns(model, bound.columns) or "", bound.side)
  end
  local posterior = model.state.posterior
  if posterior and posterior.jitter > 0 then
    note("added a jitter of %.3g to the diagonal, the least that keeps it positive definite", model.jitter)
  elseif posterior and not model.recipe.chooses_kernel and rests_on_jitter(posterior, model.jitter) then
    note("added a jitter of %.3g to the diagonal, as this kernel makes it nearly singular", model.jitter)
  end
  for k = 1, #all.trend.pairs do
    if posterior and posterior.triangle:get(k, k) == 0 then
      note("left out term %d of the trend, which the others determine", k)
    end
  end
  if model.method == "local" and model.recipe.method == "auto" then
    note("with this many sites, the fit and the predictions rest on near neighbours")
  end
  return notes
end

---@param part nearfield.KernelPart
---@return string
local function title_of(part)
  local has_form = #part.columns > 1 and part.kernel ~= "gaussian"
  return describe.TITLES[part.kernel] .. (has_form and ", " .. part.form or "")
end

---@param values number[]
---@return string
local function list_numbers(values)
  local texts = {}
  for k, value in ipairs(values) do texts[k] = ("%.4g"):format(value) end
  return table.concat(texts, ", ")
end

---@param model nearfield.Kriging
---@param rows any[][]
local function add_kernel(model, rows)
  if #model.terms == 1 and #model.terms[1].parts == 1 then
    rows[#rows + 1] = { "kernel", title_of(model.terms[1].parts[1]) }
    if model.power then rows[#rows + 1] = { "power", list_numbers(model.power) } end
    return
  end
  for t, term in ipairs(model.terms) do
    rows[#rows + 1] = { "term " .. t, "variance " .. summary.value(term.variance) }
    for _, part in ipairs(term.parts) do
      rows[#rows + 1] = { "", ("× %s in %s, lengths %s%s"):format(title_of(part), list_columns(model, part.columns),
        list_numbers(part.lengths), part.powers[1] and ", power " .. list_numbers(part.powers) or "") }
    end
  end
end

---@param model nearfield.Kriging
---@return string
local function describe_trend(model)
  local recipe = model.recipe
  if recipe.mean then return "known mean " .. summary.value(recipe.mean) end
  local kind = recipe.columns.extra > 0 and "constant and " .. summary.count(recipe.columns.extra, "column")
    or recipe.trend
  return kind .. (not model.beta and ", local" or #model.beta <= 6 and ": " .. list_numbers(model.beta) or "")
end

--- The summary without its notes.
---@param model nearfield.Kriging
---@return string
function describe.summary(model)
  local rows = {}
  add_kernel(model, rows)
  local function fact(label, value) rows[#rows + 1] = value and { label, value } or nil end
  fact("trend", describe_trend(model))
  fact("variance", model.variance)
  fact("nugget", model.nugget > 0 and model.nugget)
  fact("noise", model.noise > 0 and ("variance %.4g (sd %.4g)"):format(model.noise, math.sqrt(model.noise))
    or model.observed.noise and "known for each row" or "none: the data are interpolated")
  fact("jitter", ("%.3g"):format(model.jitter))
  fact("neighbours", model.neighbors)
  fact("log-likelihood", model.loglik)
  if model.loo_rmse == model.loo_rmse and not model.report.is_flat then
    fact("leave-one-out RMSE", ("%.4g, against an sd of %.4g"):format(model.loo_rmse, model.y:std()))
    fact("intervals", ("%.3g times the predicted width"):format(model.calibration))
  end
  local inputs = { { "input", "relevance", "length" } }
  for column = 1, model.dimension do
    inputs[column + 1] = { describe.column(model, column), ("%.1f%%"):format(100 * model.relevance[column]),
      ("%.4g"):format(model.lengths[column]) }
  end
  local response = model.recipe.columns.response
  local title = ("Kriging%s on %s, %s"):format(response and " of " .. response or "", summary.count(#model, "row"),
    summary.count(model.dimension, "input"))
  return summary.text(title, rows) .. "\n" .. summary.table(inputs)
end

return describe
