local nf = require "nearfield"
local support = require "support"

describe("nf.gpclassify on the breast-cancer cases", function()
  local cases = nf.read(support.outside("gpc_train.csv"))
  local model = nf.gpclassify(cases, "label",
    { method = "laplace", kernel = "gaussian", lengths = { 3, 6 }, variance = 4 })

  it("has scikit-learn's evidence and gradient", function()
    local loglik, gradient = model:likelihood()
    support.close(nf.read(support.outside("gpc_sklearn_loglik.csv")):matrix()[1],
      { loglik, gradient.variance, table.unpack(gradient.lengths) }, 1e-9)
  end)

  it("has its latent moments and probabilities", function()
    local expected = nf.read(support.outside("gpc_sklearn_pred.csv"))
    local mean, variance = model:latent(expected)
    support.close(expected:column("latent_mean"), mean, 1e-9)
    support.close(expected:column("latent_var"), variance, 1e-9)
    support.close(expected:column("p1"), model:predict(expected):column(2), 5e-4)
  end)
end)
