--- The power of the combined test beside each of its statistics alone, and the false alarms of all of them.
local nf = require "nearfield"
local summary = require "nearfield.summary"
local changes = dofile(debug.getinfo(1, "S").source:match("^@(.-)[^/]*$") .. "lib/changes.lua")

local p = nf.parameters {
  study = { default = "all", choices = { "all", "tuned", "unseen", "sizes", "alarms" }, help = "which table to make" },
  trials = { default = 300, min = 1, help = "for each power" },
  null_trials = { default = 2000, min = 1, help = "for each false-alarm rate" },
  seed = 1,
}

local LEVEL = 0.05
-- A test whose median deviate is this has a power of about 0.7.
local WANTED_DEVIATE = 2.3
local random = nf.random(p.seed)

--- A row of p-values for each trial, with the combined test's last, and the names of the columns.
---@param trials integer
---@param draw fun(): nearfield.Array, nearfield.Array
---@param permutations integer
---@return nearfield.Array, string[]
local function p_values(trials, draw, permutations)
  local rows, names = {}, {}
  for i = 1, trials do
    local benchmark, trial = draw()
    local test = nf.twosample(benchmark, trial, { statistic = "combined", permutations = permutations, seed = i })
    table.sort(test.parts, function(a, b) return a.name < b.name end)
    rows[i] = {}
    for j, part in ipairs(test.parts) do rows[i][j], names[j] = part.p, part.name end
    rows[i][#test.parts + 1], names[#test.parts + 1] = test.p, "combined"
  end
  return nf.array(rows), names
end

---@param values nearfield.Array
---@param format string
---@param ... any the cells before them
---@return any[]
local function row_of(values, format, ...)
  local row = { ... }
  for _, value in ipairs(values) do table.insert(row, format:format(value)) end
  return row
end

--- Sizes a change on trials of its own, by the best single statistic, and then measures each power.
---@param case table the change, a first guess of its amount, the dimension and the two sizes
---@return nearfield.Array powers, string[] names, number amount
local function measure(case)
  local change, amount, dimension, benchmark_size, trial_size = table.unpack(case)
  local function draw()
    return random:normal(benchmark_size, dimension), changes[change](random, trial_size, dimension, amount)
  end
  for _, trials in ipairs { 9, 15, 25, 41 } do
    local best = p_values(trials, draw, 1):median("columns"):min()
    local deviate = best < 0.003 and 4 or math.max(1, -nf.normal.quantile(best))
    amount = math.min(0.99, amount * (WANTED_DEVIATE / deviate) ^ 0.5)
  end
  local values, names = p_values(p.trials, draw, 499)
  return values:le(LEVEL):mean("columns"), names, amount
end

---@param title string
---@param cases table[]
local function power_table(title, cases)
  local rows, all = {}, {}
  for i, case in ipairs(cases) do
    local powers, names, amount = measure(case)
    rows[1] = { "change", "D", "sizes", "amount", table.unpack(names) }
    rows[i + 1] = row_of(powers, "%.2f", case[1], case[3], case[4] .. " + " .. case[5], ("%.3f"):format(amount))
    table.insert(rows[1], "of the best")
    table.insert(rows[i + 1], ("%.2f"):format(powers[#powers] / powers:slice(1, -2):max()))
    all[i] = powers
  end
  table.insert(rows, row_of(nf.beside(all):mean("rows"), "%.2f", "mean", "", "", ""))
  print(title .. "\n" .. summary.table(rows))
end

---@param guesses table[] each a change and its amounts in 2, 4 and 8 dimensions
---@return table[] cases
local function in_each_dimension(guesses)
  local cases = {}
  for _, guess in ipairs(guesses) do
    for i, dimension in ipairs { 2, 4, 8 } do table.insert(cases, { guess[1], guess[i + 1], dimension, 500, 500 }) end
  end
  return cases
end

local function false_alarms()
  local function rounded(size) return (random:normal(size, 8) * 2):round() end
  local rows = {}
  for i, case in ipairs {
    { "Gaussian, 200 + 200", function() return random:normal(200, 4), random:normal(200, 4) end },
    { "exponential, 400 + 40", function() return random:exponential(400, 2), random:exponential(40, 2) end },
    { "rounded, 100 + 200", function() return rounded(100), rounded(200) end },
  } do
    local values, names = p_values(p.null_trials, case[2], 199)
    rows[1] = { "samples", table.unpack(names) }
    rows[i + 1] = row_of(values:le(LEVEL):mean("columns") * 100, "%.1f%%", case[1])
  end
  print("False alarms at level 5%\n" .. summary.table(rows))
end

if p.study == "all" or p.study == "tuned" then
  power_table("Power at level 5%, for the changes on which the weights were chosen", in_each_dimension {
    { "shift", 0.18, 0.2, 0.23 }, { "width", 0.14, 0.07, 0.05 }, { "correlation", 0.33, 0.38, 0.47 },
    { "bump", 0.045, 0.021, 0.012 }, { "tail", 0.045, 0.05, 0.055 }, { "ripple", 0.55, 0.8, 0.8 },
  })
end
if p.study == "all" or p.study == "unseen" then
  power_table("Power for other changes", in_each_dimension {
    { "one narrower", 0.18, 0.22, 0.26 }, { "skew", 0.15, 0.2, 0.3 }, { "heavy", 0.3, 0.2, 0.15 },
    { "hole", 0.35, 0.6, 0.7 }, { "bend", 0.35, 0.4, 0.55 },
  })
end
if p.study == "all" or p.study == "sizes" then
  power_table("Power at other sizes", {
    { "shift", 0.09, 4, 2500, 2500 }, { "bump", 0.005, 4, 2500, 2500 }, { "ripple", 0.5, 4, 2500, 2500 },
    { "width", 0.12, 4, 800, 100 }, { "correlation", 0.55, 4, 100, 800 },
  })
end
if p.study == "all" or p.study == "alarms" then false_alarms() end
