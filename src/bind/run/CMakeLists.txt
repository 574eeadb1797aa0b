pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
nf_add_binding(run nf_run PkgConfig::SQLITE)
