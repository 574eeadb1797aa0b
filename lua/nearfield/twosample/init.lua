--- The public names of this folder, and the modules that define them.
return {
  density = "nearfield.twosample.density",
  density_ratio = "nearfield.twosample.steps",
  noise = "nearfield.twosample.noise",
  null = "nearfield.twosample.steps",
  permute = "nearfield.twosample.permute",
  scores = "nearfield.twosample.steps",
  significance = "nearfield.twosample.significance",
  ts = "nearfield.twosample.steps",
  twosample = "nearfield.twosample.test",
  twosamples = "nearfield.twosample.many",
}
