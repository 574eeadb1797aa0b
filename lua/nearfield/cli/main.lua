local host = require "nearfield.host"

return function(words)
  local outcome, message = host.protect(function()
    if words[1] == "-e" then return assert(load(words[2], "=(command line)"))() end
    _G.arg = table.move(words, 0, #words, -1, {})
    assert(loadfile(words[1]))(table.unpack(words, 2))
  end, debug.traceback)
  if outcome == "ok" then return 0 end
  io.stderr:write("nearfield: ", tostring(message), "\n")
  return outcome == "interrupted" and 130 or 1
end
