// Counts of labels along neighbour lists, for a batch of permutations at once.
#ifndef NF_TWOSAMPLE_COUNTS_H
#define NF_TWOSAMPLE_COUNTS_H

#include "twosample/deal.h"

// Labels are counted NF_COUNT_STEP at a time, up to less than 2^NF_COUNT_PLANES.
enum { NF_COUNT_STEP = 8, NF_COUNT_PLANES = 15 };

// A count for each lane: plane p holds binary digit p of all of them.
typedef struct {
  nf_label_row planes[NF_COUNT_PLANES];
} nf_counts;

static inline size_t nf_counts_get(const nf_counts *counts, size_t lane) {
  size_t count = 0;
  for (int plane = 0; plane < NF_COUNT_PLANES; plane++)
    count |= (size_t)nf_label_is_trial(&counts->planes[plane], lane) << plane;
  return count;
}

// The most and the fewest trial points seen in balls of one size. It starts zeroed: `fewest` has
// its digits inverted.
typedef struct {
  nf_counts most, fewest;
} nf_count_range;

// Lists of positions, `stride` apart.
typedef struct {
  const uint32_t *entries;
  size_t count, stride;
} nf_count_lists;

// Widens ranges[i] by the trial points among the first sizes[i] entries of each list. The sizes
// rise, and are multiples of NF_COUNT_STEP.
NF_KERNEL_DECLARE(void, nf_count_balls,
                  (const nf_label_row *labels, nf_count_lists lists, const size_t *sizes,
                   size_t size_count, nf_count_range *ranges));

// Adds to totals[lane] how many of the first k entries of list i differ in label from own[i].
NF_KERNEL_DECLARE(void, nf_count_unlike,
                  (const nf_label_row *labels, const nf_label_row *own, nf_count_lists lists,
                   size_t k, uint64_t *totals));

#endif
