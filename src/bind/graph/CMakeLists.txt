nf_add_binding(graph nf_graph)
