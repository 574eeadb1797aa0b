--- Simple cuts that select a region: a few bounds on single columns, in the data's units.
local nf = require "nearfield"
local patches = require "nearfield.twosample.patches"

local cuts = {}

local MOST_BOUNDS = 10
-- A bound is tried where it loses these shares of the region.
local LOSSES = { 0, 0.03, 0.1, 0.2, 0.35 }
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
---@param candidates nearfield.Bound[]
---@return nearfield.Bound[]
local function grow(inside, outside, candidates)
  local bounds, size = {}, #inside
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

--- Moves each bound to where it gives clearly more evidence, and takes out those that add none. A ball is bounded
--- in every column, but an excess need not be.
---@param points nearfield.Array
---@param bounds nearfield.Bound[]
---@param candidates nearfield.Bound[]
---@param sign integer
---@param size integer of the benchmark, whose points come first
local function refine(points, bounds, candidates, sign, size)
  local function measure(is_trial)
    local trial = is_trial:sum()
    return sign * patches.evidence(nf.array { trial }, nf.array { #is_trial }, #points - size, #points)[1],
      sign * (trial / math.max(1, #is_trial) - (#points - size) / #points)
  end
  local least_contrast = LEAST_CONTRAST * select(2, measure(cuts.select(points, bounds):find():gt(size)))
  for i = #bounds, 1, -1 do
    local bound, rows = bounds[i], cuts.select(points, bounds, i):find()
    local values, is_trial = points:column(bound.column):take(rows), rows:gt(size)
    local evidence = measure(is_trial[passes(values, bound)])
    local margin = math.max(LEAST_EVIDENCE, LEAST_SHARE * evidence)
    local best = evidence + 2 * margin
    for _, other in ipairs(candidates) do
      local moved = other.column == bound.column and other.side == bound.side
        and measure(is_trial[passes(values, other)])
      if moved and moved > best then bounds[i], best, evidence = other, moved, moved end
    end
    local without, contrast = measure(is_trial)
    if #bounds > 1 and contrast >= least_contrast and without > evidence - margin then table.remove(bounds, i) end
  end
end

--- Bounds that select a region, the most telling first.
---@param points nearfield.Array the pooled tested points, with periodic columns centred on the region
---@param is_member nearfield.Array
---@param sign integer 1 for an excess, -1 for a deficit
---@param pair nearfield.Samples
---@return nearfield.Bound[]
function cuts.find(points, is_member, sign, pair)
  local inside, candidates = points[is_member], {}
  for _, j in ipairs(pair.varying) do propose(thinned(inside):column(j), j, candidates) end
  local bounds = grow(inside, points[~is_member], candidates)
  refine(points, bounds, candidates, sign, #pair.benchmark.points)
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
  return #texts > 0 and table.concat(texts, " and ") or "none"
end

return cuts
