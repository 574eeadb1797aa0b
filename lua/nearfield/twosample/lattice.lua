--- What the distinct rows of a pooled sample reveal about its rounding.
local nf = require "nearfield"

local lattice = {}

-- Steps are found locally, since rounding to significant digits changes them with each decade.
local WINDOW_DOUBLINGS = 5
local FLOAT32_ERROR = 2.5e-7
-- Cells this many steps apart are simply "not neighbours".
local FAR = 3
-- Along a column with fewer levels, the density is too uneven to predict a crowded cell from its neighbours.
local FINE_LEVELS, CROWDED = 32, 6
-- The most that one spike can add to the estimate of copies.
local CLIP = 12
-- Between two levels with this many cells each, none can be missing.
local FULL_LEVEL = 4
-- Copies must show at this many standard errors, and neither of two estimates may be far below the other.
local CLEAR, AGREEMENT = 2.2, 0.2

---@class nearfield.Axis
---@field levels integer how many different values the column takes
---@field is_discrete boolean whether different events can share a value by chance
---@field step nearfield.Array the rounding step at each row
---@field place nearfield.Array each row's position, in steps

--- For each gap, the least of those in a window that starts there and runs in one direction.
---@param gaps nearfield.Array
---@param direction integer
---@return nearfield.Array
local function running_least(gaps, direction)
  local positions = nf.sequence(#gaps)
  for doubling = 0, WINDOW_DOUBLINGS - 1 do
    gaps = gaps:minimum(gaps:take((positions + direction * (1 << doubling)):clamp(1, #gaps)))
  end
  return gaps
end

---@param vector nearfield.Array
---@return nearfield.Array before, nearfield.Array after
local function consecutive(vector)
  return vector:slice(1, #vector - 1), vector:slice(2, #vector)
end

---@param first any
---@param vector nearfield.Array
---@return nearfield.Array
local function prepend(first, vector)
  return nf.stack { nf.array({ first }, { type = vector:type() }), vector }
end

--- The level of each value, counted from the lowest, and the gaps between levels. A value and its float32
--- version are one level.
---@param values nearfield.Array not all equal
---@return nearfield.Array level, nearfield.Array gaps
local function find_levels(values)
  local order = values:order()
  local below, above = consecutive(values:take(order))
  local gaps = above - below
  local error_bound = FLOAT32_ERROR * above:abs()
  local real_gaps = gaps[gaps:gt(error_bound)]
  local is_new = gaps:gt(#real_gaps > 0 and error_bound:minimum(1e-3 * real_gaps:min()) or 0)
  local level = nf.sequence(#values)
  level:put(order, prepend(1, is_new:astype("integer")):cumsum())
  return level, gaps[is_new]
end

---@param gaps nearfield.Array
---@return boolean
local function has_even_gaps(gaps)
  if #gaps < 3 then return false end
  local before, after = consecutive(gaps)
  return (after - before):abs():lt(0.004 * after):sum() >= math.max(2, 0.1 * #gaps)
end

--- Describes one column of the distinct rows.
---@param values nearfield.Array not all equal
---@param rows integer the number of pooled rows, identical ones included
---@return nearfield.Axis
function lattice.axis(values, rows)
  local level, gaps = find_levels(values)
  local levels = #gaps + 1
  local steps = running_least(gaps, 1):maximum(running_least(gaps, -1))
  local cells = level:reduce(level, "count")
  local below, above = consecutive(cells:ge(FULL_LEVEL))
  local places = prepend(0.0, (below & above):choose(1, (gaps / steps):round():minimum(FAR))):cumsum()
  local step = prepend(steps[1], steps):minimum(nf.stack { steps, steps:slice(#steps, #steps) })
  return { levels = levels, step = step:take(level), place = places:take(level),
    is_discrete = rows >= 6 * levels and levels < FINE_LEVELS or cells:gt(1):mean() >= 0.2 or has_even_gaps(gaps) }
end

---@param axes nearfield.Axis[]
---@param shifted? integer an axis along which to move
---@param shift? integer
---@return nearfield.Array
local function places_of(axes, shifted, shift)
  local columns = {}
  for j, axis in ipairs(axes) do columns[j] = j == shifted and axis.place + shift or axis.place end
  return nf.beside(columns)
end

---@param axes nearfield.Axis[]
---@return integer
local function count_cells(axes)
  return #select(2, places_of(axes):groups())
end

--- Leaves out each axis that the others determine, such as a total beside its parts: no cell has a neighbour
--- along it. The rest come finest first.
---@param axes nearfield.Axis[]
---@return nearfield.Axis[]
local function free_axes(axes)
  local free = table.move(axes, 1, #axes, 1, {})
  table.sort(free, function(a, b) return a.levels > b.levels end)
  local cells = count_cells(free)
  local j = 1
  while j <= #free and #free > 1 do
    local axis = table.remove(free, j)
    if count_cells(free) < cells then
      table.insert(free, j, axis)
      j = j + 1
    end
  end
  return free
end

--- Compares each cell's count with its neighbours' along one axis. Independent events scatter as Poisson counts
--- do; copies, which all fall in one cell, add to the scatter. So do spikes and heaps, but in both samples alike.
---@param axes nearfield.Axis[]
---@param j integer
---@param sizes nearfield.Array the rows in each cell
---@param in_trial nearfield.Array
---@return number excess, number error
---@return number common the excess that the samples' agreement predicts
local function excess_scatter(axes, j, sizes, in_trial)
  local axis = axes[j]
  local stencil = axis.levels > 2 and { -1, 2, -1 } or { -1, 1 }
  local starts, terms, norm = {}, {}, 0
  for i, weight in ipairs(stencil) do
    starts[i] = places_of(axes, j, 1 - i)
    terms[i] = nf.beside { sizes, weight * sizes, weight ^ 2 * sizes, weight * in_trial }
    norm = norm + weight ^ 2 / #stencil
  end
  local all_starts = nf.stack(starts)
  local window = all_starts:groups()
  local start, totals = all_starts:column(j):reduce(window, "min"), nf.stack(terms):reduce(window, "sum")
  local is_used = start:ge(0) & start:le(axis.place:max() - #stencil + 1)
  if axis.levels < FINE_LEVELS then is_used = is_used & totals:column(1):le(CROWDED) end
  if not is_used:any() then return 0, math.huge, 0 end
  totals = totals[is_used]
  local count, bend, trial_bend = totals:column(1), totals:column(2), totals:column(4)
  local excess = bend ^ 2 - totals:column(3)
  local divisor, share = (norm * count):maximum(excess / CLIP), in_trial:sum() / sizes:sum()
  -- Windows overlap, which doubles the variance of their sum.
  return (excess / divisor):mean(), math.sqrt(4 * (1 - 1 / count):sum() + 1) / #count,
    (trial_bend * (bend - trial_bend) / divisor):mean() / (share * (1 - share))
end

--- How many copies a row has on average, beyond the coincidences that rounding explains; 0 if none show.
---@param axes nearfield.Axis[]
---@param sizes nearfield.Array the rows in each cell
---@param in_trial nearfield.Array those of them in the trial sample
---@return number
function lattice.copies_per_row(axes, sizes, in_trial)
  local free = free_axes(axes)
  local used, excess, variance, common = math.min(#free, 3), 0, 0, 0
  for j = 1, used do
    local scatter, error, shared = excess_scatter(free, j, sizes, in_trial)
    excess, variance, common = excess + scatter / used, variance + error ^ 2 / used, common + shared / used
  end
  -- The labels give a second, independent estimate, with `spread` times the variance. Copies within a sample make
  -- the samples disagree by the whole excess, events that are in both make them agree, and structure does neither.
  local share = in_trial:sum() / sizes:sum()
  local spread, disagreement = 1 / (2 * share * (1 - share)) - 1, excess - common
  local weight = disagreement > 0 and 1 / spread or spread
  local second = disagreement > 0 and disagreement or -disagreement / spread
  local copies = (excess + weight * second) / (1 + weight)
  local is_clear = copies > CLEAR * math.sqrt(variance / (1 + weight))
    and second > CLEAR / 2 * math.sqrt(variance / weight)
  local do_agree = excess > AGREEMENT * second / spread and second > 2 * AGREEMENT * excess
  return is_clear and do_agree and copies or 0
end

return lattice
