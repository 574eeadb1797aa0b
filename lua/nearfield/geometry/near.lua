--- The rules of `nf.near` that follow from the positions alone.
local errors = require "nearfield.errors"
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"
local summary = require "nearfield.summary"

local near = {}

---@param name "delaunay"|"gabriel"|"relative"|"spanning"
---@param description string
---@param given any
---@return nearfield.Rule
local function rule(name, description, given)
  local who = "nf.near." .. name
  options.schema(who):check(given)
  return rules.near(description, function(on)
    if on.metric ~= "euclidean" and name ~= "spanning" then
      errors.raise(who, 'it needs the Euclidean metric, not "%s"', on.metric)
    end
    local links, copies = require("nearfield.native.geometry").proximity(who, on, name)
    return links, { copies > 0 and ("linked %s only to the first point at the same place"):format(
      summary.count(copies, "repeated point")) or nil }
  end)
end

--- Links the objects whose Voronoi cells touch.
---@param given? table it has no options
---@return nearfield.Rule
function near.delaunay(given)
  return rule("delaunay", "Delaunay", given)
end

--- Links two objects if no other is in the closed ball that has them at the ends of a diameter.
---@param given? table it has no options
---@return nearfield.Rule
function near.gabriel(given)
  return rule("gabriel", "Gabriel", given)
end

--- Links two objects unless a third is nearer to both: the relative neighbourhood graph.
---@param given? table it has no options
---@return nearfield.Rule
function near.relative(given)
  return rule("relative", "relative neighbourhood", given)
end

--- Links the objects into the tree of least total length.
---@param given? table it has no options
---@return nearfield.Rule
function near.spanning(given)
  return rule("spanning", "minimum spanning tree", given)
end

return near
