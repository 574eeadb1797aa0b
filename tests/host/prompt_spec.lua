local support = require "support"

-- Types each argument once one more prompt is on the screen: earlier keys would meet the terminal's own editing.
local TYPIST = [[
count=0
for keys; do
  count=$((count + 1))
  for try in $(seq 2000); do [ "$(grep -cE '^>>? ' screen)" -ge $count ] && break; sleep 0.01; done
  printf %s "$keys"
done | TERM=xterm SHELL=/bin/sh HOME=$PWD script -qec 'exec "$PROGRAM"' /dev/null >screen]]

local function session(home, ...)
  local words = { "sh", "-c", TYPIST, "sh", ... }
  words[#words + 1] = "\4"
  home:write("screen", "")
  local ran = support.execute(words, { folder = home, env = { PROGRAM = support.program, LC_ALL = "C" } })
  assert.equal(0, ran.status, home:read("screen"))
  return (home:read("screen"):gsub("\r", ""))
end

describe("the prompt", function()
  it("prints expressions, joins unfinished lines, keeps locals and outlives an error", function()
    local home <close> = support.folder()
    local screen = session(home, "local x = 6 *\r", "7\r", "error('a' .. 'b')\r", "{ x + #nf.zeros(100), #'é' }\r")
    support.contains(screen, "prompt:1: ab")
    support.contains(screen, "{ 142, 2 }")
  end)

  it("edits and completes a line, and drops one on Ctrl-C", function()
    local home <close> = support.folder()
    local screen = session(home, "nf.zer\t(70) + 7\1#\r", "error('dropped')\3", "help(nf.kri\t)\r")
    support.contains(screen, "\n77\n")
    support.contains(screen, "Fits a Gaussian process")
    assert.is_nil(screen:find("prompt:1"))
  end)

  it("remembers the lines of an earlier session", function()
    local home <close> = support.folder()
    session(home, "1200 + 34\r")
    support.contains(session(home, "\27[A0\r"), "\n1540\n")
  end)
end)
