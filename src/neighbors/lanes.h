// Comparisons as bit masks, and stores of chosen lanes. For *_kernel.c files.
#ifndef NF_NEIGHBORS_LANES_H
#define NF_NEIGHBORS_LANES_H

#include "base/simd.h"

#define NF_UNROLL _Pragma("GCC unroll 16")

NF_INLINE nf_i32v nf_i32v_load(const void *from) {
  nf_i32v v;
  memcpy(&v, from, sizeof v);
  return v;
}

NF_INLINE void nf_i32v_store(void *to, nf_i32v v) {
  memcpy(to, &v, sizeof v);
}

NF_INLINE nf_i32v nf_i32v_fill(int32_t x) {
  return x + (nf_i32v){0};
}

// 0, 1, 2, ...
NF_INLINE nf_i32v nf_i32v_lanes(void) {
  static const int32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return nf_i32v_load(lanes);
}

// One bit for each lane where a <= b.
NF_INLINE unsigned nf_f32v_at_most(nf_f32v a, nf_f32v b) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#elif defined(NF_X86)
  return (unsigned)NF_X86(movemask_ps)((nf_f32v)(a <= b));
#else
  unsigned mask = 0;
  for (int lane = 0; lane < NF_F32_LANES; lane++)
    mask |= (unsigned)(a[lane] <= b[lane]) << lane;
  return mask;
#endif
}

// One bit for each lane where a <= b.
NF_INLINE unsigned nf_f64v_at_most(nf_f64v a, nf_f64v b) {
#if defined(__AVX512F__)
  return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
#elif defined(NF_X86)
  return (unsigned)NF_X86(movemask_pd)((nf_f64v)(a <= b));
#else
  return (unsigned)(a[0] <= b[0]) | (unsigned)(a[1] <= b[1]) << 1;
#endif
}

// One bit for each lane where a < b.
NF_INLINE unsigned nf_f64v_below(nf_f64v a, nf_f64v b) {
#if defined(__AVX512F__)
  return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
#elif defined(NF_X86)
  return (unsigned)NF_X86(movemask_pd)((nf_f64v)(a < b));
#else
  return (unsigned)(a[0] < b[0]) | (unsigned)(a[1] < b[1]) << 1;
#endif
}

// Adds one to `counts` in the lanes where a < b.
NF_INLINE nf_i32v nf_i32v_count_below(nf_i32v counts, nf_i32v a, nf_i32v b) {
#if defined(__AVX512F__)
  const __mmask16 below = _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
  return (nf_i32v)_mm512_mask_sub_epi32((__m512i)counts, below, (__m512i)counts,
                                        _mm512_set1_epi32(-1));
#else
  return counts - (a < b);
#endif
}

// The number of bits in a mask of lanes.
NF_INLINE size_t nf_lanes_count(unsigned mask) {
#if NF_VECTOR_BYTES > 16
  return (size_t)__builtin_popcount(mask);
#else
  return UINT64_C(0x4332322132212110) >> 4 * mask & 7;
#endif
}

// Writes the lanes in `mask` side by side. It may overwrite a whole vector.
NF_INLINE void nf_i32v_pack(void *to, nf_i32v v, unsigned mask) {
#if defined(__AVX512F__)
  // Merging into `v` avoids a false dependency of the zeroing form on AMD processors.
  nf_i32v_store(to, (nf_i32v)_mm512_mask_compress_epi32((__m512i)v, (__mmask16)mask, (__m512i)v));
#elif defined(__AVX2__)
  const uint64_t bytes = _pdep_u64(mask, UINT64_C(0x0101010101010101)) * 0xFF;
  const __m128i lanes = _mm_cvtsi64_si128((int64_t)_pext_u64(UINT64_C(0x0706050403020100), bytes));
  nf_i32v_store(to, (nf_i32v)_mm256_permutevar8x32_epi32((__m256i)v, _mm256_cvtepu8_epi32(lanes)));
#else
  char *next = to;
  NF_UNROLL
  for (int lane = 0; lane < NF_F32_LANES; lane++) {
    const int32_t value = v[lane];
    memcpy(next, &value, sizeof value);
    next += sizeof value * (mask >> lane & 1);
  }
#endif
}

NF_INLINE void nf_f64v_pack(double *to, nf_f64v v, unsigned mask) {
#if defined(__AVX512F__)
  nf_f64v_store(to, _mm512_mask_compress_pd(v, (__mmask8)mask, v));
#elif defined(__AVX2__)
  nf_i32v_pack(to, (nf_i32v)v, _pdep_u32(mask, 0x55) * 3);
#else
  to[0] = v[0];
  to[mask & 1] = v[1];
#endif
}

// Two vectors rounded to single precision.
NF_INLINE nf_f32v nf_f32v_narrow(nf_f64v low, nf_f64v high) {
#if defined(__AVX512F__)
  return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high), 1);
#elif defined(__AVX2__)
  return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
#elif defined(NF_X86)
  return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
#else
  return (nf_f32v){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
#endif
}

// Separate loads, because gather instructions are slower on most processors.
NF_INLINE nf_f64v nf_f64v_gather(const double *from, const size_t *at) {
#if NF_VECTOR_BYTES == 64
  return (nf_f64v){from[at[0]], from[at[1]], from[at[2]], from[at[3]],
                   from[at[4]], from[at[5]], from[at[6]], from[at[7]]};
#elif NF_VECTOR_BYTES == 32
  return (nf_f64v){from[at[0]], from[at[1]], from[at[2]], from[at[3]]};
#else
  return (nf_f64v){from[at[0]], from[at[1]]};
#endif
}

// The extremes of a vector without NaN.
NF_INLINE float nf_f32v_least(nf_f32v v) {
#if defined(__AVX512F__)
  return _mm512_reduce_min_ps(v);
#else
  float least = v[0];
  for (int lane = 1; lane < NF_F32_LANES; lane++)
    least = v[lane] < least ? v[lane] : least;
  return least;
#endif
}

NF_INLINE double nf_f64v_least(nf_f64v v) {
#if defined(__AVX512F__)
  return _mm512_reduce_min_pd(v);
#else
  double least = v[0];
  for (int lane = 1; lane < NF_F64_LANES; lane++)
    least = v[lane] < least ? v[lane] : least;
  return least;
#endif
}

// Differences of wrapped coordinates, taken the short way round as in nf_space_step.
NF_INLINE nf_f64v nf_f64v_wrap(nf_f64v steps, double period) {
  const nf_f64v signed_period =
      (nf_f64v)(((nf_i64v)steps & INT64_MIN) | (nf_i64v)nf_f64v_fill(period));
  return nf_f64v_choose(nf_f64v_abs(steps) > period / 2, steps - signed_period, steps);
}

#endif
