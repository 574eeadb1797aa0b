nf_add_engine(plot nf_base)
