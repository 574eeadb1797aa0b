pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET GLOBAL sleef)
nf_add_engine(base OpenMP::OpenMP_C PkgConfig::SLEEF m)
