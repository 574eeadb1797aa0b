nf_add_binding(linalg nf_linalg)
