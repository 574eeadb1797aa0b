// The permutation null. Permutations count from 0, and each depends only on the seed, its number
// and the pooled points, so any ranges of them can be computed apart and joined.
#ifndef NF_TWOSAMPLE_NULL_H
#define NF_TWOSAMPLE_NULL_H

#include "twosample/deal.h"
#include "twosample/pool.h"

typedef struct {
  uint64_t seed, first;
  size_t count;
} nf_permutations;

// A statistic that writes `width` values for each lane in use in a round.
typedef struct {
  nf_status (*of_round)(nf_task *task, const void *object, const nf_round *round, double *values);
  const void *object;
  size_t width;
} nf_measure;

// TS, within NF_TICK_TOLERANCE.
nf_measure nf_kl_measure(const nf_kl *kl);

// The values for a range of permutations. The working memory does not grow with the range.
nf_status nf_null_compute(nf_task *task, const nf_pool *pool, nf_measure measure,
                          nf_permutations range, double *values);

// The values for the samples as given, to the bit those of a permutation that deals them so.
nf_status nf_null_observe(nf_task *task, const nf_pool *pool, nf_measure measure, double *values);

// Writes 1 for each pooled row that a permutation puts in the trial sample, and 0 for the rest.
nf_status nf_null_labels(nf_task *task, const nf_pool *pool, uint64_t seed, uint64_t permutation,
                         uint8_t *is_trial);

#endif
