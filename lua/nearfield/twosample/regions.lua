--- Regions where the samples differ. A scan of balls at every place and scale gives the evidence, its maximum
--- under permutation the correction for having looked everywhere, and spatial aggregation the regions.
local errors = require "nearfield.errors"
local extent = require "nearfield.twosample.extent"
local nf = require "nearfield"
local options = require "nearfield.options"
local patches = require "nearfield.twosample.patches"
local scans = require "nearfield.twosample.scan"
local significance = require "nearfield.twosample.significance"
local smearing = require "nearfield.twosample.smearing"
local summary = require "nearfield.summary"

local regions = {}

local SCHEMA = options.schema("test:regions", {
  { "level", "number", default = 0.05, above = 0, max = 1, help = "the largest corrected p of a region" },
  { "permutations", "integer", default = 1000, min = 1, max = 100000000, help = "how many the p-values rest on" },
  { "limit", "integer", default = 5, min = 1, help = "the most excesses to return, and the most deficits" },
})

-- Patches touch if two of their points are among each other's nearest few. They join if their log odds of a trial
-- point are this close, so that a narrow bump stays apart from a broad excess around it.
local LINKS, ALIKE = 4, 1

---@class nearfield.Regions
---@field [integer] nearfield.Region the excesses, strongest first, and then the deficits
---@field level number
---@field least_p number that of the most unusual ball, even if it is not a region
---@field notes string[]
local Regions = { __name = "nearfield.regions" }
Regions.__index = Regions

