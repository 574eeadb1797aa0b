find_package(LAPACK REQUIRED)
pkg_check_modules(LAPACKE REQUIRED IMPORTED_TARGET GLOBAL lapacke)
nf_add_engine(linalg nf_base PkgConfig::LAPACKE ${LAPACK_LIBRARIES} ${CMAKE_DL_LIBS})
