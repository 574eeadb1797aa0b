nf_add_engine(twosample nf_neighbors)
