// Exact signs of the determinants that decide a Delaunay triangulation in 2 or 3 dimensions.
// Coordinates are whole numbers below 2^61. Doubles decide unless their error bound forbids it.
#ifndef NF_GEOMETRY_PREDICATES_H
#define NF_GEOMETRY_PREDICATES_H

#include <math.h>

// The sign of the determinant whose `size` rows are corners[i] - origin. If size is above the
// dimension, each row ends with its squared length.
int nf_exact_sign(int dimension, int size, const double *const *corners, const double *origin);

// Above the relative error of any of these determinants, against its sum of absolute terms.
#define NF_DETERMINANT_ERROR 4e-15

typedef struct {
  double value, size;
} nf_minor;

static inline nf_minor nf_minor_2(const double *a, const double *b) {
  const double left = a[0] * b[1], right = a[1] * b[0];
  return (nf_minor){left - right, fabs(left) + fabs(right)};
}

// Expands along the third column.
static inline nf_minor nf_minor_3(const double *a, const double *b, const double *c) {
  const nf_minor bc = nf_minor_2(b, c), ac = nf_minor_2(a, c), ab = nf_minor_2(a, b);
  return (nf_minor){a[2] * bc.value - b[2] * ac.value + c[2] * ab.value,
                    fabs(a[2]) * bc.size + fabs(b[2]) * ac.size + fabs(c[2]) * ab.size};
}

static inline nf_minor nf_minor_4(const double *a, const double *b, const double *c,
                                  const double *d) {
  const nf_minor bcd = nf_minor_3(b, c, d), acd = nf_minor_3(a, c, d);
  const nf_minor abd = nf_minor_3(a, b, d), abc = nf_minor_3(a, b, c);
  return (nf_minor){(b[3] * acd.value - a[3] * bcd.value) + (d[3] * abc.value - c[3] * abd.value),
                    a[3] * bcd.size + b[3] * acd.size + c[3] * abd.size + d[3] * abc.size};
}

static inline __attribute__((always_inline)) int
nf_determinant_sign(int dimension, int size, const double *const *corners, const double *origin) {
  double rows[4][4];
  for (int i = 0; i < size; i++) {
    double square = 0;
    for (int axis = 0; axis < dimension; axis++) {
      rows[i][axis] = corners[i][axis] - origin[axis];
      square += rows[i][axis] * rows[i][axis];
    }
    rows[i][dimension] = square;
  }
  const nf_minor found = size == 2   ? nf_minor_2(rows[0], rows[1])
                         : size == 3 ? nf_minor_3(rows[0], rows[1], rows[2])
                                     : nf_minor_4(rows[0], rows[1], rows[2], rows[3]);
  if (fabs(found.value) >= NF_DETERMINANT_ERROR * found.size)
    return (found.value > 0) - (found.value < 0);
  return nf_exact_sign(dimension, size, corners, origin);
}

// Of dimension + 1 corners. In the plane it is positive if they run anticlockwise.
#define nf_orientation(dimension, corners)                                                         \
  nf_determinant_sign(dimension, dimension, corners, (corners)[dimension])

// Positive if `point` is inside the sphere through corners of positive orientation.
#define nf_in_sphere(dimension, corners, point)                                                    \
  nf_determinant_sign(dimension, (dimension) + 1, corners, point)

#endif
