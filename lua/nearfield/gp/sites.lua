--- The sites that a model is conditioned on: the observations, with repeats of an exact value merged.
local arrays = require "nearfield.data.array"
local native = require "nearfield.native.gp"

local sites = {}

-- Points closer than this share of each column's range are one site, and so for values.
local SAME_PLACE, SAME_VALUE = 1e-10, 1e-7

---@class nearfield.Sites
---@field points nearfield.Array
---@field values nearfield.Array less the trend's offset
---@field known_noise? nearfield.Array
---@field trend nearfield.Trend
---@field labels? nearfield.Array the site of each observation, if any were merged
---@field conflict? integer[] two rows with different values at one site, neither with known noise

--- The period of each column that the kernel acts on; 0 unless all of its parts agree on one.
---@param terms nearfield.KernelTerm[]
---@return integer[] columns, number[] periods
function sites.axes(terms)
  local columns, periods, place = {}, {}, {}
  for _, term in ipairs(terms) do
    for _, part in ipairs(term.parts) do
      for k, column in ipairs(part.columns) do
        local at = place[column] or #columns + 1
        periods[at] = (periods[at] or part.periods[k]) == part.periods[k] and part.periods[k] or 0.0
        columns[at], place[column] = column, at
      end
    end
  end
  return columns, periods
end

---@param observed nearfield.Observations
---@param terms nearfield.KernelTerm[]
---@return nearfield.Array labels, nearfield.Array firsts
local function group_places(observed, terms)
  local columns, periods = sites.axes(terms)
  local x = observed.x:columns(columns)
  local low = x:min("columns")
  local period = arrays.array(periods)
  local range = period:gt(0):choose(period, x:max("columns") - low)
  -- The odd shift keeps round numbers away from the borders between cells.
  local cells = ((x - low) / range:gt(0):choose(range, 1.0) / SAME_PLACE + 0.371):floor()
  if period:max() > 0 then cells = cells % period:gt(0):choose(1 / SAME_PLACE, math.huge) end
  if observed.noise then cells = arrays.beside { cells, observed.noise:gt(0):choose(arrays.sequence(#x), 0) } end
  return cells:groups()
end

---@param recipe nearfield.KrigingRecipe
---@param observed nearfield.Observations
---@param trend nearfield.Trend
---@return nearfield.Sites
function sites.new(recipe, observed, trend)
  local values = observed.y - trend.offset
  local all = { points = observed.x, values = values, known_noise = observed.noise, trend = trend }
  if type(recipe.noise) == "number" and recipe.noise > 0 then return all end
  local labels, firsts = group_places(observed, recipe.terms)
  if #firsts == #values then return all end
  local gaps = (values - values:take(firsts):take(labels)):abs()
  if gaps:max() <= SAME_VALUE * (values:max() - values:min()) then
    all = sites.subset(all, firsts)
    all.labels = labels
  else
    all.conflict = { firsts[labels[gaps:argmax()]], gaps:argmax() }
  end
  return all
end

---@param all nearfield.Sites
---@param rows nearfield.Array
---@return nearfield.Sites
function sites.subset(all, rows)
  return { points = all.points:take(rows), values = all.values:take(rows), trend = all.trend,
    known_noise = all.known_noise and all.known_noise:take(rows), conflict = all.conflict }
end

--- If the sites lie on a grid, the places of its lines in each input that has at least three.
---@param all nearfield.Sites
---@param dimension integer
---@return table<integer, nearfield.Array>? lines by column
---@return integer? most lines in one column
function sites.grid_lines(all, dimension)
  local lines, most = {}, 0
  for column = 1, dimension do
    local places = all.points:column(column):unique()
    if 3 * #places > #all.values then return nil end
    lines[column], most = #places >= 3 and places:sort() or nil, math.max(most, #places)
  end
  return next(lines) and lines or nil, most
end

--- The table that the engine reads as a process. It still needs its `parameters`.
---@param all nearfield.Sites
---@param layout nearfield.Layout
---@return nearfield.native.gp.Process
function sites.process(all, layout)
  local trend = all.trend
  return { covariance = layout.covariance, sites = native.embed(layout.covariance, all.points), points = all.points,
    values = all.values, known_noise = all.known_noise, offset = trend.offset, monomials = trend.monomials,
    centers = trend.centers, scales = trend.scales }
end

return sites
