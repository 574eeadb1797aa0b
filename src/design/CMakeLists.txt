nf_add_engine(design nf_base)
