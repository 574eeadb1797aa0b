local native = require "nearfield.native.run"
local nf = require "nearfield"
local support = require "support"

local MARKUP = [[<script>alert("x")</script>&amp;]]
local ESCAPED = "&lt;script&gt;alert(&quot;x&quot;)&lt;/script&gt;&amp;amp;"

--- Checks what holds of every page, and returns its finding and its number of pictures.
local function check(html)
  assert.is_truthy(utf8.len(html))
  assert.is_nil(html:find("<script"))
  local ids, open = {}, {}
  for closing, name, rest in html:gmatch("<(/?)(%a%w*)([^>]*)>") do
    for id in rest:gmatch(" id=['\"](.-)['\"]") do
      assert(not ids[id], id)
      ids[id] = true
    end
    local target = rest:match("href=['\"](.-)['\"]") or rest:match("src=")
    assert(not target or target:find("^data:") or ids[target:sub(2)], target)
    if closing == "/" then
      assert(name == table.remove(open), name)
    elseif name ~= "meta" and rest:sub(-1) ~= "/" then
      open[#open + 1] = name
    end
  end
  assert.same({}, open)
  support.contains(html, "<td>" .. nf.version .. "</td>")
  return html:match('class="finding">(.-)</p>'), select(2, html:gsub("<svg", ""))
end

local function report(result, given)
  local folder <close> = support.folder()
  local html = support.read(nf.report(result, folder:file("page.html"), given))
  return html, check(html)
end

local function command(folder, words)
  local ended = support.run(words, { folder = folder })
  assert(ended.status == 0, ended.stderr)
  return ended.stdout
end

describe("nearfield compare --report", function()
  local function new_folder()
    local folder = support.folder()
    for name, shift in pairs { ["b.csv"] = 0, ["it's.csv"] = 2, ["alike.csv"] = 0 } do
      nf.write(folder:file(name), nf.frame(nf.random(#name):normal(80, 2) + shift, { "pt", MARKUP }))
    end
    return folder
  end

  it("gives the finding, the pictures, the notes and what reproduces them", function()
    local folder <close> = new_folder()
    local printed = command(folder, { "compare", "b.csv", "it's.csv", "--seed", "7", "--report", "r.html" })
    local html = folder:read("r.html")
    local finding, pictures = check(html)
    support.contains(finding, "The samples differ at the 5% level (p ≤ 0.002")
    assert.equal(2, pictures)
    for _, text in ipairs {
      ESCAPED, "<td>" .. printed:match("TS +(%S+)") .. "</td>", "<li>p is at its floor", "<th>seed</th><td>7</td>",
      [[nearfield compare b.csv &#39;it&#39;\&#39;&#39;s.csv&#39; --seed 7]], native.digest(folder:read("b.csv")),
    } do
      support.contains(html, text)
    end
  end)

  it("counts the trial samples that differ", function()
    local folder <close> = new_folder()
    command(folder, { "compare", "b.csv", "alike.csv", "it's.csv", "--report", "r.html" })
    assert.matches("^1 of 2 trial samples differs.*most unusual is it&#39;s.csv", (check(folder:read("r.html"))))
  end)

  it("is still of use without gnuplot", function()
    local folder <close> = new_folder()
    support.execute({ "PATH=/nonexistent", support.program, "compare", "b.csv", "alike.csv", "--report", "r.html" },
      { folder = folder })
    local finding, pictures = check(folder:read("r.html"))
    support.contains(finding, "finds no difference")
    assert.equal(0, pictures)
    support.contains(folder:read("r.html"), "gnuplot is not installed")
  end)

  it("refuses, before any work, a name that could be an input's", function()
    local folder <close> = new_folder()
    local ended = support.run({ "compare", "b.csv", "alike.csv", "--report", "c.csv" }, { folder = folder })
    support.contains(ended.stderr, "must end in .html")
    assert.equal("", ended.stdout)
  end)
end)

describe("a report on kriging", function()
  it("gives the error, the leading input and the predictions", function()
    local folder <close> = support.folder()
    local x = nf.sobol(20, 2)
    nf.write(folder:file("d.csv"), nf.frame { a = x:column(1), b = x:column(2), zinc = (x:column(2) * 5):sin() })
    command(folder, { "krige", "d.csv", "--y", "zinc", "--grid", "30", "--report", "r.html" })
    local html = folder:read("r.html")
    assert.matches("^From 20 rows.* of zinc.*; b is the most relevant input", (check(html)))
    support.contains(html, "Shows 500 of 900 rows")
    support.contains(html, native.digest(folder:read("d.csv")))
  end)

  it("keeps every table of the summary", function()
    local summary = require "nearfield.summary"
    local text = summary.text("Title", { { "kernel", "a b" }, { "", "more" } }, { "a note" }) .. "\n"
      .. summary.table { { "", "median", "low", "high" }, { "length x", 2, 1, 3 } }
    assert.same({
      { title = "Title", rows = { { "kernel", "a b" }, { "", "more" } } },
      { header = { "", "median", "low", "high" }, rows = { { "length x", "2", "1", "3" } } },
    }, require("nearfield.report.page").summary_tables(text))
  end)

  it("claims nothing of one row", function()
    support.contains((select(2, report(nf.krige({ 1 }, { 2 })))), "cannot learn")
  end)
end)

describe("a report on runs", function()
  it("tells of a stored sweep, as it was started", function()
    local folder <close> = support.folder()
    folder:write("sim.sh", '[ "$1" != 3 ] || { echo "$2" >&2; exit 1; }; echo $(($1 * 10))')
    folder:write("go.lua", ([[local nf = require "nearfield"
      nf.sweep { over = { x = { 1, 2, 3, 4 }, s = %q }, run = nf.command { "sh", "sim.sh", "{x}", "{s}" },
        study = "s.study", seed = 5 }]]):format(MARKUP))
    command(folder, { "go.lua" })
    local checksum = native.digest(folder:read("sim.sh"))
    folder:write("sim.sh", "edited since")
    assert.equal("s.html\n", command(folder, { "report", "s.study" }))
    local html = folder:read("s.html")
    assert.matches("^3 of 4 runs ended well, 1 failed; value ranges from 10 .*x = 1%) to 40 .*x = 4%)", (check(html)))
    for _, text in ipairs { "exit status 1: " .. ESCAPED, "nearfield go.lua", "<th>seed</th><td>5</td>", checksum } do
      support.contains(html, text)
    end
    assert.equal(html, command(folder, { "report", "s.study", "-" }))
  end)

  it("gives a sampler's answer, from the result and from its study", function()
    local folder <close> = support.folder()
    local found = nf.sample { over = { x = nf.range(-1, 1), y = nf.range(-1, 1) }, goal = nf.goal.minimum(),
      run = function(p) return p.x ^ 2 + p.y ^ 2 end, budget = 10, study = folder:file("s.study") }
    local _, finding = report(found)
    support.contains(finding, ("%.6g"):format(found.minimum.value))
    local html, stored = report(nf.study(found.study))
    assert.equal(finding, stored)
    support.contains(html, "Kriged from the runs")
  end)

  it("counts pockets in its finding, and leaves their places to the table", function()
    local html, finding = report(nf.sample { over = { x = nf.range(-2, 2) }, goal = nf.goal.pockets(), budget = 12,
      run = function(p) return (p.x ^ 2 - 1) ^ 2 end })
    support.contains(finding, "Pockets: 2. 12 of 12")
    support.contains(html, "pocket 2")
  end)

  for kind, case in pairs {
    ["one run"] = { { x = 1 }, function() return 2 end, "value is 2", 0 },
    ["only failures"] = { { x = { 1, 2 } }, function() error("\255") end, "0 of 2 runs ended well, 2 failed.", 0 },
    ["text outputs"] = { { x = { 1, 2 } }, function() return { s = "a", b = true } end, "2 of 2 runs ended well.", 0 },
    ["a grid of text and booleans"] = { { s = { "a", "b" }, on = { true, false } },
      function(p) return p.on and 1 or 0 end, "from 0 (in 2 runs) to 1", 3 },
    ["outputs that some runs lack"] = { { x = { 1, 2, 3 } },
      function(p) return { a = p.x > 1 and p.x or nil, x = 1 } end, "a ranges from 2 (at x = 2)", 2 },
  } do
    it("copes with " .. kind, function()
      local _, finding, pictures = report(nf.sweep { over = case[1], run = case[2], jobs = 1 })
      support.contains(finding, case[3])
      assert.equal(case[4], pictures)
    end)
  end

  it("takes a title, pictures and tables of the user's, and refuses what it cannot tell of", function()
    local runs = nf.sweep { over = { x = 1 }, run = function() return 1 end }
    local html, _, pictures = report(runs, { title = MARKUP, tables = { [MARKUP] = nf.frame { [MARKUP] = { MARKUP } } },
      pictures = { nf.plot.points({ 1, 2 }, { 1, 2 }, { label = MARKUP .. " id='gpPt6'" }) } })
    assert.equal(5, select(2, html:gsub(ESCAPED:gsub("%p", "%%%0"), "")))
    assert.equal(1, pictures)
    support.contains(html, " id='gpPt6'<")
    support.fails(function() report(nf.frame { x = { 1 } }) end, "nf.report", "must come from")
  end)
end)
