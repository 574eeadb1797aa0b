-- Where does a two-antenna link keep its bit error rate below a limit? The study follows Ramakrishnan and
-- Bailey-Kellogg (IJCAI 2003), with a Monte Carlo simulator in C standing in for one that takes hours.
local nf = require "nearfield"
local link = dofile((arg[0]:match("^.*/") or "") .. "wireless/link.lua")

local p = nf.parameters {
  "Certifies the signal-to-noise ratios at which a link is acceptable, and the imbalance that it tolerates.",
  budget = { default = 40, min = 10, help = "runs of the simulator" },
  rate = { default = 1e-3, above = 0, below = 0.5, help = "the acceptable bit error rate" },
  slurm = { default = false, help = "send the runs to Slurm" },
  jobs = 1,
  seed = 1,
  study = "wireless.study",
  quick = false,
  plot = "wireless.png",
}

local found = nf.sample {
  over = { snr1 = nf.range(0, 40), snr2 = nf.range(0, 40) },
  symmetry = { "snr1", "snr2" },
  run = link.command(p.quick and 50000 or 1000000),
  output = link.log_rate,
  goal = nf.goal.level(math.log(p.rate, 10), { confidence = 0.99 }),
  budget = p.quick and 16 or p.budget,
  executor = p.slurm and nf.slurm { time = 10 } or nil,
  jobs = p.jobs, seed = p.seed, study = p.study,
}
print(found)

-- The certified points become one object, a region with an area and an outline.
local lines = p.quick and 40 or 200
local certified = found.region:points(lines)
local region = nf.redescribe(nf.classify(nf.aggregate(certified, nf.near.grid())), nf.shape.region)
local anywhere = 40 * nf.sobol(65536, 2)
print(("%d region of %.0f dB², of the true %.0f; its worst error rate is %.3g"):format(#region,
  region.features.area:sum(), 1600 * link.exact(anywhere):le(p.rate):mean(), link.exact(certified):max()))

-- Its width: along a line of equal total power, the largest imbalance up to which every point is inside.
local imbalances = nf.linspace(0, 40, 4001)
local function width(total, contains)
  local weaker = total - 10 * (1 + 10 ^ (imbalances / 10)):log10()
  local outside = (~contains(nf.beside { weaker + imbalances, weaker })):find()
  return outside[1] > 1 and imbalances[outside[1] - 1] or 0
end

local widths = {}
for total = 14.5, 20, 0.5 do
  widths[#widths + 1] = { total = total,
    certified = width(total, function(points) return found.region:contains(points) end),
    exact = width(total, function(points) return link.exact(points):le(p.rate) end) }
end
widths = nf.frame(widths):select { "total", "certified", "exact" }
print("The imbalance that is tolerated at each total power, in dB:")
print(widths)

nf.plot.panels {
  found:plot().figures[1]:set { colorlabel = "log10 of the error rate", xlabel = "SNR 1 (dB)", ylabel = "SNR 2 (dB)" },
  nf.plot.figure { nf.plot.lines(widths:select { "total", "exact" }, { label = "closed form", color = "black" }),
    nf.plot.points(widths:select { "total", "certified" }, { label = "certified", color = "red" }),
    xlabel = "total power (dB)", ylabel = "tolerated imbalance (dB)" },
}:save(p.plot)
