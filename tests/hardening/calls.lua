-- A call that works for each public function and method. Arguments are guessed from their names and annotations,
-- and a method is called on the first result of its class, so a new name needs a line here only if the guess fails.
local catalog = require "nearfield.help.catalog"
local nf = require "nearfield"

local function points() return nf.grid { nf.linspace(0, 1, 4), nf.linspace(0, 1, 4) } end
local function values() return (points():column(1) * 5):sin() + (points():column(2) - 0.4) ^ 2 end
local function cloud(seed) return nf.random(seed):normal(16, 2) end
local function labels() return points():column(1):gt(0.5):astype("integer") + 1 end
local function field() return nf.field(points(), { flow = points() + 1, height = values() }) end
local function graph() return nf.aggregate(field(), nf.near.radius(0.4)) end
local function classes() return nf.classes(graph(), labels()) end
local function level() return nf.redescribe(classes(), nf.shape.region) end
local function frame() return nf.frame { x = points():column(1), y = points():column(2), z = values() } end
local function model() return nf.krige(points(), values(), { kernel = "matern52", lengths = 0.5 }) end
local function matrix() return nf.array { { 2, 1 }, { 1, 3 } } end
local function square(p) return p.x ^ 2 end
local function over() return { x = nf.range(-1, 1), y = nf.range(-1, 1) } end
local function constant(value) return function() return value end end
local function layer() return nf.plot.points(points()) end
local function sweep(study) return nf.sweep { over = { x = { 1, 2 } }, run = square, study = study } end

local function sampler()
  local made = nf.sampler { over = over(), budget = 20, surrogate = { kernel = "matern52" } }
  for _ = 1, 6 do
    local setting = made:ask()
    made:tell(setting, square(setting))
  end
  return made
end

local function run()
  return nf.hierarchy {
    { "near", function(at) return nf.aggregate(at.field, nf.near.grid()) end },
    { "parts", cut = 0.5, function(at)
      return nf.classify(at.near:below(at.near:difference("value"):abs(), at.cut))
    end },
  }:run(nf.interpolate(model(), { grid = 4 }))
end

local function written(path, text)
  local file <close> = assert(io.open(path, "w"))
  file:write(text)
  return path
end

local BY_NAME = {
  values = values, y = values, labels = labels, benchmark = function() return cloud(1) end,
  trial = function() return cloud(2) end, feature = constant "flow", at_start = constant "flow",
  column = function() return graph():length() end, score = function() return graph():length() end,
  low = constant(1), high = constant(3), j = constant(1), share = constant(0.5), path = constant "out.svg",
  name = constant "x", names = constant "x", setting = function() return { x = 0.5, y = 0.5 } end,
  predicate = constant(constant(true)), rows = constant(2), covariance = matrix, list = function()
    return { matrix(), matrix() }
  end,
}

local BY_TYPE = {
  Points = points, Array = points, Objects = field, Graph = graph, Classes = classes, Level = level, Frame = frame,
  Kriging = model, Values = matrix, Operand = constant(2), Layer = layer, Along = constant "rows",
  integer = constant(2), number = constant(0.5), string = constant "x", table = function() return {} end,
  any = points, fun = constant(constant(1)),
}

local FEW = { permutations = 19 }
local asked

