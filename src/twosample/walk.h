// Walks along the pooled lists to each trial point's k-th neighbour in either sample.
#ifndef NF_TWOSAMPLE_WALK_H
#define NF_TWOSAMPLE_WALK_H

#include "twosample/deal.h"
#include "twosample/longer.h"

// Adds Σ (ticks of r_B - base) - (ticks of r_T - base) over the trial points to sums[lane], for
// each lane of the round. Under NF_METHOD_SEARCH it leaves out the smaller sample's term.
nf_status nf_walk_round(nf_task *task, const nf_kl *kl, const nf_round *round, int64_t *sums);

// The sums of a batch, in the order in which vectors produce them: lane l is at [l % 16][l / 16].
typedef struct {
  int64_t ticks[16][NF_BATCH_LANES / 16];
} nf_batch_sums;

// One batch at the points [begin, end).
typedef struct {
  size_t begin, end;
  const nf_label_row *labels;
  nf_label_row to_benchmark, to_trial; // the lanes in which to walk to each sample
  nf_longer_lists *longer;
  nf_batch_sums *sums;
} nf_tile;

// False if memory runs out.
NF_KERNEL_DECLARE(bool, nf_walk_tile, (const nf_kl *kl, const nf_tile *tile));

#endif
