// The minima of values on a symmetric graph, their basins and their persistence. Equal values are
// ordered by object, so every answer is definite.
#ifndef NF_GEOMETRY_BASINS_H
#define NF_GEOMETRY_BASINS_H

#include "graph/graph.h"

// Where, as the level rises, the pool around a minimum first meets a deeper one.
typedef struct {
  uint32_t dying;    // that minimum
  uint32_t pass;     // the object at the water line
  uint32_t sides[2]; // the basins that touch there
} nf_merger;

typedef struct {
  size_t objects, count, merger_count;
  uint32_t *bottoms;  // the object at each minimum, lowest first
  uint32_t *labels;   // the minimum that each object descends to, or NF_NO_OBJECT if left out
  nf_merger *mergers; // lowest first; the deepest minimum of each component has none
} nf_basins;

// Descends by the steepest link. Objects whose `included` is 0 (NULL includes all) must have no
// links. Linear time. Fills zeroed basins, which the caller frees in any case.
nf_status nf_basins_find(nf_task *task, const nf_lists *graph, const nf_places *places,
                         const double *values, const uint8_t *included, nf_basins *basins);
void nf_basins_free(nf_basins *basins);

// Labels each object with the rank, from 1, of a minimum among those to `keep`, or with 0 if it
// reaches none. The other basins spill over their lowest passes.
nf_status nf_basins_merge(const nf_basins *basins, const uint8_t *keep, int64_t *labels);

// For each of `count` objects, counted from 1, the median of the values that are not NaN among the
// hundred or so objects fewest links away. NaN if there are none. With `levels`, instead the size
// of the pool below each level that holds the object, counted no further than that.
nf_status nf_graph_around(nf_task *task, const nf_lists *graph, const double *values,
                          const int64_t *objects, const double *levels, size_t count,
                          double *results);

#endif
