// From the user's numbers to places and colours on a page.
#ifndef NF_PLOT_SCALE_H
#define NF_PLOT_SCALE_H

#include "base/array.h"

// Maps `low` to 0 and `high` to `length`. On a log scale both are already logarithms to base 10.
typedef struct {
  double low, high, length;
  bool log;
} nf_scale;

typedef struct {
  double low, high;
} nf_extent;

// The least and greatest of `count` values, `stride` apart, that are finite and above `floor`.
// If there are none, low exceeds high.
nf_extent nf_scale_extent(const double *values, size_t count, size_t stride, double floor);

// Writes the places of `count` values, which are `stride` apart in both arrays. A value with no
// place (infinite, or not positive on a log scale) becomes NaN, or lies far outside if `saturate`.
void nf_scale_place(nf_scale scale, const double *values, size_t count, size_t stride,
                    bool saturate, double *places);

// Writes the entry of `palette` for each value, or `missing` for NaN. The palette is not empty.
void nf_scale_shade(nf_scale scale, const nf_array *values, const nf_array *palette,
                    int64_t missing, int64_t *colors);

#endif
