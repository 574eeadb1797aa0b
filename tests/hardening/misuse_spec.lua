local support = require "support"

local HELPER = support.prefix .. "/tests/libfaults.so"

--- Runs misuse.lua, without gnuplot. Under the sanitizers, a leak fails it too.
local function misuse(...)
  local folder <close> = support.folder()
  local ran = support.run({ support.root .. "/tests/hardening/misuse.lua", "--helper", HELPER, ... }, {
    folder = folder, env = { LD_PRELOAD = HELPER, ASAN_OPTIONS = "verify_asan_link_order=0", PATH = folder.path },
  })
  local trail = folder:read("trail.txt")
  assert.equal(0, ran.status, trail:sub(-300) .. ran.stderr:sub(-4000))
  assert.equal("", folder:read("faults.txt"))
  return trail
end

local function count(text, part)
  return select(2, text:gsub(part, ""))
end

describe("every public function", function()
  it("answers wrong arguments with a message of its own", function()
    local trail = misuse("--ways", "arguments")
    assert.is_true(count(trail, "\n  ") > 10000)
    assert.is_true(count(trail, "no valid call") <= 10, "calls.lua needs more lines")
    assert.is_true(count(trail, "call it with a colon") > 150)
  end)

  it("answers wrong options with a message of its own", function()
    assert.is_true(count(misuse("--ways", "options", "--share", math.min(1, support.fuzz_cases(0.25))), "\n  ") > 3000)
  end)

  it("survives failing allocations", function()
    local trail = misuse("--ways", "memory", "--failures", support.fuzz_cases(1))
    for _, pool in ipairs { "engine", "userdata", "lua" } do assert.is_true(count(trail, "failing " .. pool) > 50) end
  end)
end)
