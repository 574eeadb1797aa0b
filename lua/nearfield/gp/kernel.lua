--- Kernels as users write them, and their resolved form: terms that add, made of parts that multiply.
local arrays = require "nearfield.data.array"
local errors = require "nearfield.errors"
local frames = require "nearfield.data.frame"
local options = require "nearfield.options"
local space = require "nearfield.neighbors.space"

local kernel = {}

--- One shape over some columns. `false` stands for a value that is to be estimated.
---@class nearfield.KernelPart
---@field kernel string
---@field form "product"|"radial"
---@field columns integer[]
---@field periods number[] for each of `columns`, 0 where it has none
---@field lengths (number|false)[] for each of `columns`, or one for all
---@field powers (number|false)[] for "powexp": for each of `columns`, or one for all

---@class nearfield.KernelTerm
---@field variance number|false
---@field parts nearfield.KernelPart[]

kernel.NAMES = { "matern52", "matern32", "exponential", "gaussian", "powexp", "spherical" }
kernel.FORMS = { "product", "radial" }

local BY_COLUMN = "number|table|array"

--- What describes one kernel, in `nf.kernel` and beside a kernel's name in `nf.krige`.
kernel.OPTIONS = {
  { "form", "string", choices = kernel.FORMS, help = "a product over the axes, or a function of one distance" },
  { "isotropic", "boolean", help = "estimate one length for all axes" },
  { "lengths", BY_COLUMN, above = 0, help = "fix the lengths: one for all, a list, or a table by column name" },
  { "variance", "number", above = 0, help = "fix the variance of the process" },
  { "power", BY_COLUMN, above = 0, max = 2, help = 'fix the powers of the "powexp" kernel' },
  { "rho", BY_COLUMN, above = 0, help = "fix ρ in ζ Π exp(−ρ |Δ|^η), in place of the lengths" },
  { "eta", BY_COLUMN, above = 0, max = 2, help = "fix η, the power (2 if only rho is given)" },
  { "zeta", "number", above = 0, help = "fix ζ, the variance" },
  space.PERIOD,
}

local schema = options.schema("nf.kernel", {
  { "columns", "list|string|integer", help = "the columns that it acts on (default: all)" },
}, kernel.OPTIONS)

--- A sum of products of kernels, as `nf.kernel`, `+` and `*` make it.
---@class nearfield.Kernel
---@field products table[][] the checked settings of each kernel
local Kernel = { __name = "nearfield.kernel" }

---@param a any
---@param b any
local function check_operands(a, b)
  for _, operand in ipairs { a, b } do
    if getmetatable(operand) ~= Kernel then
      errors.raise("nf.kernel", "a kernel combines with another kernel, not with %s", errors.describe(operand))
    end
  end
end

