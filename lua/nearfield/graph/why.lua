--- `nf.why`: why two objects are in one class, or are not. It reads the record of how each graph was made.
local checks = require "nearfield.graph.checks"
local collections = require "nearfield.collections"
local levels = require "nearfield.graph.levels"
local summary = require "nearfield.summary"

local why = {}

---@class nearfield.Explanation
---@field joined boolean
---@field verdict string
---@field reasons string[]
---@field path? nearfield.Array if joined: the objects of the classified level that link the two
---@field link? integer[] if kept apart: the link between their classes that lasted longest
---@field notes string[]
local Explanation = { __name = "nearfield.explanation" }

function Explanation:__tostring()
  return table.concat({ self.verdict, table.unpack(self.reasons) }, "\n  ")
end

---@alias nearfield.Namer fun(value: any): string? the level that made a graph or classes, in words

---@param source nearfield.Derivation
---@param i integer
---@param j integer
---@return string
local function outscored(source, i, j)
  local among, outgoing = source.graph --[[@as nearfield.Graph]], source.step == "best_out"
  local winner = (source.keep & (outgoing and among:from():eq(i) or among:to():eq(j))):find()[1]
  return ("%d → %d scored %s, and %d → %d won with %s"):format(i, j, summary.value(source.values[among:link(i, j)]),
    among:from()[winner], among:to()[winner], summary.value(source.values[winner]))
end

--- Why a step dropped a link that the graph before it had.
---@param graph nearfield.Graph
---@param i integer
---@param j integer
---@return string
local function dropped(graph, i, j)
  local source, link = graph.source, ("%d → %d"):format(i, j)
  local step = source.step
  if step == "best_out" or step == "best_in" then return outscored(source, i, j) end
  if source.limit then
    return ("%s has the %s %s, which is not %s %s"):format(link, step == "along" and "cosine" or "value",
      summary.value((source.values or source.measure())[source.graph:link(i, j)]),
      step == "below" and step or "above", summary.value(source.limit))
  end
  if step == "subgraph" then return ("%d is outside the subgraph"):format(graph.included[i] and j or i) end
  return link .. (step == "filter" and " failed the predicate" or step == "mutual" and " has no link back"
    or " was taken away with another graph's links")
end

--- Adds the reasons why a graph has no link from i to j.
---@param graph nearfield.Graph
---@param i integer
---@param j integer
---@param reasons string[]
---@param name nearfield.Namer
local function fate(graph, i, j, reasons, name)
  local source = graph.source
  local step, parent, other = source.step, source.graph, source.other
  local function say(text) table.insert(reasons, name(graph) and name(graph) .. ": " .. text or text) end
  if not parent then
    say(("%d → %d is not among the links of %s"):format(i, j, source.rule))
  elseif step == "reverse" then
    fate(parent, j, i, reasons, name)
  elseif not parent:link(i, j) then
    fate(parent, i, j, reasons, name)
    if step == "symmetrize" then fate(parent, j, i, reasons, name) end
    if other and step == "union" then fate(other, i, j, reasons, name) end
  elseif other and step == "intersection" then
    fate(other, i, j, reasons, name)
  else
    say(dropped(graph, i, j))
  end
end

--- The links between two classes in the latest graph that had any.
---@param graph nearfield.Graph
---@param labels nearfield.Array
---@param a integer
---@param b integer
---@return nearfield.Array? from
---@return nearfield.Array? to
local function last_bridges(graph, labels, a, b)
  local from, to = graph:from(labels), graph:to(labels)
  local bridges = (from:eq(a) & to:eq(b) | from:eq(b) & to:eq(a)):find()
  if #bridges > 0 then return graph:from():take(bridges), graph:to():take(bridges) end
  for _, parent in ipairs { graph.source.graph, graph.source.other } do
    local starts, ends = last_bridges(parent, labels, a, b)
    if starts then return starts, ends end
  end
end

