--- nearfield export: a study's runs as a table.
local reader = require "nearfield.study.reader"

return {
  summary = "write a study's runs as CSV or JSON",
  description = "It works while the study runs.",
  arguments = {
    { "study", "string", file = true, help = "the study's file" },
    { "out", "string", file = "output", default = "-", help = "a .csv, .tsv or .json file; - is standard output" },
  },
  flags = { { "json", "boolean", help = "write JSON, whatever the file's name" } },
  schema = reader.RUNS,
  run = function(given, options)
    local runs = reader.open("export", given.study):runs(options)
    require("nearfield.study.export").write(runs, given.out, given.json)
  end,
}
