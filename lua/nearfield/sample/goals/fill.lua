--- The goal of filling space.
local goals = require "nearfield.sample.goal"

local fill = {}

-- A run on a face would cover only half as much, so distance to the faces counts too, but for less.
local FACE_WEIGHT = 2 * math.sqrt(2)

--- The point that is farthest from every run.
---@param view nearfield.SampleView
---@return number[]? point, string why
function fill.propose(view)
  local function room(points)
    local to_faces = points:minimum(1 - points):min("rows") * (FACE_WEIGHT * math.sqrt(view.dimension))
    return view:distance(points):minimum(to_faces + 1e-6)
  end
  local point = view:best(room, { only = view.domain:all() or view:candidates(2048), refine = true })
  if not point then return nil, "" end
  local distance = view:distance(require("nearfield.data.array").array { point })[1]
  return point, ("fills the widest gap, %.2g of the ranges from the nearest run"):format(distance)
end

--- Spreads the runs evenly, whatever they return.
---@return nearfield.Goal
function fill.fill()
  return goals.define { name = "even cover", propose = fill.propose }
end

return fill
