-- Each row of docs/limits.md, with inputs that are cheap to make.
local nf = require "nearfield"
local support = require "support"

local function uniform(rows, columns) return nf.random():uniform(rows, columns) end
local function zero() return 0 end

local function axes(count, values)
  local over = {}
  for i = 1, count do over["x" .. i] = values end
  return over
end

describe("a size past its limit is refused:", function()
  local few = uniform(8, 2)
  for name, case in pairs {
    ["an array"] = { "2^36", nf.zeros, 1 << 20, 1 << 20 },
    ["an array larger than the memory"] = { "GB are free", nf.zeros, 1 << 36 },
    ["columns of an index"] = { "100000", nf.index, uniform(2, 100001) },
    ["permutations"] = { "at most", nf.twosample, few, few + 1, { permutations = 1 << 41 } },
    ["permutations of a function"] = { "at most", nf.permute, few, few, zero, { permutations = 1 << 27 } },
    ["all pairs"] = { "30,000", nf.aggregate, uniform(30001, 2), zero },
    ["simplices"] = { "20 million", nf.aggregate, uniform(2000, 8), nf.near.delaunay() },
    ["exact kriging"] = { "20,000", nf.krige, uniform(20001, 2), uniform(20001), { method = "exact" } },
    ["a covariance"] = { "20,000", function() nf.krige(few, few:column(1)):covariance(uniform(20001, 2)) end },
    ["a classifier"] = { "10,000", nf.gpclassify, uniform(10001, 2), uniform(10001):gt(0.5) },
    ["a sweep"] = { "2,000,000", nf.sweep, { over = axes(21, { 0, 1 }), run = zero } },
    ["a Sobol design"] = { "at most 100", nf.sobol, 2, 101 },
    ["axes to sample"] = { "100", nf.sampler, { over = axes(101, nf.range(0, 1)) } },
    ["a budget"] = { "5000", nf.sample, { over = axes(1, nf.range(0, 1)), run = zero, budget = 5001 } },
    ["texts"] = { "10000", nf.plot.text, uniform(10001, 2), uniform(10001) },
  } do
    it(name, function()
      local message = support.fails(function() case[2](table.unpack(case, 3)) end)
      support.contains(message:gsub(",", ""), (case[1]:gsub(",", "")))
    end)
  end
end)
