--- The public names of this folder, and the modules that define them.
return {
  sample = "nearfield.sample.loop",
  sampler = "nearfield.sample.sampler",
  goal = "nearfield.sample.goal",
}
