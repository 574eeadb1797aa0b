local nf = require "nearfield"
local support = require "support"

local functions = nf.functions

local function variants()
  local all = { functions.hartmann:with { dimension = 3 }, functions.pocket:with { dimension = 4 } }
  for _, f in pairs(functions) do all[#all + 1] = f end
  for seed = 2, 6 do
    all[#all + 1] = functions.wells:with { seed = seed, dimension = seed - 1 }
    all[#all + 1] = functions.gkls:with { seed = seed, dimension = seed }
  end
  return all
end

describe("nf.functions", function()
  it("has the published least values", function()
    for name, value in pairs { himmelblau = 0, camel = -1.0316285, branin = 0.3978874, hartmann = -3.3223680,
      ackley = 0, rosenbrock = 0, borehole = 7.8196763, ishigami = -10.7409091, friedman = 0, gkls = -1 } do
      assert.near(value, functions[name].minima[1].value, 1e-6, name)
    end
    assert.near(-3.86278, functions.hartmann:with { dimension = 3 }.minima[1].value, 1e-5)
  end)

  it("gives the pocket function its four depths", function()
    local expected = { 0, math.cos(4) - 1, math.cos(8) - 1, math.cos(12) - 1 }
    local values = functions.pocket { { -0.5, -0.5 }, { 0.5, -0.5 }, { -0.5, 0.5 }, { 0.5, 0.5 } }
    assert.is_true((values - expected):abs():max() < 1e-15)
    assert.equal(32, #functions.pocket:with { dimension = 5 }.minima)
  end)

  it("fails the four-branch problem as often as it should", function()
    local share = functions.four_branch(nf.random(1):normal(400000, 2)):le(0):mean()
    assert.near(4.46e-3, share, 4e-4)
  end)

  it("agrees on one point and on many, and never goes below its deepest minimum", function()
    for _, f in ipairs(variants()) do
      local x = f:scale(nf.random(1):uniform(2000, f.dimension))
      local values = f(x)
      assert.is_true(values:min() >= f.minima[1].value, f.name)
      for i = 1, 20 do assert.near(values[i], f(x:row(i):totable()), 1e-10, f.name) end
    end
  end)

  it("lists true local minima", function()
    for _, f in ipairs(variants()) do
      local steps = (nf.random(2):uniform(200, f.dimension) - 0.5) * (nf.array(f.high) - f.low) * 1e-4
      for _, minimum in ipairs(f.minima) do
        local around = (steps + minimum.at):maximum(f.low):minimum(f.high)
        assert.is_true(f(around):min() >= minimum.value - 1e-10, f.name)
      end
    end
  end)

  it("joins the dents of a GKLS function smoothly", function()
    local x = nf.linspace(-1, 1, 20001)
    local values = functions.gkls(nf.beside { x, x * 0.7 })
    local bends = values:slice(3, -1) - 2 * values:slice(2, -2) + values:slice(1, -3)
    assert.is_true(bends:abs():max() < 1e-5)
  end)

  it("takes one point in any form", function()
    local f = functions.branin
    for _, value in ipairs { f { 1, 2 }, f { x = 1, y = 2 }, f(nf.array { 1, 2 }), f { { 1, 2 } }[1] } do
      assert.near(f(1, 2), value, 1e-13)
    end
    local named = {}
    for i, name in ipairs(functions.borehole.names) do named[name] = functions.borehole.low[i] end
    assert.equal(functions.borehole(functions.borehole.low), functions.borehole(named))
    assert.near(0, functions.pocket(-0.5, -0.5, -0.5), 1e-15)
  end)

  it("names what is wrong", function()
    support.fails(function() functions.branin(1, 2, 3) end, "takes 2 coordinates, not 3")
    support.fails(function() functions.branin(1, 0 / 0) end, "coordinate 2 must be a finite number")
    support.fails(function() functions.hartmann(1, 2) end, "3 or 6 dimensions")
    support.fails(function() functions.wells:with { sead = 1 } end, 'did you mean "seed"')
  end)
end)
