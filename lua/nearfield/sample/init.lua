--- The public names of this folder, and the modules that define them.
return {
  sample = "nearfield.sample.loop",
  likely_pockets = "nearfield.sample.pockets.list",
  sampler = "nearfield.sample.sampler",
  distribution = "nearfield.sample.distribution",
  goal = "nearfield.sample.goal",
  multilayer = "nearfield.sample.hierarchy.multilayer",
  sensitivity = "nearfield.sample.hierarchy.sensitivity",
  stability = "nearfield.sample.hierarchy.stability",
  variation = "nearfield.sample.hierarchy.variation",
}
