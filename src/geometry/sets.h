// Disjoint sets for one thread. The caller joins two by setting one root's parent to the other.
#ifndef NF_GEOMETRY_SETS_H
#define NF_GEOMETRY_SETS_H

#include "base/memory.h"

#include <stdint.h>

// The parents of `count` sets of one item. NULL if memory runs out.
static inline uint32_t *nf_sets_new(size_t count) {
  uint32_t *parents = nf_memory_new(count, sizeof *parents);
  for (size_t i = 0; parents && i < count; i++)
    parents[i] = (uint32_t)i;
  return parents;
}

static inline uint32_t nf_sets_root(uint32_t *parents, uint32_t item) {
  while (parents[item] != item) {
    parents[item] = parents[parents[item]];
    item = parents[item];
  }
  return item;
}

#endif
