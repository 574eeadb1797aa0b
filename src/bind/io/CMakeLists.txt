pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
nf_add_binding(io nf_io PkgConfig::JANSSON)
