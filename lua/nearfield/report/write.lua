--- nf.report: a result as a page.
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local origins = require "nearfield.study.origin"
local page = require "nearfield.report.page"

local reports = {}

local WHO = "nf.report"

local SCHEMA = options.schema(WHO, {
  { "title", "string", help = "the heading of the page" },
  { "inputs", "string|list", each = "string", default = {}, help = "files to list with their checksums" },
  { "pictures", "list", default = {}, help = "further figures" },
  { "tables", "table", default = {}, help = "further frames, by their titles" },
  { "regions", "regions|boolean", default = true, help = "of a two-sample test: those to show, or false for none" },
})

--- The module and the function that tell of each class of result.
local TELLERS = {
  twosample = { "twosample", "test" }, twosamples = { "twosample", "tests" }, kriging = { "kriging", "model" },
  study = { "runs", "study" }, frame = { "runs", "sweep" }, found = { "runs", "found" },
}

---@param into any[]
---@param list any[]
local function append(into, list)
  table.move(list, 1, #list, #into + 1, into)
end

--- Refuses a name that could be that of an input. A command asks before it starts its work.
---@param who string
---@param path? string
function reports.check_path(who, path)
  if path and path ~= "-" and not path:lower():find("%.html?$") then
    errors.raise(who, 'the name of a report must end in .html, unlike "%s"', path)
  end
end

---@param result any
---@param settings table
---@return nearfield.Report
local function tell(result, settings)
  local class = options.class_of(result)
  local teller = TELLERS[class]
  if not teller or class == "frame" and not result.parameters then
    errors.raise(WHO, "the result must come from nf.twosample, nf.twosamples, nf.krige, nf.sweep, nf.sample or "
      .. "nf.study, not be %s", errors.describe(result))
  end
  local report = { pictures = {}, tables = {}, notes = {}, origin = origins.here() }
  append(report.notes, result.notes)
  require("nearfield.report." .. teller[1])[teller[2]](report, result, settings)
  return report
end

--- Writes a two-sample test, a kriging model, a sweep, a sampling or a stored study as one HTML page.
--- It holds the finding, the pictures, the tables, the notes, and what reproduces them.
---@param result any
---@param path string ending in .html; "-" is standard output
---@param given? table
---@return string path
function reports.report(result, path, given)
  reports.check_path(WHO, options.argument(WHO, path, { "the path", "string" }))
  local settings = SCHEMA:check(given)
  local report, titles = tell(result, settings), {}
  report.title = settings.title or report.title
  for _, picture in ipairs(settings.pictures) do
    append(report.pictures, page.pictures(options.argument(WHO, picture, { "each picture", "layer|figure|panels" })))
  end
  for title in pairs(settings.tables) do titles[#titles + 1] = options.argument(WHO, title, { "a title", "string" }) end
  table.sort(titles)
  for _, title in ipairs(titles) do
    local frame = options.argument(WHO, settings.tables[title], { "each table", "frame" })
    table.insert(report.tables, page.frame_table(title, frame))
  end
  for _, input in ipairs(type(settings.inputs) == "string" and { settings.inputs } or settings.inputs) do
    origins.add_file(report.origin, input)
  end
  require("nearfield.io.disk").write(path, page.render(report), WHO)
  return path
end

return reports
