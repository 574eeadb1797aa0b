// Each object's neighbours along the axes of a grid, and the finite differences that use them.
#ifndef NF_GEOMETRY_LATTICE_H
#define NF_GEOMETRY_LATTICE_H

#include "graph/grid.h"

// In place of a neighbour: an empty cell, and the end of the axis.
#define NF_HOLE (UINT32_MAX - 1)
#define NF_RIM UINT32_MAX

typedef struct {
  size_t count, dimension;
  uint32_t *sides;  // for each object and axis, the one before and the one after
  uint8_t *is_copy; // whether an earlier object has its cell; no side leads to a copy
  size_t copies;
  double *steps; // of each axis; 0 if it is stretched
} nf_lattice;

static inline uint32_t nf_lattice_side(const nf_lattice *lattice, size_t object, size_t axis,
                                       bool after) {
  return lattice->sides[(object * lattice->dimension + axis) * 2 + after];
}

// Fills a zeroed lattice, which the caller frees in any case. Each cell must be on its axes' lines.
// Takes 4 bytes for each cell of the grid, empty ones included.
nf_status nf_lattice_build(nf_task *task, const nf_grid_axis *axes, const double *cells,
                           size_t count, size_t dimension, nf_lattice *lattice);
void nf_lattice_free(nf_lattice *lattice);

// Central differences, or one-sided ones beside a rim or a hole. With no neighbour along an axis
// the slope is 0, and `lonely` counts it.
nf_status nf_lattice_gradients(nf_task *task, const nf_lattice *lattice, const nf_places *places,
                               const double *values, double *gradients, size_t *lonely);

// For each object, the size of a high difference along all axes at once, scaled to the standard
// deviation of independent noise.
nf_status nf_lattice_residuals(nf_task *task, const nf_lattice *lattice, const double *values,
                               double *residuals);

// How far the field may dip between a pass and its neighbours, across the way over it.
double nf_lattice_dip(const nf_lattice *lattice, const double *values, uint32_t pass);

#endif
