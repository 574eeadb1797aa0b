# The program links only Lua, and loads the same modules as the stock interpreter does.
add_executable(nearfield main.c interrupt.c)
target_link_libraries(nearfield PRIVATE PkgConfig::LUA)
target_compile_definitions(nearfield PRIVATE
  NF_LUA_DIR="${NF_LUA_DIR}" NF_MODULE_DIR="${NF_MODULE_DIR}")
# Native modules take Lua's symbols from the program, also where liblua is static.
set_target_properties(nearfield PROPERTIES ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(CREATE_LINK bin/nearfield "${PROJECT_BINARY_DIR}/nearfield" SYMBOLIC)
install(TARGETS nearfield DESTINATION bin)
