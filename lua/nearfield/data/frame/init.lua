--- Frames: ordered, named columns of numbers or text. The modules below add their methods.
require "nearfield.data.frame.combine"
require "nearfield.data.frame.rows"

local frames = require "nearfield.data.frame.columns"
require("nearfield.methods").guard("frame", frames.methods)

return frames
