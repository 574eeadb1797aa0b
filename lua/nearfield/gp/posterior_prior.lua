--- Neal's hierarchical prior: the lengths of a term are drawn around a shared one, and so are the terms' variances.
local arrays = require "nearfield.data.array"

local prior = {}

local REACH, FAR = 1e4, 50

-- A freedom is a parameter's least, most and centre, and the precisions of its logarithm below and above the centre.
prior.POWER = { 0.1, 2, 1.8, 1, 1 }

--- The freedom of a length: about a third of the diagonal of the data's box.
---@param range number of its column
---@param dimension integer of its kernel
---@return number[]
function prior.length(range, dimension)
  return { range / REACH, range * REACH, 0.3 * range * math.sqrt(dimension), 1 / 1.5 ^ 2, 1 / 1.5 ^ 2 }
end

---@param slots nearfield.Slot[]
---@param freedoms number[][]
---@return integer[][] families of two or more free slots
local function families_of(slots, freedoms)
  local by_key, families = {}, {}
  for i, freedom in ipairs(freedoms) do
    local slot = slots[i]
    local key = slot.kind == "length" and slot.term or slot.kind == "variance" and "variance"
    if key and freedom[1] < freedom[2] then
      by_key[key] = by_key[key] or {}
      table.insert(by_key[key], i)
      if #by_key[key] == 2 then families[#families + 1] = by_key[key] end
    end
  end
  return families
end

--- The prior as the engine takes it, with each family's shared factor after the slots, and a start for them all.
---@param slots nearfield.Slot[]
---@param freedoms number[][] for the first slots; a family's shared factor takes the precisions of its first member
---@param values number[] where to start
---@return table plan a nearfield.ChainPlan that still needs its model
function prior.hierarchical(slots, freedoms, values)
  local all, start = table.move(freedoms, 1, #freedoms, 1, {}), table.move(values, 1, #freedoms, 1, {})
  local descents = {}
  for i = 1, #all do descents[i] = { 0, 0 } end
  for _, family in ipairs(families_of(slots, freedoms)) do
    local parent, first, power = #all + 1, freedoms[family[1]], slots[family[1]].kind == "length" and 2 or 1
    local mean = 0
    for _, i in ipairs(family) do
      descents[i] = { parent, power }
      if power == 2 then start[i] = math.min(start[i], FAR * freedoms[i][3]) end
      mean = mean + (start[i] / freedoms[i][3]) ^ power / #family
    end
    -- A peak leaves idle members at their bounds, from where a chain would take long to come back.
    local least = slots[family[1]].kind == "variance" and mean / FAR ^ 2 or 0
    for _, i in ipairs(family) do start[i] = math.max(start[i], least * freedoms[i][3]) end
    all[parent] = { 1e-30, 1e30, 1, first[4], first[5] }
    descents[parent], start[parent] = { 0, 0 }, mean ^ (1 / power)
  end
  return { freedoms = arrays.array(all), descents = arrays.array(descents), start = arrays.array(start),
    watched = #freedoms }
end

return prior
