# One test for each folder of specs, run by busted under the real program.
file(GLOB specs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*_spec.lua)
list(TRANSFORM specs REPLACE "/.*" "" OUTPUT_VARIABLE areas)
list(REMOVE_DUPLICATES areas)
list(REMOVE_ITEM areas outside)
if(NEARFIELD_SANITIZE)
  # What these check is where files go, with a release build.
  list(REMOVE_ITEM areas install packages)
endif()
foreach(area IN LISTS areas)
  add_test(NAME ${area} COMMAND nearfield tests/run.lua --output=plainTerminal tests/${area}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  # Tests run side by side, where spinning threads would starve each other.
  set_tests_properties(${area} PROPERTIES TIMEOUT 900
    ENVIRONMENT "OMP_WAIT_POLICY=passive;UBSAN_OPTIONS=print_stacktrace=1")
endforeach()
# These wait more than they work, so they start first.
set_tests_properties(slurm study PROPERTIES COST 1000)

if(TARGET PkgConfig::HDF5)
  add_executable(hdf5_samples io/hdf5_samples.c)
  target_link_libraries(hdf5_samples PRIVATE PkgConfig::HDF5)
endif()

add_library(faults MODULE hardening/faults.c)
target_include_directories(faults SYSTEM PRIVATE ${LUA_INCLUDE_DIRS})
target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
