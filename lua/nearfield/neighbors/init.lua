--- The public names of this folder, and the modules that define them.
return {
  knn = "nearfield.neighbors.search",
  radius = "nearfield.neighbors.search",
  index = "nearfield.neighbors.search",
}
