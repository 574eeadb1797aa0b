// The distance from every pooled point to its k-th neighbour among a few of them. The pool is cut
// into nested boxes; each box passes on only the candidates that may matter inside it, and the
// smallest boxes try theirs on a vector of points at a time.
#ifndef NF_TWOSAMPLE_SWEEP_H
#define NF_TWOSAMPLE_SWEEP_H

#include "twosample/pool.h"

// A box of tier t holds NF_BOX_POINTS × NF_BOX_BRANCHES^t consecutive positions.
enum { NF_BOX_POINTS = 64, NF_BOX_BRANCHES = 4, NF_BOX_TIERS = 5 };

static inline size_t nf_box_points(int tier) {
  return (size_t)NF_BOX_POINTS << 2 * tier;
}

typedef struct {
  double *coordinates;          // for each box of tier 0, dimension × NF_BOX_POINTS
  double *bounds[NF_BOX_TIERS]; // for each box and axis, a centre and a half-width
} nf_boxes;

// Fills zeroed boxes, which must be freed even on failure.
nf_status nf_boxes_build(const nf_pool *pool, nf_boxes *boxes);
void nf_boxes_free(nf_boxes *boxes);

// Candidates are stored by axis, with room for a vector's overrun.
static inline size_t nf_sweep_stride(size_t members) {
  return (members + 15) / 8 * 8;
}

// How many doubles of aligned scratch a sweep needs.
static inline size_t nf_sweep_scratch(const nf_pool *pool, size_t k, size_t members) {
  return nf_sweep_stride(members) * ((NF_BOX_TIERS + 1) * pool->space.dimension + 2) +
         (k + 1) * NF_BOX_POINTS;
}

typedef struct {
  const nf_pool *pool;
  size_t k;
  const nf_boxes *boxes;
  const uint32_t *members; // the positions of the candidates, rising
  size_t member_count;
  double *scratch;
} nf_sweep;

// The summed ticks of the k-th distances from the points of one box that are not members.
NF_KERNEL_DECLARE(int64_t, nf_sweep_box, (const nf_sweep *sweep, int tier, size_t box));

#endif
