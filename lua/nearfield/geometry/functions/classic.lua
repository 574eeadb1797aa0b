--- Test functions from the literature. Each entry turns its settings into a definition.
local either = require "nearfield.geometry.functions.either"
local errors = require "nearfield.errors"

local abs, cos, exp, sin, sqrt, pi = either.abs, either.cos, either.exp, either.sin, either.sqrt, math.pi

---@class nearfield.FunctionDefinition
---@field formula fun(x: any[]): any of coordinates, which are all numbers or all vectors
---@field low number|number[]
---@field high number|number[]
---@field minima fun(): number[][]
---@field complete? boolean whether those are all the local minima
---@field names? string[]

---@class nearfield.FunctionFamily
---@field dimension integer the default
---@field any_dimension? boolean
---@field options? nearfield.Option[]
---@field define fun(settings: table, who: string): nearfield.FunctionDefinition

---@type table<string, nearfield.FunctionFamily>
local classic = {}

local MOST_LISTED_DIMENSIONS = 16

---@param dimension integer
---@param definition table with `minima` as a list
---@return nearfield.FunctionFamily
local function fixed(dimension, definition)
  local minima = definition.minima
  function definition.minima() return minima end
  return { dimension = dimension, define = function() return definition end }
end

---@param value number
---@param dimension integer
---@return fun(): number[][]
local function on_diagonal(value, dimension)
  return function()
    local at = {}
    for i = 1, dimension do at[i] = value end
    return { at }
  end
end

---@param x any[]
---@return any
local function pocket(x)
  local angle, squares = 0, 0
  for i = 1, #x do
    local step = abs(x[i]) - 0.5
    angle, squares = angle + either.choose(either.below(x[i], 0), 0, 2 ^ (i + 1)), squares + step * step
  end
  local delta = either.minimum(sqrt(squares), 1)
  return (cos(angle) - 2) * (1 - delta * delta * (3 - 2 * delta)) + 1
end

--- De Boor's pocket function, with a pocket towards each corner of the cube.
classic.pocket = { dimension = 2, any_dimension = true, define = function(settings, who)
  local dimension = settings.dimension
  local function minima()
    if dimension > MOST_LISTED_DIMENSIONS then
      errors.raise(who, "its minima are listed in at most %d dimensions", MOST_LISTED_DIMENSIONS)
    end
    local all = {}
    for corner = 0, (1 << dimension) - 1 do
      all[corner + 1] = {}
      for i = 1, dimension do all[corner + 1][i] = (corner >> (i - 1) & 1) - 0.5 end
    end
    return all
  end
  return { formula = pocket, low = -1, high = 1, minima = minima, complete = true }
end }

--- Himmelblau's function, with four equal minima.
classic.himmelblau = fixed(2, {
  low = -5, high = 5, complete = true,
  minima = { { 3, 2 }, { -2.805118086952745, 3.131312518250573 }, { -3.779310253377747, -3.283185991286170 },
    { 3.584428340330492, -1.848126526964404 } },
  formula = function(x)
    local a, b = x[1] * x[1] + x[2] - 11, x[1] + x[2] * x[2] - 7
    return a * a + b * b
  end,
})

--- The six-hump camel function.
classic.camel = fixed(2, {
  low = { -2, -1 }, high = { 2, 1 }, complete = true,
  minima = { { 0.0898420131, -0.7126564030 }, { -0.0898420131, 0.7126564030 }, { 1.7036067150, -0.7960835687 },
    { -1.7036067150, 0.7960835687 }, { 1.6071047529, 0.5686514549 }, { -1.6071047529, -0.5686514549 } },
  formula = function(x)
    local a, b = x[1] * x[1], x[2] * x[2]
    return (4 - 2.1 * a + a * a / 3) * a + x[1] * x[2] + (4 * b - 4) * b
  end,
})

--- Branin's function, with three equal minima.
classic.branin = fixed(2, {
  low = { -5, 0 }, high = { 10, 15 }, complete = true,
  minima = { { -pi, 12.275 }, { pi, 2.275 }, { 3 * pi, 2.475 } },
  formula = function(x)
    local a = x[2] - 5.1 / (4 * pi * pi) * x[1] * x[1] + 5 / pi * x[1] - 6
    return a * a + 10 * (1 - 1 / (8 * pi)) * cos(x[1]) + 10
  end,
})

--- The flow of water through a borehole, from eight inputs.
classic.borehole = fixed(8, {
  names = { "rw", "r", "Tu", "Hu", "Tl", "Hl", "L", "Kw" },
  low = { 0.05, 100, 63070, 990, 63.1, 700, 1120, 9855 },
  high = { 0.15, 50000, 115600, 1110, 116, 820, 1680, 12045 },
  minima = { { 0.05, 50000, 63070, 990, 63.1, 820, 1680, 9855 } }, complete = true,
  formula = function(x)
    local rw, r, tu, hu, tl, hl, length, kw = table.unpack(x)
    return 2 * pi * tu * (hu - hl) / (either.log(r / rw) * (1 + tu / tl) + 2 * length * tu / (rw * rw * kw))
  end,
})

