local support = require "support"

-- A child of the recipe sends the signal, so it cannot come before the recipe has started.
local PRESS = 'io.popen("sleep 0.2; kill -INT $PPID")\n'

local function interrupt(source)
  return support.execute { "timeout", "-s", "KILL", "60", support.program, "-e", PRESS .. source }
end

describe("Ctrl-C", function()
  for name, source in pairs {
    ["a Lua loop"] = "while true do end",
    ["a loop of pcall"] = "while true do pcall(function() while true do end end) end",
    ["a loop of nested xpcall"] = "while true do xpcall(pcall, type, function() while true do end end) end",
    ["a test of 10^12 permutations"] = [[
      local nf = require "nearfield"
      nf.twosample(nf.random(1):normal(5000, 2), nf.random(2):normal(5000, 2), { permutations = 1e12 })]],
    ["nf.permute"] = [[
      require("nearfield").permute({ 1, 2 }, { 3, 4 }, function() return 0 end, { permutations = 1e8 })]],
    ["a search of many dimensions"] = [[
      local nf = require "nearfield"
      nf.knn(nf.random():normal(500000, 30), { k = 1 })]],
    ["a loop in a coroutine"] = "coroutine.wrap(function() while true do end end)()",
    ["a loop of coroutines"] = [[
      while true do coroutine.resume(coroutine.create(function() while true do end end)) end]],
  } do
    it("stops " .. name, function()
      assert.same({ status = 130, stdout = "", stderr = "nearfield: interrupted\n" }, interrupt(source))
    end)
  end

  it("leaves coroutines as they are in the stock interpreter", function()
    local code = [[
      local next_value = coroutine.wrap(function(a) print(coroutine.yield(a, nil)) end)
      print(next_value(1)) next_value(2, 3) print(pcall(next_value))
      print(coroutine.resume(coroutine.create(error), "stop"))
      print(pcall(coroutine.wrap(error), 7))
      print(pcall(coroutine.resume, 1))]]
    assert.same(support.stock_lua { "-e", code }, support.run { "-e", code })
  end)

  it("lets __close and __gc run to their end", function()
    local ran = interrupt [[
      kept = setmetatable({}, { __gc = function() print "collected" end })
      local _ <close> = setmetatable({}, { __close = function() pcall(type, 1) print "closed" end })
      while true do end]]
    assert.same({ 130, "closed\ncollected\n" }, { ran.status, ran.stdout })
  end)
end)
