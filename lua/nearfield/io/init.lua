--- The public names of this folder, and the modules that define them.
return {
  files = "nearfield.io.disk",
  read = "nearfield.io.tables",
  write = "nearfield.io.tables",
}