local HARTMANN_DEPTHS = { 1, 1.2, 3, 3.2 }
local HARTMANN = {
  [3] = {
    rates = { { 3, 10, 30 }, { 0.1, 10, 35 }, { 3, 10, 30 }, { 0.1, 10, 35 } },
    centres = { { 0.3689, 0.1170, 0.2673 }, { 0.4699, 0.4387, 0.7470 }, { 0.1091, 0.8732, 0.5547 },
      { 0.0381, 0.5743, 0.8828 } },
    minima = { { 0.114589, 0.555649, 0.852547 }, { 0.109337, 0.860524, 0.564123 }, { 0.368723, 0.117562, 0.267574 } },
  },
  [6] = {
    rates = { { 10, 3, 17, 3.5, 1.7, 8 }, { 0.05, 10, 17, 0.1, 8, 14 }, { 3, 3.5, 1.7, 10, 17, 8 },
      { 17, 8, 0.05, 10, 0.1, 14 } },
    centres = {
      { 0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886 }, { 0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991 },
      { 0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650 }, { 0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381 },
    },
    minima = { { 0.201690, 0.150011, 0.476874, 0.275332, 0.311652, 0.657301 },
      { 0.404653, 0.882445, 0.846102, 0.573990, 0.138927, 0.038496 } },
  },
}

--- Hartmann's function.
classic.hartmann = { dimension = 6, any_dimension = true, define = function(settings, who)
  local terms = HARTMANN[settings.dimension]
  if not terms then errors.raise(who, "it has 3 or 6 dimensions, not %d", settings.dimension) end
  local function formula(x)
    local sum = 0
    for term, depth in ipairs(HARTMANN_DEPTHS) do
      local exponent = 0
      for i, rate in ipairs(terms.rates[term]) do
        local step = x[i] - terms.centres[term][i]
        exponent = exponent - rate * step * step
      end
      sum = sum - depth * exp(exponent)
    end
    return sum
  end
  return { formula = formula, low = 0, high = 1, minima = function() return terms.minima end, complete = true }
end }

--- Ackley's function: many shallow minima around a deep one.
classic.ackley = { dimension = 2, any_dimension = true, define = function(settings)
  local function formula(x)
    local squares, waves = 0, 0
    for i = 1, #x do squares, waves = squares + x[i] * x[i], waves + cos(2 * pi * x[i]) end
    return 20 * (1 - exp(-0.2 * sqrt(squares / #x))) + (exp(1) - exp(waves / #x))
  end
  return { formula = formula, low = -32.768, high = 32.768, minima = on_diagonal(0, settings.dimension) }
end }

--- Rosenbrock's curved valley.
classic.rosenbrock = { dimension = 2, any_dimension = true, define = function(settings, who)
  local dimension = settings.dimension
  if dimension < 2 then errors.raise(who, "it needs at least 2 dimensions") end
  local function formula(x)
    local sum = 0
    for i = 1, #x - 1 do
      local across, along = x[i + 1] - x[i] * x[i], 1 - x[i]
      sum = sum + 100 * across * across + along * along
    end
    return sum
  end
  return { formula = formula, low = -2.048, high = 2.048, minima = on_diagonal(1, dimension), complete = dimension < 4 }
end }

--- Ishigami's function, whose inputs interact strongly.
classic.ishigami = fixed(3, {
  low = -pi, high = pi,
  minima = { { -pi / 2, -pi, -pi }, { -pi / 2, 0, -pi }, { -pi / 2, pi, -pi }, { -pi / 2, -pi, pi },
    { -pi / 2, 0, pi }, { -pi / 2, pi, pi } },
  formula = function(x)
    local wave, square = sin(x[2]), x[3] * x[3]
    return sin(x[1]) * (1 + 0.1 * square * square) + 7 * wave * wave
  end,
})

--- Friedman's function of five inputs.
classic.friedman = fixed(5, {
  low = 0, high = 1, minima = { { 0, 0, 0.5, 0, 0 }, { 1, 1, 0.5, 0, 0 } },
  formula = function(x) return 10 * sin(pi * x[1] * x[2]) + 20 * (x[3] - 0.5) * (x[3] - 0.5) + 10 * x[4] + 5 * x[5] end,
})

--- The four-branch system, which fails where it is below 0.
classic.four_branch = fixed(2, {
  low = -6, high = 6, minima = { { -6, 6 }, { 6, -6 }, { -6, -6 }, { 6, 6 } }, complete = true,
  formula = function(x)
    local across = x[1] - x[2]
    return either.minimum(3 + 0.1 * across * across - abs(x[1] + x[2]) / sqrt(2), 6 / sqrt(2) - abs(across))
  end,
})

return classic
