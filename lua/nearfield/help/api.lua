--- `nf.help`. The pages load on the first call, because they load everything else.

--- Prints what a function or method does, with each option and its default, or what a result holds.
---@param topic? any the thing itself or its name; without it, all the names are listed
local function help(topic)
  print(require("nearfield.help.topics").text(topic))
end

return { help = help }
