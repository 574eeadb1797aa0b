pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
nf_add_engine(run nf_base PkgConfig::XXHASH)
