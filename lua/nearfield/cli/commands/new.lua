--- nearfield new: a short recipe to start from.
local disk = require "nearfield.io.disk"
local errors = require "nearfield.errors"

local WHO = "nearfield new"
local TEMPLATES = debug.getinfo(1, "S").source:match("^@(.*)commands/new%.lua$") .. "templates/"

---@param given { kind: string, file: string? }
local function run(given)
  local path, text = given.file or given.kind .. ".lua", disk.read(TEMPLATES .. given.kind .. ".lua", WHO)
  if path == "-" then return disk.write(path, text, WHO) end
  local native = require "nearfield.native.run"
  local file <close>, message = native.open(path, "new")
  if file then message = select(2, native.write(file, text)) end
  if message then errors.raise(WHO, "cannot write %s: %s", path, message) end
  print(("Wrote %s. Run it with: nearfield %s"):format(path, path))
end

return {
  summary = "write a short working recipe to start from",
  description = "It never replaces a file.",
  arguments = {
    { "kind", "string", choices = { "compare", "sweep", "sample", "hierarchy" }, help = "what the recipe does" },
    { "file", "string", file = true, required = false, help = "where it goes (default: KIND.lua); - prints it" },
  },
  run = run,
}
