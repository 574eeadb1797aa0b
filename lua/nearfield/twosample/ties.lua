--- Identical rows. Copies of one event would fake a discovery, and are merged. Different events that rounding
--- made equal would give zero distances, and are spread over their step. Both are done to the pooled rows, blind
--- to labels, so that either keeps the test exact for independent events.
local lattice = require "nearfield.twosample.lattice"
local nf = require "nearfield"
local summary = require "nearfield.summary"

local ties = {}

---@type nearfield.Option
ties.OPTION = { "ties", "string", default = "auto", choices = { "auto", "merge", "jitter", "keep" },
  help = "identical rows: merge them as copies, jitter them as rounded values, or decide from the data" }

-- Merging is always safe. Below this share of the rows it is also free.
local NEGLIGIBLE = 0.02
-- The fewest identical rows that count as a spike.
local SPIKE = 8
-- The fewest cells in which a pattern of counts is no accident.
local PATTERN = 8
-- Thinning leaves about this many rows at least.
local FEWEST_ROWS = 60
-- Jitter needs room for about a thousand doubles for each row of a cell.
local RESOLUTION = 2e-13
local CHECKSUM_PRIME = 65521

---@class nearfield.Cells the sets of identical rows
---@field of nearfield.Array the cell of each pooled row
---@field sizes nearfield.Array
---@field in_trial nearfield.Array how many of each cell's rows are the trial sample's
---@field points nearfield.Array
---@field axes? nearfield.Axis[]

