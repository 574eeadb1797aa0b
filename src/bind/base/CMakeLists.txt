nf_add_binding(base)
target_compile_definitions(native_base PRIVATE NF_VERSION="${PROJECT_VERSION}")
