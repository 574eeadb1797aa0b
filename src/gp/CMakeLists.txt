nf_add_engine(gp nf_base nf_neighbors nf_linalg)
