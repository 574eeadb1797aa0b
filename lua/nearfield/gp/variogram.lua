--- The empirical variogram.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local native = require "nearfield.native.gp"
local observations = require "nearfield.gp.observations"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local random = require "nearfield.data.random"
local space = require "nearfield.neighbors.space"
local summary = require "nearfield.summary"

local variogram = {}

local WHO, MOST_BINS, MOST_POINTS = "nf.variogram", 10000, 30000

local schema = options.schema(WHO, {
  { "bins", "integer|list|array", default = 15, min = 1, max = MOST_BINS, help = "how many bins, or their edges" },
  { "width", "number", above = 0, help = "the width of a bin, in place of their number" },
  { "cutoff", "number", above = 0, help = "the largest distance (default: a third of the data's diagonal)" },
  space.PERIOD, options.SEED,
}, points.OPTIONS)

---@class nearfield.Variogram
---@field count nearfield.Array pairs in each bin that has any
---@field distance nearfield.Array their mean distance
---@field gamma nearfield.Array half their mean squared difference
---@field notes string[]
local Variogram = { __name = "nearfield.variogram" }
Variogram.__index = Variogram

function Variogram:__len()
  return #self.count
end

--- A row for each bin, with the columns count, distance and gamma.
---@return nearfield.Frame
function Variogram:frame()
  return frames.frame({ count = self.count, distance = self.distance, gamma = self.gamma } --[[@as table]])
end

function Variogram:__tostring()
  local rows = { { "distance", "gamma", "pairs" } }
  for _, i in ipairs(summary.ends(#self, 15)) do
    rows[#rows + 1] = i and { self.distance[i], self.gamma[i], self.count[i] } or { "…" }
  end
  return summary.text(("Variogram in %s\n%s"):format(summary.count(#self, "bin"), summary.table(rows)), nil, self.notes)
end

local PLOT = options.schema("variogram:plot", { { "model", "kriging", help = "a model whose curve is drawn too" } })

---@param found nearfield.Variogram
---@param given? table
---@return any figure
local function draw(found, given)
  return require("nearfield.gp.pictures").variogram(found, PLOT:check(given).model)
end

--- A figure of the variogram, saved if a path is given.
---@param path? string|table a PNG, SVG or PDF file to save it in
---@param given? { model: nearfield.Kriging? }
---@return any figure
function Variogram:plot(path, given)
  return require("nearfield.plot.figure").plot(draw, self, path, given)
end

---@param settings table
---@param x nearfield.Array
---@return nearfield.Array
local function edges_of(settings, x)
  if type(settings.bins) ~= "number" then
    local edges = points.values(settings.bins, WHO, "the edges")
    if #edges < 2 or #edges > MOST_BINS or edges[1] < 0 or (edges:slice(2) - edges:slice(1, -2)):min() <= 0 then
      errors.raise(WHO, "the edges must be from 2 to %d rising distances", MOST_BINS)
    end
    return edges
  end
  local cutoff = settings.cutoff or (x:max("columns") - x:min("columns")):norm() / 3
  if cutoff == 0 then errors.raise(WHO, "all the points are at one place") end
  if not settings.width then return arrays.linspace(0, cutoff, settings.bins + 1) end
  local bins = math.max(1, math.ceil(cutoff / settings.width - 1e-9))
  if bins > MOST_BINS then errors.raise(WHO, "this width gives more than %d bins", MOST_BINS) end
  return (arrays.sequence(0, bins) * (settings.width + 0.0)):minimum(cutoff)
end

--- Half the mean squared difference of the values, for pairs of points in each bin (low, high] of distance.
---@param x nearfield.Points
---@param y nearfield.Points|string a value for each row, or the name of a column of `x`
---@param given? table
---@return nearfield.Variogram
function variogram.variogram(x, y, given)
  local settings, notes = schema:check(given), {}
  local observed, columns = observations.read(WHO, x, { y = y }, settings, notes)
  local places, values, edges = observed.x, observed.y, edges_of(settings, observed.x)
  if #values > MOST_POINTS then
    local rows = random.random { seed = settings.seed, stream = "variogram" }:permutation(#values, MOST_POINTS)
    notes[#notes + 1] = ("paired a random %d of the %d points"):format(MOST_POINTS, #values)
    places, values = places:take(rows), values:take(rows)
  end
  local sums = native.variogram(places, values, space.resolve(WHO, settings, columns.dimension, columns.names), edges)
  sums = sums:take(sums:column(1):gt(0))
  local count = sums:column(1)
  return setmetatable({ count = count:astype("integer"), distance = sums:column(2) / count,
    gamma = sums:column(3) / (2 * count), notes = notes }, Variogram)
end

require("nearfield.methods").guard("variogram", Variogram)

return variogram
