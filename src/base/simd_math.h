// SLEEF's elementary functions on vectors, each within 1 ulp. For *_kernel.c files.
#ifndef NF_BASE_SIMD_MATH_H
#define NF_BASE_SIMD_MATH_H

#include "base/simd.h"

#include <sleef.h>

#if defined(__AVX512F__)
#define NF_SLEEF(name) Sleef_##name##d8_u10avx512f
#define NF_SLEEF_SINGLE(name) Sleef_##name##f16_u10avx512f
#elif defined(__AVX2__)
#define NF_SLEEF(name) Sleef_##name##d4_u10avx2
#define NF_SLEEF_SINGLE(name) Sleef_##name##f8_u10avx2
#else
#define NF_SLEEF(name) Sleef_##name##d2_u10
#define NF_SLEEF_SINGLE(name) Sleef_##name##f4_u10
#endif

#define nf_f64v_exp(v) ((nf_f64v)NF_SLEEF(exp)(v))
#define nf_f64v_log(v) ((nf_f64v)NF_SLEEF(log)(v))
#define nf_f64v_sin(v) ((nf_f64v)NF_SLEEF(sin)(v))
#define nf_f64v_cos(v) ((nf_f64v)NF_SLEEF(cos)(v))
#define nf_f64v_pow(base, power) ((nf_f64v)NF_SLEEF(pow)(base, power))
#define nf_f32v_exp(v) ((nf_f32v)NF_SLEEF_SINGLE(exp)(v))

#endif
