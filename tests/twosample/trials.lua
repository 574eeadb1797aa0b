local nf = require "nearfield"

local trials = {}

--- The share of tests with p <= 0.05. `draw(random)` gives both samples, and perhaps options.
function trials.rejected(count, draw)
  local random, rejected = nf.random(11), 0
  for seed = 1, count do
    local b, t, settings = draw(random)
    settings = settings or {}
    settings.seed, settings.permutations = seed, settings.permutations or 99
    if nf.twosample(b, t, settings).p <= 0.05 then rejected = rejected + 1 end
  end
  return rejected / count
end

return trials
