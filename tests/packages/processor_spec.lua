local installed = require "install.installed"
local support = require "support"

-- A little of each area that has vector kernels or calls BLAS.
local TOUR = [[
local random = nf.random(1)
local x, other = random:uniform(60, 3), random:normal(60, 3)
local y = x:sin():exp():sum("rows")
local grid = nf.functions.pocket:grid(15)
local heights = nf.functions.pocket(grid)
print(nf.vector_level(), ("%.4f "):rep(7):format(
  select(2, nf.knn(x, { k = 3 })):sum(),
  nf.twosample(x, other, { permutations = 99 }).p,
  nf.twosample(x, other, { statistic = "energy", permutations = 99 }).p,
  nf.krige(x, y, { kernel = "matern52", lengths = 1, variance = 1, noise = 0.01 }):predict(other):sum(),
  #nf.gpclassify(x, y:gt(y:median()):astype("integer"), { method = "laplace" }).classes,
  #nf.pockets(grid, heights) + #nf.flows(grid, -nf.gradient(grid, heights)).classes,
  nf.aggregate(x, nf.near.gabriel()):length():sum()))]]

describe("the release build", function()
  it("gives the same numbers on a processor without AVX", function()
    if installed.succeed { "uname", "-m" } ~= "x86_64\n" then return pending("this is no x86 processor") end
    local here = installed.succeed { support.program, "-e", TOUR }
    local old = installed.succeed({ "env", "-u", "OPENBLAS_CORETYPE", "qemu-x86_64", "-cpu", "core2duo",
      support.program, "-e", TOUR })
    assert.equal("baseline" .. here:match("\t.*"), old)
  end)
end)
