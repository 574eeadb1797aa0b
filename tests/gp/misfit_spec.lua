local nf = require "nearfield"
local reference = require "gp.reference"
local support = require "support"

local function step(x) return x:mean("rows"):gt(0.45):choose(1, 0) + 0.3 * (4 * x:column(1)):sin() end

local function grid(lines, dimension)
  local rows = {}
  for row = 0, lines ^ dimension - 1 do
    local point = {}
    for column = 1, dimension do point[column] = row // lines ^ (column - 1) % lines / (lines - 1) end
    rows[#rows + 1] = point
  end
  return nf.array(rows)
end

describe("the choice of noise", function()
  it("interpolates a jump on random sites and on a grid", function()
    for _, x in ipairs { nf.random(1):uniform(80, 2), nf.random(2):uniform(300, 2), grid(10, 2) } do
      local model = nf.krige(x, step(x))
      assert.equal(0, model.noise)
      support.close(step(x), (model:predict(x)), 1e-6)
    end
  end)

  it("interpolates a jump with a named kernel, and with local prediction", function()
    local x = nf.random(2):uniform(300, 2)
    assert.equal(0, nf.krige(x, step(x), { kernel = "exponential" }).noise)
    assert.equal(0, nf.krige(x, step(x), { method = "local" }).noise)
  end)

  it("smooths noise that is uneven, has outliers, or lies on a jump", function()
    for seed = 1, 3 do
      local random = nf.random(seed)
      local x, normal = random:uniform(100, 2), random:normal(100)
      local smooth = (5 * x:column(1)):sin() + x:column(2)
      for _, y in ipairs { smooth + 0.5 * normal * x:column(1) ^ 3, step(x) + 0.3 * normal,
        smooth + normal * random:uniform(100):lt(0.05):choose(1, 0.05) } do
        assert.is_true(nf.krige(x, y).noise > 0)
      end
    end
  end)
end)

describe("a coarse grid", function()
  it("gives a mean that stays near the data between its lines", function()
    local f = nf.functions.ishigami
    local x, q = f:scale(0.02 + 0.97 * grid(4, 3)), f:scale(nf.random(1):uniform(300, 3))
    assert.is_true(reference.rmse(nf.krige(x, f(x)):predict(q), f(q)) < 1.2 * f(q):std())
  end)
end)

describe("skewed sites", function()
  it("do not let the crowded ones choose a kernel that fails in the tail", function()
    for seed = 1, 5 do
      local x = (0.7 * nf.random(seed):normal(60)):exp()
      local q = nf.linspace(x:min(), x:max(), 200)
      assert.is_true(reference.rmse(nf.krige(x, x:log()):predict(q), q:log()) < 0.05)
    end
  end)
end)