-- Lists of arguments, after the receiver.
local ARGUMENTS = {
  ["nf.frame"] = function() return { x = { 1, 2 }, t = { "a", "b" } } end,
  ["nf.grid"] = function() return { { 1, 2 }, { 3, 4 } } end,
  ["nf.threads"] = constant(1),
  ["nf.normal.cdf"] = constant(0.5),
  ["nf.normal.quantile"] = constant(0.5),
  ["nf.geojson"] = function() return level(), "out.json" end,
  ["nf.gpclassify"] = function() return points(), labels(), { method = "laplace" } end,
  ["nf.interpolate"] = function() return points(), values(), { grid = 3 } end,
  ["nf.kernel"] = constant "gaussian",
  ["nf.load"] = function() model():save("model.json") return "model.json" end,
  ["nf.aggregate"] = function() return field(), nf.near.k(3) end,
  ["nf.ambiguities"] = function() return nf.flows(points(), points() + 1).classes end,
  ["nf.by.persistence"] = function() return "height", 0.1 end,
  ["nf.graph"] = function() return points(), { { 1, 2 }, { 2, 3 } } end,
  ["nf.hierarchy"] = function() return { { "parts", graph } } end,
  ["nf.help"] = constant "knn",
  ["nf.report"] = function() return model(), "out.html" end,
  ["nf.read"] = function() return written("in.csv", "x,t\n1,a\n2,b\n") end,
  ["nf.write"] = function() return "out.csv", frame() end,
  ["nf.radius"] = function() return points(), { radius = 0.5 } end,
  ["nf.plot.band"] = function() return values(), values(), values() + 1 end,
  ["nf.plot.bars"] = function() return { "a", "b" }, { 1, 2 } end,
  ["nf.plot.boxes"] = function() return points(), points() + 1 end,
  ["nf.plot.errorbars"] = function() return values(), values(), { error = 0.1 } end,
  ["nf.plot.figure"] = function() return { layer() } end,
  ["nf.plot.panels"] = function() return { layer() } end,
  ["nf.plot.text"] = function() return points(), values() end,
  ["nf.plot.hline"] = constant(1),
  ["nf.plot.vline"] = constant(1),
  ["nf.distribution.quantile"] = constant(function(p) return p end),
  ["nf.goal.define"] = function() return { name = "any", propose = constant(nil) } end,
  ["nf.sample"] = function() return { over = over(), run = square, budget = 3, goal = nf.goal.fill() } end,
  ["nf.sampler"] = function() return { over = over() } end,
  ["nf.command"] = function() return { "/bin/echo", "{x}" } end,
  ["nf.recipe"] = function() return written("recipe.lua", 'return require("nearfield").parameters{ x = 1 }.x') end,
  ["nf.study"] = function() return sweep("kept.study").study end,
  ["nf.sweep"] = function() return { over = { x = { 1, 2 } }, run = square } end,
  ["nf.stability"] = function() return run(), { draws = 3 } end,
  ["nf.variation"] = function() return run(), { over = { cut = { 0.3, 0.6 } }, draws = 3 } end,
  ["nf.sensitivity"] = function() return run(), { over = { cut = { 0.3 } }, classifier = { method = "laplace" } } end,
  ["nf.multilayer"] = function() return run(), values(), { levels = { { "field" } }, draws = 10, warmup = 20 } end,
  ["nf.noise.errors"] = function() return { x = "dx" } end,
  ["nf.null"] = function() return cloud(1), cloud(2), FEW end,
  ["nf.permute"] = function() return cloud(1), cloud(2), function(b, t) return b:sum() - t:sum() end, FEW end,
  ["nf.significance"] = function() return 1, values() end,
  ["nf.twosample"] = function() return cloud(1), cloud(2) + 2, FEW end,
  ["nf.twosamples"] = function() return cloud(1), { cloud(2), cloud(3) }, FEW end,
  ["array:astype"] = constant "integer",
  ["array:put"] = function() return 1, 2 end,
  ["array:get"] = function() return 1, 2 end,
  ["array:set"] = function() return 1, 1, 2 end,
  ["array:reduce"] = function() return { 1, 2 }, "mean" end,
  ["array:take"] = function() return { 2, 1 } end,
  ["array:columns"] = function() return { 2, 1 } end,
  ["array:locate"] = function() return { 0, 2, 4 } end,
  ["array:reshape"] = constant(4),
  ["frame:take"] = function() return { 2, 1 } end,
  ["frame:with"] = function() return { w = 1 } end,
  ["frame:rename"] = function() return { x = "w" } end,
  ["frame:where"] = function() return { x = 0 } end,
  ["frame:pivot"] = function() return "x", "y", "z" end,
  ["frame:plot"] = function() return { x = "x", y = "z" } end,
  ["groups:summarize"] = function() return { z = "mean" } end,
  ["random:multivariate"] = function() return 3, { 0, 1 }, matrix() end,
  ["objects:width"] = function() return { 1, 0 } end,
  ["objects:with"] = function() return { w = { 1, 2 } } end,
  ["objects:feature"] = constant "area",
  ["classifier:save"] = constant "classifier.json",
  ["model:save"] = constant "model.json",
  ["model:add"] = function() return { { 0.5, 0.5 } }, { 1 } end,
  ["paths:only"] = constant(1),
  ["graph:carry"] = function() return graph():length() end,
  ["graph:path"] = function() return 1, 7 end,
  ["hierarchy:run"] = field,
  ["sampler:tell"] = function() return { x = 0.5, y = 0.5 }, 1 end,
  ["sampler:withdraw"] = function() return asked end,
  ["view:best"] = constant(function(at) return at:column(1) end),
  ["index:radius"] = function() return { radius = 0.5 } end,
  ["test:regions"] = constant(FEW),
}

