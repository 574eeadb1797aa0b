--- The public names of this folder, and the modules that define them.
return {
  interpolate = "nearfield.gp.interpolate",
  kernel = "nearfield.gp.kernel",
  krige = "nearfield.gp.krige",
  load = "nearfield.gp.file",
  variogram = "nearfield.gp.variogram",
}
