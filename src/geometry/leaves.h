// Vector arithmetic on the leaves of a search tree. For *_kernel.c files.
#ifndef NF_GEOMETRY_LEAVES_H
#define NF_GEOMETRY_LEAVES_H

#include "base/simd.h"
#include "neighbors/layout.h"

enum { NF_LEAF_VECTORS = NF_LEAF / NF_F64_LANES, NF_MOST_DEPTH = 32 };

typedef union {
  nf_f64v vectors[NF_LEAF_VECTORS];
  double values[NF_LEAF];
} nf_leaf_values;

static inline void nf_site_read(const nf_tree *tree, size_t site, double *point) {
  for (size_t axis = 0; axis < tree->space.dimension; axis++)
    point[axis] = tree->columns[axis * tree->stride + site];
}

// Squared distances from a point, ignoring periods. NaN past the last site.
NF_INLINE void nf_leaf_squares(const nf_tree *tree, size_t leaf, const double *point,
                               nf_leaf_values *squares) {
  nf_f64v sums[NF_LEAF_VECTORS];
  for (int i = 0; i < NF_LEAF_VECTORS; i++)
    sums[i] = nf_f64v_fill(0);
  for (size_t axis = 0; axis < tree->space.dimension; axis++) {
    const double *column = tree->columns + axis * tree->stride + leaf * NF_LEAF;
    for (int i = 0; i < NF_LEAF_VECTORS; i++) {
      const nf_f64v step = nf_f64v_load(column + i * NF_F64_LANES) - point[axis];
      sums[i] += step * step;
    }
  }
  for (int i = 0; i < NF_LEAF_VECTORS; i++)
    squares->vectors[i] = sums[i];
}

// The least value that is not NaN, or infinity.
NF_INLINE double nf_leaf_least(const nf_leaf_values *leaf) {
  nf_f64v least = nf_f64v_fill(INFINITY);
  for (int i = 0; i < NF_LEAF_VECTORS; i++)
    least = nf_f64v_min(leaf->vectors[i], least);
  double found = INFINITY;
  for (int lane = 0; lane < NF_F64_LANES; lane++)
    found = least[lane] < found ? least[lane] : found;
  return found;
}

NF_INLINE double nf_larger(double a, double b) {
  return a > b ? a : b;
}

// How far x is outside a range.
NF_INLINE double nf_gap(double low, double high, double x) {
  return nf_larger(nf_larger(low - x, x - high), 0);
}

#endif
