--- The posterior of a covariance's parameters, as the sampler drew it.
local arrays = require "nearfield.data.array"
local chains = require "nearfield.gp.posterior_chains"
local diagnostics = require "nearfield.gp.posterior_diagnostics"
local frames = require "nearfield.data.frame"
local summary = require "nearfield.summary"

local posterior = {}

--- One quantity's draws, and what they come to.
---@class nearfield.Marginal
---@field name string
---@field draws nearfield.Array
---@field median number
---@field mean number
---@field sd number
---@field low number the 2.5% quantile
---@field high number the 97.5% quantile
---@field rhat? number nil if it is fixed
---@field ess? number

---@class nearfield.Posterior
---@field rho nearfield.Marginal[] by column
---@field parameters nearfield.Marginal[] the covariance's own, by slot
---@field shares nearfield.Marginal[] each term's share of the variance
---@field rhat number the worst
---@field ess number the least
---@field step number
---@field acceptance number
---@field chains integer
---@field warmup integer
---@field draws integer of each chain
---@field notes string[]
local Posterior = { __name = "nearfield.posterior" }
Posterior.__index = Posterior

--- Each term's share of the variance, for each row of values by slot.
---@param layout nearfield.Layout
---@param values nearfield.Array
---@return nearfield.Array
local function shares_of(layout, values)
  local places = {}
  for i, slot in ipairs(layout.slots) do
    if slot.kind == "variance" then places[slot.term] = i end
  end
  local variances = values:columns(places)
  return variances / variances:sum("rows"):as_column()
end

--- The power of a length's column, for each row; nil unless its kernel is "powexp".
---@param layout nearfield.Layout
---@param values nearfield.Array
---@param length nearfield.Slot
---@param column integer
---@return nearfield.Array?
local function power_of(layout, values, length, column)
  for i, slot in ipairs(layout.slots) do
    if slot.kind == "power" and slot.part == length.part and (#slot.columns > 1 or slot.columns[1] == column) then
      return values:column(i)
    end
  end
end

--- Each column's ρ for each row of values by slot: length^−η, or 1 / (2 length²) for a kernel without a power.
--- Terms count by their share of the variance.
---@param layout nearfield.Layout
---@param values nearfield.Array
---@param units number[] by column: the unit of distance; 0 makes ρ 0
---@return nearfield.Array
function posterior.rho(layout, values, units)
  local shares, columns = shares_of(layout, values), {}
  for column = 1, #units do columns[column] = arrays.zeros(#values) end
  for i, slot in ipairs(layout.slots) do
    for _, column in ipairs(slot.kind == "length" and slot.columns or {}) do
      local power, rate = power_of(layout, values, slot, column), units[column] / values:column(i)
      columns[column] = columns[column] + shares:column(slot.term) * (power and rate ^ power or rate * rate / 2)
    end
  end
  return arrays.beside(columns)
end

---@param name string
---@param draws nearfield.Array
---@param count integer of chains
---@return nearfield.Marginal
function posterior.marginal(name, draws, count)
  local own = { name = name, draws = draws, median = draws:median(), mean = draws:mean(), sd = draws:std(),
    low = draws:quantile(0.025), high = draws:quantile(0.975) }
  if draws:min() < draws:max() then own.rhat, own.ess = diagnostics.assess(draws, count) end
  return own
end

---@param layout nearfield.Layout
---@param slot nearfield.Slot
---@param names string[]
---@return string
local function name_of(layout, slot, names)
  local words = { slot.kind }
  for _, column in ipairs(slot.columns or {}) do words[#words + 1] = names[column] end
  if slot.term and #layout.terms > 1 then words[#words + 1] = ("(term %d)"):format(slot.term) end
  return table.concat(words, " ")
end

---@param layout nearfield.Layout
---@param run nearfield.ChainRun
---@param names string[] of the columns
---@param units number[] by column: 1, or 0 for one that has no effect
---@return nearfield.Posterior
function posterior.new(layout, run, names, units)
  local values, count = run.values, run.chains
  local self = setmetatable({ rho = {}, parameters = {}, shares = {}, rhat = 1.0, ess = #values + 0.0, notes = {},
    step = run.step, acceptance = run.acceptance, chains = count, warmup = run.warmup, draws = #values // count },
      Posterior)
  local rho, shares = posterior.rho(layout, values, units), shares_of(layout, values)
  for column, name in ipairs(names) do
    self.rho[column] = posterior.marginal("rho " .. name, rho:column(column), count)
  end
  for t = 1, #layout.terms do self.shares[t] = posterior.marginal("share of term " .. t, shares:column(t), count) end
  for i = 1, select(2, values:shape()) do
    local own = posterior.marginal(name_of(layout, layout.slots[i], names), values:column(i), count)
    self.parameters[i] = own
    self.rhat, self.ess = math.max(self.rhat, own.rhat or 1), math.min(self.ess, own.ess or self.ess)
  end
  if run.acceptance < 0.01 then self.rhat, self.ess = math.huge, 1.0 end
  if self.rhat > chains.MOST_RHAT or self.ess < chains.LEAST_ESS then
    self.notes[1] = ('the chains have not fully mixed (R-hat %.3f, effective sample size %.0f); set "draws" above %d')
      :format(self.rhat, self.ess, self.draws)
  end
  return self
end

--- The quantities that the chains moved.
---@return nearfield.Marginal[]
function Posterior:marginals()
  local moved = {}
  for _, list in ipairs { self.rho, self.shares, self.parameters } do
    for _, own in ipairs(list) do moved[#moved + 1] = own.rhat and own or nil end
  end
  return moved
end

--- Every draw of those quantities, with its chain.
---@return nearfield.Frame
function Posterior:frame()
  local places = arrays.sequence(0, self.draws * self.chains - 1)
  local columns, names = { chain = places % self.chains + 1, draw = places // self.chains + 1 }, { "chain", "draw" }
  for _, own in ipairs(self:marginals()) do
    if not columns[own.name] then columns[own.name], names[#names + 1] = own.draws, own.name end
  end
  return frames.frame(columns, names)
end

--- The intervals of the quantities, and how the sampler ran.
---@return string
function Posterior:table()
  local rows = { { "", "median", "2.5%", "97.5%", "R-hat", "ESS" } }
  for k, own in ipairs(self:marginals()) do
    rows[k + 1] = { own.name, ("%.4g"):format(own.median), ("%.4g"):format(own.low), ("%.4g"):format(own.high),
      ("%.3f"):format(own.rhat), ("%.0f"):format(own.ess) }
  end
  return ("  %s of %d draws after %d of warm-up; step %.3g, %.0f%% accepted%s"):format(
    summary.count(self.chains, "chain"), self.draws, self.warmup, self.step, 100 * self.acceptance,
    #rows > 1 and "\n" .. summary.table(rows) or "")
end

function Posterior:__tostring()
  return summary.text("Posterior by hybrid Monte Carlo\n" .. self:table(), nil, self.notes)
end

--- Each chain's trace, beside a histogram of all draws.
---@param path? string a PNG, SVG or PDF file to save it in
---@return any panels
function Posterior:plot(path)
  return require("nearfield.plot.figure").saved(require("nearfield.gp.posterior_pictures").plot(self), path)
end

require("nearfield.methods").guard("posterior", Posterior)

return posterior