-- By class, or for one method.
local RECEIVERS = {
  ["sampler:withdraw"] = function() local made = sampler() asked = made:ask() return made end,
  likely_pockets = function() return nf.likely_pockets(model()) end,
  ["array:choose"] = function() return matrix():gt(1) end, ["array:as_column"] = values,
  array = matrix, frame = frame, graph = graph, classes = classes, objects = level, model = model, sampler = sampler,
  hierarchy = constant(nf.flow_hierarchy), test_function = constant(nf.functions.branin),
  view = function() return sampler():view() end,
  range = function() return nf.range(0, 1, 5) end,
  posterior = function()
    return nf.krige(points(), values(), { method = "hmc", chains = 2, draws = 20, warmup = 20 }).posterior
  end,
}

local function guess(parameter)
  local make = BY_NAME[parameter.name] or BY_TYPE[parameter.type:gsub("^nearfield%.", ""):match("^%a*")]
  return (make or BY_TYPE.table)()
end

local function arguments_of(entry)
  if ARGUMENTS[entry.name] then return table.pack(ARGUMENTS[entry.name]()) end
  local list = { n = 0 }
  for i, parameter in ipairs(entry.declaration.parameters) do
    if parameter.optional then break end
    list[i], list.n = guess(parameter), i
  end
  return list
end

--- `make()` gives the function and a fresh list of its arguments, of which a method's receiver is the first.
local function call_of(entry)
  local kind, method = entry.name:match("^(.*):(.*)")
  if kind and not RECEIVERS[kind] then return nil end
  return { name = entry.name, entry = entry, is_method = kind ~= nil, make = function()
    local receiver = kind and (RECEIVERS[entry.name] or RECEIVERS[kind])()
    local list = arguments_of(entry)
    if not kind then return entry.value, list end
    return assert(receiver[method], "the receiver lacks it"), table.pack(receiver, table.unpack(list, 1, list.n))
  end }
end

local function result_of(call)
  local callee, list = call.make()
  return callee(table.unpack(list, 1, list.n))
end

local function note_receiver(call, result)
  local class = catalog.class_of(result)
  local kind = class and catalog.kind_of_class[class.name]
  if kind and not RECEIVERS[kind.name] then RECEIVERS[kind.name] = function() return (result_of(call)) end end
end

--- The calls, and the methods of classes that none of them returns. A call that fails has `failure`.
return function()
  local calls, waiting = {}, {}
  for _, entry in ipairs(catalog.entries) do
    -- nf.parameters would read this program's own command line.
    if entry.is_function and entry.name ~= "nf.parameters" then table.insert(waiting, entry) end
  end
  repeat
    local entries = waiting
    waiting = {}
    for _, entry in ipairs(entries) do
      local call = call_of(entry)
      table.insert(call and calls or waiting, call or entry)
      if call then
        local worked, result = pcall(result_of, call)
        if worked then note_receiver(call, result) else call.failure = result end
      end
    end
  until #waiting == #entries
  return calls, waiting
end
