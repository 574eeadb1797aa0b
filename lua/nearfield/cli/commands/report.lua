--- nearfield report: a study as a page.
return {
  summary = "write a study as one HTML page",
  description = "The page holds the finding, pictures, tables, notes, and what reproduces them. "
    .. "It works while the study runs.",
  arguments = {
    { "study", "string", file = true, help = "the study's file" },
    { "out", "string", file = "output", required = false,
      help = "an .html file; - is standard output (default: the study's name)" },
  },
  flags = { { "title", "string", help = "the heading of the page" } },
  run = function(given)
    local reports, path = require "nearfield.report.write", given.out or given.study:gsub("%.study$", "") .. ".html"
    reports.check_path("report", path)
    reports.report(require("nearfield.study.reader").open("report", given.study), path, { title = given.title })
    if path ~= "-" then print(path) end
  end,
}
