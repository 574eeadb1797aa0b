local nf = require "nearfield"
local support = require "support"

local function read(name) return nf.read(support.outside(name)) end

local function agree(expected, actual)
  support.close(expected, actual, 1e-9 * nf.array(expected):abs():max())
end

describe("kriging of the Meuse soil samples, against gstat", function()
  local meuse, reference = read("meuse.csv"), read("meuse_gstat_pred.csv")
  meuse = meuse:with { root = meuse:column("dist"):sqrt() }
  reference = reference:with { root = reference:column("dist"):sqrt() }
  local function spherical(more)
    local settings = { kernel = "spherical", lengths = 900, variance = 0.59, nugget = 0.05 }
    for key, value in pairs(more or {}) do settings[key] = value end
    return settings
  end
  local function krige(settings)
    settings.columns, settings.form = { "x", "y" }, "radial"
    return nf.krige(meuse, "logzinc", settings)
  end

  for name, settings in pairs {
    ok_sph = spherical(),
    ok_exp = { kernel = "exponential", lengths = 450, variance = 0.7, nugget = 0 },
    ok_gau = { kernel = "gaussian", lengths = 400 / math.sqrt(2), variance = 0.5, nugget = 0.1 },
    ok_m52 = { kernel = "matern52", lengths = 350, variance = 0.55, nugget = 0.08 },
    sk_sph = spherical { mean = 5.9 },
    uk_sph = spherical { lengths = 870, variance = 0.15, nugget = 0.08, trend = "root" },
    ok_sph_nn20 = spherical { neighbors = 20 },
  } do
    it("gives " .. name, function()
      local mean, variance = krige(settings):predict(reference)
      agree(reference:column(name .. "_mean"), mean)
      agree(reference:column(name .. "_var"), variance)
    end)
  end

  it("gives the leave-one-out predictions", function()
    local expected, mean, variance = read("meuse_gstat_loo.csv"), krige(spherical()):loo()
    agree(expected:column("loo_mean"), mean)
    agree(expected:column("loo_var"), variance)
  end)

  it("gives the variogram", function()
    local expected = read("meuse_gstat_variogram.csv")
    local found = nf.variogram(meuse, "logzinc", { columns = { "x", "y" }, width = 100, cutoff = 1500 })
    agree(expected:column("np"), found.count)
    agree(expected:column("dist"), found.distance)
    agree(expected:column("gamma"), found.gamma)
  end)
end)

describe("kriging of the Branin function", function()
  local branin, lengths = read("branin20.csv"), { 0.25, 0.5 }
  local KERNELS = { gauss = "gaussian", matern5_2 = "matern52", matern3_2 = "matern32", exp = "exponential",
    powexp = "powexp" }

  for _, row in read("branin20_dice_loglik.csv"):rows() do
    local name = row.kernel
    local function krige(variance)
      return nf.krige(branin, "y", { kernel = KERNELS[name], lengths = lengths, variance = variance, noise = 0,
        power = name == "powexp" and { 1.5, 1.9 } or nil })
    end

    it("predicts as DiceKriging does with " .. name, function()
      local model, predicted, left_out = krige(2500), read("branin20_dice_pred.csv"), read("branin20_dice_loo.csv")
      for expected, found in pairs { [predicted] = { model:predict(predicted) }, [left_out] = { model:loo() } } do
        agree(expected:column(name .. "_mean"), found[1])
        agree(expected:column(name .. "_var"), found[2])
      end
    end)

    it("has DiceKriging's likelihood with " .. name, function()
      local model = krige(nil)
      local loglik, gradient = model:likelihood()
      agree({ row.beta }, model.beta)
      agree({ row.sigma2_hat }, { model.variance })
      agree({ row.conc_loglik, row.conc_loglik }, { loglik, model.loglik })
      agree({ row.dl1, row.dl2 }, nf.array(gradient.lengths) / lengths)
    end)
  end

  it("agrees with scikit-learn under known noise", function()
    local model = nf.krige(branin, "y", { kernel = "matern52", form = "radial", lengths = lengths, variance = 2500,
      mean = 0, noise = 1 + nf.sequence(0, 19) / 10 })
    local expected, row = read("branin20_sklearn_pred.csv"), read("branin20_sklearn_loglik.csv"):row(1)
    local mean, variance = model:predict(expected)
    agree(expected:column("mean"), mean)
    agree(expected:column("var"), variance)
    local loglik, gradient = model:likelihood()
    agree({ row.loglik }, { loglik })
    agree({ row.dlog_s2, row.dlog_l1, row.dlog_l2 }, { gradient.variance, table.unpack(gradient.lengths) })
  end)
end)
