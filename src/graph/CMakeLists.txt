nf_add_engine(graph nf_base nf_neighbors)
