nf_add_binding(geometry nf_geometry)
