--- Single statistics of two samples, all on the permutations of one pool.
local errors = require "nearfield.errors"
local native = require "nearfield.native.twosample"
local nf = require "nearfield"
local progress = require("nearfield.progress").progress

local gauges = {}

---@class nearfield.twosample.About
---@field period? nearfield.Array of each scaled column, or 0
---@field split? fun(is_trial: nearfield.Array): any, any the pooled rows as a statistic in Lua should see them

---@class nearfield.twosample.Gauge
---@field ts number
---@field tolerance number values this close tie
---@field null fun(seed: integer, first: integer, last: integer): nearfield.Array

---@class nearfield.twosample.Gauges
---@field [integer] nearfield.twosample.Gauge one for each member
---@field who string
---@field pool nearfield.native.twosample.Pool
---@field handles nearfield.native.twosample.Statistic[]
---@field split fun(is_trial: nearfield.Array): any, any
---@field sizes integer[]
local Gauges = {}
Gauges.__index = Gauges

function Gauges:__close()
  for _, handle in ipairs(self.handles) do handle:close() end
  self.pool:close()
end

---@param handle nearfield.native.twosample.Statistic
---@return nearfield.twosample.Gauge
function Gauges:wrap(handle)
  table.insert(self.handles, handle)
  return { ts = math.max(handle:observed()), tolerance = handle:tolerance(), null = function(seed, first, last)
    local values = handle:null(seed, first, last)
    return values:is_matrix() and values:max("rows") or values
  end }
end

---@type table<string, fun(set: nearfield.twosample.Gauges, member: table): nearfield.twosample.Gauge>
local KINDS = {
  henze = function(set, member) return set:wrap(set.pool:henze(member.k)) end,
  scan = function(set) return set:wrap(set.pool:scan()) end,
  energy = function(set) return set:wrap(set.pool:mmd(0)) end,
  mmd = function(set, member) return set:wrap(set.pool:mmd(member.width)) end,
}

function KINDS.kl(set, member)
  local pool = set.pool
  return { ts = pool:observed(member.k), tolerance = pool:tolerance(),
    null = function(seed, first, last) return pool:null(seed, first, last, member.k) end }
end

KINDS["function"] = function(set, member)
  local function evaluate(is_trial, occasion)
    local value = member.evaluate(set.split(is_trial))
    if type(value) == "number" and value - value == 0 then return value end
    return errors.raise(set.who, 'the statistic "%s" must return a finite number, but gave %s for %s', member.name,
      errors.describe(value), occasion)
  end
  local ts = evaluate(nf.sequence(set.sizes[1] + set.sizes[2]):gt(set.sizes[1]), "the samples as given")
  return { ts = ts, tolerance = 1e-12 * math.abs(ts), null = function(seed, first, last)
    local null = nf.zeros(last - first + 1)
    local bar <close> = progress(member.name, #null)
    for i = 1, #null do
      null[i] = evaluate(set.pool:labels(seed, first + i - 1), "a permutation")
      bar:step()
    end
    return null
  end }
end

--- Searches the pooled rows once for all the members. The test's own k always gives the scores.
---@param who string
---@param benchmark nearfield.Array scaled
---@param trial nearfield.Array scaled
---@param settings table with `k`, and about how many `permutations` there will be
---@param about nearfield.twosample.About
---@param members nearfield.twosample.Member[]
---@return nearfield.twosample.Gauges
function gauges.open(who, benchmark, trial, settings, about, members)
  local other_ks, shortest = {}, 0
  for _, member in ipairs(members) do
    if member.kind == "kl" and member.k ~= settings.k then table.insert(other_ks, member.k) end
    if member.kind == "henze" then shortest = math.max(shortest, member.k) end
  end
  local set = setmetatable({ who = who, handles = {}, sizes = { #benchmark, #trial } }, Gauges)
  set.pool = native.pool(benchmark, trial, { name = who, k = settings.k, other_ks = nf.array(other_ks),
    shortest = shortest, period = about.period, permutations = settings.permutations })
  set.split = about.split or function(is_trial)
    local pooled = nf.stack { benchmark, trial }
    return pooled[~is_trial], pooled[is_trial]
  end
  for i, member in ipairs(members) do set[i] = KINDS[member.kind](set, member) end
  return set
end

return gauges
