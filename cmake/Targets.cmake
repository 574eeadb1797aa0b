set(NF_LUA_DIR share/lua/5.4)
set(NF_MODULE_DIR lib/lua/5.4)
# LuaRocks takes the files in folders of its own, and then moves them into that layout.
set(NEARFIELD_INSTALL_LUA ${NF_LUA_DIR} CACHE STRING "For LuaRocks: where the Lua modules go")
set(NEARFIELD_INSTALL_MODULES ${NF_MODULE_DIR} CACHE STRING "For LuaRocks: where the C modules go")
mark_as_advanced(NEARFIELD_INSTALL_LUA NEARFIELD_INSTALL_MODULES)
# Libraries outside the system's folders are still found once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# nf_add_engine(NAME [libraries...]) makes the static library nf_NAME from the current folder.
# Files named *_kernel.c are compiled once for each vector level.
function(nf_add_engine name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  file(GLOB kernels CONFIGURE_DEPENDS *_kernel.c)
  list(FILTER sources EXCLUDE REGEX "_kernel\\.c$")
  add_library(nf_${name} STATIC ${sources})
  target_link_libraries(nf_${name} PUBLIC ${ARGN})
  if(NOT kernels)
    return()
  endif()
  foreach(level IN LISTS NF_LEVELS)
    add_library(nf_${name}_${level} OBJECT ${kernels})
    target_compile_options(nf_${name}_${level} PRIVATE ${NF_FLAGS_${level}})
    target_compile_definitions(nf_${name}_${level} PRIVATE NF_LEVEL_NAME=${level})
    target_link_libraries(nf_${name}_${level} PRIVATE ${ARGN})
    target_sources(nf_${name} PRIVATE $<TARGET_OBJECTS:nf_${name}_${level}>)
  endforeach()
endfunction()

# nf_add_binding(NAME [libraries...]) makes the Lua module nearfield.native.NAME from the current
# folder. Modules load on first use, so a recipe pays only for the libraries that it calls.
function(nf_add_binding name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(native_${name} MODULE ${sources})
  target_link_libraries(native_${name} PRIVATE nf_bind ${ARGN})
  # OpenMP's threads outlive lua_close, so their code must stay mapped.
  target_link_options(native_${name} PRIVATE LINKER:-z,nodelete LINKER:--as-needed)
  set_target_properties(native_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${NF_MODULE_DIR}/nearfield/native")
  install(TARGETS native_${name} DESTINATION "${NEARFIELD_INSTALL_MODULES}/nearfield/native")
endfunction()
