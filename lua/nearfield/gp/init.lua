--- The public names of this folder, and the modules that define them.
return {
  gpclassify = "nearfield.gp.classify",
  interpolate = "nearfield.gp.interpolate",
  kernel = "nearfield.gp.kernel",
  krige = "nearfield.gp.krige",
  load = "nearfield.gp.file",
  variogram = "nearfield.gp.variogram",
}
