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

// Hears of each round in order. `done` permutations of the range came before it.
typedef nf_status (*nf_round_sink)(nf_task *task, void *context, const nf_round *round,
                                   size_t done);

// Deals a range of permutations round by round, in memory that does not grow with the range.
nf_status nf_null_deal(nf_task *task, nf_sizes sizes, nf_permutations range, nf_round_sink sink,
                       void *context);

// TS, within NF_TICK_TOLERANCE, for each lane in use in a round.
nf_status nf_null_round(nf_task *task, const nf_pool *pool, const nf_round *round,
                        double *statistics);

// The same for a range of permutations.
nf_status nf_null_compute(nf_task *task, const nf_pool *pool, nf_permutations range,
                          double *statistics);

// Writes 1 for each pooled row that a permutation puts in the trial sample, and 0 for the rest.
nf_status nf_null_labels(nf_task *task, const nf_pool *pool, uint64_t seed, uint64_t permutation,
                         uint8_t *is_trial);

#endif
