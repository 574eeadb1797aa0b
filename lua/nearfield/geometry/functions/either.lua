--- Mathematics on either a number or an array, so that one formula serves one point and many.
local either = {}

---@param name string
---@param on_numbers function
---@return fun(a: any, b?: any, c?: any): any
local function dispatch(name, on_numbers)
  return function(a, ...)
    if type(a) == "userdata" then return a[name](a, ...) end
    return on_numbers(a, ...)
  end
end

either.abs = dispatch("abs", math.abs)
either.cos = dispatch("cos", math.cos)
either.sin = dispatch("sin", math.sin)
either.exp = dispatch("exp", math.exp)
either.log = dispatch("log", math.log)
either.sqrt = dispatch("sqrt", math.sqrt)
either.minimum = dispatch("minimum", math.min)
either.below = dispatch("lt", function(a, b) return a < b end)
either.choose = dispatch("choose", function(held, yes, no) return held and yes or no end)

---@param x any[] coordinates
---@param centre number[]
---@return any
function either.squared_distance(x, centre)
  local sum = 0
  for i = 1, #centre do
    local step = x[i] - centre[i]
    sum = sum + step * step
  end
  return sum
end

return either
