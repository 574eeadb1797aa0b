#include "base/level.h"

nf_level nf_level_detect(void) {
#if defined(__x86_64__)
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
    return NF_LEVEL_BASELINE;
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
    return NF_LEVEL_AVX2;
  return NF_LEVEL_AVX512;
#else
  return NF_LEVEL_BASELINE;
#endif
}

const char *nf_level_name(nf_level level) {
  static const char *const names[NF_LEVEL_COUNT] = {"baseline", "avx2", "avx512"};
  return names[level];
}
