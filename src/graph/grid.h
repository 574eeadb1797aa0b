// Recognising a grid from its points, and linking its cells without a search.
#ifndef NF_GRAPH_GRID_H
#define NF_GRAPH_GRID_H

#include "graph/graph.h"

typedef struct {
  size_t lines;  // positions along the axis, empty ones included; 0 if the values form no axis
  double origin; // of the first line
  double step;   // between lines, on average; 0 if there is one line
  double period; // in steps: `lines` if the axis closes on itself, 0 if it is not periodic
  bool even;     // false for a stretched axis, whose lines are numbered by rank
} nf_grid_axis;

// Finds the lines that the points lie on along each axis, in any row order and allowing for rounded
// coordinates. If they form a grid, writes each point's lines, from 0, to `cells`. Linear time.
nf_status nf_grid_find(nf_task *task, const nf_places *places, size_t count, nf_grid_axis *found,
                       double *cells, bool *is_grid);

// The same graph as nf_graph_radius with the Euclidean metric. The positions are cells, counted
// from 0, of a grid with that many `lines` on each axis. Several times quicker if it is well
// filled.
nf_status nf_graph_grid(nf_task *task, const nf_places *cells, const int64_t *lines, size_t count,
                        double radius, nf_lists *graph);

#endif
