find_package(LAPACK REQUIRED)
pkg_check_modules(GP_LAPACKE REQUIRED IMPORTED_TARGET GLOBAL lapacke)
nf_add_engine(gp nf_base nf_neighbors PkgConfig::GP_LAPACKE ${LAPACK_LIBRARIES})
