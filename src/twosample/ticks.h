// The null adds up D log r as whole numbers of ticks. Sums of integers have no rounding, so a
// permutation's TS is the same to the last bit for any threads, vector level, range or plan.
#ifndef NF_TWOSAMPLE_TICKS_H
#define NF_TWOSAMPLE_TICKS_H

#include "base/level.h"

#include <stddef.h>
#include <stdint.h>

#define NF_TICK 0x1p-21
// TS is a mean of differences of two values, each rounded by half a tick at most. The rest covers
// the logarithm's own error.
#define NF_TICK_TOLERANCE (1.02 * NF_TICK)

// A neighbour list after its first k entries is cut into segments of 15, so that four bits name
// an entry of a segment, or none.
enum { NF_SEGMENT_STEPS = 15, NF_TABLE_DIGITS = 4 };

// digits[d][s] is byte d of the ticks from a list's k-th entry to step s (from 1) of a segment.
typedef struct {
  uint8_t digits[NF_TABLE_DIGITS][NF_SEGMENT_STEPS + 1];
} nf_tick_table;

// D log r in ticks, for `count` positive, finite distances.
NF_KERNEL_DECLARE(void, nf_ticks_measure,
                  (const double *distances, size_t count, size_t dimension, int64_t *ticks));

// Fills the tables for the `steps` entries after ticks[0], which must all be within 2^32 of it.
NF_KERNEL_DECLARE(void, nf_ticks_tabulate,
                  (const int64_t *ticks, size_t steps, nf_tick_table *tables));

#endif
