--- The classifier that gives the basins of pockets.
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"

local persistence = {}

persistence.OPTIONS = {
  { "persistence", "number", min = 0,
    help = "the least rise out of a pocket, in the values' units (default: more than noise and sampling explain)" },
  { "noise", "number", min = 0, help = "the standard deviation of the values' noise (default: estimated)" },
  { "peaks", "boolean", default = false, help = "find the maxima instead, highest first" },
}

--- The basins of the pockets of values on a graph, deepest first.
---@param who string
---@param graph nearfield.Graph symmetric
---@param values nearfield.Array
---@param settings { persistence: number?, noise: number?, peaks: boolean? }
---@return nearfield.Classification
function persistence.classify(who, graph, values, settings)
  local native, own = require "nearfield.native.geometry", values
  if settings.peaks then values = -values end
  ---@type any
  local sampled = #graph > 0 and require("nearfield.geometry.sampling").of(who, graph.objects) or graph.objects
  local basins <close>, bottoms, depths, passes = native.basins(who, sampled, values, graph.links, graph.included)
  local keep, notes = depths:gt(0) & depths:ge(settings.persistence or 0), {}
  if not settings.persistence and #depths > 1 then
    keep, notes = require("nearfield.geometry.significance").choose({ who = who, sampled = sampled, values = values,
      links = graph.links, bottoms = bottoms, depths = depths, passes = passes, peaks = settings.peaks },
      settings.noise)
  end
  bottoms = bottoms:take(keep)
  return { labels = native.merge(who, basins, keep), count = #bottoms, notes = notes,
    features = { bottom = bottoms, value = own:take(bottoms), persistence = depths:take(keep) } }
end

local SCHEMA = options.schema("nf.by.persistence", persistence.OPTIONS)

--- Classifies objects by the pocket that they drain to, deepest first. Each class has the features `bottom`, its
--- lowest object, `value` and `persistence`.
---@param feature string|nearfield.Values
---@param given? number|{ persistence?: number, noise?: number, peaks?: boolean } the least persistence, or options
---@return nearfield.Classifier
function persistence.by(feature, given)
  local who = SCHEMA.who
  options.argument(who, feature, { "the feature", "string|array|list|frame" })
  local settings = SCHEMA:check(type(given) == "number" and { persistence = given } or given --[[@as table]])
  return rules.classifier("persistence" .. (settings.persistence and " " .. rules.number(settings.persistence) or ""),
    function(graph)
      local values = require("nearfield.geometry.sampling").values(who, graph.objects, feature)
      return persistence.classify(who, graph:symmetrize(), values, settings)
    end)
end

return persistence
