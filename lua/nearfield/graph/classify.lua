--- `nf.classify`, and the classifiers of `nf.by`.
local checks = require "nearfield.graph.checks"
local classes = require "nearfield.graph.classes"
local errors = require "nearfield.errors"
local graphs = require "nearfield.graph.graph"
local native = require "nearfield.native.graph"
local options = require "nearfield.options"
local rules = require "nearfield.graph.rules"

--- Ways for `nf.classify` to make classes.
---@class nearfield.by
local by = {}

local CLASSIFY = options.schema("nf.classify", {
  { "min_size", "integer", default = 1, min = 1, max = 0x7FFFFFFF, help = "the fewest objects in a class" },
})

--- Groups a graph's objects into classes: the components of the links that pass a predicate, or those of a
--- classifier from `nf.by`. Components ignore direction, and are numbered in order of their first object.
---@param graph nearfield.Graph
---@param how? nearfield.Classifier|nearfield.Values|fun(from: integer, to: integer, link: integer): boolean?
---@param given? { min_size?: integer }
---@return nearfield.Classes
local function classify(graph, how, given)
  local who = CLASSIFY.who
  options.argument(who, graph, { "the first argument", "graph" })
  if given == nil and type(how) == "table" and not options.class_of(how) and how[1] == nil then
    how, given = nil, how
  end
  local min_size = CLASSIFY:check(given).min_size
  checks.called(who, how, by, "nf.by")
  if how ~= nil then options.argument(who, how, { "the predicate", "function|array|list|classifier" }) end
  if options.class_of(how) == "classifier" then
    ---@cast how nearfield.Classifier
    local found = how.classify(graph)
    found.graph = found.graph or graph
    local all = classes.new(graph.objects, found, how.description)
    return min_size > 1 and all:subset(all:sizes():ge(min_size)) or all
  end
  if how then graph = graphs.filter(who, graph, how) end
  local labels, count = native.components(graph.links, min_size, graph.included)
  return classes.new(graph.objects, { labels = labels, count = count, graph = graph }, "components")
end

--- Classifies objects by where their links lead. Each class has the features `sink`, the object where they end, and
--- `cyclic`, true if they end in a loop through it.
---@param score? nearfield.Column picks one link out of each object; not needed if none has more
---@return nearfield.Classifier
function by.sink(score)
  return rules.classifier("sink", function(graph)
    if score ~= nil then graph = graphs.best("nf.by.sink", graph, "best_out", score) end
    if native.longest(graph.links) > 1 then
      errors.raise("nf.by.sink", "object %d has several links out; give a score to choose among them",
        graph:degrees():argmax())
    end
    local labels, count = native.components(graph.links, 1, graph.included)
    local sinks, cyclic = native.sinks(graph.links, labels, count)
    return { labels = labels, count = count, graph = graph, features = { sink = sinks, cyclic = cyclic } }
  end)
end

by.persistence = require("nearfield.geometry.persistence").by

return { classify = classify, by = by }
