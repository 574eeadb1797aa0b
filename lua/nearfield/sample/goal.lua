--- What adaptive sampling aims at. Each goal's module loads when it is first used.
local options = require "nearfield.options"

local MODULES = {
  fill = "nearfield.sample.goals.fill",
  variance = "nearfield.sample.goals.variance",
  minimum = "nearfield.sample.goals.extreme",
  maximum = "nearfield.sample.goals.extreme",
  level = "nearfield.sample.goals.level",
  score = "nearfield.sample.goals.score",
  pockets = "nearfield.sample.goals.pockets",
  structure = "nearfield.sample.goals.structure",
  ambiguity = "nearfield.sample.goals.structure",
  entropy = "nearfield.sample.goals.structure",
}

--- A goal keeps no state: all that it needs is in the view, so a resumed loop picks as the first would have.
---@class nearfield.Goal
---@field name string
---@field propose fun(view: nearfield.SampleView): any, string? a point of the unit cube, and why
---@field start? fun(domain: nearfield.Domain, budget: integer?): integer|nearfield.Array|nil
---@field surrogate? table|fun(view: nearfield.SampleView): table
---@field settled? fun(view: nearfield.SampleView): string?
---@field report? fun(view: nearfield.SampleView, found: nearfield.Found): string[][]?
---@field layers? fun(view: nearfield.SampleView, found: nearfield.Found): any[]
local Goal = { __name = "nearfield.goal" }

function Goal:__tostring()
  return "Goal: " .. self.name
end

local SCHEMA = options.schema("nf.goal.define", {
  { "name", "string", required = true, help = "a few words for summaries" },
  { "propose", "function", required = true, help = "from a view, the next point of the unit cube and why" },
  { "start", "function", help = "from the domain and the budget, how many runs come first, or their points" },
  { "surrogate", "table|function", help = "options of nf.krige, or a function from a view to them" },
  { "settled", "function", help = "from a view, why no more runs are needed, or nil" },
  { "report", "function", help = "adds fields to the result, and returns rows for its summary" },
  { "layers", "function", help = "returns layers for the result's picture" },
})

local goals = {}

--- Makes a goal from its parts.
---@param given table
---@return nearfield.Goal
function goals.define(given)
  return setmetatable(SCHEMA:check(given), Goal)
end

---@param name string
---@return function?
local function load_goal(_, name)
  return MODULES[name] and require(MODULES[name])[name]
end

local function iterate(public)
  for name in pairs(MODULES) do public[name] = load_goal(public, name) end
  return next, public
end

--- The goals of `nf.sample`.
goals.goal = setmetatable({ define = goals.define }, { __index = load_goal, __pairs = iterate })

return goals
