// Vector types and the few intrinsics that kernels need. Only *_kernel.c files include this: the
// build compiles them once for each level, and the widths below follow.
#ifndef NF_BASE_SIMD_H
#define NF_BASE_SIMD_H

#include <stdint.h>
#include <string.h>
#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define NF_JOIN_EXPANDED(a, b) a##_##b
#define NF_JOIN(a, b) NF_JOIN_EXPANDED(a, b)
// The name of this level's copy of a kernel.
#define NF_KERNEL(name) NF_JOIN(name, NF_LEVEL_NAME)

#if defined(__AVX512F__)
#define NF_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define NF_VECTOR_BYTES 32
#else
#define NF_VECTOR_BYTES 16
#endif

enum { NF_F64_LANES = NF_VECTOR_BYTES / 8, NF_F32_LANES = NF_VECTOR_BYTES / 4 };

typedef double nf_f64v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef float nf_f32v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef int64_t nf_i64v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef uint64_t nf_u64v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef int32_t nf_i32v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef uint32_t nf_u32v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef uint16_t nf_u16v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef int8_t nf_i8v __attribute__((vector_size(NF_VECTOR_BYTES)));
typedef uint8_t nf_u8v __attribute__((vector_size(NF_VECTOR_BYTES)));

#define NF_INLINE static inline __attribute__((always_inline))

// Loads and stores need no alignment.
NF_INLINE nf_f64v nf_f64v_load(const double *from) {
  nf_f64v v;
  memcpy(&v, from, sizeof v);
  return v;
}

NF_INLINE nf_f32v nf_f32v_load(const float *from) {
  nf_f32v v;
  memcpy(&v, from, sizeof v);
  return v;
}

NF_INLINE void nf_f64v_store(double *to, nf_f64v v) {
  memcpy(to, &v, sizeof v);
}

NF_INLINE void nf_f32v_store(float *to, nf_f32v v) {
  memcpy(to, &v, sizeof v);
}

NF_INLINE nf_f64v nf_f64v_fill(double x) {
  return x - (nf_f64v){0};
}

NF_INLINE nf_f32v nf_f32v_fill(float x) {
  return x - (nf_f32v){0};
}

NF_INLINE nf_f64v nf_f64v_abs(nf_f64v v) {
  return (nf_f64v)((nf_i64v)v & INT64_MAX);
}

NF_INLINE nf_f32v nf_f32v_abs(nf_f32v v) {
  return (nf_f32v)((nf_i32v)v & INT32_MAX);
}

// `yes` in the lanes where a comparison held, `no` elsewhere.
NF_INLINE nf_f64v nf_f64v_choose(nf_i64v held, nf_f64v yes, nf_f64v no) {
  return (nf_f64v)((held & (nf_i64v)yes) | (~held & (nf_i64v)no));
}

NF_INLINE nf_f32v nf_f32v_choose(nf_i32v held, nf_f32v yes, nf_f32v no) {
  return (nf_f32v)((held & (nf_i32v)yes) | (~held & (nf_i32v)no));
}

NF_INLINE double nf_f64v_sum(nf_f64v v) {
  double sum = 0;
  for (int lane = 0; lane < NF_F64_LANES; lane++)
    sum += v[lane];
  return sum;
}

// NF_X86(op) names the intrinsic of this width, such as _mm256_##op.
#if defined(__AVX512F__)
#define NF_X86(op) _mm512_##op
#elif defined(__AVX2__)
#define NF_X86(op) _mm256_##op
#elif defined(__x86_64__)
#define NF_X86(op) _mm_##op
#endif

// The minima and maxima give `b` where either is NaN.
#if defined(NF_X86)
#define nf_f64v_min(a, b) ((nf_f64v)NF_X86(min_pd)(a, b))
#define nf_f64v_max(a, b) ((nf_f64v)NF_X86(max_pd)(a, b))
#define nf_f32v_min(a, b) ((nf_f32v)NF_X86(min_ps)(a, b))
#define nf_f32v_max(a, b) ((nf_f32v)NF_X86(max_ps)(a, b))
#define nf_f64v_sqrt(v) ((nf_f64v)NF_X86(sqrt_pd)(v))
#else
NF_INLINE nf_f64v nf_f64v_min(nf_f64v a, nf_f64v b) {
  return nf_f64v_choose(a < b, a, b);
}

NF_INLINE nf_f64v nf_f64v_max(nf_f64v a, nf_f64v b) {
  return nf_f64v_choose(a > b, a, b);
}

NF_INLINE nf_f32v nf_f32v_min(nf_f32v a, nf_f32v b) {
  return nf_f32v_choose(a < b, a, b);
}

NF_INLINE nf_f32v nf_f32v_max(nf_f32v a, nf_f32v b) {
  return nf_f32v_choose(a > b, a, b);
}

NF_INLINE nf_f64v nf_f64v_sqrt(nf_f64v v) {
  for (int lane = 0; lane < NF_F64_LANES; lane++)
    v[lane] = __builtin_sqrt(v[lane]);
  return v;
}
#endif

// a * b + c, fused where the level can: the last bit may differ between levels.
#if defined(__FMA__)
#define nf_f64v_fma(a, b, c) ((nf_f64v)NF_X86(fmadd_pd)(a, b, c))
#define nf_f32v_fma(a, b, c) ((nf_f32v)NF_X86(fmadd_ps)(a, b, c))
#else
#define nf_f64v_fma(a, b, c) ((a) * (b) + (c))
#define nf_f32v_fma(a, b, c) ((a) * (b) + (c))
#endif

#endif
