local nf = require "nearfield"
local support = require "support"

local NAN = 0 / 0

local function random_records(count)
  local records = {}
  for i = 1, count do
    records[i] = { id = i, class = ({ "g", "h", "" })[math.random(3)], r = math.random(4) / 2,
      big = (1 << 60) + math.random(2), value = math.random() }
  end
  return records
end

describe("frames", function()
  local runs = nf.frame({ r = { 2, 1, 2, 1 }, status = { "ok", "failed", "ok", "ok" }, value = { 1.5, NAN, 2.5, 4 } })

  it("are made from columns, records, rows and matrices", function()
    local expected = { { a = 1, b = "x" }, { a = 2, b = "y" } }
    assert.same(expected, nf.frame { a = nf.array { 1, 2 }, b = { "x", "y" } }:totable())
    assert.same(expected, nf.frame(expected):totable())
    assert.same(expected, nf.frame({ { 1, "x" }, { 2, "y" } }, { "a", "b" }):totable())
    assert.same({ "x1", "x2" }, nf.frame(nf.zeros(3, 2)):names())
    assert.same({ "b", "a" }, nf.frame(expected, { names = { "b" } }):names())
    assert.same({ 0, 2 }, { nf.frame({}, { "a", "b" }):shape() })
  end)

  it("give each column a type, and fill gaps", function()
    local frame = nf.frame { { n = 1, x = 1, ok = true }, { n = 2, x = 2.5, ok = false, t = "a", y = 3 } }
    for name, kind in pairs { n = "integer", x = "number", ok = "boolean", t = "text", y = "number" } do
      assert.equal(kind, frame:type(name))
    end
    support.close({ t = "", y = NAN }, frame:row(1))
  end)

  it("refuse columns that do not fit", function()
    support.fails(function() nf.frame { a = { 1, "x" } } end, 'column "a" mixes 1 (row 1) and "x" (row 2)')
    support.fails(function() nf.frame { { a = print } } end, 'row 1 of column "a" is a function')
    support.fails(function() nf.frame { a = { 1 }, b = { 1, 2 } } end, 'column "b" has 2 rows')
    support.fails(function() nf.frame { { 1, 2 }, { 3 } } end, "row 2")
    support.fails(function() nf.frame { a = { b = 1 } } end, "must be a list")
    support.fails(function() runs:column "valeu" end, 'did you mean "value"')
    support.fails(function() runs:take { 5 } end, "no row 5")
    support.fails(function() runs:where { r = "1" } end, "never equal")
  end)

  it("choose and change columns", function()
    assert.same({ "value", "r" }, runs:select { "VALUE", 1 }:names())
    assert.same({ { 2 }, { 1 }, { 2 }, { 1 } }, runs:drop { "status", "value" }:matrix():totable())
    local wider = runs:rename { r = "radius" }:with { one = 1, twice = function(row) return 2 * row.radius end }
    assert.same({ radius = 2, status = "ok", value = 1.5, one = 1, twice = 4 }, wider[1])
    assert.same({ "r", "status", "value" }, runs:names())
  end)

  it("choose rows", function()
    local function values(frame) return frame:column("value"):totable() end
    assert.same({ 4 }, values(runs:where { status = "ok", r = { 1, 3 } }))
    assert.same({ 2.5, 4 }, values(runs:where(runs:column("value"):gt(2))))
    assert.same({ 4 }, values(runs:where(function(row) return row.value > 3 end)))
    assert.same({}, values(runs:where { status = "none" }:where { status = "ok" }:sort "status"))
    assert.same({ 1.5, 2.5 }, values(runs:slice(1, -1, 2)))
    assert.same({ 1.5, 2.5, 4 }, values(runs:complete()))
    support.close({ 4, 2.5, 1.5, NAN }, values(runs:sort("value", { descending = true })))
    assert.same({ 4, 1.5 }, values(runs:take { 4 } .. runs:select { 3, 2, 1 }:take { 1 }))
  end)

  it("sort as table.sort does", function()
    support.property(10, function()
      local records = random_records(60)
      local sorted = nf.frame(records):sort({ "class", "big", "r" }, { descending = { true, false, true } })
      table.sort(records, function(a, b)
        if a.class ~= b.class then return a.class > b.class end
        if a.big ~= b.big then return a.big < b.big end
        return a.r > b.r or a.r == b.r and a.id < b.id
      end)
      assert.same(records, sorted:totable())
    end)
  end)

  it("group as a loop does", function()
    support.property(10, function()
      local records = random_records(80)
      local groups = nf.frame(records):group { "class", "big", "r" }
      local found, group, total = groups:summarize { value = { "mean", "max" } }, 0, 0
      for key, rows in groups:each() do
        local count, sum, most = 0, 0, 0
        for _, record in ipairs(records) do
          if record.class == key.class and record.big == key.big and record.r == key.r then
            count, sum, most = count + 1, sum + record.value, math.max(most, record.value)
          end
        end
        group, total = group + 1, total + count
        support.close({ count = #rows, value_mean = sum / count, value_max = most }, found[group])
      end
      assert.equal(80, total)
      assert.same(groups.keys:sort():totable(), groups.keys:totable())
    end)
  end)

  it("skip missing values in a group, and say so", function()
    local means = runs:group("r"):mean()
    assert.same({ { r = 1, value = 4 }, { r = 2, value = 2 } }, means:totable())
    support.contains(means.notes[1], "skipped 1 missing value")
    support.close({ NAN, 8 }, runs:group("status"):sum("value"):column "value")
    assert.same({ r = 1, count = 2, value_min = 4, value_max = 4, value_median = 4 },
      runs:group("r"):summarize { value = { "min", "max", "median" } }[1])
    assert.equal(0, #runs:slice(1, 0):group("r"):mean())
  end)

  it("join as two loops do", function()
    support.property(30, function(seed)
      local left, right = random_records(12), random_records(seed % 10 + 1)
      local keeps, expected = seed % 3 > 0, {}
      for _, a in ipairs(left) do
        local before = #expected
        for _, b in ipairs(right) do
          expected[#expected + 1] = a.class == b.class and a.r == b.r and { id = a.id, id_2 = b.id } or nil
        end
        if keeps and #expected == before then expected[before + 1] = { id = a.id, id_2 = NAN } end
      end
      support.close(expected, nf.frame(left):join(nf.frame(right),
        { on = { "class", "r" }, unmatched = keeps and "keep" or "drop" }))
    end)
    local joined = runs:join(nf.frame { r = { 1 }, label = { "near" } })
    assert.same({ "", "near", "", "near" }, joined:column "label")
    support.contains(joined.notes[1], "kept 2 rows without a match")
    assert.equal(4, #runs:join(runs:slice(1, 0), "r"))
    assert.equal(0, #runs:slice(1, 0):join(runs, "r"))
  end)

  it("pivot into a matrix of means", function()
    local means, down, across = runs:pivot("r", "status", "value")
    support.close({ { { NAN, 4 }, { NAN, 2 } }, { 1, 2 }, { "failed", "ok" } }, { means, down, across })
  end)

  it("print both ends", function()
    local text = tostring(nf.frame { n = nf.sequence(100) })
    for _, part in ipairs { "frame of 100 rows and 1 column", "…", "96" } do support.contains(text, part) end
    support.contains(runs:group "r", "2 groups by r")
  end)
end)
