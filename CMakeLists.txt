cmake_minimum_required(VERSION 3.19)
project(nearfield VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "two-sample tests, spatial aggregation, kriging and adaptive sampling")

option(NEARFIELD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NEARFIELD_WERROR "Treat compiler warnings as errors" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua5.4 lua-5.4 lua54 lua>=5.4)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
include_directories(SYSTEM "${RANDOM123_INCLUDE_DIR}")

include(cmake/Compiler.cmake)
include(cmake/Targets.cmake)

# Each folder states its own sources and libraries.
file(GLOB folder_lists CONFIGURE_DEPENDS
  src/*/CMakeLists.txt src/bind/*/CMakeLists.txt tests/CMakeLists.txt)
enable_testing()
foreach(list IN LISTS folder_lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

# The build tree is laid out as an installed prefix, so the program finds its modules one way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${NF_LUA_DIR}")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/lua/nearfield"
  "${PROJECT_BINARY_DIR}/${NF_LUA_DIR}/nearfield" SYMBOLIC)

include(cmake/Install.cmake)
include(cmake/Package.cmake)
