// Equivalence classes. Labels run from 1, with 0 for an object in no class.
#ifndef NF_GRAPH_CLASSES_H
#define NF_GRAPH_CLASSES_H

#include "graph/graph.h"

// Labels the connected components, ignoring direction, in order of their lowest member. Objects
// whose `included` is 0 (NULL includes all) and components below `least_size` get no class.
nf_status nf_graph_components(nf_task *task, const nf_lists *graph, const uint8_t *included,
                              size_t least_size, int64_t *labels, size_t *count);

// Follows each object's first link from the first member of each component. Writes where the walk
// ends, counting from 1: at an object without links, or else (`cyclic`) the lowest on its cycle.
nf_status nf_graph_sinks(nf_task *task, const nf_lists *graph, const int64_t *labels, size_t count,
                         int64_t *sinks, uint8_t *cyclic);

// Copies the positions, moving members by whole periods so that each class lies in one piece: it
// is cut at its widest gap. Each class starts in the period that begins at `origin`.
nf_status nf_classes_unwrap(nf_task *task, const nf_lists *members, const nf_places *places,
                            const double *origin, double *unwrapped);

#endif
