--- Helpers shared by the specs: `local support = require "support"`.
local support = {}

for _, part in ipairs { "checks", "files", "fuzz", "processes" } do
  for name, helper in pairs((require("support." .. part))) do support[name] = helper end
end

return support
