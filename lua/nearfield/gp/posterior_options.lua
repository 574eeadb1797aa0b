--- The options of hybrid Monte Carlo, for every function that offers it.
---@type nearfield.Option[]
return {
  { "chains", "integer", min = 1, max = 64, help = "how many chains to sample (default: 4)" },
  { "warmup", "integer", min = 10, max = 100000, help = "moves of each chain that only tune the sampler" },
  { "draws", "integer", min = 8, max = 1000000, help = "draws from each chain (default: until they have mixed)" },
}
