// Tracing a path through each class, and measuring it as a curve.
#ifndef NF_GRAPH_CURVES_H
#define NF_GRAPH_CURVES_H

#include "graph/graph.h"

typedef struct {
  // Either one symmetric graph twice, or a graph with at most one link out of each object and its
  // transpose. Links between classes are ignored.
  const nf_lists *forward, *backward;
  const int64_t *labels;
  const nf_lists *members; // of those labels
  const nf_places *places;
} nf_tracing;

// Lists the vertices of each class's path, and whether it is a closed loop. A chain or a ring is
// followed whole. Where links branch, the path is the shortest way between two objects that are
// farthest apart: exactly so in a tree.
nf_status nf_curves_trace(nf_task *task, const nf_tracing *tracing, nf_lists *paths,
                          uint8_t *closed);

// One value or one row for each curve. Vectors have unit length, or are zero if there is none.
typedef struct {
  double *length;
  double *curvature; // the angle turned for each unit of length
  double *centroid;  // of the vertices; on a periodic axis it may lie in any period
  double *direction; // from the first vertex to the last; zero for a loop
  double *start_tangent, *finish_tangent;
} nf_curve_measures;

// Tangents and curvature come from chords `span` links long, which smooths a grid's staircases.
// No path may be empty.
nf_status nf_curves_measure(nf_task *task, const nf_lists *paths, const uint8_t *closed,
                            const nf_places *places, size_t span, const nf_curve_measures *out);

// For the vertices of all paths in order: positions that run on across periodic seams, and unit
// tangents from the chord between the vertices `span` links before and after.
nf_status nf_curves_vertices(nf_task *task, const nf_lists *paths, const uint8_t *closed,
                             const nf_places *places, size_t span, double *positions,
                             double *tangents);

// Curves for a chunk of parallel work, so that chunks hold about as many vertices.
static inline size_t nf_curves_grain(const nf_lists *paths) {
  return 1 + (size_t)2 * NF_ROW_GRAIN * paths->count / (nf_lists_total(paths) + 1);
}

#endif
