local nf = require "nearfield"
local points = require "nearfield.data.points"
local support = require "support"

describe("CSV", function()
  local folder
  setup(function() folder = support.folder() end)
  teardown(function() folder:remove() end)
  local function read(text, options) return nf.read(folder:write("data.csv", text), options) end
  local function round_trip(frame)
    nf.write(folder:file "out.csv", frame)
    return nf.read(folder:file "out.csv")
  end

  local NUMBERS = { { 1.5, -2, 3000 }, { 4.25, 5, 0.5 } }
  local ROWS = "1.5,-2,3e3\n4.25,5,0.5\n"
  local CLEAN = "a,b,c\n" .. ROWS
  local SAVED = {
    ["semicolons with decimal commas"] = CLEAN:gsub(",", ";"):gsub("%.", ","),
    ["tabs"] = CLEAN:gsub(",", "\t"),
    ["tabs with decimal commas"] = CLEAN:gsub(",", "\t"):gsub("%.", ","),
    ["runs of spaces"] = "  a    b  c\n 1.5  -2  3e3 \n4.25 \t 5  0.5\n",
    ["spaces with decimal commas"] = CLEAN:gsub(",", " "):gsub("%.", ","),
    ["spaces after commas"] = CLEAN:gsub(",", ", "),
    ["quoted decimal commas"] = 'a,b,c\n"1,5",-2,3000\n"4,25",5,"0,5"\n',
    ["CRLF"] = CLEAN:gsub("\n", "\r\n"),
    ["CR"] = CLEAN:gsub("\n", "\r"),
    ["a byte-order mark"] = "\u{FEFF}" .. CLEAN,
    ["UTF-16"] = "\xFF\xFE" .. CLEAN:gsub(".", "%0\0"),
    ["a title"] = "Run 7, second try\n" .. CLEAN,
    ["a title as wide as the table"] = "Run 7, second try, by night\n" .. CLEAN,
    ["a title in a spreadsheet"] = "Results,,\n,,\n" .. CLEAN,
    ["settings above the header"] = "energy,13\nfield,3.8\n" .. CLEAN,
    ["comments"] = "# made, by, hand\n#\n" .. CLEAN .. "# end\n",
    ["a header in a comment"] = "# a b c\n" .. ROWS:gsub(",", " "),
    ["units below the header"] = "a,b,c\n[m],[s],[kg]\n" .. ROWS,
    ["empty rows"] = "\n" .. CLEAN:gsub("\n", "\n\n,,\n"),
    ["no last line feed"] = CLEAN:sub(1, -2),
    ["a comma after each line"] = CLEAN:gsub("\n", ",\n"),
    ["a comma after each row"] = "a,b,c\n" .. ROWS:gsub("\n", ",\n"),
    ["quotes throughout"] = CLEAN:gsub("[^,\n]+", '"%0"'),
    ["a declared separator"] = "sep=;\n" .. CLEAN:gsub(",", ";"),
    ["a repeated header"] = "a,b,c\n1.5,-2,3e3\na,b,c\n4.25,5,0.5\n",
    ["pandas' index"] = ",a,b,c\n0,1.5,-2,3e3\n1,4.25,5,0.5\n",
    ["R's row names"] = '"a" "b" "c"\n"1" 1.5 -2 3e3\n"2" 4.25 5 0.5\n',
    ["Fortran and typographic numbers"] = 'a,b,c\n0.15D+01,\u{2212}2,"3,000.0"\n+4.25,5,.5\n',
  }
  for name, text in pairs(SAVED) do
    it("reads " .. name, function()
      local matrix, about = points.from(read(text), "test")
      assert.same(NUMBERS, matrix:totable())
      assert.same({ "a", "b", "c" }, about.names)
    end)
  end

  it("reads files without a header", function()
    for _, text in ipairs { ROWS, "Title\n" .. ROWS, "Title,,\n" .. ROWS,
      "# a remark\n" .. ROWS, (ROWS:gsub(",", " ")) } do
      assert.same(NUMBERS, read(text):matrix():totable())
      assert.is_true(read(text).unnamed)
    end
    assert.same({ x1 = 1.5, x2 = 2, x3 = "g" }, read("1.5,2,g\n3,4,h\n"):row(1))
    assert.equal(3, #read "NA,NA\n1,2\n3,4\n")
    assert.same({ "u", "v", "w" }, read(ROWS, { names = { "u", "v", "w" } }):names())
  end)

  it("matches headers in another case and order", function()
    local a, b = points.pair(read(CLEAN), read "C,A,B\n3e3,1.5,-2\n0.5,4.25,5\n", "test")
    assert.is_true(a:equals(b))
  end)

  it("names what is ambiguous, and takes an option for it", function()
    for _, case in ipairs {
      { "a;b\n1,234;2\n", "fraction or thousands", { decimal = "," }, { a = 1.234, b = 2 } },
      { "a;b\n1.5;2,5\n", "other decimal mark", { text = "b", decimal = "." }, { a = 1.5, b = "2,5" } },
      { "x\n1,5\n2,5\n", 'decimal = ","', { decimal = "," }, { x = 1.5 } },
      { "a,b\nm,s\n1,2\n", "line 1 or line 2", { skip = 2, names = { "a", "b" } }, { a = 1, b = 2 } },
      { "0,1,2\n0.5,1.5,2.5\n", "header = true", { header = true }, { ["0"] = 0.5, ["1"] = 1.5, ["2"] = 2.5 } },
      { "a,b,c\n1,2\n3,4\n", "line 1 has 3 names", { skip = 1 }, { x1 = 1, x2 = 2 } },
      { "   a  b\n0 .5 2\n1 .7 3\n", "row numbers", { skip = 1, names = { "row", "a", "b" } },
        { row = 0, a = 0.5, b = 2 } },
      { "a,b\nu,1\nv,2\nTotal,3\n", "line 4) is a total", { rows = { 1, -2 } }, { a = "u", b = 1 } },
      { "\xB5,b\n1,2\n", "not UTF-8", { encoding = "windows-1252" }, { ["µ"] = 1, b = 2 } },
    } do
      support.fails(function() read(case[1]) end, "data.csv", case[2])
      assert.same(case[4], read(case[1], case[3]):row(1))
    end
  end)

  it("names the cause and line of damage", function()
    support.fails(function() read(CLEAN .. "7,8") end, "nf.read", "data.csv", "line 4", "cut off")
    support.fails(function() read(CLEAN .. '7,8,"ni') end, "line 4", "never closed")
    support.fails(function() read(CLEAN .. "7,8,9,10\n" .. ROWS) end, "line 4 has 4 cells where 3")
    support.fails(function() read "a,b,c\n1,2\n3,4,5\n6,7,8\n" end, "line 2 has 2 cells")
    support.fails(function() read(CLEAN .. "\0\0\0") end, "zero bytes")
    support.fails(function() read "" end, "empty")
    support.fails(function() read "\x1F\x8Bxx" end, "gzip")
    support.fails(function() nf.read(folder:file "none.csv") end, "none.csv", "No such file")
    support.fails(function() nf.read(folder.path) end, "directory")
  end)

  it("gives each column the type that loses nothing", function()
    local frame = read "n,x,id,big,ok,t,t\n9007199254740993,NA,007,99999999999999999999,TRUE,a,\n1,2,8,1,false,1,3\n"
    support.close({ n = 9007199254740993, x = 0 / 0, id = "007", big = "99999999999999999999", ok = true,
      t = "a", t_2 = 0 / 0 }, frame:row(1), 0)
    assert.equal(3, #frame.notes)
    support.close({ 0 / 0, 1 }, read("x\n-999\n1\n", { na = { -999 } }):column "x")
  end)

  it("chooses rows and columns", function()
    assert.same({ { c = 3000, a = 1.5 } }, read(CLEAN .. "total\n", { columns = { "C", 1 }, rows = 1 }):totable())
    assert.same({ 2, 4 }, read("x\n1\n2\n3\n4\n5\n", { rows = { 2, -2, 2 } }):column("x"):totable())
    support.fails(function() read(CLEAN, { columns = "d" }) end, 'no column "d"', "data.csv")
  end)

  it("reads large files alike on any number of threads, whatever comes late", function()
    local lines = { "n;x;t;late" }
    for i = 1, 20000 do
      lines[i + 1] = ('%d;%s;"a\n""%d"";\n#";%s'):format(i, i < 15000 and i or i .. ",5", i, i < 20000 and i or "end")
    end
    for _, threads in ipairs { 1, 3 } do
      local frame = support.with_threads(threads, function() return read(table.concat(lines, "\n")) end)
      assert.same({ n = 16000, x = 16000.5, t = 'a\n"16000";\n#', late = "16000" }, frame:row(16000))
      assert.equal(20000 * 20001 // 2, frame:column("n"):sum())
      support.contains(frame:locate(16000), "line 47999")
    end
  end)

  it("keeps text that looks like numbers with either mark", function()
    for _, texts in ipairs { { "0", "0,", ",1" }, { "1,5", "2,5", "a" }, { "1.5", "NA" } } do
      local frame = nf.frame { t = texts, x = nf.full(1.234, #texts) }
      assert.same(frame:totable(), round_trip(frame):totable())
    end
  end)

  it("keeps formulas from running in a spreadsheet", function()
    local texts = { "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "'=1", "plain" }
    assert.same(texts, round_trip(nf.frame { ["=name"] = texts }):column "=name")
    for line in folder:read("out.csv"):gmatch("[^\n]+") do assert.is_nil(line:find('^"?%s*[=+@-]'), line) end
  end)

  it("gives back any text, names included", function()
    local PIECES = { "a", "b", " ", ",", ";", "\t", '"', "'", "\n", "\r", "#", "=", "-", "1", "0", "2.5", "NA", "true",
      "é", "\u{FEFF}", "|", "sep=;", "(m)" }
    local function text()
      local parts = {}
      for i = 1, math.random(0, 3) do parts[i] = PIECES[math.random(#PIECES)] end
      return table.concat(parts)
    end
    support.property(400, function()
      local columns, rows = {}, math.random(0, 5)
      for _ = 1, math.random(3) do
        local values, kind = {}, math.random(5)
        for i = 1, rows do values[i] = kind > 2 and text() or kind == 1 and math.random(9) or math.random() end
        columns[PIECES[math.random(#PIECES)] .. text()] = values
      end
      local frame = nf.frame(columns)
      local is_read, back = pcall(round_trip, frame)
      assert.is_true(is_read, tostring(back) .. "\n" .. folder:read "out.csv")
      assert.same({ frame:names(), frame:totable() }, { back:names(), back:totable() }, folder:read "out.csv")
    end)
  end)

  it("writes arrays and lists without a header, and missing values", function()
    assert.same(NUMBERS, round_trip(NUMBERS):matrix():totable())
    assert.equal("1.5,-2.0,3000.0\n4.25,5.0,0.5\n", folder:read "out.csv")
    local values = { 0 / 0, 1 / 0, -1 / 0 }
    support.close(values, round_trip { x = values }:column "x")
    support.close({ { 1, 0 / 0 } }, round_trip({ { 1, 0 / 0 } }):matrix())
    assert.same({ true, false }, round_trip({ true, false }):column(1):totable())
  end)

  it("reads standard input and writes standard output", function()
    local run = support.run({ "-e", 'local nf = require "nearfield"; nf.write("-", nf.read "-")' },
      { stdin = "a;b\n1;x\n" })
    assert.equal("a,b\n1,x\n", run.stdout)
  end)
end)
