// Paths in the plane: the contours of a field, and the boundaries of classes.
#ifndef NF_GEOMETRY_OUTLINES_H
#define NF_GEOMETRY_OUTLINES_H

#include "geometry/lattice.h"
#include "geometry/mesh.h"

typedef struct {
  size_t size;   // vertices; a closed path does not repeat its first
  int64_t owner; // the level or the class, from 1
  int64_t piece; // the same for a boundary and its holes
  bool closed;
} nf_path;

// Functions fill zeroed outlines, which the caller frees in any case.
typedef struct {
  double *points; // of all paths in order
  nf_path *paths;
  size_t point_count, point_capacity, count, capacity;
  size_t begun; // the first vertex of the path in hand
} nf_outlines;

// Adds a vertex to the path in hand, unless it is the same as the last.
nf_status nf_outlines_add(nf_outlines *outlines, double x, double y);

// Ends the path in hand and sets its size. A single vertex is dropped.
nf_status nf_outlines_end(nf_outlines *outlines, nf_path path);

void nf_outlines_free(nf_outlines *outlines);

// The area that a closed path encloses, positive if it runs anticlockwise, and its length.
void nf_ring_measure(const double *points, size_t size, double *area, double *length);

// Traces each of the rising levels across the full squares of a lattice or, if that is NULL, the
// Delaunay triangles. Values at or above the level are on the left.
nf_status nf_contours_trace(nf_task *task, const nf_lattice *lattice, const nf_places *places,
                            size_t count, const double *values, const double *levels,
                            size_t level_count, nf_outlines *outlines);

// Boundaries have their class on the left. Label 0 is no class.
// On a lattice each object covers the box between its rows of `low` and `high`.
nf_status nf_boundaries_on_lattice(nf_task *task, const nf_lattice *lattice, const double *low,
                                   const double *high, const int64_t *labels,
                                   nf_outlines *outlines);

// Each Delaunay triangle is shared among its corners, unless its longest side is longer than the
// `gaps` of two of them.
nf_status nf_boundaries_on_mesh(nf_task *task, const double *points, size_t count,
                                const double *gaps, const int64_t *labels, nf_outlines *outlines);

#endif
