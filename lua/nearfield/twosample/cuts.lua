--- Simple cuts that select a region: a few bounds on single columns, in the data's units.
local nf = require "nearfield"
local patches = require "nearfield.twosample.patches"

local cuts = {}

local MOST_BOUNDS = 10
-- A bound is tried where it loses these shares of the region.
local LOSSES = { 0, 0.03, 0.1, 0.25 }
-- It must better the match to the region by this factor, and then the log likelihood ratio by this much.
local LEAST_GAIN, LEAST_EVIDENCE, LEAST_SHARE = 1.02, 1, 0.01
-- A bound stays if the selection would keep less than this share of its contrast without it.
local LEAST_CONTRAST = 0.8
local MOST_ROWS = 4000

---@class nearfield.Bound
---@field column integer
---@field side "low"|"high"
---@field value number

---@param values nearfield.Array
---@param bound nearfield.Bound
---@return nearfield.Array mask
local function passes(values, bound)
  return bound.side == "low" and values:ge(bound.value) or values:le(bound.value)
end

--- Which points pass every bound.
---@param points nearfield.Array
---@param bounds nearfield.Bound[]
---@param skipped? integer one bound to ignore
---@return nearfield.Array mask
function cuts.select(points, bounds, skipped)
  local mask = nf.full(true, #points)
  for i, bound in ipairs(bounds) do
    if i ~= skipped then mask = mask & passes(points:column(bound.column), bound) end
  end
  return mask
end

--- Evenly spread rows, and how many each stands for.
---@param points nearfield.Array
---@return nearfield.Array, number
local function thinned(points)
  if #points <= MOST_ROWS then return points, 1 end
  local some = points:slice(1, -1, #points // MOST_ROWS + 1)
  return some, #points / #some
end

--- The bounds worth trying on one column, rounded outward to two digits of the region's width.
---@param values nearfield.Array the region's
---@param column integer
---@param list nearfield.Bound[] receives them
local function propose(values, column, list)
  local width = values:quantile(0.9) - values:quantile(0.1)
  local unit = width > 0 and 10.0 ^ math.floor(math.log(width / 10, 10))
  for _, loss in ipairs(LOSSES) do
    for _, side in ipairs { "low", "high" } do
      local value = values:quantile(side == "low" and loss or 1 - loss)
      if unit then value = tonumber(("%.15g"):format((side == "low" and value // unit or -(-value // unit)) * unit)) end
      table.insert(list, { column = column, side = side, value = value })
    end
  end
end

--- Adds bounds one at a time, each the one that makes the selection most like the region.
---@param inside nearfield.Array the region's points
---@param outside nearfield.Array the others
---@param columns integer[]
---@return nearfield.Bound[]
local function grow(inside, outside, columns)
  local candidates, bounds, size = {}, {}, #inside
  for _, j in ipairs(columns) do propose(thinned(inside):column(j), j, candidates) end
  while #bounds < MOST_BOUNDS and #outside > 0 do
    local some_inside, inside_weight = thinned(inside)
    local some_outside, outside_weight = thinned(outside)
    local best, best_match = nil, LEAST_GAIN * #inside / (size + #inside + #outside)
    for _, bound in ipairs(candidates) do
      local hits = inside_weight * passes(some_inside:column(bound.column), bound):sum()
      local match = hits / (size + hits + outside_weight * passes(some_outside:column(bound.column), bound):sum())
      if match > best_match then best, best_match = bound, match end
    end
    if not best then break end
    table.insert(bounds, best)
    inside, outside = inside[cuts.select(inside, { best })], outside[cuts.select(outside, { best })]
  end
  return bounds
end

--- Takes out the bounds that add no evidence. A ball is bounded in every column, but an excess need not be.
---@param points nearfield.Array
---@param bounds nearfield.Bound[]
---@param sign integer
---@param pair nearfield.Samples
local function prune(points, bounds, sign, pair)
  local size = #pair.benchmark.points
  local function measure(skipped)
    local rows = cuts.select(points, bounds, skipped):find()
    local trial = rows:gt(size):sum()
    return sign * patches.evidence(nf.array { trial }, nf.array { #rows }, pair)[1],
      sign * (trial / math.max(1, #rows) - (#points - size) / #points)
  end
  local evidence, contrast = measure()
  for i = #bounds, 1, -1 do
    local evidence_without, contrast_without = measure(i)
    if #bounds > 1 and contrast_without >= LEAST_CONTRAST * contrast
      and evidence_without > evidence - math.max(LEAST_EVIDENCE, LEAST_SHARE * evidence) then
      table.remove(bounds, i)
      evidence = evidence_without
    end
  end
end

--- Bounds that select a region, the most telling first.
---@param points nearfield.Array the pooled tested points, with periodic columns centred on the region
---@param is_member nearfield.Array
---@param sign integer 1 for an excess, -1 for a deficit
---@param pair nearfield.Samples
---@return nearfield.Bound[]
function cuts.find(points, is_member, sign, pair)
  local bounds = grow(points[is_member], points[~is_member], pair.varying)
  prune(points, bounds, sign, pair)
  return bounds
end

---@class nearfield.Cut
---@field column string|integer
---@field low? number
---@field high? number below `low` where the range crosses the end of a periodic column

--- Cuts as a condition: "20 <= pt <= 35 and eta >= 1.4".
---@param list nearfield.Cut[]
---@return string
function cuts.describe(list)
  local texts = {}
  for i, cut in ipairs(list) do
    local name = math.type(cut.column) and "x" .. cut.column or cut.column
    local low, high = cut.low and ("%.10g"):format(cut.low), cut.high and ("%.10g"):format(cut.high)
    texts[i] = not high and ("%s >= %s"):format(name, low) or not low and ("%s <= %s"):format(name, high)
      or cut.low > cut.high and ("(%s >= %s or %s <= %s)"):format(name, low, name, high)
      or ("%s <= %s <= %s"):format(low, name, high)
  end
  return table.concat(texts, " and ")
end

return cuts
