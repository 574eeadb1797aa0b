--- Arrays: the constructors, with the methods loaded from the files beside this one.
require "nearfield.data.engine"
require "nearfield.data.array.arithmetic"
require "nearfield.data.array.selection"
require "nearfield.data.array.reduction"
require "nearfield.data.array.algebra"
require("nearfield.methods").guard("array", require("nearfield.native.base").methods)

return require "nearfield.data.array.creation"
