--- `nf.geojson`: objects in the plane as a feature collection of RFC 7946.
local errors = require "nearfield.errors"
local json = require "nearfield.io.json"
local options = require "nearfield.options"

local WHO = "nf.geojson"

---@param kind string
---@param parts any[]
---@return table
local function geometry(kind, parts)
  if #parts == 1 then return { type = kind, coordinates = parts[1] } end
  return { type = "Multi" .. kind, coordinates = parts }
end

--- The kind of geometry that a path is, and its coordinates. A ring ends where it starts.
---@param vertices nearfield.Array
---@param is_closed boolean
---@param is_region boolean
---@return string
---@return any
local function read_path(vertices, is_closed, is_region)
  local list = vertices:totable()
  if #list == 1 then return "Point", list[1] end
  if not is_closed or #list == 2 then return "LineString", list end
  list[#list + 1] = list[1]
  if is_region then return "Polygon", { list } end
  return "LineString", list
end

---@param level nearfield.Objects
---@return table[] by object, with none for an empty region
local function geometries(level)
  local outlines, kinds, parts, found = level:outlines(), {}, {}, {}
  if not outlines then
    for i, at in ipairs(level.points:totable()) do found[i] = geometry("Point", { at }) end
    return found
  end
  local last = 0
  for path, owner in ipairs(outlines.owners) do
    local vertices = outlines.points:slice(last + 1, last + outlines.sizes[path])
    local kind, coordinates = read_path(vertices, outlines.closed[path], level.kind == "region")
    local own = parts[owner] or {}
    if outlines.holes and outlines.holes[path] and own[1] then
      table.insert(own[#own], coordinates[1])
    else
      own[#own + 1] = coordinates
    end
    last, kinds[owner], parts[owner] = last + #vertices, kind, own
  end
  for owner, kind in pairs(kinds) do found[owner] = geometry(kind, parts[owner]) end
  return found
end

--- Points, curves or regions in the plane as GeoJSON, with their features as properties.
---@param level nearfield.Objects|nearfield.Pockets
---@param path? string a file to write it to
---@return string
local function geojson(level, path)
  options.argument(WHO, level, { "the first argument", "objects|pockets" })
  if options.class_of(level) == "pockets" then level = level:objects() end
  ---@cast level nearfield.Objects
  if level.dimension ~= 2 then errors.raise(WHO, "the objects must be in the plane, not in %d-D", level.dimension) end
  local shapes, features = geometries(level), {}
  for i = 1, #level do
    local properties = level:get(i)
    properties.at = level.features.at and properties.at
    features[i] = { type = "Feature", id = i, geometry = shapes[i] or json.null,
      properties = next(properties) and properties or json.null }
  end
  local text = json.encode({ type = "FeatureCollection", features = features }, { who = WHO })
  if path ~= nil then
    require("nearfield.io.disk").write(options.argument(WHO, path, { "the path", "string" }), text .. "\n", WHO)
  end
  return text
end

return { geojson = geojson }
