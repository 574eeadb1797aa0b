--- What it takes to get a result again.
local disk = require "nearfield.io.disk"
local native = require "nearfield.native.run"
local records = require "nearfield.study.record"

local origins = {}

---@class nearfield.Origin
---@field version string
---@field command? string as a shell would take it
---@field folder? string where that was typed
---@field seed? integer|string
---@field options? string
---@field answer? nearfield.Answer of the sampler that last ran a study to its end
---@field inputs string[][] pairs of a name and a checksum

---@param word string
---@return string
local function quote(word)
  return word:find("^[%w_./,:=@%%+-]+$") and word or "'" .. word:gsub("'", [['\'']]) .. "'"
end

--- Adds a file to the inputs, as it is now.
---@param origin nearfield.Origin
---@param path string
function origins.add_file(origin, path)
  local name, about = records.clean(path), disk.stat(path)
  for _, input in ipairs(origin.inputs) do
    if input[1] == name then return end
  end
  table.insert(origin.inputs, { name, about and about.kind == "file" and native.digest_file(path) or "not a file" })
end

--- This process's version, command line and recipe.
---@return nearfield.Origin
function origins.here()
  local origin = { version = require("nearfield.data.engine").version, inputs = {} }
  local line <close>, words = io.open("/proc/self/cmdline"), {}
  for word in (line and line:read("a") or ""):gmatch("(.-)\0") do
    words[#words + 1] = quote(words[1] and word or word:match("[^/]*$"))
  end
  origin.command = words[2] and records.clean(table.concat(words, " "))
  origin.folder = records.clean(native.resolve(".") or "")
  local recipe = (rawget(_G, "arg") or {})[0]
  if recipe and recipe:find("%.lua$") then origins.add_file(origin, recipe) end
  return origin
end

return origins
