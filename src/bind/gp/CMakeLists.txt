nf_add_binding(gp nf_gp)
