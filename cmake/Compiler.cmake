set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories("${PROJECT_SOURCE_DIR}/src")
add_compile_definitions(_GNU_SOURCE)
# No contraction: a sum rounds the same way on every vector level unless a kernel asks for FMA.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla -Wformat=2
  -ffp-contract=off -fno-math-errno -fno-trapping-math)

if(NEARFIELD_WERROR)
  add_compile_options(-Werror)
endif()
if(NEARFIELD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

# Keep in step with nf_level_detect in src/base/level.c.
set(NF_LEVELS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND NF_LEVELS avx2 avx512)
endif()
set(NF_FLAGS_baseline "")
set(NF_FLAGS_avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
set(NF_FLAGS_avx512 ${NF_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
  -mprefer-vector-width=512)
