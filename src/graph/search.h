// Cheapest paths along the links of a graph, by Dijkstra's method.
#ifndef NF_GRAPH_SEARCH_H
#define NF_GRAPH_SEARCH_H

#include "graph/graph.h"

typedef struct {
  double cost;
  uint32_t object;
} nf_reached;

typedef struct {
  const nf_lists *graph;
  const double *costs;     // a column, never negative; NULL takes each link's length in `places`
  const nf_places *places; // needed only without `costs`
  const int64_t *labels;   // if given, links between different labels are not followed
  double limit;            // objects that cost more to reach stay unreached
  // One for each object. The caller sets `cost` to infinity wherever the search may go.
  double *cost;
  uint32_t *previous; // set where `cost` is: the object before, or NF_NO_OBJECT at a start
  uint32_t farthest;  // the last object reached
  // Scratch that may serve many searches. The caller frees `heap`.
  nf_reached *heap;
  size_t heap_size, heap_capacity;
} nf_search;

// Adds a start for the next nf_search_run.
nf_status nf_search_start(nf_search *search, uint32_t object);

// Takes O(links · log links) time, counting the links reached.
nf_status nf_search_run(nf_task *task, nf_search *search);

#endif
