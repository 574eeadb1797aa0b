--- A process with every parameter known, conditioned on its sites: exactly, or on each query's neighbours.
local arrays = require "nearfield.data.array"
local layouts = require "nearfield.gp.layout"
local native = require "nearfield.native.gp"
local neighborhoods = require "nearfield.gp.neighborhoods"
local search = require "nearfield.native.neighbors"
local sites = require "nearfield.gp.sites"

local state = {}

local PROBES, WORTHWHILE_SHARE = 64, 0.75

---@class nearfield.KrigingParameters
---@field terms nearfield.KernelTerm[]
---@field nugget number
---@field noise number
---@field jitter number acts as a further nugget, so that a site still returns its datum

--- It never changes, so models may share one.
---@class nearfield.KrigingState
---@field sites nearfield.Sites
---@field parameters nearfield.KrigingParameters
---@field layout nearfield.Layout
---@field process nearfield.native.gp.Process
---@field posterior? nearfield.native.gp.Posterior
---@field solution? nearfield.native.gp.Solution
---@field neighbors? integer with `gauge` and `tree`, in place of the two above
---@field gauge? nearfield.Gauge
---@field tree? nearfield.native.neighbors.Tree
local State = {}
State.__index = State

---@param who string
---@param all nearfield.Sites
---@param parameters nearfield.KrigingParameters
---@param neighbors? integer for local prediction
---@param earlier? nearfield.KrigingState one with the same parameters on the first of the sites
---@return nearfield.KrigingState
function state.new(who, all, parameters, neighbors, earlier)
  local layout = earlier and earlier.layout or layouts.new(parameters.terms, select(2, all.points:shape()),
    parameters.nugget + parameters.jitter, parameters.noise)
  local process = sites.process(all, layout)
  process.parameters = arrays.array(layouts.values(layout))
  local self = setmetatable({ sites = all, parameters = parameters, layout = layout, process = process }, State)
  if neighbors and neighbors < #all.values then
    self.neighbors, self.gauge = neighbors, neighborhoods.gauge(parameters.terms)
    self.tree = search.build(who, neighborhoods.places(self.gauge, all.points), self.gauge.space)
  else
    local known = earlier and earlier.posterior
    self.posterior = native.condition(who, process, earlier and known and earlier.process or nil, known)
    self.solution = native.solve(who, process, self.posterior, all.values)
  end
  return self
end

--- Doubles the neighbours, up to `most`, while that still averages much noise away. Only a new state may.
---@param who string
---@param most integer
function State:widen(who, most)
  local points, predict = self.sites.points, self:predictor(who)
  local probes = points:slice(1, #points, math.max(1, #points // PROBES))
  local variance = predict(probes, { variance = true }).variance:mean()
  while 2 * self.neighbors <= math.min(most, #points - 1) do
    local before = variance
    self.neighbors = 2 * self.neighbors
    variance = predict(probes, { variance = true }).variance:mean()
    if variance >= WORTHWHILE_SHARE * before then
      self.neighbors = self.neighbors // 2
      return
    end
  end
end

--- A function that predicts from other sets of values at the sites, given as columns less the offset.
---@param who string
---@param values? nearfield.Array the default is the data
---@return fun(queries: nearfield.Array, wanted: table): nearfield.native.gp.Prediction
function State:predictor(who, values)
  if self.tree then
    return function(queries, wanted)
      return native.predict_locally(who, self.process, { tree = self.tree, neighbors = self.neighbors,
        values = values or self.sites.values, queries = queries,
        places = neighborhoods.places(self.gauge, queries) }, wanted)
    end
  end
  local solution = values and native.solve(who, self.process, self.posterior, values:transpose()) or self.solution
  return function(queries, wanted)
    return native.predict(who, self.process, self.posterior, solution --[[@as any]], queries, wanted)
  end
end

--- For each site, the prediction from the others and its variance with the site's noise.
---@param who string
---@param most? integer a local model then answers for about this many sites, and gives NaN for the others
---@return nearfield.Array mean, nearfield.Array variance
function State:leave_one_out(who, most)
  if not self.tree then return native.leave_one_out(who, self.process, self.posterior, self.solution) end
  local found = native.predict_locally(who, self.process, { tree = self.tree, neighbors = self.neighbors,
    values = self.sites.values, share = most and most / #self.sites.values or 1 }, { variance = true })
  return found.mean, found.variance + self.parameters.noise + (self.sites.known_noise or 0)
end

--- The rows of the sites that predictions at these queries rest on.
---@param who string
---@param queries nearfield.Array
---@return nearfield.Array
function State:rows_near(who, queries)
  local index = search.knn(who, self.tree, self.neighbors, neighborhoods.places(self.gauge, queries))
  return index:reshape(#queries * self.neighbors):unique()
end

return state
