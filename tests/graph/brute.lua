--- Plain definitions and random inputs for the specs of this folder.
local nf = require "nearfield"

local brute = {}

function brute.step(from, to, period)
  local step = to - from
  return period and period > 0 and step - period * math.floor(step / period + 0.5) or step
end

function brute.distance(a, b, periods, metric)
  local total = 0
  for axis = 1, #a do
    local side = math.abs(brute.step(a[axis], b[axis], periods and periods[axis]))
    total = metric == "maximum" and math.max(total, side) or total + (metric == "manhattan" and side or side * side)
  end
  return (metric == "maximum" or metric == "manhattan") and total or math.sqrt(total)
end

function brute.cosine(a, b)
  local ab, aa, bb = 0, 0, 0
  for axis = 1, #a do ab, aa, bb = ab + a[axis] * b[axis], aa + a[axis] ^ 2, bb + b[axis] ^ 2 end
  return aa * bb > 0 and ab / math.sqrt(aa * bb) or 0
end

--- For each of `count` objects, the others for which `linked(i, j)` holds.
function brute.lists(count, linked)
  local lists = {}
  for i = 1, count do
    lists[i] = {}
    for j = 1, count do
      if i ~= j and linked(i, j) then table.insert(lists[i], j) end
    end
  end
  return lists
end

function brute.lists_of(graph)
  local lists = {}
  for i = 1, #graph do lists[i] = graph:neighbors(i):totable() end
  return lists
end

--- Labels in order of first member, by flooding.
function brute.components(count, linked)
  local labels, found = {}, 0
  for start = 1, count do
    if not labels[start] then
      found = found + 1
      labels[start] = found
      local waiting = { start }
      while #waiting > 0 do
        local i = table.remove(waiting)
        for j = 1, count do
          if not labels[j] and (linked(i, j) or linked(j, i)) then labels[j], waiting[#waiting + 1] = found, j end
        end
      end
    end
  end
  return labels, found
end

--- A random directed graph on random points, and its links as `has[i][j]`.
function brute.random_graph(points, share)
  local has, pairs = {}, {}
  for i = 1, #points do
    has[i] = {}
    for j = 1, #points do
      if i ~= j and math.random() < share then has[i][j], pairs[#pairs + 1] = true, { i, j } end
    end
  end
  return nf.graph(points, pairs, { directed = true }), has
end

function brute.square(side, first, last)
  local axis = nf.linspace(first or 1, last or side, side)
  return nf.grid { axis, axis }
end

--- A 21×21 grid, and minus the central differences of de Boor's pocket function on it.
function brute.pocket_flow()
  local axis, flow = nf.linspace(-1, 1, 21), {}
  local function height(i, j)
    local x, y = axis[i], axis[j]
    local far = math.min(1, math.sqrt((math.abs(x) - 0.5) ^ 2 + (math.abs(y) - 0.5) ^ 2))
    return (math.cos((x >= 0 and 4 or 0) + (y >= 0 and 8 or 0)) - 2) * (1 - far * far * (3 - 2 * far)) + 1
  end
  for j = 1, 21 do
    for i = 1, 21 do
      local left, right, low, high = math.max(i - 1, 1), math.min(i + 1, 21), math.max(j - 1, 1), math.min(j + 1, 21)
      flow[#flow + 1] = { (height(left, j) - height(right, j)) / (axis[right] - axis[left]),
        (height(i, low) - height(i, high)) / (axis[high] - axis[low]) }
    end
  end
  return nf.grid { axis, axis }, nf.array(flow)
end

return brute
