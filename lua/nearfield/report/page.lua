--- A report as one HTML page that needs no other file and runs no script.
local figures = require "nearfield.plot.figure"
local options = require "nearfield.options"
local records = require "nearfield.study.record"
local summary = require "nearfield.summary"

local page = {}

local MOST_ROWS, MOST_COLUMNS, LONGEST_CELL = 500, 60, 2000
local FIGURE_INCHES = { 5, 3.8 }
local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

local STYLE = [[
body { max-width: 64rem; margin: 0 auto; padding: 1rem 1rem 3rem; font: 16px/1.5 system-ui, sans-serif;
  color: #1a1a1a; background: #fff }
h1, h3, p, li, figcaption { overflow-wrap: anywhere }
h1 { font-size: 1.6rem; line-height: 1.25 }
h2 { font-size: 1.2rem; margin-top: 2rem; border-bottom: 1px solid #ccc }
h3 { font-size: 1rem; margin: 1.25rem 0 .25rem }
.finding { font-size: 1.15rem; padding: .75rem 1rem; background: #eef5fa; border-left: 4px solid #0072b2 }
.pictures { display: grid; gap: 1.5rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 24rem), 1fr)) }
figure { margin: 0; break-inside: avoid }
figure svg { width: 100%; height: auto }
figcaption, .aside { color: #555; font-size: .9rem }
.table { overflow: auto; max-height: 30rem; margin: .5rem 0 }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #e4e4e4 }
tbody th { white-space: nowrap }
thead th { position: sticky; top: 0; background: #f3f3f3 }
.number { text-align: right; white-space: nowrap }
.long { min-width: 13rem; white-space: pre-wrap; overflow-wrap: anywhere }
@media print { .table { max-height: none } }]]

--- Rows of values. With no `header`, each row's first cell names it.
---@class nearfield.report.Table
---@field title? string
---@field header? string[]
---@field rows any[][]
---@field aside? string a remark below it

---@class nearfield.report.Picture
---@field [1] nearfield.Drawable
---@field caption? string

---@class nearfield.Report
---@field title string
---@field finding string
---@field pictures nearfield.report.Picture[]
---@field tables nearfield.report.Table[]
---@field notes string[]
---@field origin nearfield.Origin

---@param value any
---@return string
local function escape(value)
  return (records.clean(summary.value(value)):gsub("[&<>\"']", ENTITIES):gsub("[\1-\8\11-\31\127]", " "))
end

---@param tag string
---@param value any
---@param class? string|false
---@return string
local function element(tag, value, class)
  return ("<%s%s>%s</%s>"):format(tag, class and (' class="%s"'):format(class) or "", escape(value), tag)
end

--- A frame as a table, cut to a size that a page can hold.
---@param title string
---@param frame nearfield.Frame
---@return nearfield.report.Table
function page.frame_table(title, frame)
  local names, rows = frame:names(), {}
  local header = table.move(names, 1, math.min(#names, MOST_COLUMNS), 1, {})
  for i = 1, math.min(#frame, MOST_ROWS) do
    rows[i] = {}
    for j in ipairs(header) do
      local value = frame:column(j)[i]
      rows[i][j] = value ~= value and "" or type(value) == "string" and #value > LONGEST_CELL
        and value:sub(1, LONGEST_CELL) .. "…" or value
    end
  end
  local is_cut = #rows < #frame or #header < #names
  return { title = title, header = header, rows = rows, aside = is_cut and ("Shows %d of %s and %d of %s."):format(
    #rows, summary.count(#frame, "row"), #header, summary.count(#names, "column")) or nil }
end

--- The tables of a result's printed summary, without its notes. So a page says just what the terminal does.
---@param result any
---@return nearfield.report.Table[]
function page.summary_tables(result)
  local tables, title, width = {}, nil, nil
  for line in tostring(result):gmatch("[^\n]+") do
    local cells = {}
    for cell in (line .. "  "):gmatch("(%S.-)  +") do cells[#cells + 1] = cell end
    if not line:find("^  ") then
      tables[#tables + 1], title, width = title and { title = title, rows = {} }, line, nil
    elseif not line:find("^  note: ") then
      if #cells == 1 then table.insert(cells, 1, "") end
      local last = tables[#tables]
      -- A header may leave its first column without a name.
      if width == #cells - 1 and last.header and not last.rows[1] then
        width = width + 1
        table.insert(last.header, 1, "")
      end
      local is_header = #cells ~= width and #cells > 2
      if #cells ~= width then
        table.insert(tables, { title = title, header = is_header and cells or nil, rows = {} })
      end
      if not is_header then table.insert(tables[#tables].rows, cells) end
      title, width = nil, #cells
    end
  end
  tables[#tables + 1] = title and { title = title, rows = {} }
  return tables
end

--- A picture for each figure of some panels, so that they can wrap on a narrow screen.
---@param picture nearfield.Drawable
---@param caption? string of the first
---@return nearfield.report.Picture[]
function page.pictures(picture, caption)
  local list = {}
  ---@cast picture nearfield.Panels
  for i, figure in ipairs(options.class_of(picture) == "panels" and picture.figures or { picture }) do
    list[i] = { figure, caption = i == 1 and caption or nil }
  end
  return list
end

---@param rows any[][]
---@param j integer
---@return boolean
local function is_numeric(rows, j)
  for _, row in ipairs(rows) do
    local text = type(row[j]) == "string" and row[j]:gsub("^\226...(%d)", "%1"):gsub("%%$", "")
    if type(row[j]) == "boolean" or text and text ~= "" and not tonumber(text) then return false end
  end
  return true
end

---@param html string[]
---@param content nearfield.report.Table
local function add_table(html, content)
  local header, rows, classes = content.header, content.rows, {}
  html[#html + 1] = content.title and element("h3", content.title)
  if #rows == 0 then return end
  html[#html + 1] = '<div class="table" tabindex="0"><table>'
  if header then
    local cells = {}
    for j, name in ipairs(header) do
      classes[j] = is_numeric(rows, j) and "number"
      cells[j] = element("th", name, classes[j])
    end
    html[#html + 1] = "<thead><tr>" .. table.concat(cells) .. "</tr></thead>"
  end
  for _, row in ipairs(rows) do
    local cells = {}
    for j, value in ipairs(row) do
      local is_long = type(value) == "string" and (#value > 24 or value:find("%s%s") ~= nil)
      cells[j] = element(j == 1 and not header and "th" or "td", value, classes[j] or is_long and "long")
    end
    html[#html + 1] = "<tr>" .. table.concat(cells) .. "</tr>"
  end
  html[#html + 1] = "</table></div>"
  html[#html + 1] = content.aside and element("p", content.aside, "aside")
end

--- Gives the ids of an SVG a prefix, since all those on a page share one set of them.
---@param svg string
---@param prefix string
---@return string
local function isolate(svg, prefix)
  return (svg:gsub("<desc>.-</desc>", ""):gsub("<[^>]*>", function(tag)
    return (tag:gsub(' id="gnuplot_[%w_]*"', ""):gsub(" id=['\"]", "%0" .. prefix):gsub("href=['\"]#", "%0" .. prefix)
      :gsub("url%(#", "%0" .. prefix))
  end))
end

---@param html string[]
---@param pictures nearfield.report.Picture[]
local function add_pictures(html, pictures)
  local drawn = {}
  for i, picture in ipairs(pictures) do
    local svg, problem = figures.svg(picture[1], { size = FIGURE_INCHES })
    if not svg then return table.insert(html, element("p", "There are no pictures: " .. problem, "aside")) end
    drawn[i] = ("<figure>%s%s</figure>"):format(isolate(svg, "p" .. i .. "-"),
      picture.caption and element("figcaption", picture.caption) or "")
  end
  html[#html + 1] = drawn[1] and '<div class="pictures">\n' .. table.concat(drawn, "\n") .. "\n</div>"
end

---@param html string[]
---@param origin nearfield.Origin
local function add_origin(html, origin)
  local rows = { { "Nearfield", origin.version } }
  for _, name in ipairs { "seed", "options", "command", "folder" } do
    rows[#rows + 1] = origin[name] and { name, tostring(origin[name]) }
  end
  html[#html + 1] = "<h2>To reproduce</h2>"
  add_table(html, { rows = rows })
  add_table(html, { header = { "input", "checksum" }, rows = origin.inputs,
    aside = "The checksum of a file is its XXH128, which xxh128sum prints." })
end

---@param report nearfield.Report
---@return string
function page.render(report)
  local html = {
    "<!DOCTYPE html>", '<html lang="en">', '<head><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">', element("title", report.title),
    "<style>", STYLE, "</style></head>", "<body><main>", element("h1", report.title),
    element("p", report.finding, "finding"),
  }
  add_pictures(html, report.pictures)
  html[#html + 1] = report.tables[1] and "<h2>Results</h2>"
  for _, content in ipairs(report.tables) do add_table(html, content) end
  if report.notes[1] then
    html[#html + 1] = "<h2>Notes</h2><ul>"
    for _, note in ipairs(report.notes) do html[#html + 1] = element("li", note) end
    html[#html + 1] = "</ul>"
  end
  add_origin(html, report.origin)
  return table.concat(html, "\n") .. "\n</main></body></html>\n"
end

return page
