find_package(LAPACK REQUIRED)
pkg_check_modules(GEOMETRY_LAPACKE REQUIRED IMPORTED_TARGET GLOBAL lapacke)
pkg_check_modules(QHULL REQUIRED IMPORTED_TARGET GLOBAL qhull_r)
nf_add_engine(geometry nf_base nf_neighbors nf_graph PkgConfig::QHULL PkgConfig::GEOMETRY_LAPACKE
              ${LAPACK_LIBRARIES})
