--- The public names of this folder, and the modules that define them.
return {
  functions = "nearfield.geometry.functions",
}
