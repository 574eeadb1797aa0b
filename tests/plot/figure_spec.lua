local nf = require "nearfield"
local support = require "support"

local plot = nf.plot

--- The texts that an SVG shows, with markup undone.
local function texts_of(svg)
  local texts = {}
  for element in svg:gmatch("<text.-</text>") do
    local text = element:gsub("<[^>]*>", ""):gsub("&lt;", "<"):gsub("&gt;", ">"):gsub("&amp;", "&")
    texts[text:gsub("\u{2060}", "")] = true
  end
  return texts
end

--- The corners of the first path drawn in a colour, in the page's units.
local function path_in(svg, rgb)
  local path = assert(svg:match("<path stroke='rgb%(" .. rgb .. "%)'[^>]-d='([^']*)'"), "no such path")
  local corners = {}
  for x, y in path:gmatch("([%d.]+),([%d.]+)") do corners[#corners + 1] = { tonumber(x), tonumber(y) } end
  return nf.array(corners)
end

local function unit(values)
  return (values - values[1]) / (values[#values] - values[1])
end

local function every_layer(x)
  local at = nf.beside { x, x * x }
  return {
    plot.points(at, { values = x }), plot.lines(at), plot.segments(at, at + 1), plot.arrows(at, at),
    plot.boxes(at, at + 1), plot.polygons(at), plot.text(at, x), plot.errorbars(at, { error = 1 }),
    plot.band(x, x, x + 1), plot.bars(x, x), plot.histogram(x), plot.vline(x), plot.hline(x), plot.heatmap(at),
  }
end

describe("a figure", function()
  it("is saved in the format that its name asks for", function()
    local folder <close> = support.folder()
    for name, start in pairs { ["a.png"] = "\137PNG", ["b.SVG"] = "<svg", ["it's `c`.pdf"] = "%PDF" } do
      assert.equal(folder:file(name), plot.lines({ 1, 2 }, { 3, 4 }):save(folder:file(name)))
      assert.equal(start, folder:read(name):sub(1, 4))
    end
    support.fails(function() plot.hline(1):save("a.gif") end, "a.gif", ".png")
    support.fails(function() plot.hline(1):save(folder:file("a.png/b.png")) end, "b.png")
  end)

  it("places a line in proportion, on plain, far-off and logarithmic axes", function()
    local x, y = nf.array { 0, 1, 3, 10 }, nf.array { 1, 100, 10, 1000 }
    local far = path_in(plot.lines(x + 1e12, y * 1e-30, { color = "#ff0000" }):svg(), "255, *0, *0")
    support.close(unit(x), unit(far:column(1)), 1e-3)
    support.close(unit(y), unit(far:column(2)), 1e-3)
    local log = path_in(plot.lines(x, y, { color = "#ff0000" }):svg { ylog = true }, "255, *0, *0")
    support.close({ 0, 2 / 3, 1 / 3, 1 }, unit(log:column(2)), 1e-3)
  end)

  it("keeps one scale on both axes when asked", function()
    local svg = plot.lines({ 0, 4, 4 }, { 0, 0, 1 }, { color = "#ff0000" }):svg { equal = true }
    local corners = path_in(svg, "255, *0, *0")
    local sides = corners:max("columns") - corners:min("columns")
    support.close(4, sides[1] / sides[2], 0.01)
  end)

  it("labels its axes from a frame, and lists labels and classes", function()
    local events = nf.frame { eta = { 1, 2, 3 }, pt = { 2, 1, 3 } }
    local shown = texts_of(plot.figure {
      plot.points(events, { classes = { "muon", "electron", "muon" } }), plot.hline(2, { label = "cut" }),
    }:svg())
    for _, text in ipairs { "eta", "pt", "muon", "electron", "cut" } do assert.is_true(shown[text], text) end
  end)

  it("draws users' text as it is", function()
    local folder <close> = support.folder()
    local texts = { "`touch made`", '"; system "touch made', "a_b^c {/x} \\n @m", "<b>&#x41;]]>", "50% 'µ'" }
    local code = [[
      local figure = nf.plot.figure { title = arg[1], xlabel = arg[2], ylabel = arg[3],
        nf.plot.bars({ arg[4] }, { 1 }, { label = arg[5] }) }
      io.write((figure:svg()))]]
    local script = folder:write("draw.lua", 'local nf = require "nearfield"' .. code)
    local ran = support.run({ script, table.unpack(texts) }, { folder = folder })
    local shown = texts_of(ran.stdout)
    for _, text in ipairs(texts) do assert.is_true(shown[text], text) end
    assert.is_false(folder:exists("made"))
    assert.is_nil(ran.stdout:find("<b>", 1, true))
  end)

  it("draws every layer with no rows, one row, gaps and extreme values", function()
    for _, values in ipairs { {}, { 2 }, { 1, 0 / 0, 3, 1 / 0, 4 }, { 1e-150, 1e150 } } do
      local svg = plot.panels(every_layer(nf.array(values))):svg()
      assert.matches("</svg>%s*$", svg)
    end
  end)

  it("stays small with very many points", function()
    local svg = plot.points(nf.random(1):normal(200000, 2)):svg()
    support.contains(svg, "<image")
    assert.is_true(#svg < 1e6)
  end)

  it("counts each finite value of a histogram once, and gives whole numbers a bin each", function()
    local layer = plot.histogram { 1, 2, 2, 4, 0 / 0 }
    support.close({ 0.5, 1.5, 2.5, 3.5, 4.5 }, layer.edges)
    support.close({ 1, 2, 0, 1 }, layer.heights)
    local density = plot.histogram(nf.random(1):normal(500), { density = true })
    support.close(1, (density.heights * (density.edges:slice(2, -1) - density.edges:slice(1, -2))):sum())
  end)

  it("names what is wrong with its input", function()
    support.fails(function() plot.points({ 1, 2 }, { 1 }) end, "nf.plot.points", "2 rows")
    support.fails(function() plot.lines({ 1 }, { 1 }, { colour = "red" }) end, 'did you mean "color"')
    support.fails(function() plot.figure { xlog = true, xrange = { 0, 1 } } end, "xrange", "above 0")
    support.fails(function() plot.figure { 3 } end, "nf.plot.figure", "layer")
  end)

  it("leaves the numbers coming when gnuplot is missing", function()
    local folder <close> = support.folder()
    local ran = support.run({ "-e", 'print((nf.plot.hline(1):save("a.png"))) print(42)' },
      { folder = folder, env = { PATH = folder.path } })
    assert.same({ 0, "nil\n42\n" }, { ran.status, ran.stdout })
    support.contains(ran.stderr, "gnuplot is not installed")
  end)
end)
