--- `nf.ambiguities`: how nearly each object chose otherwise.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local graphs = require "nearfield.graph.graph"
local levels = require "nearfield.graph.levels"
local native = require "nearfield.native.graph"
local objects = require "nearfield.graph.objects"
local options = require "nearfield.options"

local WHO = "nf.ambiguities"

--- The latest choice among the steps that made a graph.
---@param graph nearfield.Graph?
---@return nearfield.Derivation
local function latest_choice(graph)
  while graph do
    local source = graph.source
    if source.step == "best_out" or source.step == "best_in" then return source end
    graph = source.graph
  end
  return errors.raise(WHO, "no choice was made: give what comes from best_out or best_in, or a graph and a score")
end

--- For each object, the other end and the score of its link among `links`, or 0 and minus infinity.
---@param choice nearfield.Derivation
---@param choosers nearfield.Array
---@param others nearfield.Array
---@param links nearfield.Array
---@return nearfield.Array
---@return nearfield.Array
local function by_chooser(choice, choosers, others, links)
  local count, rows = #choice.graph, choosers:take(links)
  local chosen, scores = arrays.zeros(count):astype("integer"), arrays.full(-math.huge, count)
  chosen:put(rows, others:take(links))
  scores:put(rows, choice.values:take(links))
  return chosen, scores
end

--- Says for each object how close the runner-up came to the link that it chose. Given classes, or objects made from
--- them, only a runner-up that leads to another class counts.
--- Returns the objects with the features `best`, `runner_up` (0 for none) and `margin` (then infinite).
---@param level nearfield.Graph|nearfield.Level made with `best_out` or `best_in`
---@param score? nearfield.Column for a graph, the score of a `best_out` to examine
---@return nearfield.Objects
local function ambiguities(level, score)
  options.argument(WHO, level, { "the first argument", score ~= nil and "graph" or "graph|classes|objects" })
  local classes = levels.classes_of(level)
  local graph = options.class_of(level) == "graph" and level or classes and classes.graph
  ---@cast graph nearfield.Graph
  local choice = latest_choice(score ~= nil and graphs.best(WHO, graph, "best_out", score) or graph)
  local among, incoming = choice.graph --[[@as nearfield.Graph]], choice.step == "best_in"
  local choosers, others = among:from(), among:to()
  if incoming then choosers, others = others, choosers end
  local is_rival = ~choice.keep
  if classes then is_rival = is_rival & classes.labels:take(choosers):ne(classes.labels:take(others)) end
  local rivals = is_rival:find()
  local is_second = native.choose(native.filter(among.links, is_rival), among.objects, choice.values:take(rivals),
    incoming, WHO)
  local best, best_score = by_chooser(choice, choosers, others, choice.keep:find())
  local runner_up, second_score = by_chooser(choice, choosers, others, rivals:take(is_second))
  local margin = runner_up:eq(0):choose(math.huge, best_score:eq(second_score):choose(0, best_score - second_score))
  return objects.extended(among.objects, { best = best, runner_up = runner_up, margin = margin })
end

return { ambiguities = ambiguities }