--- The summary without its notes.
---@return string
function Regions:describe()
  if #self == 0 then
    return ("No region is significant at level %g: the most unusual place has p = %.3g"):format(self.level,
      self.least_p)
  end
  local rows, selections = { { "region", "kind", "observed", "expected", "signal", "purity", "p", "Z" } }, {}
  for i, region in ipairs(self) do
    rows[i + 1] = { i, region.kind, region.observed, ("%.1f"):format(region.expected),
      ("%.1f"):format(region.signal), ("%.2f"):format(region.purity),
      (region.at_floor and "≤ %.2g" or "%.2g"):format(region.p),
      (region.at_floor and "≥ %.2f" or "%.2f"):format(region.z) }
    selections[i] = { "cuts " .. i, ("%s (%s observed, %.1f expected)"):format(region.selection.text,
      summary.value(region.selection.observed), region.selection.expected) }
  end
  return ("%s, with p corrected for having looked everywhere\n%s\n%s"):format(summary.count(#self, "region"),
    summary.table(rows), summary.table(selections, "left"))
end

function Regions:__tostring()
  return summary.text(self:describe(), nil, self.notes)
end

--- Joins patches that touch and are alike.
---@param pair nearfield.Samples
---@param found nearfield.Patch[]
---@return nearfield.Objects groups with the features `score` and `sign`
---@return nearfield.Array rows the pooled point behind each object of the level below
local function aggregate(pair, found)
  local parts, patch_of, odds, signs, scores, firsts = {}, {}, {}, {}, {}, { 1 }
  for i, patch in ipairs(found) do
    parts[i], patch_of[i], firsts[i + 1] = patch.rows, patch.rows * 0 + i, firsts[i] + #patch.rows
    odds[i] = math.log((patch.trial + 1) / (#patch.rows - patch.trial + 1))
    signs[i], scores[i] = patch.sign, patch.score
  end
  local rows, owner = nf.stack(parts), nf.stack(patch_of)
  local function spread(values) return nf.array(values):take(owner) end
  local field = nf.field(pair:pooled("scaled"):take(rows),
    { odds = spread(odds), sign = spread(signs), score = spread(scores) }, { period = pair.scaled_periods })
  local graph = nf.graph(field, nf.beside { nf.sequence(#rows), spread(firsts) })
  if #found > 1 then
    local near = nf.aggregate(field, nf.near.k(math.min(LINKS, #rows - 1), { mode = "mutual" }))
    graph = graph:union(near:filter(near:difference("odds"):abs():lt(ALIKE) & near:difference("sign"):eq(0)))
  end
  return nf.redescribe(nf.classify(graph), nf.shape.centroid, { score = "max", sign = "max" }), rows
end

--- The greatest score among the balls of a scan.
---@param scan nearfield.twosample.Scan
---@return number
local function top_score(scan)
  local top = -math.huge
  for i in ipairs(scan.sizes) do
    local balls = scan:balls(i)
    top = math.max(top, balls.excess:max(), balls.deficit:max())
  end
  return top
end

--- Describes the strongest groups of each kind.
---@param result nearfield.Regions
---@param pair nearfield.Samples
---@param found nearfield.Patch[]
---@param maxima nearfield.Array
---@param limit integer
local function add_regions(result, pair, found, maxima, limit)
  local groups, rows = aggregate(pair, found)
  local scores, signs, surveyor = groups.features.score, groups.features.sign, extent.surveyor(pair, rows)
  local order = scores:order { descending = true }
  for _, sign in ipairs { 1, -1 } do
    local ranked = order[signs:take(order):eq(sign)]
    for rank = 1, math.min(#ranked, limit) do
      local is_member, beyond = nf.full(false, #surveyor.points), maxima:ge(scores[ranked[rank]]):sum()
      is_member:put(rows:take(nf.localize(groups, ranked[rank])), true)
      local region = surveyor:describe(is_member, sign)
      region.p, region.at_floor = (beyond + 1) / (#maxima + 1), beyond == 0
      region.z = significance.z_of(region.p)
      table.insert(result, region)
    end
  end
  if #groups > #result then
    table.insert(result.notes, ("kept the strongest %d of %d regions"):format(#result, #groups))
  end
end

--- The null of the search with the samples' common shifts, if they have any. Noise in each row needs no
--- allowance: once it is alike in both samples, the permutations hold it.
---@param maxima nearfield.Array
---@param pair nearfield.Samples
---@param noise? nearfield.Smearing
---@return nearfield.Array
local function with_shifts(maxima, pair, noise)
  local changes = noise and noise:shift_changes(function(b, t, about)
    local scan <close> = scans.new(SCHEMA.who, b, t, pair.settings, about)
    return top_score(scan)
  end, #maxima)
  return changes and maxima + smearing.repeated(changes:maximum(0), #maxima) or maxima
end

--- Scans the samples. The scan's lists are freed on return, before regions are described.
---@param pair nearfield.Samples
---@param noise? nearfield.Smearing
---@param permutations integer
---@param allowed integer a patch needs fewer permutations than this to do as well
---@return nearfield.Patch[] found, nearfield.Array maxima, number least_p
local function search(pair, noise, permutations, allowed)
  local scan <close> = scans.new(SCHEMA.who, pair.benchmark.scaled, pair.trial.scaled, pair.settings, pair:about())
  if #scan.sizes == 0 then return {}, nf.zeros(0), 1.0 end
  local excess, deficit = scan:maxima(1, permutations)
  local maxima = with_shifts(excess:maximum(deficit), pair, noise):sort { descending = true }
  return patches.find(pair, scan, maxima[allowed] or -math.huge), maxima,
    (maxima:ge(top_score(scan)):sum() + 1) / (permutations + 1)
end

---@param pair nearfield.Samples
---@param noise? nearfield.Smearing
---@param given? table
---@return nearfield.Regions
function regions.find(pair, noise, given)
  local settings = SCHEMA:check(given)
  local allowed = math.floor(settings.level * (settings.permutations + 1) + 1e-9)
  if allowed == 0 then
    errors.raise(SCHEMA.who, "level %g needs at least %.0f permutations", settings.level, 1 / settings.level)
  end
  local found, maxima, least_p = search(pair, noise, settings.permutations, allowed)
  local result = setmetatable({ level = settings.level, least_p = least_p, notes = {} }, Regions)
  if #found > 0 then add_regions(result, pair, found, maxima, settings.limit) end
  return result
end

require("nearfield.methods").guard("regions", Regions)

return regions
