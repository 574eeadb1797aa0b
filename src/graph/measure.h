// Columns of lengths, directions and cosines: one value, or one row, for each link of a graph.
#ifndef NF_GRAPH_MEASURE_H
#define NF_GRAPH_MEASURE_H

#include "graph/lists.h"

// A vector on each link p → q: at_from · values[p] + at_to · values[q], taken the short way round
// on periodic axes. The step along a link is the positions with weights -1 and 1.
typedef struct {
  const double *values; // objects × dimension
  double at_from, at_to;
  const double *periods; // NULL, or one for each axis with 0 where it is not periodic
} nf_link_vector;

typedef enum {
  NF_COMPONENTS, // of a: links × dimension
  NF_DIRECTION,  // a with unit length, or zeros: links × dimension
  NF_LENGTH,     // of a
  NF_COSINE,     // between a and b; 0 if either is zero
} nf_measure_kind;

typedef struct {
  nf_measure_kind kind;
  size_t dimension;
  nf_link_vector a, b;
} nf_measure;

// Without `column`, a length or a cosine is only compared with `limit`, in an eighth of the memory.
typedef struct {
  double *column;
  uint8_t *exceeds;
  double limit;
} nf_measured;

// Results are the same on every vector level, and hold for values too large or small to square.
nf_status nf_graph_measure(nf_task *task, const nf_lists *graph, const nf_measure *measure,
                           nf_measured out);

// Links [begin, end) of that column.
NF_KERNEL_DECLARE(void, nf_measure_links,
                  (const nf_lists *graph, const nf_measure *measure, size_t begin, size_t end,
                   nf_measured out));

typedef enum {
  NF_NEARBY_MEAN,
  NF_NEARBY_STD, // dividing by the count
  NF_NEARBY_MEDIAN,
  NF_NEARBY_MIN,
  NF_NEARBY_MAX,
} nf_nearby_statistic;

// For each link, a statistic of the column `values` over the links that touch an object fewer than
// `depth` hops from either of its ends, leaving out itself and its reverse. Hops ignore direction.
// A link with none nearby stands in for them itself.
nf_status nf_graph_nearby(nf_task *task, const nf_lists *graph, const double *values, size_t depth,
                          nf_nearby_statistic statistic, double *column);

#endif
