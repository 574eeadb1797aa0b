--- The surface and the minima of a sampling's runs, each worked out once for a view.
local arrays = require "nearfield.data.array"
local finder = require "nearfield.sample.pockets.finder"
local surfaces = require "nearfield.sample.pockets.surface"
local warps = require "nearfield.sample.pockets.warp"

local surveys = {}

-- Past so many runs, the warp is chosen only at every so many.
local ALWAYS_CHOSEN, CHOICE_PERIOD = 48, 8
local LEAST_CHANCE = 0.5

--- Known errors and bounds are in the user's values, so they rule a warp out.
---@param view nearfield.SampleView
---@return boolean
local function can_warp(view)
  local measured = view.measured --[[@as nearfield.Measured]]
  return view.varies and not measured.noise and type(view.sampler.surrogate.noise) ~= "number"
    and measured.sides:eq(0):all()
end

--- The model of the runs' values under the likeliest warp.
---@param view nearfield.SampleView
---@return nearfield.Surface
function surveys.surface(view)
  if view.cache.pocket_surface then return view.cache.pocket_surface end
  local function fit(warp) return warp == warps.NONE and view.model or view:fit(nil, warp.apply(view.y)) end
  local warp, model = warps.NONE, nil
  if can_warp(view) then
    local since = view.count > ALWAYS_CHOSEN and view.count % CHOICE_PERIOD or 0
    local earlier = since > 0 and view:earlier(since)
    if earlier then
      warp = warps.again(surveys.surface(earlier).warp, view.y)
    else
      warp, model = warps.likeliest(view.y, fit)
    end
  end
  view.cache.pocket_surface = surfaces.new(model or fit(warp), { warp = warp })
  return view.cache.pocket_surface
end

---@param view nearfield.SampleView
---@param surface nearfield.Surface
---@param settings nearfield.PocketSettings
---@return nearfield.Survey
local function survey_of(view, surface, settings)
  local cells = arrays.zeros(view.dimension)
  for j, range in ipairs(view.domain.space.ranges) do cells[j] = 1 / (range:size() or math.huge) end
  return finder.survey(surface, settings, { cells = cells:max() > 0 and cells or nil,
    snap = function(points) return view.domain:snap(points) end,
    allowed = function(points) return view:chance(points):ge(LEAST_CHANCE) end })
end

--- What the finished runs show.
---@param view nearfield.SampleView
---@param settings nearfield.PocketSettings
---@return nearfield.Survey
function surveys.of(view, settings)
  view.cache[settings] = view.cache[settings] or survey_of(view, surveys.surface(view), settings)
  return view.cache[settings]
end

--- The same, as sure as it will be when the runs in flight are back, and with no doubts left where runs failed.
---@param view nearfield.SampleView
---@param settings nearfield.PocketSettings
---@return nearfield.Survey
function surveys.expected(view, settings)
  if #view.visited == #view.x then return surveys.of(view, settings) end
  local surface = surveys.surface(view)
  return survey_of(view, surfaces.new(view:believing(surface.model), { warp = surface.warp }), settings)
end

return surveys
