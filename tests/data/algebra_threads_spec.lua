local nf = require "nearfield"
local support = require "support"

describe("linear algebra", function()
  it("gives the same bits on any number of threads", function()
    local a = nf.random(1):normal(200, 90)
    local function run()
      local product = a:transpose():dot(a)
      return nf.stack { product, select(2, a:covariance():eigen()), a:solve(a:sin()) }
    end
    assert.is_true(support.with_threads(1, run):equals(support.with_threads(3, run)))
  end)
end)
