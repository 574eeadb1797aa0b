--- Picks disjoint patches of pooled points from the significant balls of a scan, strongest first. Thousands of
--- balls overlap one excess, so each counts only for the points that no earlier patch has taken.
local nf = require "nearfield"
local periodic = require "nearfield.twosample.periodic"

local patches = {}

local MOST_LOOKS = 150
-- A patch grows for as long as its log likelihood ratio stays this close to the best, to keep the edge of a bump.
local SLACK = 2

---@class nearfield.Patch
---@field rows nearfield.Array pooled points
---@field sign integer 1 for an excess, -1 for a deficit
---@field score number on the scan's scale

---@param count nearfield.Array
---@param expected nearfield.Array
---@return nearfield.Array
local function deviance(count, expected)
  return count * (count:maximum(1) / expected:maximum(1e-9)):log()
end

--- The log likelihood ratio for sets of points having their own share of trial points; negative for a deficit.
---@param trial nearfield.Array how many each set holds
---@param size nearfield.Array
---@param pair nearfield.Samples
---@return nearfield.Array
function patches.evidence(trial, size, pair)
  local all_trial, all = #pair.trial.points, #pair.trial.points + #pair.benchmark.points
  local share, rest, rest_trial = all_trial / all, all - size, all_trial - trial
  return (trial - share * size):sign() * (deviance(trial, share * size) + deviance(size - trial, (1 - share) * size)
    + deviance(rest_trial, share * rest) + deviance(rest - rest_trial, (1 - share) * rest))
end

---@class nearfield.Picker
---@field pair nearfield.Samples
---@field scan any
---@field points nearfield.Array pooled and scaled
---@field is_free nearfield.Array
local Picker = {}
Picker.__index = Picker

---@param rows nearfield.Array
---@return number
function Picker:evidence(rows)
  return patches.evidence(nf.array { rows:gt(#self.pair.benchmark.points):sum() }, nf.array { #rows }, self.pair)[1]
end

---@param rows nearfield.Array
---@return nearfield.Array
function Picker:free(rows)
  return rows[self.is_free:take(rows)]
end

--- The scan's balls have only some centres and sizes. This moves one to the middle of its excess, and fits its size.
---@param rows nearfield.Array the free points of a ball
---@param center integer
---@param size integer
---@param sign integer
---@return nearfield.Array rows
function Picker:fit(rows, center, size, sign)
  local pair, origin = self.pair, self.points:row(center)
  local periods = pair.scaled_periods
  local function around(some) return periodic.wrap(self.points:take(some), periods, periods and origin - periods / 2) end
  local function is_surplus(some) return some:gt(#pair.benchmark.points):eq(sign > 0) end
  local near = self:free(self.scan:members(center, math.min(3 * size, #self.points)))
  near = near:take((around(near) - around(rows[is_surplus(rows)]):mean("columns")):norm("rows"):order())
  local evidence = sign * patches.evidence(near:gt(#pair.benchmark.points):astype("integer"):cumsum(),
    nf.sequence(#near), pair)
  if evidence:max() < sign * self:evidence(rows) - 2 * SLACK then return rows end
  return near:slice(1, (evidence:ge(evidence:max() - SLACK) & is_surplus(near)):find():max())
end

--- The balls that score above a threshold.
---@param scan any
---@param kind "excess"|"deficit"
---@param threshold number
---@return nearfield.Array centers, nearfield.Array sizes, nearfield.Array scores
local function balls_above(scan, kind, threshold)
  local centers, sizes, scores = {}, {}, {}
  for i in ipairs(scan.sizes) do
    local balls = scan:balls(i)
    local chosen = balls[kind]:gt(threshold):find()
    centers[i], scores[i], sizes[i] = balls.centers:take(chosen), balls[kind]:take(chosen), chosen * 0 + balls.size
  end
  return nf.stack(centers), nf.stack(sizes), nf.stack(scores)
end

--- Adds the patches of one kind.
---@param found nearfield.Patch[]
---@param sign integer
---@param threshold number
function Picker:pick(found, sign, threshold)
  local centers, sizes, scores = balls_above(self.scan, sign > 0 and "excess" or "deficit", threshold)
  local bounds = scores:copy()
  for _ = 1, MOST_LOOKS do
    if #bounds == 0 then return end
    local i = bounds:argmax()
    local members = self.scan:members(centers[i], sizes[i])
    local rows = self:free(members)
    local evidence = sign * self:evidence(rows)
    local score = evidence > 0 and scores[i] - math.max(0, sign * self:evidence(members) - evidence) or -math.huge
    local is_inside = nf.full(false, #self.points)
    is_inside:put(members, true)
    is_inside = is_inside:take(centers)
    if score >= bounds[i] then
      rows = self:fit(rows, centers[i], sizes[i], sign)
      self.is_free:put(rows, false)
      table.insert(found, { rows = rows, sign = sign, score = score })
      bounds:put(is_inside & sizes:le(sizes[i]), -math.huge)
    else
      -- What it has lost to earlier patches, similar balls have lost too.
      bounds = (is_inside & sizes:gt(sizes[i] / 2)):choose(bounds:minimum(score), bounds)
      bounds[i] = score
    end
    local left = bounds:gt(threshold):find()
    centers, sizes, scores, bounds = centers:take(left), sizes:take(left), scores:take(left), bounds:take(left)
  end
end

--- The patches whose score is above a threshold: the excesses, then the deficits.
---@param pair nearfield.Samples
---@param scan any
---@param threshold number
---@return nearfield.Patch[]
function patches.find(pair, scan, threshold)
  local points, found = pair:pooled("scaled"), {}
  local picker = setmetatable({ pair = pair, scan = scan, points = points, is_free = nf.full(true, #points) }, Picker)
  picker:pick(found, 1, threshold)
  picker:pick(found, -1, threshold)
  return found
end

return patches
