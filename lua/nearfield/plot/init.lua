--- Pictures: the public names of this area and the modules that define them.
return { plot = "nearfield.plot.api" }
