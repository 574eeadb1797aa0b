// Vector levels, and the choice of one compiled copy of a kernel.
#ifndef NF_BASE_LEVEL_H
#define NF_BASE_LEVEL_H

typedef enum { NF_LEVEL_BASELINE, NF_LEVEL_AVX2, NF_LEVEL_AVX512, NF_LEVEL_COUNT } nf_level;

// The widest level that this processor runs.
nf_level nf_level_detect(void);

// "baseline", "avx2" or "avx512".
const char *nf_level_name(nf_level level);

// A *_kernel.c file defines NF_KERNEL(name) (see simd.h). Its header declares every copy with
//   NF_KERNEL_DECLARE(void, nf_thing_add, (const double *x, size_t n));
// and callers pick one with
//   NF_KERNEL_PICK(task->level, nf_thing_add)(x, n);
#if defined(__x86_64__)
#define NF_KERNEL_DECLARE(result, name, parameters)                                                \
  result name##_baseline parameters;                                                               \
  result name##_avx2 parameters;                                                                   \
  result name##_avx512 parameters
#define NF_KERNEL_PICK(level, name)                                                                \
  ((level) == NF_LEVEL_AVX512 ? name##_avx512                                                      \
                              : ((level) == NF_LEVEL_AVX2 ? name##_avx2 : name##_baseline))
#else
#define NF_KERNEL_DECLARE(result, name, parameters) result name##_baseline parameters
#define NF_KERNEL_PICK(level, name) ((void)(level), name##_baseline)
#endif

#endif
