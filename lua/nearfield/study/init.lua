--- The public names of this folder, and the modules that define them.
return {
  range = "nearfield.study.range",
  logrange = "nearfield.study.range",
  integers = "nearfield.study.range",
  sobol = "nearfield.study.cube",
  latin = "nearfield.study.cube",
  command = "nearfield.study.command",
  recipe = "nearfield.study.recipe",
  sweep = "nearfield.study.sweep",
  slurm = "nearfield.study.slurm",
  study = "nearfield.study.reader",
}
