--- Pictures of a posterior: each chain's trace beside the histogram of all draws.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local nf = require "nearfield"

local pictures = {}

local MOST_QUANTITIES = 8

---@param posterior nearfield.Posterior
---@return any panels
function pictures.plot(posterior)
  local figures, count = { columns = 2 }, posterior.chains
  local places = arrays.sequence(0, posterior.draws * count - 1)
  local order = (places % count):order()
  for _, own in ipairs(posterior:marginals()) do
    -- A length only repeats its ρ.
    if not own.name:find("^length") and #figures < 2 * MOST_QUANTITIES then
      local values, chain, name = own.draws:maximum(1e-300):log10(), (places % count + 1):take(order),
        "log10 " .. own.name
      figures[#figures + 1] = nf.plot.figure { xlabel = "draw", ylabel = name, legend = false,
        nf.plot.lines((places // count + 1):take(order), values:take(order),
          { ids = chain, classes = chain, width = 0.6 }),
        title = ("R-hat %.3f, effective sample size %.0f"):format(own.rhat, own.ess) }
      figures[#figures + 1] = nf.plot.figure { nf.plot.histogram(values), xlabel = name }
    end
  end
  if #figures == 0 then errors.raise("posterior:plot", "every parameter is fixed, so there is nothing to show") end
  figures.size = { 10, 1.2 * #figures + 0.5 }
  return nf.plot.panels(figures)
end

return pictures
