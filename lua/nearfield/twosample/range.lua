--- The recipe that each job of a split test runs.
local counting = require "nearfield.twosample.counting"
local disk = require "nearfield.io.disk"
local json = require "nearfield.io.json"
local nf = require "nearfield"
local split = require "nearfield.twosample.split"
local statistics = require "nearfield.twosample.statistics"

local WHO = "nf.twosample"

local p = nf.parameters {
  "Counts one range of a two-sample test's permutations.",
  samples = { type = "string", required = true, help = "the folder of the scaled samples and job.json" },
  first = { type = "integer", required = true },
  last = { type = "integer", required = true },
}

local job = json.decode(disk.read(p.samples .. "/job.json", WHO))
job.statistic, job.permutations = split.unpacked(job.statistic), p.last - p.first + 1
local measurement <close> = statistics.prepare(WHO, nf.read(p.samples .. "/benchmark.npy"),
  nf.read(p.samples .. "/trial.npy"), job, { period = job.periods and nf.array(job.periods) })
-- Every job counts against the driver's value, whose last digits may differ on another processor.
measurement.ts, measurement.tolerance = job.ts, job.tolerance

local path = split.null_path(p.samples, p)
if path then
  nf.write(path, measurement:null(p.first, p.last))
  return { kept = job.permutations }
end

local counter, counts = counting.new(measurement, 0, job.changes and nf.array(job.changes)), {}
counter:run(p.first, p.last)
for i, each in ipairs(counter.tallies) do counts["above_" .. i], counts["below_" .. i] = each.above, each.below end
return counts
