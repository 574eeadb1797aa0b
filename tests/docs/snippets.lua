-- Runs the ```lua blocks of a Markdown page in order, as one session. Line numbers are the page's.
local page = arg[1]
local pieces, inside = {}, false
for line in io.lines(page) do
  if line:find("^%s*```") then
    inside = line:find("^%s*```lua%s*$") ~= nil
    pieces[#pieces + 1] = inside and ";" or ""
  else
    pieces[#pieces + 1] = inside and line or ""
  end
end

rawset(_G, "arg", { [0] = page })
rawset(_G, "nf", require "nearfield")
assert(load(table.concat(pieces, "\n"), "@" .. page))()
