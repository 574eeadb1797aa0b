--- The options that a sweep, a command and a recipe all take. A command's or a recipe's own come first.
local limits = {}

---@type nearfield.Option[]
limits.OPTIONS = {
  { "timeout", "number", above = 0, help = "seconds that a run may take before it is sent TERM" },
  { "grace", "number", min = 0, help = "seconds from that TERM to KILL (default: 2)" },
  { "retries", "integer", min = 0, help = "further tries of a run that fails (default: 0)" },
  { "inputs", "string|list", items = "string", file = true, help = "files or folders that the results depend on" },
  { "ignore", "string|list", items = "string", file = true, help = "files that the results do not depend on" },
  { "version", "string", help = "your own name for what runs; results are then kept until it changes" },
}

local DEFAULTS = { grace = 2, retries = 0 }

--- The driver's settings, with the limits of what it runs in place of its own.
---@param settings table
---@param own table
---@return table
function limits.merge(settings, own)
  local merged = setmetatable({}, { __index = settings })
  for _, option in ipairs(limits.OPTIONS) do
    local name = option[1]
    merged[name] = own[name] or settings[name] or DEFAULTS[name]
  end
  for _, name in ipairs { "inputs", "ignore" } do
    merged[name] = {}
    for _, given in ipairs { own[name] or {}, settings[name] or {} } do
      given = type(given) == "string" and { given } or given
      table.move(given, 1, #given, #merged[name] + 1, merged[name])
    end
  end
  return merged
end

return limits
