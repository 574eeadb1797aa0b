// Longer neighbour lists, found by exact search when a walk runs off the one that the pool keeps.
#ifndef NF_TWOSAMPLE_LONGER_H
#define NF_TWOSAMPLE_LONGER_H

#include "twosample/pool.h"

// Walks go through this many consecutive points at most, for every batch of a round.
enum { NF_TILE_POINTS = 128 };

typedef struct {
  size_t length;
  const uint32_t *neighbors;
  const nf_tick_table *tables; // in the pool's own lists
  const int64_t *ticks;        // in place of the tables in a longer list: one for each neighbour
} nf_list;

// One worker's longer lists for the points of a tile. It starts zeroed, but for the first two.
typedef struct {
  const nf_kl *kl;
  nf_level level;
  nf_searcher *searcher;
  double *distances;
  size_t capacity; // of both
  nf_list lists[NF_TILE_POINTS];
} nf_longer_lists;

// A list for `position` of more than `length` neighbours, which must be below count - 1. It lasts
// until the next call for this position, or nf_longer_forget. NULL if memory runs out.
const nf_list *nf_longer_find(nf_longer_lists *longer, size_t position, size_t length);

// Drops the lists, before the next tile.
void nf_longer_forget(nf_longer_lists *longer);
void nf_longer_free(nf_longer_lists *longer);

#endif
