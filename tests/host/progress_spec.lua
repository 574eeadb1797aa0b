local support = require "support"

local SLOW_LOOP = [[
  local bar <close> = nf.progress("folding", 10)
  local started = nf.clock()
  repeat bar:step(5, "half") until nf.clock() > started + 0.7]]

describe("the progress bar", function()
  it("is drawn on a terminal, a few times a second, and erased", function()
    local shown = support.on_terminal({ "-e", SLOW_LOOP }).stdout
    local _, draws = shown:gsub("folding %[#+%-+%]  50%% half, %d+ s left", "")
    assert.is_true(draws >= 1 and draws < 50, shown)
    assert.matches("\r\27%[K$", shown)
  end)

  it("stays out of a file or pipe", function()
    assert.same({ status = 0, stdout = "", stderr = "" }, support.run { "-e", SLOW_LOOP })
  end)

  it("keeps to one line", function()
    local code = 'require("nearfield.progress").show("a\\nb", 0 / 0, ("é"):rep(500))'
    local line = support.on_terminal({ "-e", code }).stdout:match("^\r\27%[K(.*)$")
    assert.equal(79, utf8.len(line))
    assert.matches("^a b %[%-+%]   0%% é", line)
  end)

  it("is erased before an error is printed", function()
    local code = 'require("nearfield.progress").show("a", 0.5) error("stop")'
    support.contains(support.on_terminal({ "-e", code }).stdout, "\r\27[Knearfield: ")
  end)
end)
