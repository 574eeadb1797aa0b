// The space that points lie in, and the distance that every search agrees with to the last bit.
#ifndef NF_NEIGHBORS_METRIC_H
#define NF_NEIGHBORS_METRIC_H

#include <math.h>
#include <stddef.h>

// A sum of squares above this has lost nothing that matters to underflow.
#define NF_LEAST_PLAIN_SQUARE 0x1p-900
// Brings smaller steps, and by its inverse those whose squares overflow, into range.
#define NF_RESCALING 0x1p600

typedef enum { NF_EUCLIDEAN, NF_MANHATTAN, NF_MAXIMUM } nf_metric;

typedef struct {
  size_t dimension;
  nf_metric metric;
  const double *periods; // one for each axis, 0 where it is not periodic; NULL if none is
} nf_space;

// `x` brought into [-period / 2, period / 2] without rounding.
static inline double nf_period_wrap(double x, double period) {
  return fabs(x) <= period / 2 ? x : remainder(x, period);
}

// to - from along one axis, the short way round if it is periodic.
static inline double nf_space_step(const nf_space *space, size_t axis, double from, double to) {
  const double period = space->periods ? space->periods[axis] : 0;
  if (period == 0)
    return to - from;
  const double step = nf_period_wrap(to, period) - nf_period_wrap(from, period);
  return fabs(step) <= period / 2 ? step : step - copysign(period, step);
}

// Writes the step along each axis.
static inline void nf_space_displacement(const nf_space *space, const double *from,
                                         const double *to, double *displacement) {
  for (size_t axis = 0; axis < space->dimension; axis++)
    displacement[axis] = nf_space_step(space, axis, from[axis], to[axis]);
}

// Steps are combined in axis order. Squares that would overflow or underflow are rescaled first.
double nf_space_distance(const nf_space *space, const double *a, const double *b);

#endif
