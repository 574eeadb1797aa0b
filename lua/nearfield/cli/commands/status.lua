--- nearfield status: how far a study has come.
local FAILED = 3

return {
  summary = "show how far a study has come",
  description = "It works while the study runs. The exit status is 3 if any run has failed.",
  arguments = { { "study", "string", file = true, help = "the study's file" } },
  flags = { { "json", "boolean", help = "print JSON" } },
  run = function(given)
    local study = require("nearfield.study.reader").open("status", given.study)
    local fields = {}
    for name, value in pairs(study) do fields[name] = not name:find("^_") and value or nil end
    fields.active = study.active
    print(given.json and require("nearfield.io.json").encode(fields, { indent = true }) or tostring(study))
    return study.failed > 0 and FAILED or 0
  end,
}
