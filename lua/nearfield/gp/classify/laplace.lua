--- Laplace's approximation, with the parameters at a peak of its evidence.
local arrays = require "nearfield.data.array"
local native = require "nearfield.native.gp"
local nf = require "nearfield"

local laplace = {}

local MOST_STEPS, TOLERANCE = 60, 0.005
-- Of the latents at the mode, in their prior sd.
local ROUGH, CLOSE, FINE = 1e-2, 1e-6, 1e-11
local SAMPLES, SOBOL_DIMENSIONS = 1024, 100

--- The start, with its lengths stretched for as long as that gains.
---@param who string
---@param posed nearfield.ClassProblem
---@param handle nearfield.native.gp.Laplace
---@return nearfield.Array
local function best_start(who, posed, handle)
  local stretches = {}
  for i, freedom in ipairs(posed.freedoms) do
    stretches[i] = posed.layout.slots[i].kind == "length" and freedom[1] < freedom[2] and 2.5 or 1
  end
  local best = arrays.array(posed.start)
  local reached = native.laplace_evaluate(who, handle, best, ROUGH)
  for _ = 1, 2 do
    local value = native.laplace_evaluate(who, handle, best * stretches, ROUGH)
    if value <= reached then break end
    best, reached = best * stretches, value
  end
  return best
end

--- The parameters by slot.
---@param who string
---@param posed nearfield.ClassProblem
---@param tolerance? number the gain in log evidence that is not worth a step
---@return nearfield.Array
function laplace.estimate(who, posed, tolerance)
  if not posed.is_open then return arrays.array(posed.start) end
  tolerance = tolerance or TOLERANCE * posed.labeled.functions
  local handle <close> = native.laplace(who, posed.labeled)
  local values = native.laplace_maximize(who, handle, best_start(who, posed, handle),
    { freedoms = arrays.array(posed.freedoms), steps = MOST_STEPS, tolerance = tolerance, rival = -math.huge })
  return values
end

--- Evenly spread standard normal values, a row for each function.
---@param functions integer
---@param seed integer
---@return nearfield.Array
local function normals_for(functions, seed)
  local even = math.min(functions, SOBOL_DIMENSIONS)
  return arrays.beside { nf.normal.quantile(nf.sobol(SAMPLES, even, { seed = seed })),
    functions > even and nf.random(seed):normal(SAMPLES, functions - even) or nil }:transpose()
end

---@param who string
---@param posed nearfield.ClassProblem
---@param fit nearfield.ClassFit
---@return nearfield.ClassEngine
function laplace.engine(who, posed, fit)
  local handle, functions = native.laplace(who, posed.labeled), posed.labeled.functions
  local normals = functions > 1 and normals_for(functions, fit.seed) or arrays.zeros(1, 0)
  local loglik = native.laplace_evaluate(who, handle, fit.values, fit.is_refined and CLOSE or FINE)
  if fit.is_refined then
    native.laplace_refine(who, handle, CLOSE)
    -- A class that is improbable at the mode keeps its whole prior variance, and among many such one would always win.
    normals = normals * math.sqrt(2 / math.max(functions - 1, 2))
  end
  return { loglik = loglik, predict = function(caller, queries, moments)
    return native.laplace_predict(caller, handle, normals, queries, moments)
  end }
end

--- The evidence's derivatives in the logarithms of the parameters, by slot.
---@param who string
---@param posed nearfield.ClassProblem
---@param values nearfield.Array
---@return nearfield.Array
function laplace.gradient(who, posed, values)
  local handle <close> = native.laplace(who, posed.labeled)
  native.laplace_evaluate(who, handle, values, FINE)
  return native.laplace_gradient(who, handle)
end

return laplace
