nf_add_binding(design nf_design)
