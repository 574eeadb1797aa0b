--- The pockets of a model as users get them, and `nf.likely_pockets`.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local finder = require "nearfield.sample.pockets.finder"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local point_sets = require "nearfield.data.points"
local summary = require "nearfield.summary"
local surfaces = require "nearfield.sample.pockets.surface"
local surveys = require "nearfield.sample.pockets.survey"
local scaled_models = require "nearfield.sample.scaled_model"

local lists = {}

-- Less likely minima of the mean are not worth a mention.
local LEAST_DOUBTFUL = 0.05
local BASIN = "likely_pockets:basin"

---@class nearfield.LikelyPocket
---@field at number[]
---@field value number
---@field persistence number infinite for the deepest
---@field probability number that the function has a minimum there
---@field error number[] the standard deviation of each coordinate
---@field share? number of the domain that drains to it; a doubtful one has none
---@field parameters? table<string, any> `at` by name, for the result of a sampling

--- How the unit cube lies in the user's units.
---@class nearfield.PocketSpace
---@field names string[]
---@field to_user fun(points: nearfield.Array): nearfield.Array
---@field to_unit fun(points: any): nearfield.Array of points as users give them
---@field parameters? fun(point: nearfield.Array): table<string, any>

---@class nearfield.LikelyPockets
---@field [integer] nearfield.LikelyPocket deepest first
---@field doubtful nearfield.LikelyPocket[] minima of the model that are less likely
---@field persistence number the least that counts
---@field notes string[]
---@field package survey nearfield.Survey
---@field package space nearfield.PocketSpace
local Likely = { __name = "nearfield.likely_pockets" }
Likely.__index = Likely

--- A pocket's place with its uncertainty, in words.
---@param pocket nearfield.LikelyPocket
---@return string
function lists.place(pocket)
  local words = {}
  for j, x in ipairs(pocket.at) do words[j] = ("%s ± %.2g"):format(summary.value(x), pocket.error[j]) end
  return table.concat(words, ", ")
end

