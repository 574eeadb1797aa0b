--- A permutation test of any statistic written in Lua.
local errors = require "nearfield.errors"
local native = require "nearfield.native.twosample"
local nf = require "nearfield"
local options = require "nearfield.options"
local points = require "nearfield.data.points"
local progress = require("nearfield.progress").progress
local samples = require "nearfield.twosample.samples"
local significance = require "nearfield.twosample.significance"
local summary = require "nearfield.summary"
local tally = require "nearfield.twosample.tally"

local permute = {}

local SCHEMA = options.schema("nf.permute", points.OPTIONS, {
  significance.PERMUTATIONS, significance.TAIL, options.SEED,
  { "ties", "string", default = "keep", choices = { "keep", "merge", "auto" },
    help = "identical rows: keep them as given, merge them as copies, or treat them as nf.twosample does" },
})

--- Tests `statistic(b, t)` against its values when the pooled rows are dealt out again at the same sizes.
---@param benchmark nearfield.Points
---@param trial nearfield.Points
---@param statistic fun(b: any, t: any): number
---@param given? table
---@return nearfield.Significance
function permute.permute(benchmark, trial, statistic, given)
  local who, settings = SCHEMA.who, SCHEMA:check(given)
  options.argument(who, statistic, { "the statistic", "function" })
  local pair = samples.read(who, benchmark, trial, settings)
  if settings.ties ~= "keep" then pair:clean() end
  local size, split = #pair.benchmark.points, pair:about().split
  local pooled = pair:pooled()

  local function evaluate(is_trial, permutation)
    local value = statistic(split(is_trial))
    if type(value) == "number" and value - value == 0 then return value end
    return errors.raise(who, "the statistic must return a finite number, but gave %s for %s",
      errors.describe(value), permutation and "permutation " .. permutation or "the samples as given")
  end

  local ts = evaluate(nf.sequence(#pooled):gt(size))
  local bar <close> = progress("permutations", settings.permutations)
  local counts
  for done = 0, settings.permutations - 1, tally.KEPT do
    local null = nf.zeros(math.min(tally.KEPT, settings.permutations - done))
    for i = 1, #null do
      null[i] = evaluate(native.labels(size, #pooled - size, settings.seed, done + i), done + i)
      bar:step()
    end
    counts = counts or tally.new { ts = ts, tail = settings.tail, tolerance = significance.rounding(ts, null) }
    counts:add(null)
  end
  local repeats = settings.ties == "keep" and #pooled - #pooled:unique() or 0
  if repeats > 0 then
    table.insert(pair.notes, ('kept %s identical to others; if they are copies, pass ties = "auto"')
      :format(summary.count(repeats, "row")))
  end
  local result = significance.of(counts)
  result.notes = table.move(result.notes, 1, #result.notes, #pair.notes + 1, pair.notes)
  return result
end

return permute
