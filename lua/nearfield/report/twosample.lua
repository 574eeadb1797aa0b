--- The report of a two-sample test, or of several against one benchmark.
local options = require "nearfield.options"
local origins = require "nearfield.study.origin"
local page = require "nearfield.report.page"
local significance = require "nearfield.twosample.significance"
local summary = require "nearfield.summary"

local tellers = {}

local LEVEL = 0.05

--- Adds a test's seed, options and files.
---@param origin nearfield.Origin
---@param pair nearfield.Samples
local function add_origin(origin, pair)
  local words = {}
  for _, name in ipairs { "k", "scale", "statistic", "permutations" } do
    local value = pair.settings[name]
    local is_plain = type(value) == "number" or type(value) == "string"
    words[#words + 1] = is_plain and ("%s = %s"):format(name, value) or nil
  end
  origin.seed, origin.options = pair.settings.seed, table.concat(words, ", ")
  for _, sample in ipairs { pair.benchmark, pair.trial } do
    local path = options.class_of(sample.input) == "frame" and (sample.input --[[@as nearfield.Frame]]):file()
    if path then origins.add_file(origin, path) end
  end
end

---@param regions? nearfield.Regions
---@return string
local function where(regions)
  if not regions then return "" end
  if #regions == 0 then return "; no one region stands out" end
  local first = regions[1]
  return ("; %s is %s of trial rows, %s against %.1f expected, around %s"):format(
    #regions > 1 and ("the first of %d regions"):format(#regions) or "the one region that stands out",
    first.kind == "excess" and "an excess" or "a deficit",
    summary.value(first.observed), first.expected, first.selection.text)
end

---@param report nearfield.Report
---@param test nearfield.TwoSample
---@param settings table
function tellers.test(report, test, settings)
  local regions = settings.regions == true and test:regions() or settings.regions or nil
  local verdict = test.p <= LEVEL and "The samples differ" or "The test finds no difference between the samples"
  report.title = "Two-sample test"
  report.finding = ("%s at the 5%% level (%s)%s."):format(verdict, significance.describe(test), where(regions))
  report.pictures = page.pictures(test:plot { regions = regions or {} },
    "The statistic with the labels shuffled, and as observed.")
  report.pictures[2].caption = "A high score marks where the trial sample is the denser."
  report.tables = page.summary_tables(test:describe() .. "\n" .. (regions and regions:describe() or ""))
  for _, note in ipairs(regions and regions.notes or {}) do table.insert(report.notes, note) end
  add_origin(report.origin, rawget(test, "samples"))
end

---@param report nearfield.Report
---@param tests nearfield.TwoSamples
function tellers.tests(report, tests)
  local differing = 0
  for _, result in ipairs(tests) do
    differing = differing + (result.corrected_p <= LEVEL and 1 or 0)
    if result.test then add_origin(report.origin, rawget(result.test, "samples")) end
  end
  local first = require("nearfield.twosample.many").ranked(tests)[1]
  report.title = "Two-sample tests against one benchmark"
  report.finding = ("%d of %s %s from the benchmark at the 5%% level, corrected for their number; the most unusual "
    .. "is %s (%s)."):format(differing, summary.count(#tests, "trial sample"), differing == 1 and "differs" or "differ",
    first.name, significance.describe { p = first.corrected_p, z = first.z, at_floor = first.at_floor })
  report.pictures = page.pictures(tests:plot(), "The most unusual samples, in standard deviations of the null.")
  for _, picture in ipairs(first.test and page.pictures(first.test:plot { regions = {} }) or {}) do
    picture.caption = ("The test of %s."):format(first.name)
    table.insert(report.pictures, picture)
  end
  report.tables = page.summary_tables(tests)
end

return tellers
