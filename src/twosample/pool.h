// Both samples as one, with each point's nearest neighbours in order. A permutation changes only
// labels, so these lists serve all of them. Points are named by their positions in the tree's
// order.
#ifndef NF_TWOSAMPLE_POOL_H
#define NF_TWOSAMPLE_POOL_H

#include "twosample/plan.h"
#include "twosample/ticks.h"

enum { NF_MOST_KS = 8 };

typedef struct nf_pool nf_pool;

// What the KL statistic at one k keeps beside the pool's lists.
typedef struct {
  const nf_pool *pool;
  size_t k;
  nf_plan plan;
  size_t segments;       // of each list
  nf_tick_table *tables; // count × segments
  int64_t *bases;        // the ticks of each point's k-th neighbour, from which its tables count
  bool *is_listed;       // false where no list is kept, or its distances outgrow the tables
  double *to_benchmark, *to_trial; // for each trial row as observed; NaN where the list ran out
} nf_kl;

// Never changes or moves once built. Pooled rows are the benchmark's, then the trial's. The tree
// gets them shuffled, so that neither its order nor its choice among equally distant neighbours
// tells the samples apart.
struct nf_pool {
  nf_space space;
  nf_sizes sizes;
  size_t count;
  nf_tree *tree;
  uint32_t *rows;           // the pooled row at each position
  uint32_t *positions;      // the inverse
  uint32_t *tree_positions; // the position of each of the tree's rows: a random order
  double *points;           // count × dimension, with periodic axes wrapped
  size_t length;            // of each list
  uint32_t *neighbors;      // count × length
  size_t kl_count;
  nf_kl kl[NF_MOST_KS];
};

typedef struct {
  nf_plan_request plan;
  size_t ks[NF_MOST_KS], k_count; // for the KL statistic, each as in nf_samples
  size_t shortest;                // list to keep for other statistics; below the pooled count
} nf_pool_request;

// Fills a zeroed pool, which must be freed even on failure, and keeps no pointer into `samples`.
// NF_INVALID if more than k points coincide: some permutation would then have a zero distance.
nf_status nf_pool_build(nf_task *task, const nf_samples *samples, const nf_pool_request *request,
                        nf_pool *pool);
void nf_pool_free(nf_pool *pool);
size_t nf_pool_bytes(const nf_pool *pool);

// The observed TS, and log(r_B / r_T) for each trial row, exactly as nf_statistic_of_reach.
nf_status nf_kl_observe(nf_task *task, const nf_kl *kl, double *log_ratios, double *statistic);

static inline bool nf_pool_is_trial(const nf_pool *pool, size_t position) {
  return pool->rows[position] >= pool->sizes.benchmark;
}

static inline const double *nf_pool_point(const nf_pool *pool, size_t position) {
  return pool->points + position * pool->space.dimension;
}

#endif
