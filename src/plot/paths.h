// Paths are n × 2 arrays of vertices in which a row with a NaN is a gap.
#ifndef NF_PLOT_PATHS_H
#define NF_PLOT_PATHS_H

#include "base/array.h"

#include <math.h>

typedef struct {
  double x, y;
} nf_vertex;

static inline bool nf_vertex_is_gap(nf_vertex vertex) {
  return !isfinite(vertex.x) || !isfinite(vertex.y);
}

typedef enum {
  NF_TRACE_OPEN,
  NF_TRACE_CLOSED,
  NF_TRACE_FILLED, // one path for each shape, which visits its holes against its own direction
} nf_trace;

// Shapes made of rings. A shape starts where `ids` changes, and a ring also where `rings` changes
// or after a gap. Either may be NULL. Without both, each ring is a shape.
typedef struct {
  const nf_vertex *vertices;
  const int64_t *ids, *rings;
  size_t count;
} nf_shapes;

// Returns the length of the path that draws the shapes. Unless both are NULL, writes it to `path`,
// and to `rows` the vertex that each step came from, counted from 1.
size_t nf_paths_trace(const nf_shapes *shapes, nf_trace how, nf_vertex *path, int64_t *rows);

// Marks the vertices that give the same line at a resolution of `step`: of each run of one colour
// within a column that wide, the first, lowest, highest and last. `colors` may be NULL.
void nf_paths_thin(const nf_vertex *vertices, const int64_t *colors, size_t count, double step,
                   uint8_t *keep);

#endif
