--- New Lua tables from others.
local collections = {}

--- The keys of a table in order.
---@generic K
---@param map table<K, any>
---@return K[]
function collections.keys(map)
  local keys = {}
  for key in pairs(map) do keys[#keys + 1] = key end
  table.sort(keys)
  return keys
end

--- One table with the fields of several, the later ones winning. Of one table, it is a copy.
---@param ... table
---@return table
function collections.merged(...)
  local merged = {}
  for _, part in ipairs { ... } do
    for key, value in pairs(part) do merged[key] = value end
  end
  return merged
end

--- The items of several lists in order, each once.
---@param ... string[]
---@return string[]
function collections.union(...)
  local items, seen = {}, {}
  for _, list in ipairs { ... } do
    for _, item in ipairs(list) do
      if not seen[item] then items[#items + 1], seen[item] = item, true end
    end
  end
  return items
end

return collections