--- Adds why the link between two objects is gone, and that between their classes which lasted longest.
---@param found nearfield.Explanation
---@param classes nearfield.Classes
---@param i integer
---@param j integer
---@param name nearfield.Namer
local function explain_gap(found, classes, i, j, name)
  local graph, labels, reasons = classes.graph --[[@as nearfield.Graph]], classes.labels, found.reasons
  local function account(from, to)
    if not graph:link(from, to) then return fate(graph, from, to, reasons, name) end
    table.insert(reasons, ("%d → %d is a link, but %s keeps its ends apart"):format(from, to, classes.method))
  end
  account(i, j)
  account(j, i)
  local from, to = last_bridges(graph, labels, labels[i], labels[j])
  if not (from and to) then return table.insert(reasons, "no link ever ran between their classes") end
  local own = (from:eq(i) & to:eq(j) | from:eq(j) & to:eq(i)):find()[1]
  found.link = { from[own or 1], to[own or 1] }
  if own then return end
  table.insert(reasons, ("of the links between their classes, %d → %d was among the last to go"):format(from[1], to[1]))
  account(from[1], to[1])
end

--- Explains one step of classification, for two of the objects that it classified.
---@param found nearfield.Explanation
---@param classes nearfield.Classes
---@param i integer
---@param j integer
---@param name nearfield.Namer
local function explain_classes(found, classes, i, j, name)
  local graph, labels = classes.graph, classes.labels
  if labels[i] == 0 or labels[j] == 0 then
    local lost = labels[i] == 0 and i or j
    table.insert(found.reasons, ("%s %d is in no class: %s"):format(classes.objects.kind, lost,
      graph and graph.included and not graph.included[lost] and "it is outside the subgraph"
      or graph and "its class was too small, or was left out" or "it was given none"))
  elseif not graph then
    table.insert(found.reasons, "their labels were given")
  elseif labels[i] ~= labels[j] then
    explain_gap(found, classes, i, j, name)
  else
    found.path = graph:subgraph(labels:eq(labels[i])):symmetrize():path(i, j, { cost = 1 })
    local stops = {}
    for k, at in ipairs(found.path and summary.ends(#found.path) or {}) do stops[k] = at and found.path[at] or "…" end
    local text = not found.path and "they were grouped by " .. classes.method
      or ("they are joined by %s: %s"):format(summary.count(#found.path - 1, "link"), table.concat(stops, " – "))
    table.insert(found.reasons, name(graph) and name(graph) .. ": " .. text or text)
  end
end

--- `nf.why`, with the names of a hierarchy's levels.
---@param who string
---@param level any
---@param i any
---@param j any
---@param lower any
---@param name nearfield.Namer
---@return nearfield.Explanation
function why.explain(who, level, i, j, lower, name)
  local steps = levels.descent(who, level, lower)
  local lowest = steps[#steps].objects
  i, j = checks.index(who, i, #lowest, "object"), checks.index(who, j, #lowest, "object")
  local labels = levels.labels(who, level, lower)
  local a, b = labels[i], labels[j]
  local found = setmetatable({ joined = a == b and a > 0, reasons = {}, notes = {} }, Explanation)
  found.verdict = ("%ss %d and %d are %s"):format(lowest.kind:gsub("^.", string.upper), i, j,
    found.joined and "together in class " .. a or a > 0 and b > 0 and ("apart, in classes %d and %d"):format(a, b)
    or "apart")
  -- The step that settles it is the first to join the two or to lose one, or else the last.
  for height = #steps, 1, -1 do
    local classes = steps[height]
    a, b = classes.labels[i], classes.labels[j]
    if height == 1 or a == 0 or b == 0 or a == b and found.joined then
      if height < #steps then
        local kind = classes.objects.kind
        table.insert(found.reasons, ("they lie in %s %d and %s %d"):format(kind, i, kind, j))
      end
      explain_classes(found, classes, i, j, name)
      break
    end
    i, j = a, b
  end
  found.reasons = collections.union(found.reasons)
  return found
end

--- Says why two objects of a lower level were joined in a class or a higher object, or were kept apart.
---@param level nearfield.Level
---@param i integer
---@param j integer
---@param lower? nearfield.Objects|integer|"base" the level that `i` and `j` are in (default: the lowest)
---@return nearfield.Explanation
function why.why(level, i, j, lower)
  return why.explain("nf.why", level, i, j, lower or "base", function() end)
end

return why
