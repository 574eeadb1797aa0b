--- What the specs of adaptive sampling share.
local nf = require "nearfield"

local cases = {}

cases.SQUARE = { x = nf.range(-1, 1), y = nf.range(-1, 1) }

function cases.bowl(p)
  return (p.x - 0.3) ^ 2 + (p.y + 0.2) ^ 2
end

--- Runs a sampler, or the options of one, to its end. A run fails where `f` returns nothing.
function cases.drive(sampler, f)
  sampler = sampler.ask and sampler or nf.sampler(sampler)
  for setting in sampler.ask, sampler do
    local result = f(setting)
    if result then sampler:tell(setting, result) else sampler:fail(setting, "no result") end
  end
  return sampler:result()
end

return cases
