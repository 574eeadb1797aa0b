--- The public names of this folder, and the modules that define them.
return {
  report = "nearfield.report.write",
}
