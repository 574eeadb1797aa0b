--- Regions where the trial sample is denser than the benchmark: a spatial aggregation of the score field.
local nf = require "nearfield"
local options = require "nearfield.options"
local statistics = require "nearfield.twosample.statistics"
local summary = require "nearfield.summary"

local regions = {}

local SCHEMA = options.schema("test:regions", {
  { "cut", "number", default = 2, help = "the score, after smoothing, above which a point can be in a region" },
  { "smooth", "integer", default = 15, min = 0, max = 1000,
    help = "how many neighbours each score is averaged with; 0 for none" },
  { "near", "any", help = "which points are linked, as nf.near.radius(r) in scaled units (default: the nearest)" },
  { "min_size", "integer", default = 5, min = 1, help = "the fewest points in a region" },
  { "min_strength", "number", default = 3, help = "the least strength of a region" },
  { "limit", "integer", default = 10, min = 1, help = "the most regions to return" },
})

local LINKS = 10

---@class nearfield.Region
---@field rows nearfield.Array the user's row numbers in the trial sample
---@field size integer how many
---@field low table the least value in each column, by position and by name, in the data's units
---@field high table
---@field center table
---@field benchmark integer the benchmark points in it
---@field expected number the trial points that those predict
---@field excess number the trial points beyond that
---@field strength number the excess in standard deviations. It ranks regions, and is not a significance.
---@field score number the mean score

---@class nearfield.Regions
---@field [integer] nearfield.Region
---@field columns (string|integer)[]
---@field notes string[]
local Regions = { __name = "nearfield.regions" }
Regions.__index = Regions

--- The summary without its notes.
---@return string
function Regions:describe()
  if #self == 0 then return "No region of excess stands out" end
  local rows = { { "region", "rows", "expected", "excess", "strength", table.unpack(self.columns) } }
  for i, region in ipairs(self) do
    local row = { i, region.size, ("%.1f"):format(region.expected), ("%.1f"):format(region.excess),
      ("%.1f"):format(region.strength) }
    for _, column in ipairs(self.columns) do
      table.insert(row, ("%.4g to %.4g"):format(region.low[column], region.high[column]))
    end
    rows[i + 1] = row
  end
  return summary.count(#self, "region") .. " of excess in the trial sample\n" .. summary.table(rows)
end

function Regions:__tostring()
  return summary.text(self:describe(), nil, self.notes)
end

--- Averages each score with those of its nearest points. One score rests on only k neighbours, and a cut on it
--- would break a broad excess into specks.
---@param x nearfield.Array
---@param scores nearfield.Array
---@param count integer
---@return nearfield.Array
local function smooth_scores(x, scores, count)
  if count == 0 then return scores end
  local around = scores[nf.knn(x, { k = count })]:sum("rows")
  return statistics.standardize(scores + around)
end

--- The signed root of the likelihood ratio of a region's counts against an even mix of the two samples.
---@param trial nearfield.Array
---@param benchmark nearfield.Array
---@param ratio number trial points for each benchmark point
---@return nearfield.Array
local function strength_of(trial, benchmark, ratio)
  local even = (trial + benchmark) / (1 + ratio)
  local deviance = trial * (trial / (ratio * even)):log() + benchmark * (benchmark:maximum(1) / even):log()
  return (2 * deviance):maximum(0):sqrt() * (trial - ratio * benchmark):sign()
end

--- Groups the high-scoring trial points, and describes each group as one object.
---@param pair nearfield.Samples
---@param scores nearfield.Array
---@param settings table
---@return any groups, any field
local function aggregate(pair, scores, settings)
  local x = pair.trial.scaled
  local smooth = smooth_scores(x, scores, math.min(settings.smooth, #x // 10))
  -- A benchmark point belongs where its nearest trial point does.
  local nearest = nf.knn(x, { k = 1, queries = pair.benchmark.scaled }):column(1)
  local field = nf.field(x, { score = scores, benchmark = nearest:reduce(nearest, "count", #x) })
  local graph = nf.aggregate(field, settings.near or nf.near.k(math.min(LINKS, #x - 1)))
  local is_high = smooth:gt(settings.cut) & scores:gt(math.min(0, settings.cut))
  local classes = nf.classify(graph:subgraph(is_high), nil, { min_size = settings.min_size })
  classes = classes:subset(is_high:reduce(classes.labels, "min", #classes):gt(0))
  return nf.redescribe(classes, nf.shape.centroid,
    { score = { "mean", "score" }, benchmark = { "sum", "benchmark" } }), field
end

---@param values nearfield.Array
---@param names string[]?
---@return table
local function by_column(values, names)
  local list = values:totable()
  for j, name in ipairs(names or {}) do list[name] = list[j] end
  return list
end

--- A region's rows and extent as the user knows them, before any merging, jitter or smearing.
---@param pair nearfield.Samples
---@param is_member nearfield.Array over the tested trial points
---@return table
local function locate(pair, is_member)
  local trial = pair.trial
  local members = is_member:take(pair:stand_ins()):find()
  local x = trial.given:take(members)
  return { rows = trial.rows and trial.rows:take(members) or members, size = #members,
    low = by_column(x:min("columns"), pair.names), high = by_column(x:max("columns"), pair.names),
    center = by_column(x:mean("columns"), pair.names) }
end

---@param pair nearfield.Samples
---@param scores nearfield.Array one for each tested trial point
---@param given? table
---@return nearfield.Regions
function regions.find(pair, scores, given)
  local settings = SCHEMA:check(given)
  local found = setmetatable({ columns = pair:columns(), notes = {} }, Regions)
  local groups, field = aggregate(pair, scores, settings)
  if #groups == 0 then return found end
  local features, ratio = groups.features, #pair.trial.points / #pair.benchmark.points
  local strength, owners = strength_of(features.size, features.benchmark, ratio), nf.owners(groups, field)
  local strong = strength:ge(settings.min_strength):sum()
  local order = strength:order { descending = true }
  for rank = 1, math.min(strong, settings.limit) do
    local i = order[rank]
    local region = locate(pair, owners:eq(i))
    region.benchmark, region.expected = math.tointeger(features.benchmark[i]), ratio * features.benchmark[i]
    region.excess = features.size[i] - region.expected
    region.strength, region.score = strength[i], features.score[i]
    found[rank] = region
  end
  if strong > #found then table.insert(found.notes, ("kept the strongest %d of %d regions"):format(#found, strong)) end
  if #found > 0 then
    table.insert(found.notes, "regions are chosen for their excess, so strength is not a significance")
  end
  return found
end

return regions
