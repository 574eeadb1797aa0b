nf_add_binding(plot nf_plot)
