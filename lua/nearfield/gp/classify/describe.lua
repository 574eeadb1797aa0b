--- The notes and the printed summary of a classifier.
local kriging = require "nearfield.gp.describe"
local summary = require "nearfield.summary"

local describe = {}

---@param model nearfield.GPClassifier
---@param note fun(format: string, ...: any)
local function note_bounds(model, note)
  local posed = model.problem
  for i, freedom in ipairs(posed.freedoms) do
    local value, slot = model.fit.values[i], posed.layout.slots[i]
    local side = value < freedom[1] * 1.001 and "lower" or value > freedom[2] / 1.001 and "upper"
    if side and freedom[1] < freedom[2] then
      note("the %s%s is at its %s bound", slot.kind, slot.columns and " of " .. model.names[slot.columns[1]] or "",
        side)
    end
  end
end

---@param model nearfield.GPClassifier
---@return string[]
function describe.notes(model)
  local data, constant = model.problem.data, {}
  local notes = { table.unpack(data.notes) }
  local function note(format, ...) notes[#notes + 1] = format:format(...) end
  if #model.classes == 1 then
    note("there is only one class, so it has probability 1 everywhere and the data say nothing about the inputs")
    return notes
  end
  for column, spread in ipairs(model.problem.spreads) do
    if spread == 0 then constant[#constant + 1] = model.names[column] end
  end
  if constant[1] then
    note("the data say nothing about the constant column%s %s", constant[2] and "s" or "", table.concat(constant, ", "))
  end
  if #model.classes == #data.x and #data.x > 2 then
    note("no two rows have the same label; for a quantity that varies smoothly, use nf.krige")
  end
  local _, sites = data.x:groups()
  local conflicts = #data.x > #sites and (data.codes:reduce(data.x:groups(), "std", #sites):gt(0)):find() or {}
  if #conflicts > 0 then
    note("%s rows of more than one class, which count as repeated trials",
      summary.count(#conflicts, "site has", "sites have"))
  end
  if model.fit.values then note_bounds(model, note) end
  return table.move(model.posterior and model.posterior.notes or {}, 1, 1, #notes + 1, notes)
end

---@param model nearfield.GPClassifier
---@return string
local function list_classes(model)
  local codes, words = model.problem.data.codes, {}
  local counts = codes:reduce(codes, "count", #model.classes)
  for k, place in ipairs(summary.ends(#model.classes, 3)) do
    words[k] = place and ("%s (%d)"):format(summary.value(model.classes[place]), counts[place]) or "…"
  end
  return table.concat(words, ", ")
end

---@param model nearfield.GPClassifier
---@return string
local function name_kernel(model)
  local terms = {}
  for t, term in ipairs(model.terms) do
    local parts = {}
    for k, part in ipairs(term.parts) do parts[k] = kriging.TITLES[part.kernel] end
    terms[t] = table.concat(parts, " × ")
  end
  return table.concat(terms, " + ")
end

---@param model nearfield.GPClassifier
---@return string
function describe.summary(model)
  local facts = { { "classes", list_classes(model) },
    { "method", (model.posterior and "hybrid Monte Carlo, " or "Laplace, ") .. model.link },
    { "kernel", name_kernel(model) }, { "variance", ("%.4g"):format(model.variance) },
    model.loglik and { "log evidence", model.loglik } }
  local is_single = #model.terms == 1 and #model.terms[1].parts == 1 and #model.lengths == #model.names
  local inputs = { { "input", "relevance", "rho", is_single and "length" or nil } }
  for column, name in ipairs(model.names) do
    inputs[column + 1] = { name, ("%.1f%%"):format(100 * model.relevance[column]), ("%.4g"):format(model.rho[column]) }
  end
  for k, column in ipairs(is_single and model.terms[1].parts[1].columns or {}) do
    inputs[column + 1][4] = ("%.4g"):format(model.lengths[k])
  end
  local response = model.problem.data.columns.response
  local title = ("GP classifier%s on %s, %s"):format(response and " of " .. response or "",
    summary.count(#model, "row"),
    summary.count(#model.names, "input"))
  return summary.text(table.concat({ summary.text(title, facts), summary.table(inputs),
    model.posterior and model.posterior:table() }, "\n"), nil, model.notes)
end

return describe