---@param cells nearfield.Cells
---@return nearfield.Axis[]
local function axes_of(cells)
  if not cells.axes then
    cells.axes = {}
    for j = 1, select(2, cells.points:shape()) do
      cells.axes[j] = lattice.axis(cells.points:column(j), #cells.of)
    end
  end
  return cells.axes
end

--- Crowded cells where continuous columns pile up for a reason: at a whole number such as 0, at a limit, or in
--- both samples alike.
---@param cells nearfield.Cells
---@return nearfield.Array mask
local function find_spikes(cells)
  local is_spike = cells.sizes:ge(SPIKE)
  if not is_spike:any() then return is_spike end
  for j, axis in ipairs(axes_of(cells)) do
    local x = cells.points:column(j)
    if not axis.is_discrete then is_spike = is_spike & (x:eq(x:round()) | x:eq(x:min()) | x:eq(x:max())) end
  end
  return is_spike | cells.sizes:ge(SPIKE) & cells.in_trial:ge(2) & (cells.sizes - cells.in_trial):ge(2)
end

---@param cells nearfield.Cells
---@return boolean
local function all_discrete(cells)
  for _, axis in ipairs(axes_of(cells)) do
    if not axis.is_discrete then return false end
  end
  return true
end

--- How many rows to keep of each cell when rounded data also holds copies.
---@param cells nearfield.Cells
---@param random nearfield.Random
---@return nearfield.Array
local function quota_when_rounded(cells, random)
  local sizes, rows = cells.sizes, #cells.of
  local copies = lattice.copies_per_row(axes_of(cells), sizes, cells.in_trial)
  -- Keeping a share q of each cell leaves TS too high by about 0.4 copies × cells × √(q / rows) null sds.
  local share = math.max((0.5 / (copies * #sizes)) ^ 2 * rows, FEWEST_ROWS / rows)
  if share >= 1 then return sizes end
  local usual = sizes:minimum(math.max(2, sizes:quantile(0.95)))
  local others = (usual * (usual - 1)):sum() / usual:sum()
  local chance = math.max(0, others - copies)
  if chance < 0.2 * copies and #sizes >= FEWEST_ROWS then return nf.full(1.0, #sizes) end
  -- One row from every cell would make the copied sample look commoner in crowded cells than in sparse ones, so
  -- each row gets about the same chance to stay.
  local even = math.max(share, 1 / (1 + others))
  return (sizes * even + random:uniform(#sizes)):floor():minimum((sizes * share):ceil())
end

--- How many rows to keep of each cell.
---@param cells nearfield.Cells
---@param method string
---@param random nearfield.Random
---@return nearfield.Array
local function decide_quota(cells, method, random)
  local sizes, rows = cells.sizes, #cells.of
  local one_each = nf.full(1.0, #sizes)
  if method == "jitter" then return sizes end
  if method == "merge" or rows - #sizes <= NEGLIGIBLE * rows and sizes:max() < SPIKE then return one_each end
  if all_discrete(cells) then return quota_when_rounded(cells, random) end
  local quota = find_spikes(cells):choose(sizes, 1.0)
  -- Where many rows are copied, those of a spike are too.
  return rows - quota:sum() <= NEGLIGIBLE * rows and quota or one_each
end

--- Picks each cell's quota of its rows at random.
---@param cells nearfield.Cells
---@param quota nearfield.Array
---@param random nearfield.Random
---@return nearfield.Array rows in rising order
local function choose_rows(cells, quota, random)
  local shuffled = random:permutation(#cells.of)
  local by_cell = shuffled:take(cells.of:take(shuffled):order())
  local last_kept = cells.sizes:cumsum() - cells.sizes + quota
  return by_cell[nf.sequence(#by_cell):le(last_kept:take(cells.of:take(by_cell)))]:sort()
end

---@param cells nearfield.Cells
---@param rows nearfield.Array
---@param random nearfield.Random
---@return nearfield.Array[] offsets within half a step, by column
local function jitter(cells, rows, random)
  local columns, cell = {}, cells.of:take(rows)
  for j, axis in ipairs(axes_of(cells)) do
    local step = axis.step:maximum(RESOLUTION * cells.sizes * cells.points:column(j):abs())
    columns[j] = step:take(cell) * (random:uniform(#rows) - 0.5)
  end
  return columns
end

--- The greatest whole number that divides the count of each of a sample's cells.
---@param of nearfield.Array the cell of each of its rows
---@return integer
local function repetition_of(of)
  local counts = of:reduce(of, "count")
  counts = counts[counts:gt(0)]
  local divisor = 0
  for _, count in ipairs(#counts >= PATTERN and counts:unique() or { 1 }) do
    while count > 0 do divisor, count = count, divisor % count end
  end
  return divisor
end

--- Undoes the copying of whole samples, which the counts reveal even in coarsely rounded data: one that holds each
--- row several times, and two that hold the same rows.
---@param of nearfield.Array the cell of each pooled row
---@param size integer of the benchmark
---@param random nearfield.Random
---@return nearfield.Array rows in rising order
local function without_whole_copies(of, size, random)
  local b, t = of:slice(1, size), of:slice(size + 1)
  b, t = b:order():slice(1, -1, repetition_of(b)), t:order():slice(1, -1, repetition_of(t)) + size
  local is_same = #b >= PATTERN and of:take(b):equals(of:take(t))
  return (is_same and random:uniform(#b):lt(0.5):choose(b, t) or nf.stack { b, t }):sort()
end

---@param pooled nearfield.Array
---@param rows nearfield.Array those still in use
---@param size integer of the benchmark
---@return nearfield.Cells
local function cells_of(pooled, rows, size)
  local of, firsts = pooled:take(rows):groups()
  return { of = of, sizes = of:reduce(of, "count"), in_trial = rows:gt(size):reduce(of, "sum"),
    points = pooled:take(rows:take(firsts)) }
end

--- Says so if the identical rows come from one sample being rounded and the other not.
---@param cells nearfield.Cells
---@param notes string[]
local function note_uneven_rounding(cells, notes)
  for i, counts in ipairs { cells.sizes - cells.in_trial, cells.in_trial } do
    local points, rows = cells.points[counts:gt(0)], counts:sum()
    local is_rounded = #points >= PATTERN and rows - #points > NEGLIGIBLE * rows
    for j = 1, select(2, points:shape()) do
      local x = points:column(j)
      is_rounded = is_rounded and (x:min() == x:max() or lattice.axis(x, #x).is_discrete)
    end
    if is_rounded then
      table.insert(notes, ("only the %s seems rounded, which is itself a difference: round both samples alike")
        :format(i == 1 and "benchmark" or "trial sample"))
    end
  end
end

--- Decides what to do about identical rows.
---@param pooled nearfield.Array without constant columns
---@param size integer of the benchmark, whose rows come first
---@param settings { ties: string, seed: integer }
---@param notes string[]
---@return nearfield.Array? rows the pooled rows to test, in rising order; nil for all, unchanged
---@return nearfield.Array[]? offsets to add to those rows, by column
function ties.resolve(pooled, size, settings, notes)
  if settings.ties == "keep" then return nil end
  local of, firsts = pooled:groups()
  if #firsts == #pooled then return nil end
  -- With few cells, TS is mostly the jitter's. One jitter for all data of a size would bias every such test alike.
  local checksum = (of % CHECKSUM_PRIME * (nf.sequence(#of) % CHECKSUM_PRIME)):sum()
  local random = nf.random { seed = settings.seed, stream = "twosample.ties " .. checksum }
  local rows = settings.ties == "auto" and without_whole_copies(of, size, random) or nf.sequence(#pooled)
  local cells = cells_of(pooled, rows, size)
  local quota = decide_quota(cells, settings.ties, random)
  local chosen = quota:equals(cells.sizes) and nf.sequence(#rows) or choose_rows(cells, quota, random)
  local is_rounded, removed = quota:max() > 1, summary.count(#pooled - #chosen, "row")
  if #chosen < #pooled then
    table.insert(notes, (is_rounded or quota:min() == 0)
      and ("the data holds copies as well as equal values: left out %s at random"):format(removed)
      or ("merged copies: of each set of identical rows one was kept at random, and %s left out"):format(removed))
  end
  if cells.axes and not all_discrete(cells) then note_uneven_rounding(cells, notes) end
  if not is_rounded then return rows:take(chosen) end
  table.insert(notes, ("%d rows share their values with others, as rounded or counted data does: "
    .. "jittered values within their step"):format(quota[quota:gt(1)]:sum()))
  return rows:take(chosen), jitter(cells, chosen, random)
end

return ties
