pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
nf_add_binding(editor PkgConfig::LIBEDIT)
