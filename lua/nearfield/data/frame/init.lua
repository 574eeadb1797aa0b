--- Frames: ordered, named columns of numbers or text. The modules below add their methods.
require "nearfield.data.frame.combine"
require "nearfield.data.frame.rows"

return require "nearfield.data.frame.columns"
