local nf = require "nearfield"
local support = require "support"

local function by_hand(list)
  local sorted, sum, squares = table.move(list, 1, #list, 1, {}), 0, 0
  table.sort(sorted)
  for _, x in ipairs(list) do sum = sum + x end
  for _, x in ipairs(list) do squares = squares + (x - sum / #list) ^ 2 end
  return {
    sum = sum, mean = sum / #list, min = sorted[1], max = sorted[#list], std = math.sqrt(squares / (#list - 1)),
    median = (sorted[(#list + 1) // 2] + sorted[#list // 2 + 1]) / 2,
  }
end

describe("statistics", function()
  it("equal a plain loop's, whole and along each axis", function()
    support.each_level(function()
      for seed, shape in ipairs { { 2, 2 }, { 77, 3 }, { 9, 70 }, { 70, 530 }, { 12000, 3 } } do
        local a = seed % 2 == 0 and nf.random(seed):integers(-9, 9, shape[1], shape[2])
          or nf.random(seed):normal(shape[1], shape[2])
        local column, row = by_hand(a:column(shape[2]):totable()), by_hand(a:row(shape[1]):totable())
        for name, whole in pairs(by_hand(a:reshape():totable())) do
          support.close(whole, a[name](a), 1e-10)
          support.close(column[name], a[name](a, "columns")[shape[2]], 1e-10)
          support.close(row[name], a[name](a, "rows")[shape[1]], 1e-10)
        end
      end
    end)
  end)

  it("do not depend on the thread count, or lose a spread under an offset", function()
    local v = nf.random(1):normal(300000) + 1e9
    assert.equal(support.with_threads(1, function() return v:std() end),
      support.with_threads(3, function() return v:std() end))
    support.close((v - 1e9):std(), v:std(), 1e-9)
  end)

  it("pass NaN on, and refuse an empty array where there is no answer", function()
    local v = nf.array { 1, 0 / 0, 3 }
    for _, name in ipairs { "sum", "min", "max", "median" } do assert.are_not.equal(v[name](v), v[name](v)) end
    assert.equal(0, nf.zeros(0):sum())
    assert.is_true(nf.zeros(0):all())
    support.fails(function() nf.zeros(0):mean() end, "array:mean", "empty")
  end)

  it("count masks and find extremes", function()
    local a = nf.array { { 1, 9, 9 }, { 4, 0, 2 } }
    assert.equal("integer", math.type(a:gt(1):sum()))
    assert.same({ 2, 1 }, a:argmax("rows"):totable())
    assert.same({ 1, 2, 2 }, a:argmin("columns"):totable())
    assert.same({ true, false }, a:all("rows"):totable())
    assert.same({ { 1, 9, 9 }, { 5, 9, 11 } }, a:cumsum():totable())
    assert.equal(1.25, a:quantile(0.25))
  end)

  it("reduce labelled groups", function()
    local v, labels = nf.random(1):normal(200), nf.random(2):integers(0, 3, 200)
    for name, expected in pairs(by_hand(v[labels:eq(2)]:totable())) do
      local results = nf.beside { v * 0, v }:reduce(labels, name, 4)
      support.close(expected, results:get(2, 2), 1e-12)
      assert.equal(name ~= "sum", results:isnan():get(4, 2))
    end
    support.fails(function() v:reduce(labels - 1, "sum") end, "labels must be from 0")
  end)

  it("bin values, with the last edge included", function()
    local v = nf.array { 0, 1, 1.5, 2, 3, -1, 0 / 0 }
    assert.same({ 1, 3 }, v:histogram { bins = { 0, 1, 2 } }:totable())
    assert.same({ 2, 4 }, v:histogram { bins = 2 }:totable())
    assert.same({ 0, 4.5 }, v:histogram { bins = { 0, 1, 2 }, weights = v }:totable())
  end)
end)

describe("linear algebra", function()
  it("multiplies, solves and diagonalises", function()
    local a = nf.array { { 2, 1 }, { 1, 2 } }
    assert.same({ 4, 5 }, a:dot { 1, 2 }:totable())
    assert.equal(11, nf.array { 1, 2 }:dot { 3, 4 })
    support.close({ 1, 2 }, a:solve { 4, 5 }, 1e-14)
    support.close({ 1, 1 }, nf.array { { 1, 1 } }:solve { 2 }, 1e-14)
    support.close({ 2 }, nf.array { 1, 1, 1 }:solve { 1, 2, 3 }, 1e-14)
    support.close({ 1, 1 }, nf.array { { 1, 1 }, { 2, 2 } }:solve { 2, 4 }, 1e-14)
    support.close({ 1, 1 }, nf.array { { 1, 1 }, { 1, 1 + 2 ^ -52 } }:solve { 2, 2 }, 1e-14)
    local square, wide = nf.random(1):normal(300, 300), nf.random(2):normal(300, 700)
    local product = square:dot(wide)
    support.close((square:row(290) * wide:column(600)):sum(), product:get(290, 600), 1e-12)
    assert.is_true((square:solve(product) - wide):abs():max() < 1e-9)
    local values, vectors = a:eigen()
    support.close({ 1, 3 }, values, 1e-14)
    support.close(vectors:row(2) * 3, a:dot(vectors:row(2)), 1e-14)
    support.fails(function() a:dot { 1, 2, 3 } end, "array:dot")
  end)
end)

describe("the position of an extreme in a long array", function()
  it("is that of the first such value, or of the first NaN", function()
    support.each_level(function()
      for _, at in ipairs { 1, 64, 65, 32768, 32769, 99990 } do
        local values = nf.random(at):uniform(100000)
        values[at], values[100000] = -1, -1
        assert.same({ at, at }, { values:argmin(), (-values):argmax() })
        values[at + 3] = 0 / 0
        assert.same({ at + 3, at + 3 }, { values:argmin(), values:argmax() })
      end
    end)
  end)
end)
