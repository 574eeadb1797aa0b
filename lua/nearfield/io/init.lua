--- The public names of this folder, and the modules that define them.
return {
  read = "nearfield.io.tables",
  write = "nearfield.io.tables",
}
