nf_add_binding(frame)
