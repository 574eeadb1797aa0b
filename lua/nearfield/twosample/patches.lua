--- Picks disjoint patches of pooled points from the significant balls of a scan, strongest first. Thousands of
--- balls overlap one excess, so each counts only for the points that no earlier patch has taken.
local nf = require "nearfield"
local periodic = require "nearfield.twosample.periodic"

local patches = {}

local MOST_LOOKS = 250
-- A patch grows for as long as its log likelihood ratio stays this close to the best, to keep the edge of a bump.
local SLACK = 2
-- Both samples are normalized, so a narrow excess leaves a slight deficit everywhere else. A ball is therefore
-- weighed without the patches of the other kind that stand out this many times as much.
local STARKER = 2

---@class nearfield.Patch
---@field rows nearfield.Array pooled points
---@field trial integer how many of them are the trial sample's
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
---@param all_trial integer in the pool
---@param all integer
---@return nearfield.Array
function patches.evidence(trial, size, all_trial, all)
  local share, rest, rest_trial = all_trial / all, all - size, all_trial - trial
  return (trial - share * size):sign() * (deviance(trial, share * size) + deviance(size - trial, (1 - share) * size)
    + deviance(rest_trial, share * rest) + deviance(rest - rest_trial, (1 - share) * rest))
end

--- About −log of the tail beyond a log likelihood ratio, less a constant.
---@param evidence number
---@return number
local function surprise(evidence)
  return evidence + math.log(1 + math.pi * math.abs(evidence)) / 2
end

---@class nearfield.Picker
---@field pair nearfield.Samples
---@field scan nearfield.twosample.Scan
---@field points nearfield.Array pooled and scaled
---@field is_free nearfield.Array
---@field found nearfield.Patch[]
local Picker = {}
Picker.__index = Picker

---@param rows nearfield.Array
---@return nearfield.Array mask
function Picker:is_trial(rows)
  return rows:gt(#self.pair.benchmark.points)
end

--- The evidence for an excess or a deficit in some points.
---@param rows nearfield.Array
---@param sign integer
---@param earlier? nearfield.Patch[] patches that might explain it
---@return number
function Picker:evidence(rows, sign, earlier)
  local all_trial, all, trial = #self.pair.trial.points, #self.points, self:is_trial(rows):sum()
  local even = all_trial / (all - all_trial)
  local function contrast(in_trial, size) return math.abs(math.log((in_trial + 1) / (size - in_trial + 1) / even)) end
  for _, patch in ipairs(earlier or {}) do
    if patch.sign ~= sign and contrast(patch.trial, #patch.rows) > STARKER * contrast(trial, #rows) then
      all_trial, all = all_trial - patch.trial, all - #patch.rows
    end
  end
  return sign * patches.evidence(nf.array { trial }, nf.array { #rows }, all_trial, all)[1]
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
  local periods, all = self.pair.scaled_periods, #self.points
  local low = self.points:row(center) - (periods or 0) / 2
  local function around(some) return periodic.wrap(self.points:take(some), periods, low) end
  local middle = around(rows[self:is_trial(rows):eq(sign > 0)]):mean("columns")
  local near = self:free(self.scan:members(center, math.min(3 * size, all)))
  near = near:take((around(near) - middle):norm("rows"):order():slice(1, math.min(#near, all // 2)))
  local is_trial = self:is_trial(near)
  local evidence = sign * patches.evidence(is_trial:astype("integer"):cumsum(), nf.sequence(#near),
    #self.pair.trial.points, all)
  local ends = (evidence:ge(evidence:max() - SLACK) & is_trial:eq(sign > 0)):find()
  if #ends == 0 or evidence:max() < math.max(SLACK, self:evidence(rows, sign) - 2 * SLACK) then return rows end
  return near:slice(1, ends[#ends])
end

--- The balls that score above a threshold.
---@param scan nearfield.twosample.Scan
---@param threshold number
---@return nearfield.Array balls a row of centre, signed size and score for each
local function balls_above(scan, threshold)
  local parts = {}
  for i in ipairs(scan.sizes) do
    local balls = scan:balls(i)
    for _, sign in ipairs { 1, -1 } do
      local scores = sign > 0 and balls.excess or balls.deficit
      local chosen = scores:gt(threshold):find()
      parts[#parts + 1] = nf.beside { balls.centers:take(chosen), nf.full(sign * balls.size, #chosen),
        scores:take(chosen) }
    end
  end
  return nf.stack(parts)
end

--- Weighs the most promising ball afresh, and makes it a patch if it is still the best.
---@param balls nearfield.Array
---@param bounds nearfield.Array the most that each can still score
---@return nearfield.Array bounds
function Picker:look(balls, bounds)
  local i = bounds:argmax()
  local sign = balls:get(i, 2) > 0 and 1 or -1
  local center, size = math.floor(balls:get(i, 1)), math.floor(sign * balls:get(i, 2))
  local members = self.scan:members(center, size)
  local rows = self:free(members)
  local evidence = self:evidence(rows, sign, self.found)
  local score = evidence <= 0 and -math.huge
    or balls:get(i, 3) - math.max(0, surprise(self:evidence(members, sign)) - surprise(evidence))
  local is_member, sizes = nf.full(false, #self.points), sign * balls:column(2)
  is_member:put(members, true)
  local is_alike = is_member:take(balls:column(1):astype("integer")) & sizes:gt(0)
  if score < bounds[i] then
    -- What it has lost to earlier patches, similar balls have lost too.
    bounds[i] = score
    return (is_alike & sizes:gt(size / 2)):choose(bounds:minimum(score), bounds)
  end
  rows = self:fit(rows, center, size, sign)
  self.is_free:put(rows, false)
  table.insert(self.found, { rows = rows, trial = self:is_trial(rows):sum(), sign = sign, score = score })
  return (is_alike & sizes:le(size)):choose(-math.huge, bounds)
end

--- The patches whose score is above a threshold.
---@param pair nearfield.Samples
---@param scan nearfield.twosample.Scan
---@param threshold number
---@return nearfield.Patch[]
function patches.find(pair, scan, threshold)
  local points, balls = pair:pooled("scaled"), balls_above(scan, threshold)
  local picker = setmetatable({ pair = pair, scan = scan, points = points, is_free = nf.full(true, #points),
    found = {} }, Picker)
  local bounds = balls:column(3)
  for _ = 1, MOST_LOOKS do
    if #balls == 0 then break end
    bounds = picker:look(balls, bounds)
    local left = bounds:gt(threshold):find()
    balls, bounds = balls:take(left), bounds:take(left)
  end
  return picker.found
end

return patches