---@param first table[]
---@param second table[]
---@return table[]
local function joined(first, second)
  return table.move(second, 1, #second, #first + 1, table.move(first, 1, #first, 1, {}))
end

function Kernel.__add(a, b)
  check_operands(a, b)
  return setmetatable({ products = joined(a.products, b.products) }, Kernel)
end

function Kernel.__mul(a, b)
  check_operands(a, b)
  local products = {}
  for _, left in ipairs(a.products) do
    for _, right in ipairs(b.products) do products[#products + 1] = joined(left, right) end
  end
  return setmetatable({ products = products }, Kernel)
end

function Kernel:__tostring()
  local terms = {}
  for t, product in ipairs(self.products) do
    local names = {}
    for k, settings in ipairs(product) do names[k] = settings.kernel end
    terms[t] = table.concat(names, " * ")
  end
  return "Kernel " .. table.concat(terms, " + ")
end

--- A kernel over chosen columns, to be combined with others by `+` and `*`.
---@param name string
---@param given? table
---@return nearfield.Kernel
function kernel.kernel(name, given)
  local settings = schema:check(given)
  settings.kernel = options.argument("nf.kernel", name, { "the name", "string", choices = kernel.NAMES })
  return setmetatable({ products = { { settings } } }, Kernel)
end

--- The position of a column that is given by name or by position.
---@param who string
---@param key any
---@param about { names: string[]?, dimension: integer }
---@return integer
function kernel.position(who, key, about)
  if math.type(key) == "integer" and key >= 1 and key <= about.dimension then return key end
  local name = about.names and type(key) == "string" and frames.find(who, about.names, key, "x")
  for column, known in ipairs(about.names or {}) do
    if known == name then return column end
  end
  return errors.raise(who, "there is no column %s among the %d of x", errors.describe(key), about.dimension)
end

--- An option as a list of one value for all columns, or of a value or `false` for each.
---@param who string
---@param settings table
---@param name string
---@param columns integer[]
---@param about { names: string[]?, dimension: integer }
---@return (number|false)[]?
local function by_column(who, settings, name, columns, about)
  local value = settings[name]
  if type(value) == "number" then return { value + 0.0 } end
  if not value then return nil end
  if arrays.is_array(value) then value = value:totable() end
  if #value > 0 and #value ~= #columns then
    errors.raise(who, 'option "%s" needs a value for each of the %d columns; it has %d', name, #columns, #value)
  end
  local list, places, rule = {}, {}, schema.by_name[name]
  for k, column in ipairs(columns) do list[k], places[column] = false, k end
  for key, item in pairs(value) do
    local k = list[key] ~= nil and key or places[kernel.position(who, key, about)]
    if not k then errors.raise(who, 'option "%s" names "%s", which the kernel does not act on', name, key) end
    list[k] = item and options.argument(who, item, { "each of " .. name, "number", above = 0, max = rule.max }) + 0.0
  end
  return list
end

---@param count integer
---@param value any
---@return any[]
local function repeated(count, value)
  local list = {}
  for k = 1, count do list[k] = value end
  return list
end

---@param who string
---@param settings table
---@param about { names: string[]?, dimension: integer }
---@param inputs integer[]
---@return integer[]
local function columns_of(who, settings, about, inputs)
  local chosen = settings.columns
  if not chosen then return inputs end
  local columns = {}
  for k, key in ipairs(type(chosen) == "table" and chosen or { chosen }) do
    columns[k] = kernel.position(who, key, about)
  end
  if #columns == 0 then errors.raise(who, "a kernel needs at least one column") end
  return columns
end

---@param who string
---@param settings table
---@return string
local function name_of(who, settings)
  for other, own in pairs { rho = "lengths", eta = "power", zeta = "variance" } do
    if settings[other] and settings[own] then errors.raise(who, 'give "%s" or "%s", not both', own, other) end
  end
  local has_power = settings.power or settings.rho or settings.eta
  if has_power and (settings.kernel or "powexp") ~= "powexp" then
    errors.raise(who, '"power", "rho" and "eta" belong to the "powexp" kernel, not to "%s"', settings.kernel)
  end
  return settings.kernel or has_power and "powexp" or kernel.NAMES[1]
end

--- Turns ρ into lengths: ρ |Δ|^η = (|Δ| / length)^η.
---@param who string
---@param part nearfield.KernelPart
---@param rho (number|false)[]
local function apply_rho(who, part, rho)
  part.lengths = {}
  for k = 1, math.max(#rho, #part.powers) do
    local rate, power = rho[math.min(k, #rho)], part.powers[math.min(k, #part.powers)]
    if rate and not power then errors.raise(who, 'a column with a fixed "rho" needs a fixed "eta"') end
    part.lengths[k] = rate and rate ^ (-1 / power)
  end
end

---@param who string
---@param part nearfield.KernelPart
local function check_part(who, part)
  local axes = #part.columns
  for _, period in ipairs(part.periods) do axes = axes + (period > 0 and 1 or 0) end
  if part.form == "radial" and part.kernel == "spherical" and axes > 3 then
    errors.raise(who, 'the radial spherical kernel is no covariance beyond three axes; use form = "product"')
  elseif part.form == "radial" and #part.powers > 1 then
    errors.raise(who, "a radial kernel has one power, not one for each column")
  end
end

---@param who string
---@param settings table
---@param about { names: string[]?, dimension: integer }
---@param inputs integer[]
---@param periods nearfield.Array? of all columns, unless the kernel has its own
---@return nearfield.KernelPart
local function resolve_part(who, settings, about, inputs, periods)
  local columns, name = columns_of(who, settings, about, inputs), name_of(who, settings)
  local form = settings.form or name == "spherical" and "radial" or "product"
  local function given(option) return by_column(who, settings, option, columns, about) end
  local part = { kernel = name, form = form, columns = columns, periods = {}, powers = {},
    lengths = given("lengths") or repeated(settings.isotropic and 1 or #columns, false) }
  if name == "powexp" then
    part.powers = given("power") or given("eta") or settings.rho and { 2.0 }
      or repeated((form == "radial" or settings.isotropic) and 1 or #columns, false)
  end
  if settings.rho then apply_rho(who, part, given("rho") --[[@as table]]) end
  local names = about.names and {}
  for k, column in ipairs(names and columns or {}) do names[k] = about.names[column] end
  local own = settings.period and space.resolve(who, { period = settings.period }, #columns, names)
  for k, column in ipairs(columns) do
    part.periods[k] = own and (own.periods and own.periods[k] or 0.0) or periods and periods[column] or 0.0
  end
  check_part(who, part)
  return part
end

--- The terms that checked options describe. `settings.kernel` is a name, an `nf.kernel` or nil.
---@param who string
---@param settings table
---@param about { names: string[]?, dimension: integer }
---@param inputs? integer[] the columns of a kernel that names none; the default is all
---@return nearfield.KernelTerm[]
function kernel.resolve(who, settings, about, inputs)
  inputs = inputs or arrays.sequence(about.dimension):totable()
  local products, periods = { { { kernel = settings.kernel } } }, nil
  for _, option in ipairs(kernel.OPTIONS) do products[1][1][option[1]] = settings[option[1]] end
  if getmetatable(settings.kernel) == Kernel then
    for _, option in ipairs(kernel.OPTIONS) do
      if settings[option[1]] ~= nil and option ~= space.PERIOD then
        errors.raise(who, 'with an nf.kernel, the option "%s" goes inside it', option[1])
      end
    end
    products = settings.kernel.products
    periods = space.resolve(who, { period = settings.period }, about.dimension, about.names).periods
  end
  local terms = {}
  for t, product in ipairs(products) do
    terms[t] = { variance = false, parts = {} }
    for k, own in ipairs(product) do
      local variance = own.variance or own.zeta
      if variance then terms[t].variance = variance * (terms[t].variance or 1.0) end
      terms[t].parts[k] = resolve_part(who, own, about, inputs, periods)
    end
  end
  return terms
end

return kernel
