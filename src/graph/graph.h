// Making graphs, and making one graph from others. lists.h says what a graph is.
// Time is linear in the objects and links, apart from sorting each object's links.
#ifndef NF_GRAPH_GRAPH_H
#define NF_GRAPH_GRAPH_H

#include "graph/lists.h"
#include "neighbors/metric.h"

// Row-major positions, one for each object.
typedef struct {
  nf_space space;
  const double *points;
} nf_places;

static inline const double *nf_place(const nf_places *places, size_t object) {
  return places->points + object * places->space.dimension;
}

// Links each pair's row to its item. Repeats and links from an object to itself are dropped.
nf_status nf_graph_from_pairs(nf_task *task, size_t count, const nf_pair *pairs, size_t pair_count,
                              nf_lists *graph);

// Links objects within a closed ball of each other.
nf_status nf_graph_radius(nf_task *task, const nf_places *places, size_t count, double radius,
                          nf_lists *graph);

// Links each object to its k nearest. NF_INVALID unless k is from 1 to count - 1.
nf_status nf_graph_nearest(nf_task *task, const nf_places *places, size_t count, size_t k,
                           nf_lists *graph);

// Keeps the links whose value in the column `keep` is 1.
nf_status nf_graph_filter(nf_task *task, const nf_lists *graph, const uint8_t *keep,
                          nf_lists *kept);

// Keeps the links between objects whose `included` is 1.
nf_status nf_graph_induce(nf_task *task, const nf_lists *graph, const uint8_t *included,
                          nf_lists *kept);

typedef enum { NF_UNION, NF_INTERSECTION, NF_DIFFERENCE } nf_set_operation;

// Both graphs have the same count.
nf_status nf_graph_combine(nf_task *task, const nf_lists *a, const nf_lists *b,
                           nf_set_operation operation, nf_lists *combined);

// Links class a to class b if some member of a is linked to some member of b. Labels run from 1 to
// `classes`, with 0 for no class.
nf_status nf_graph_contract(nf_task *task, const nf_lists *graph, const int64_t *labels,
                            size_t classes, nf_lists *contracted);

// Sets the column `keep` to 1 on the link of highest score out of each object, or into it. A tie
// goes to the link whose step comes first in dictionary order, so that the order of the objects
// does not matter. NF_INVALID if a score is NaN.
nf_status nf_graph_choose(nf_task *task, const nf_lists *graph, const nf_places *places,
                          const double *scores, bool incoming, uint8_t *keep);

#endif
