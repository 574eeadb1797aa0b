--- The pictures of a two-sample test.
local errors = require "nearfield.errors"
local nf = require "nearfield"
local options = require "nearfield.options"
local significance = require "nearfield.twosample.significance"

local pictures = {}

local SCHEMA = options.schema("test:plot", {
  { "show", "string", default = "all", choices = { "all", "null", "samples" }, help = "which panels to draw" },
  { "columns", "list", help = "the columns to draw, two to a panel (default: where the regions stand out most)" },
  { "regions", "regions|list", each = "region", help = "the regions to outline (default: test:regions())" },
})

local MOST_POINTS, MOST_OUTLINES, MOST_VIEWS, FEWEST_TO_TRIM = 20000, 4, 3, 200
local SCORE_RANGE = { -4, 4 }

---@param test nearfield.TwoSample
---@return any figure
local function null_panel(test)
  local figure = nf.plot.figure { title = significance.describe(test), xlabel = "TS", ylabel = "permutations" }
  local plain = test.without_noise
  local is_widened = plain and plain.null ~= test.null
  figure:add(nf.plot.histogram(test.null, { label = is_widened and "null with noise" or "null", color = "sky" }))
  if plain and is_widened and plain.ts == test.ts then
    figure:add(nf.plot.histogram(plain.null, { label = "without", color = "black", fill = false }))
  end
  figure:add(nf.plot.vline(test.ts, { label = "observed", color = "red", width = 2 }))
  return figure
end

