--- The model of the runs in the user's units.
local arrays = require "nearfield.data.array"
local collections = require "nearfield.collections"
local frames = require "nearfield.data.frame"
local scaled_models = require "nearfield.sample.scaled_model"
local surrogates = require "nearfield.sample.surrogate"
local taming = require "nearfield.sample.taming"

local user_models = {}

--- If a level was judged, the model takes that scale and kernel, so that both give one set.
---@param view nearfield.SampleView
---@return nearfield.Kriging|nearfield.ScaledModel
function user_models.new(view)
  local judged = view.cache.level_model
  local domain, measured, scale = view.domain, assert(view.measured), judged and judged.scale
  local function coordinates(points) return scaled_models.coordinates(domain, domain:to_user(points)) end
  local ends = coordinates(arrays.array { { 0 }, { 1 } } + arrays.zeros(2, domain.dimension))
  local given = collections.merged({ ranges = ends[2] - ends[1] }, judged and judged.options or {},
    view.sampler.surrogate)
  return scaled_models.new(surrogates.fit("found.model", { x = frames.frame(coordinates(view.x), domain.names),
    y = taming.apply(scale, measured.y), noise = measured.noise, sides = measured.sides }, given), domain, scale)
end

return user_models
