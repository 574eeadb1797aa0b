--- `nf.aggregate`, and the neighbourhood rules of `nf.near`.
local arrays = require "nearfield.data.array"
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local errors = require "nearfield.errors"
local graphs = require "nearfield.graph.graph"
local levels = require "nearfield.graph.levels"
local native = require "nearfield.native.graph"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"

local MOST_FOR_ALL_PAIRS = 30000

---@class nearfield.near
local near = {}

--- Links the objects that a rule from `nf.near`, or a function of two object numbers, calls neighbours.
---@param source nearfield.Objects|nearfield.Points
---@param rule nearfield.Rule|fun(i: integer, j: integer): boolean?
---@return nearfield.Graph
local function aggregate(source, rule)
  local on = objects.from(source, "nf.aggregate")
  checks.called("nf.aggregate", rule, near, "nf.near")
  if type(rule) == "function" then rule = near.where(rule) end
  options.argument("nf.aggregate", rule, { "the second argument, such as nf.near.radius(1),", "rule" })
  local links, notes = rule.link(on)
  return graphs.new(on, links, { step = "aggregate", rule = rule.description }, collections.union(on.notes, notes))
end

--- Links objects no farther apart than a radius, in the data's units.
---@param radius number
---@return nearfield.Rule
function near.radius(radius)
  options.argument("nf.near.radius", radius, { "the radius", "number", min = 0 })
  return rules.near("radius " .. rules.number(radius), function(on) return native.radius(on, radius) end)
end

--- Links objects no farther apart than a number of grid steps. Scattered objects use their spacing as the step.
---@param steps? number the default, 1, links cells that share a face
---@return nearfield.Rule
function near.grid(steps)
  steps = options.argument("nf.near.grid", steps, { "the number of steps", "number", default = 1, min = 0 })
  return rules.near("grid radius " .. rules.number(steps), function(on)
    local grid = on:grid()
    if grid then return native.radius(grid, steps, grid.lines) end
    return native.radius(on, steps * on:spacing()),
      { #on > 0 and ("the points are not on a grid, so a step is their spacing, %.4g"):format(on:spacing()) or nil }
  end)
end

local NEAREST = options.schema("nf.near.k", {
  { "mode", "string", default = "plain", choices = { "plain", "mutual", "symmetric" },
    help = "link one way; both ways if each chose the other; or both ways if either did" },
})

--- Links each object to its k nearest. Ties go to the lowest number.
---@param k integer
---@param given? { mode?: "plain"|"mutual"|"symmetric" }
---@return nearfield.Rule
function near.k(k, given)
  k = options.argument(NEAREST.who, k, { "k", "integer", min = 1 })
  local mode = NEAREST:check(given).mode
  return rules.near(("%d nearest%s"):format(k, mode == "plain" and "" or ", " .. mode), function(on)
    if k >= #on then errors.raise(NEAREST.who, "k is %d, but must be below the number of objects, %d", k, #on) end
    local links = native.nearest(on, k)
    return mode == "plain" and links or native.symmetrize(links, mode == "mutual")
  end)
end

---@param who string
---@param count integer
---@param predicate function
---@return nearfield.Lists
local function link_all_pairs(who, count, predicate)
  if count > MOST_FOR_ALL_PAIRS then
    errors.raise(who, 'cannot test every pair of %d objects, only of %d; give a rule as the option "within"', count,
      MOST_FOR_ALL_PAIRS)
  end
  local from, to, found = {}, {}, 0
  for i = 1, count do
    for j = 1, count do
      local answer = i ~= j and predicate(i, j)
      if answer and checks.answer(who, answer) then
        found = found + 1
        from[found], to[found] = i, j
      end
    end
  end
  return native.from_pairs(count, arrays.array(from), arrays.array(to))
end

local WHERE = options.schema("nf.near.where", {
  { "within", "rule", help = "test only the pairs that this rule links (default: all)" },
})

--- Links object i to object j where `predicate(i, j)` is true.
---@param predicate fun(i: integer, j: integer): boolean?
---@param given? { within?: nearfield.Rule }
---@return nearfield.Rule
function near.where(predicate, given)
  local who, within = WHERE.who, WHERE:check(given).within
  options.argument(who, predicate, { "the predicate", "function" })
  return rules.fresh("a predicate" .. (within and " within " .. within.description or ""), function(on)
    if not within then return link_all_pairs(who, #on, predicate) end
    local candidates = aggregate(on, within)
    return graphs.filter(who, candidates, predicate).links, candidates.notes
  end)
end

--- Links two objects of a higher level if any of their parts are linked.
---@param below? nearfield.Graph|nearfield.Rule a graph on any lower level, or a rule for the level just below
--- (default: the graph from `nf.aggregate` that the parts were classified on)
---@return nearfield.Rule
function near.parts(below)
  local who = "nf.near.parts"
  if below ~= nil then options.argument(who, below, { "its argument", "graph|rule" }) end
  return rules.fresh("linked parts", function(on)
    local classes = levels.descent(who, on, 1)[1]
    local graph = options.class_of(below) == "rule" and aggregate(classes.objects, below --[[@as nearfield.Rule]])
      or below or classes.graph and classes.graph:root()
      or errors.raise(who, "the parts were not classified on a graph; give a graph or a rule")
    return native.contract(graph.links, levels.labels(who, on, graph.objects), #on), graph.notes
  end)
end

for name, rule in pairs((require "nearfield.geometry.near")) do near[name] = rule end

return { aggregate = aggregate, near = near }
