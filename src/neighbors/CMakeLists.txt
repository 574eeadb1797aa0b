nf_add_engine(neighbors nf_base)