--- Evenly spread rows of a large sample, so that the file stays small.
---@param count integer
---@return nearfield.Array
local function thinned(count)
  return nf.sequence(1, count, (count - 1) // MOST_POINTS + 1)
end

--- The compared columns, those that set the regions apart first.
---@param pair nearfield.Samples
---@param regions nearfield.Regions
---@return integer[]
local function telling_columns(pair, regions)
  local columns, telling = table.move(pair.varying, 1, #pair.varying, 1, {}), {}
  if #columns <= 2 then return columns end
  for _, j in ipairs(columns) do telling[j] = -j * 1e-9 end
  for rank, region in ipairs(regions) do
    for place, column in ipairs(region.columns) do
      local j = pair:position(column)
      telling[j] = telling[j] + 1 / (rank ^ 2 * place)
    end
  end
  table.sort(columns, function(a, b) return telling[a] > telling[b] end)
  return columns
end

--- Limits that hold the regions and nearly every point, but not a few far outliers.
---@param pair nearfield.Samples
---@param regions nearfield.Region[]
---@param j integer
---@return number[]
local function range_of(pair, regions, j)
  local x = nf.stack { pair.benchmark.given:column(j), pair.trial.given:column(j) }
  local low, high = x:quantile(0.005), x:quantile(0.995)
  if low == high then low, high = x:min(), x:max() end
  for _, region in ipairs(regions) do
    low, high = math.min(low, region.center[j]), math.max(high, region.center[j])
  end
  local margin = high > low and high - low or 1
  return { math.max(low - 0.3 * margin, x:min() - 0.03 * margin),
    math.min(high + 0.3 * margin, x:max() + 0.03 * margin) }
end

---@param pair nearfield.Samples
---@param j integer
---@return string
local function label_of(pair, j)
  return pair.names and pair.names[j] or "x" .. j
end

--- Both samples' distributions in one column.
---@param pair nearfield.Samples
---@param regions nearfield.Region[]
---@param j integer
---@return any figure
local function histogram_panel(pair, regions, j)
  local range = range_of(pair, regions, j)
  return nf.plot.figure { xlabel = label_of(pair, j), ylabel = "density",
    nf.plot.histogram(pair.benchmark.given:column(j),
      { label = "benchmark", color = "gray", density = true, range = range, bins = 50,
        weights = pair.benchmark.weights }),
    nf.plot.histogram(pair.trial.given:column(j),
      { label = "trial", color = "red", density = true, range = range, bins = 50, fill = false,
        weights = pair.trial.weights }) }
end

--- Where most of a region's rows are in one column: two pieces if they cross the end of a periodic one.
---@param pair nearfield.Samples
---@param region nearfield.Region
---@param j integer
---@return number[][]
local function spans(pair, region, j)
  local is_excess = region.kind == "excess"
  local sample, rows = is_excess and pair.trial or pair.benchmark, is_excess and region.rows or region.benchmark_rows
  local low, high = region.low[j], region.high[j]
  if low > high then
    local all = pair:pooled("given"):column(j)
    return { { low, all:max() }, { all:min(), high } }
  elseif #rows < FEWEST_TO_TRIM then
    return { { low, high } }
  end
  local x = sample.given:column(j):take(sample.rows and rows:locate(sample.rows) or rows)
  return { { x:quantile(0.05), x:quantile(0.95) } }
end

--- Draws a numbered box, dashed for a deficit.
---@param figure any
---@param rank integer
---@param kind string
---@param across number[][]
---@param up number[][]
local function outline(figure, rank, kind, across, up)
  for _, x in ipairs(across) do
    for _, y in ipairs(up) do
      figure:add(nf.plot.boxes({ { x[1], y[1] } }, { { x[2], y[2] } },
        { color = "black", fill = false, dash = kind == "deficit" and "dashed" or nil }))
    end
  end
  figure:add(nf.plot.text({ { across[1][2], up[1][2] } }, { " " .. rank }, { align = "left", color = "black" }))
end

--- The trial points coloured by score over the grey benchmark, with a numbered box around each region.
---@param test nearfield.TwoSample
---@param pair nearfield.Samples
---@param regions nearfield.Region[]
---@param view integer[] two columns; or one, which is drawn against the score
---@return any figure
local function score_panel(test, pair, regions, view)
  local b, t, i, j = pair.benchmark.given, pair.trial.given, view[1], view[2]
  local scores = pair.trial.rows and test.scores:take(pair.trial.rows) or test.scores
  local shown = thinned(#t)
  shown = shown:take(scores:take(shown):order())
  local size = #t > 3000 and 0.7 or 1
  local figure = nf.plot.figure { xlabel = label_of(pair, i), ylabel = j and label_of(pair, j) or "score",
    xrange = range_of(pair, regions, i), yrange = j and range_of(pair, regions, j), colorlabel = "score",
    colormap = "diverging", colorrange = SCORE_RANGE, title = j and "trial by score, benchmark in grey" }
  if j then figure:add(nf.plot.points(b:take(thinned(#b)):columns(view), { color = "gray", size = size })) end
  figure:add(nf.plot.points(t:column(i):take(shown), (j and t:column(j) or scores):take(shown),
    { values = scores:take(shown), size = size }))
  for rank, region in ipairs(regions) do
    outline(figure, rank, region.kind, spans(pair, region, i), j and spans(pair, region, j) or { SCORE_RANGE })
  end
  return figure
end

---@param pair nearfield.Samples
---@param wanted (string|integer)[]
---@return integer[]
local function find_columns(pair, wanted)
  local positions = {}
  for i, column in ipairs(wanted) do positions[i] = pair:position(column, SCHEMA.who) end
  if #positions == 0 then errors.raise(SCHEMA.who, 'option "columns" is empty') end
  return positions
end

--- The panels that show the samples.
---@param test nearfield.TwoSample
---@param pair nearfield.Samples
---@param settings table
---@return any[]
local function sample_panels(test, pair, settings)
  local found = settings.regions or test:regions()
  local regions = table.move(found, 1, math.min(#found, MOST_OUTLINES), 1, {})
  local columns = settings.columns and find_columns(pair, settings.columns) or telling_columns(pair, found)
  local panels = {}
  for view = 1, settings.columns and (#columns + 1) // 2 or math.min(MOST_VIEWS, (#columns + 1) // 2) do
    local i, j = columns[2 * view - 1], columns[2 * view]
    panels[view] = score_panel(test, pair, regions, (j or view == 1) and { i, j } or { columns[1], i })
  end
  -- With the null, an even number of panels fills the page.
  if #panels % 2 == 0 or #columns == 1 then table.insert(panels, histogram_panel(pair, regions, columns[1])) end
  return panels
end

---@param test nearfield.TwoSample
---@param given? table
---@return any figure
function pictures.draw(test, given)
  local settings, pair = SCHEMA:check(given), rawget(test, "samples")
  local panels = settings.show == "null" and {} or sample_panels(test, pair, settings)
  if settings.show ~= "samples" then table.insert(panels, 1, null_panel(test)) end
  return #panels == 1 and panels[1] or nf.plot.panels { columns = #panels == 3 and 3 or 2, table.unpack(panels) }
end

return pictures
