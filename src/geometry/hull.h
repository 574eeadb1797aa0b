// The convex hull of each class.
#ifndef NF_GEOMETRY_HULL_H
#define NF_GEOMETRY_HULL_H

#include "graph/graph.h"

// The caller zeroes all three. A flat class keeps a volume and a surface of 0.
typedef struct {
  double *volumes, *surfaces; // of each class
  uint8_t *is_corner;         // of each object
} nf_hulls;

nf_status nf_hulls_find(nf_task *task, const nf_lists *members, const double *points,
                        size_t dimension, const nf_hulls *hulls);

#endif
