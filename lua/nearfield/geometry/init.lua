--- The public names of this folder, and the modules that define them.
return {
  functions = "nearfield.geometry.functions",
  gradient = "nearfield.geometry.gradient",
  contours = "nearfield.geometry.contours",
  pockets = "nearfield.geometry.pockets",
  landscape = "nearfield.geometry.pockets",
  geojson = "nearfield.geometry.geojson",
}
