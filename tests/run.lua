-- busted's command line, for the nearfield program: build/nearfield tests/run.lua tests/AREA
require("busted.runner")({ standalone = false })
