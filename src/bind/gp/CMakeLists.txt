nf_add_binding(gp nf_gp nf_classify)
