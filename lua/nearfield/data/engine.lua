--- What the engine runs on: threads, vector level and BLAS.
local native = require "nearfield.native.base"
local options = require "nearfield.options"

local engine = {}

--- Nearfield's version, as text.
engine.version = native.version

--- Seconds of wall time since an arbitrary moment.
engine.clock = native.clock

--- The vector levels that this processor runs, narrowest first.
engine.vector_levels = native.levels

--- The number of threads, after setting it if `count` is given.
---@param count? integer
---@return integer
function engine.threads(count)
  return native.threads(count ~= nil
    and options.argument("nf.threads", count, { "the count", "integer", min = 1, max = 1024 }) or nil)
end

---@param who string
---@param name any
local function set_level(who, name)
  local levels = native.levels()
  options.argument(who, name, { "the level on this processor", "string", choices = levels })
  for position, level in ipairs(levels) do
    if level == name then native.level(position) end
  end
end

--- The vector level in use, after setting it if `name` is given.
---@param name? "baseline"|"avx2"|"avx512"
---@return string
function engine.vector_level(name)
  if name ~= nil then set_level("nf.vector_level", name) end
  return native.level()
end

--- The BLAS library in use, with the kernel that it chose.
---@return string
function engine.blas()
  return require("nearfield.native.linalg").blas()
end

local wanted_level = os.getenv("NEARFIELD_VECTOR_LEVEL")
if wanted_level and wanted_level ~= "" then set_level("NEARFIELD_VECTOR_LEVEL", wanted_level) end

return engine