function Likely:__tostring()
  local rows = { { "", table.concat(self.space.names, ", "), "value", "persistence", "probability", "share" } }
  for _, i in ipairs(summary.ends(#self, 20)) do
    local pocket = self[i]
    rows[#rows + 1] = pocket and { i, lists.place(pocket), pocket.value, pocket.persistence,
      ("%.2f"):format(pocket.probability), ("%.2f"):format(pocket.share) } or { "…" }
  end
  return summary.text(summary.count(#self, "pocket") .. ", deepest first", rows, self.notes)
end

--- The pocket that each point drains to, or 0.
---@param points nearfield.Points
---@return nearfield.Array
function Likely:basin(points)
  return finder.basins(self.survey, self.space.to_unit(points):clamp(0, 1))
end

--- A frame with a row for each pocket.
---@return nearfield.Frame
function Likely:frame()
  local columns, order = {}, {}
  local function add(name, value_of)
    while columns[name] do name = "pocket_" .. name end
    columns[name], order[#order + 1] = {}, name
    for i, pocket in ipairs(self) do columns[name][i] = value_of(pocket) end
  end
  for j, name in ipairs(self.space.names) do
    add(name, function(pocket) return pocket.parameters and pocket.parameters[name] or pocket.at[j] end)
  end
  for j, name in ipairs(self.space.names) do add(name .. "_error", function(pocket) return pocket.error[j] end) end
  for _, name in ipairs { "value", "persistence", "probability", "share" } do
    add(name, function(pocket) return pocket[name] end)
  end
  return frames.frame(columns):select(order)
end

---@param found nearfield.LikelyPockets
---@return nearfield.Layer
local function draw(found)
  local x, y = {}, {}
  for i, pocket in ipairs(found) do x[i], y[i] = pocket.at[1], pocket.at[2] or pocket.value end
  return require("nearfield").plot.points(x, y, { color = "red", marker = "diamond", size = 8, label = "pockets" })
end

--- A layer that marks the pockets on their first two coordinates, or their values along a single one.
---@param path? string a PNG, SVG or PDF file to save it in
---@return nearfield.Layer
function Likely:plot(path)
  return require("nearfield.plot.figure").saved(draw(self), path)
end

---@param candidate nearfield.Candidate
---@param space nearfield.PocketSpace
---@return nearfield.LikelyPocket
local function entry_of(candidate, space)
  local at = candidate.at
  local low, high = (at - candidate.error):maximum(0), (at + candidate.error):minimum(1)
  local places = space.to_user(arrays.array { at:totable(), low:totable(), high:totable() })
  return { at = places[1]:totable(), value = candidate.value, persistence = candidate.persistence,
    error = ((places[3] - places[2]) / (high - low):maximum(1e-300) * candidate.error):totable(),
    probability = candidate.probability, parameters = space.parameters and space.parameters(at) }
end

---@param survey nearfield.Survey
---@param space nearfield.PocketSpace
---@return nearfield.LikelyPockets
local function new(survey, space)
  local self = { survey = survey, space = space, persistence = survey.persistence, doubtful = {}, notes = {} }
  for _, candidate in ipairs(survey.candidates) do
    if candidate.number then
      self[candidate.number] = entry_of(candidate, space)
      self[candidate.number].share = survey.labels:eq(candidate.number):mean()
    elseif candidate.counts and candidate.probability >= LEAST_DOUBTFUL then
      table.insert(self.doubtful, entry_of(candidate, space))
    end
  end
  if self.doubtful[1] then
    table.insert(self.notes, ("`doubtful` lists %s"):format(summary.count(#self.doubtful, "less likely pocket")))
  end
  if #survey.candidates == finder.MOST_CANDIDATES then
    table.insert(self.notes, ("only the model's %d lowest minima were examined"):format(finder.MOST_CANDIDATES))
  end
  return setmetatable(self, Likely)
end

--- The pockets that the runs of a sampling show.
---@param view nearfield.SampleView
---@param settings nearfield.PocketSettings
---@return nearfield.LikelyPockets
function lists.of_view(view, settings)
  local domain = view.domain
  return new(surveys.of(view, settings), { names = domain.names,
    to_user = function(points) return domain:to_user(points) end,
    to_unit = function(points) return domain:to_unit(scaled_models.numbers(domain, points, BASIN)) end,
    parameters = function(point) return domain.space:from_unit(point) end })
end

local SCHEMA = options.schema("nf.likely_pockets", finder.OPTIONS, {
  { "low", "list|array", help = "for a model, the domain's lowest corner (default: that of its data)" },
  { "high", "list|array", help = "for a model, the domain's highest corner" },
})

---@param model nearfield.Kriging
---@param settings table
---@return nearfield.LikelyPockets
local function of_model(model, settings)
  local who, names = SCHEMA.who, {}
  local low = settings.low and point_sets.values(settings.low, who, 'option "low"') or model.x:min("columns")
  local high = settings.high and point_sets.values(settings.high, who, 'option "high"') or model.x:max("columns")
  if #low ~= model.dimension or #high ~= model.dimension or high:le(low):any() then
    errors.raise(who, '"low" and "high" need %s each, with "low" the lower', summary.count(model.dimension, "number"))
  end
  for j = 1, model.dimension do names[j] = model.names and model.names[j] or "x" .. j end
  local width = high - low
  return new(finder.survey(surfaces.new(model, { low = low, width = width }), settings, {}), { names = names,
    to_user = function(points) return points * width + low end,
    to_unit = function(points)
      local about = { dimension = model.dimension, names = model.names }
      return (point_sets.like(points, about, BASIN) - low) / width
    end })
end

--- The pockets of a kriging model, or of any sampling's runs, each with its probability, place and basin.
---@param source nearfield.Kriging|nearfield.Found
---@param given? { persistence: number?, tolerance: number?, low: number[]?, high: number[]? }
---@return nearfield.LikelyPockets
function lists.likely_pockets(source, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  options.argument(who, source, { "the first argument", "kriging|found" })
  if options.class_of(source) == "kriging" then return of_model(source --[[@as nearfield.Kriging]], settings) end
  if settings.low or settings.high then errors.raise(who, 'a sampling has its own domain: give no "low" or "high"') end
  if not source.view.measured then errors.raise(who, "no run has succeeded") end
  return lists.of_view(source.view, settings)
end

require("nearfield.methods").guard("likely_pockets", Likely)

return lists
