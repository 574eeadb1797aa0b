nf_add_engine(io nf_base)
