local nf = require "nearfield"
local support = require "support"

describe("an array", function()
  it("keeps the values and shape of a list", function()
    local a = nf.array { { 0, 1 }, { 2, 3 }, nf.array { 4, 0.1 } }
    assert.same({ 3, 2 }, { a:shape() })
    assert.same({ { 0, 1 }, { 2, 3 }, { 4, 0.1 } }, a:totable())
    assert.equal(2, a:get(2, 1))
    assert.equal(3, a[2][2])
    assert.is_nil(a[4])
    assert.equal("boolean", nf.array { true, false }:type())
    assert.equal(0, #nf.array {})
  end)

  it("keeps every digit of a huge integer", function()
    assert.same({ 1, (1 << 62) + 1 }, nf.array { 1, (1 << 62) + 1 }:totable())
    assert.equal("number", nf.array { 0.5, 1 << 62 }:type())
  end)

  it("names the row of a bad list, at the caller's line", function()
    support.fails(function() nf.array { { 1, 2 }, { 3 } } end, "array_spec.lua:", "nf.array: row 2 has 1 values")
    support.fails(function() nf.array { { 1, 2 }, { 3, "x" } } end, "row 2, column 2 must be a number")
    support.fails(function() nf.array { x = 1 } end, "named keys")
    support.fails(function() nf.array("text") end, "nf.array")
    support.fails(function() nf.zeros(1 << 40, 1 << 40) end, "limit")
  end)

  it("never loses a write in silence", function()
    local a = nf.zeros(2, 2)
    support.fails(function() a[1][1] = 5 end, "read-only")
    support.fails(function() nf.sequence(3)[1] = 0.5 end, "cannot hold 0.5")
    support.fails(function() nf.zeros(3)[4] = 1 end, "from 1 to 3, not 4")
    a:set(1, 2, 7)
    a[2] = { 8, 9 }
    assert.same({ { 0, 7 }, { 8, 9 } }, a:totable())
  end)

  it("builds sequences, grids and joins", function()
    assert.same({ 5, 3, 1 }, nf.sequence(5, 0, -2):totable())
    assert.same({ -1, -0.9, -0.8 }, nf.linspace(-1, 1, 21):slice(1, 3):totable())
    assert.same({ { 1, 7 }, { 2, 7 }, { 1, 8 }, { 2, 8 } }, nf.grid { { 1, 2 }, { 7, 8 } }:totable())
    assert.same({ { 1, 2, 3 }, { 1, 2, 4 } }, nf.grid { { 1 }, { 2 }, { 3, 4 } }:totable())
    assert.same({ 1, 2, 0.5 }, nf.stack { nf.sequence(2), {}, { 0.5 } }:totable())
    assert.same({ { 1, 3, 4 }, { 2, 5, 6 } }, nf.beside { { 1, 2 }, { { 3, 4 }, { 5, 6 } } }:totable())
  end)

  it("prints both ends", function()
    assert.equal("vector of 100 integers { 1, 2, 3, 4, 5, …, 96, 97, 98, 99, 100 }", tostring(nf.sequence(100)))
    assert.equal("1×2 matrix of numbers\n  0.5  2", tostring(nf.array { { 0.5, 2 } }))
  end)
end)

describe("arithmetic", function()
  local OPERATORS = {
    function(a, b) return a + b end, function(a, b) return a - b end, function(a, b) return a * b end,
    function(a, b) return a / b end, function(a, b) return a % b end, function(a, b) return a // b end,
    function(a, b) return (a * a) ^ b end,
  }

  it("equals Lua's, for every broadcast, type and vector level", function()
    support.each_level(function()
      support.property(12, function(seed)
        local random = nf.random(seed)
        local rows, columns = math.random(2, 40), ({ 2, 3, 7, 600 })[seed % 4 + 1]
        rows = columns > 100 and 2 or rows * 8
        local function draw(...)
          return math.random(2) == 1 and random:normal(...) or random:integers(-3, 3, ...) * 2 + 1
        end
        local a = draw(rows, columns)
        for _, b in ipairs { draw(rows, columns), draw(columns), draw(rows, 1), draw(1) } do
          local operator = OPERATORS[math.random(#OPERATORS)]
          local expected, height, width = {}, b:shape()
          for i = 1, rows do
            expected[i] = {}
            for j = 1, columns do
              local other = b:is_matrix() and b:get(i, math.min(j, width)) or b[math.min(j, height)]
              expected[i][j] = operator(a:get(i, j), other)
            end
          end
          support.close(expected, operator(a, b), { relative = 1e-15 })
        end
      end)
    end)
  end)

  it("spreads a row over chunks that start inside a row", function()
    local spread = nf.zeros(30000, 3) + { 1, 2, 3 }
    assert.same({ 1, 2, 3 }, spread:min("columns"):totable())
    assert.same({ 1, 2, 3 }, spread:max("columns"):totable())
  end)

  it("has the functions of the math library", function()
    support.each_level(function()
      local x = nf.random(1):uniform(37)
      for _, name in ipairs { "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "floor", "ceil" } do
        local expected = {}
        for i, value in ipairs(x) do expected[i] = math[name](value) end
        support.close(expected, x[name](x), { relative = 5e-16 })
      end
      support.close(x:exp(), x:sinh() + x:cosh(), 1e-15)
      support.close(x:log() / math.log(10), x:log10(), 1e-15)
    end)
  end)

  it("turns to numbers where integers would overflow", function()
    assert.equal(2 ^ 80, (nf.sequence(1) * (1 << 40) * (1 << 40))[1])
    assert.equal(math.huge, (nf.sequence(1) // 0)[1])
    assert.equal("integer", (nf.sequence(3) * 2):type())
  end)

  it("combines masks", function()
    local v = nf.array { 1, 5, 0 / 0, 3 }
    assert.same({ false, false, false, true }, (v:gt(1) & ~v:ge(5)):totable())
    assert.same({ 1, 5, -1, 3 }, v:isnan():choose(-1, v):totable())
    assert.same({ 3 }, v:clamp(2, 4):isnan():find():totable())
    support.fails(function() return v < 2 end, "a:lt(b)")
    support.fails(function() return v & v end, "needs a mask")
    support.fails(function() return nf.zeros(4, 2) * v end, "a 4×2 matrix does not fit a vector of 4", "as_column")
  end)
end)

describe("selection", function()
  local a = nf.array { { 1, 2 }, { 3, 4 }, { 5, 6 } }

  it("takes rows and columns", function()
    assert.same({ { 5, 6 }, { 1, 2 } }, a[{ 3, 1 }]:totable())
    assert.same({ { 3, 4 } }, a[a:column(1):eq(3)]:totable())
    assert.same({ { 3, 4 }, { 5, 6 } }, a:slice(-2):totable())
    assert.same({ { 2, 1 }, { 6, 5 } }, a:columns { 2, 1 }:slice(1, -1, 2):totable())
    assert.same({ { 1, 3, 5 }, { 2, 4, 6 } }, a:transpose():totable())
    assert.same({ { 20, 10 } }, nf.array { 10, 20 }[{ { 2, 1 } }]:totable())
    support.fails(function() return a[{ 4 }] end, "from 1 to 3, not 4")
    support.fails(function() return a[{ true }] end, "mask must be a vector of 3")
  end)

  it("puts rows, even through itself", function()
    local b = a:copy()
    b[b:column(1):gt(1)] = 0
    assert.same({ { 1, 2 }, { 0, 0 }, { 0, 0 } }, b:totable())
    local v = nf.sequence(3)
    v[v] = { 900, 800, 700 }
    assert.same({ 900, 800, 700 }, v:totable())
  end)

  it("sorts as table.sort does, stably", function()
    support.property(12, function(seed)
      local random, count = nf.random(seed), seed == 1 and 40000 or math.random(0, 2000)
      local v = (random:normal(count) * 10 ^ math.random(0, 4)):round() * 2 ^ math.random(-900, 900)
      local list, expected = v:totable(), nf.sequence(count):totable()
      table.sort(expected, function(i, j) return list[i] < list[j] or list[i] == list[j] and i < j end)
      assert.is_true(nf.array(expected):equals(v:order()))
    end)
    assert.same({ 3, 1, 2 }, nf.array { 1, 0 / 0, 2 }:order { descending = true }:totable())
    assert.same({ 3, 2, 1 }, nf.array { { 2, 0 }, { 1, 5 }, { 1, -5 } }:order():totable())
  end)

  it("groups equal rows", function()
    support.property(10, function(seed)
      local rows = nf.random(seed):integers(-4, 4, 500, seed % 3 + 1) / 2
      local seen, count, expected = {}, 0, {}
      for i, row in ipairs(rows:totable()) do
        local key = table.concat(row, " ")
        if not seen[key] then count, seen[key] = count + 1, count + 1 end
        expected[i] = seen[key]
      end
      local labels, firsts = rows:groups()
      assert.same(expected, labels:totable())
      assert.is_true(labels[firsts]:equals(nf.sequence(count)))
    end)
    assert.same({ 1, 1, 2, 2 }, nf.array { 0.0, -0.0, 0 / 0, 0 / 0 }:groups():totable())
  end)
end)
