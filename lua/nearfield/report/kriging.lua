--- The report of a kriging model.
local describe = require "nearfield.gp.describe"
local page = require "nearfield.report.page"
local summary = require "nearfield.summary"

local tellers = {}

---@param model nearfield.Kriging
---@param response string
---@return string
local function finding_of(model, response)
  local start = ("From %s, "):format(summary.count(#model, "row"))
  if model.loo_rmse ~= model.loo_rmse or model.report.is_flat then
    return ("%sthe model cannot learn how %s varies; see the notes."):format(start, response)
  end
  local leader = require("nearfield").array(model.relevance):order { descending = true }[1]
  return ("%sthe model predicts a left-out value of %s with an RMS error of %.3g, against a standard deviation of "
    .. "%.3g%s."):format(start, response, model.loo_rmse, model.y:std(), model.dimension == 1 and ""
    or ("; %s is the most relevant input (%.0f%%)"):format(describe.column(model, leader),
      100 * model.relevance[leader]))
end

---@param report nearfield.Report
---@param model nearfield.Kriging
function tellers.model(report, model)
  local response = model.recipe.columns.response or "y"
  report.title, report.finding = "Kriging of " .. response, finding_of(model, response)
  local has_picture = model.recipe.columns.extra == 0 or #model.state.sites.values > 1
  report.pictures = has_picture and page.pictures(model:plot()) or {}
  report.tables = page.summary_tables(model)
  report.origin.seed = model.recipe.seed
end

return tellers
