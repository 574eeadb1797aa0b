// A growing list of pairs. Its owner frees `pairs`.
#ifndef NF_GEOMETRY_EDGES_H
#define NF_GEOMETRY_EDGES_H

#include "base/memory.h"
#include "graph/lists.h"

typedef struct {
  _Alignas(NF_ALIGNMENT) nf_pair *pairs;
  size_t count, capacity;
} nf_edges;

static inline nf_status nf_edges_add(nf_edges *edges, uint32_t a, uint32_t b) {
  if (edges->count == edges->capacity) {
    nf_pair *pairs =
        nf_memory_grow(edges->pairs, &edges->capacity, edges->count + 1, sizeof *pairs);
    if (!pairs)
      return NF_NO_MEMORY;
    edges->pairs = pairs;
  }
  edges->pairs[edges->count++] = (nf_pair){a, b};
  return NF_OK;
}

#endif
