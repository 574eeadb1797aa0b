pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET GLOBAL qhull_r)
nf_add_engine(geometry nf_base nf_neighbors nf_graph nf_linalg PkgConfig::QHULL)
