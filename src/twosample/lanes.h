// Vectors of label bits, for kernels. A vector holds one slice of a batch's lanes.
#ifndef NF_TWOSAMPLE_LANES_H
#define NF_TWOSAMPLE_LANES_H

#include "base/simd.h"
#include "twosample/deal.h"

typedef nf_u64v nf_lanes;
typedef int16_t nf_lane_sums __attribute__((vector_size(NF_VECTOR_BYTES)));

enum { NF_SLICE_WORDS = NF_VECTOR_BYTES / 8 };

NF_INLINE nf_lanes nf_lanes_load(const uint64_t *words) {
  nf_lanes lanes;
  memcpy(&lanes, words, sizeof lanes);
  return lanes;
}

// A bit for each word that has a lane set.
NF_INLINE unsigned nf_lanes_words(nf_lanes lanes) {
#if defined(__AVX512F__)
  return _mm512_test_epi64_mask((__m512i)lanes, (__m512i)lanes);
#elif defined(__AVX2__)
  return (unsigned)_mm256_movemask_pd((__m256d)(lanes == 0)) ^ 15U;
#else
  return (unsigned)(lanes[0] != 0) | (unsigned)(lanes[1] != 0) << 1;
#endif
}

NF_INLINE bool nf_lanes_any(nf_lanes lanes) {
  return nf_lanes_words(lanes) != 0;
}

NF_INLINE int nf_lanes_count(nf_lanes lanes) {
  int count = 0;
  for (int word = 0; word < NF_SLICE_WORDS; word++)
    count += __builtin_popcountll(lanes[word]);
  return count;
}

NF_INLINE nf_lanes nf_lanes_choose(nf_lanes held, nf_lanes yes, nf_lanes no) {
#if defined(__AVX512F__)
  return (nf_lanes)_mm512_ternarylogic_epi64((__m512i)held, (__m512i)yes, (__m512i)no, 0xca);
#else
  return (held & yes) | (~held & no);
#endif
}

// Trades the bits of `low` outside `mask` for those of `high` inside it: one stage of a transpose.
NF_INLINE void nf_lanes_trade(nf_lanes *low, nf_lanes *high, int shift, uint64_t mask) {
  const nf_lanes kept = (nf_lanes){0} + mask, lowered = *low >> shift;
  *low = nf_lanes_choose(kept, *low, *high << shift);
  *high = nf_lanes_choose(kept, lowered, *high);
}

// A table of 16 bytes, in the form that nf_lanes_look_up needs.
NF_INLINE nf_u8v nf_lanes_table(const uint8_t *bytes) {
#if defined(__AVX512F__)
  return (nf_u8v)_mm512_broadcast_i32x4(_mm_loadu_si128((const __m128i *)bytes));
#elif defined(__AVX2__)
  return (nf_u8v)_mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)bytes));
#else
  nf_u8v table;
  memcpy(&table, bytes, sizeof table);
  return table;
#endif
}

// table[low byte] - table[high byte], for each pair of bytes below 16.
NF_INLINE nf_lane_sums nf_lanes_look_up(nf_u8v table, nf_u8v pairs) {
#if defined(__AVX2__)
  typedef __typeof__(NF_X86(set1_epi16)(0)) bytes;
  return (nf_lane_sums)NF_X86(maddubs_epi16)(NF_X86(shuffle_epi8)((bytes)table, (bytes)pairs),
                                             NF_X86(set1_epi16)(-255));
#else
  nf_lane_sums differences;
  for (int i = 0; i < NF_VECTOR_BYTES / 2; i++)
    differences[i] = (int16_t)(table[pairs[2 * i]] - table[pairs[2 * i + 1]]);
  return differences;
#endif
}

#endif
