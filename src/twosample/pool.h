// Both samples as one, with each point's nearest neighbours in order. A permutation changes only
// labels, so these lists serve all of them. Points are named by their positions in the tree's
// order.
#ifndef NF_TWOSAMPLE_POOL_H
#define NF_TWOSAMPLE_POOL_H

#include "twosample/plan.h"
#include "twosample/ticks.h"

// Never changes once built.
typedef struct {
  nf_space space;
  nf_sizes sizes;
  size_t count, k;
  nf_plan plan;
  nf_tree *tree;
  const uint32_t *rows;  // the pooled row at each position: the benchmark's come first
  uint32_t *positions;   // the inverse
  double *points;        // count × dimension, with periodic axes wrapped
  uint32_t *neighbors;   // count × plan.length
  size_t segments;       // of each list
  nf_tick_table *tables; // count × segments
  int64_t *bases;        // the ticks of each point's k-th neighbour, from which its tables count
  bool *is_listed;       // false where no list is kept, or its distances outgrow the tables
  double *to_benchmark, *to_trial; // for each trial row as observed; NaN where the list ran out
} nf_pool;

// Fills a zeroed pool, which must be freed even on failure, and keeps no pointer into `samples`.
// NF_INVALID if more than k points coincide: some permutation would then have a zero distance.
nf_status nf_pool_build(nf_task *task, const nf_samples *samples, const nf_plan_request *request,
                        nf_pool *pool);
void nf_pool_free(nf_pool *pool);
size_t nf_pool_bytes(const nf_pool *pool);

// The observed TS, and log(r_B / r_T) for each trial row, exactly as nf_statistic_of_reach.
nf_status nf_pool_observe(nf_task *task, const nf_pool *pool, double *log_ratios,
                          double *statistic);

static inline const double *nf_pool_point(const nf_pool *pool, size_t position) {
  return pool->points + position * pool->space.dimension;
}

#endif
