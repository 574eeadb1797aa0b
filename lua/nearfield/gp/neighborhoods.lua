--- Nearness as a kernel sees it, and the sets of earlier neighbours in Vecchia's approximation.
local arrays = require "nearfield.data.array"
local random = require "nearfield.data.random"
local search = require "nearfield.native.neighbors"
local sites = require "nearfield.gp.sites"

local neighborhoods = {}

-- A site is conditioned on those before its batch, and each batch is this share of them.
local BATCH_SHARE = 0.2

--- Scales points so that the shortest length of each column is the same.
---@class nearfield.Gauge
---@field columns integer[]
---@field factors nearfield.Array
---@field space nearfield.Space

---@param terms nearfield.KernelTerm[] with all their lengths
---@return nearfield.Gauge
function neighborhoods.gauge(terms)
  local columns, periods = sites.axes(terms)
  local shortest, lengths = {}, {}
  for _, term in ipairs(terms) do
    for _, part in ipairs(term.parts) do
      for k, column in ipairs(part.columns) do
        shortest[column] = math.min(shortest[column] or math.huge, part.lengths[k] or part.lengths[1] or math.huge)
      end
    end
  end
  for k, column in ipairs(columns) do lengths[k] = shortest[column] end
  -- Equal lengths give factors of exactly 1, which keeps the ties of plain distance.
  local factors = math.min(table.unpack(lengths)) / arrays.array(lengths)
  local scaled = factors * periods
  return { columns = columns, factors = factors,
    space = { metric = "euclidean", periods = scaled:max() > 0 and scaled or nil } }
end

---@param gauge nearfield.Gauge
---@param points nearfield.Array
---@return nearfield.Array
function neighborhoods.places(gauge, points)
  return points:columns(gauge.columns) * gauge.factors
end

--- A fixed random order of the sites.
---@param count integer
---@param seed integer
---@return nearfield.Array
function neighborhoods.order(count, seed)
  return random.random { seed = seed, stream = "gp.order" }:permutation(count)
end

--- The rows that the engine takes as conditioning sets, for about `wanted` of the sites.
---@param who string
---@param places nearfield.Array
---@param space nearfield.Space
---@param plan { order: nearfield.Array, size: integer, wanted: integer }
---@return nearfield.Array
function neighborhoods.conditioning(who, places, space, plan)
  local order, size = plan.order, math.min(plan.size, #places - 1)
  local step, ordered, rows = math.max(1, #order // plan.wanted), places:take(order), order - 1
  local first = {}
  for i = 1, size + 1, step do
    local row = {}
    for k = 1, size + 1 do row[k] = rows[k - (size + 1 - i)] or -1 end
    first[#first + 1] = row
  end
  local blocks, done = { arrays.array(first):astype("integer") }, size + 1
  while done < #order do
    local last = math.min(#order, done + math.ceil(done * BATCH_SHARE))
    local tree = search.build(who, ordered:slice(1, done), space)
    local index = search.knn(who, tree, size, ordered:slice(done + 1, last, step))
    tree:close()
    blocks[#blocks + 1], done = arrays.beside { rows:take(index), rows:slice(done + 1, last, step) }, last
  end
  return arrays.stack(blocks)
end

return neighborhoods
