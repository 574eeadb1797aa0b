set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Nearfield maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "${PROJECT_DESCRIPTION}")
set(CPACK_PACKAGE_DESCRIPTION "\
Nearfield is a C engine scripted in Lua 5.4. It tests whether two samples
differ, finds structure in fields, fits Gaussian processes, sweeps parameters
and chooses the next run of a costly simulator.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# Whatever the umask of the person who builds it.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# Linked libraries are found by dpkg-shlibdeps, which would let any build of OpenBLAS do.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "lua5.4, lua-argparse, libopenblas0-openmp, gnuplot-nox | gnuplot-x11 | gnuplot-qt, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS slurm-client)
include(CPack)
