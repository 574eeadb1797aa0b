local nf = require "nearfield"
local native = require "nearfield.native.twosample"
local brute = require "permutations.brute"
local support = require "support"

describe("100,000 against 200 points", function()
  for _, sizes in ipairs { { 100000, 200 }, { 200, 100000 } } do
    it(("is exact, with short lists, for a benchmark of %d"):format(sizes[1]), function()
      local benchmark, trial = brute.gaussians(sizes[1], sizes[2], 3)
      local points, settings = nf.stack { benchmark, trial }, brute.settings(5)
      local pool <close> = native.pool(benchmark, trial, settings)
      assert.is_true(select(2, pool:plan()) < 15)
      assert.equal(native.statistic(benchmark, trial, settings), (pool:observed()))
      local expected = {}
      for i = 1, 2 do
        local is_trial = pool:labels(1, 511 + i)
        expected[i] = native.statistic(points[~is_trial], points[is_trial], settings)
      end
      support.each_level(function() support.close(expected, pool:null(1, 512, 513), pool:tolerance()) end)
    end)
  end
end)

describe("Ctrl-C", function()
  -- Left alone, each null would outlast the timeout.
  for name, sizes in pairs { walks = "3000, 3000", searches = "20, 10000" } do
    it("stops permutations by " .. name, function()
      local source = ([[
        local random, b, t = require("nearfield").random(1), %s
        local pool = require("nearfield.native.twosample").pool(random:normal(b, 2), random:normal(t, 2),
          { name = "nf.test", k = 5 })
        io.popen("sleep 0.1; kill -INT $PPID")
        pool:null(1, 1, 100000000)]]):format(sizes)
      assert.same({ status = 130, stdout = "", stderr = "nearfield: interrupted\n" },
        support.execute { "timeout", "-s", "KILL", "30", support.program, "-e", source })
    end)
  end
end)
