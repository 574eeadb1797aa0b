#include "twosample/ticks.h"

#include "base/numbers.h"
#include "base/simd.h"

#include <math.h>

// Adding this leaves a number's nearest integer in its low bits.
#define ROUNDER 0x1.8p52

// Good to 2e-14 plus an ulp. It uses no FMA, so that every level rounds it alike.
NF_INLINE nf_f64v portable_log(nf_f64v x) {
  const nf_i64v is_tiny = x < 0x1p-1000;
  const nf_u64v bits = (nf_u64v)nf_f64v_choose(is_tiny, x * 0x1p64, x);
  const nf_u64v one = (nf_u64v)nf_f64v_fill(1);
  const nf_u64v biased = (bits + one - (nf_u64v)nf_f64v_fill(M_SQRT1_2)) >> 52;
  const nf_f64v mantissa = (nf_f64v)(bits + one - (biased << 52));
  const nf_f64v exponent =
      (nf_f64v)(biased - (nf_u64v)(is_tiny & 64) + (nf_u64v)nf_f64v_fill(ROUNDER)) -
      (ROUNDER + 1023);
  // log m = 2 atanh s, with |s| < 0.172.
  const nf_f64v s = (mantissa - 1) / (mantissa + 1), s2 = s * s, s4 = s2 * s2;
  const nf_f64v low = (2 + s2 * (2.0 / 3)) + s4 * (2.0 / 5 + s2 * (2.0 / 7));
  const nf_f64v high = (2.0 / 9 + s2 * (2.0 / 11)) + s4 * (2.0 / 13 + s2 * (2.0 / 15));
  return exponent * M_LN2 + s * (low + s4 * s4 * high);
}

NF_INLINE nf_i64v ticks_of(nf_f64v distances, double scale) {
  return (nf_i64v)(portable_log(distances) * scale + ROUNDER) - (nf_i64v)nf_f64v_fill(ROUNDER);
}

void NF_KERNEL(nf_ticks_measure)(const double *distances, size_t count, size_t dimension,
                                 int64_t *ticks) {
  const double scale = (double)dimension / NF_TICK;
  if (count < NF_F64_LANES) {
    nf_f64v padded = nf_f64v_fill(1);
    for (size_t i = 0; i < count; i++)
      padded[i] = distances[i];
    const nf_i64v measured = ticks_of(padded, scale);
    for (size_t i = 0; i < count; i++)
      ticks[i] = measured[i];
    return;
  }
  for (size_t next = 0; next < count; next += NF_F64_LANES) {
    const size_t at = nf_size_min(next, count - NF_F64_LANES);
    const nf_i64v measured = ticks_of(nf_f64v_load(distances + at), scale);
    memcpy(ticks + at, &measured, sizeof measured);
  }
}

void NF_KERNEL(nf_ticks_tabulate)(const int64_t *restrict ticks, size_t steps,
                                  nf_tick_table *restrict tables) {
  for (size_t done = 0; done < steps; done += NF_SEGMENT_STEPS, tables++) {
    uint32_t rises[NF_SEGMENT_STEPS + 1];
    const uint32_t last = (uint32_t)nf_size_min(steps - done, NF_SEGMENT_STEPS);
    for (uint32_t step = 0; step <= NF_SEGMENT_STEPS; step++)
      rises[step] = step - 1 < last ? (uint32_t)(ticks[done + step] - ticks[0]) : 0;
    for (int digit = 0; digit < NF_TABLE_DIGITS; digit++)
      for (int step = 0; step <= NF_SEGMENT_STEPS; step++)
        tables->digits[digit][step] = (uint8_t)(rises[step] >> 8 * digit);
  }
}
