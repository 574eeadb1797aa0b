-- Do two samples differ, and where? For the options: nearfield help twosample
local nf = require "nearfield"

local p = nf.parameters {
  "Compares two files, or two made-up samples.",
  benchmark = { type = "file", position = 1, help = "the reference sample" },
  trial = { type = "file", position = 2, help = "the sample to test against it" },
  columns = { type = "list", help = "the columns to compare (default: all)" },
}

local benchmark, trial
if p.benchmark then
  benchmark, trial = nf.read(p.benchmark), nf.read(assert(p.trial, "give two files, or none"))
else
  local random = nf.random(1)
  benchmark = random:normal(2000, 2)
  trial = nf.stack { random:normal(1850, 2), random:normal(150, 2) * 0.2 + 1.5 }
end

local test = nf.twosample(benchmark, trial, { columns = p.columns, k = 5, permutations = 1000 })
print(test)
print(test:regions())
test:plot():save("compare.png")
