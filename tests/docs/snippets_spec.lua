local support = require "support"

local function run_page(path)
  local folder <close> = support.folder()
  return support.run({ support.root .. "/tests/docs/snippets.lua", path }, { folder = folder })
end

describe("the snippets", function()
  it("share their locals, skip fragments and fail at the page's line", function()
    local folder <close> = support.folder()
    local ran = run_page(folder:write("page.md", table.concat({
      "```lua", "local x = 2", "```", "```lua no-run", "…", "```", "```sh", "ls -l", "```",
      "```lua", "print(x)", "error('stop')", "```",
    }, "\n")))
    assert.same({ 1, "2\n" }, { ran.status, ran.stdout })
    support.contains(ran.stderr, "page.md:12: stop")
  end)

  local pages = support.list("docs", "%.md$")
  for _, page in ipairs(table.move(support.list(".", "^README%.md$"), 1, 1, #pages + 1, pages)) do
    it("of " .. page .. " run", function()
      local ran = run_page(support.root .. "/" .. page)
      assert.equal(0, ran.status, ran.stderr)
    end)
  end
end)
