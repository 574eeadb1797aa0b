#include "neighbors/metric.h"

#include <float.h>

static double sum_squares(const nf_space *space, const double *a, const double *b, double factor) {
  double sum = 0;
  for (size_t axis = 0; axis < space->dimension; axis++) {
    const double step = nf_space_step(space, axis, a[axis], b[axis]) * factor;
    sum += step * step;
  }
  return sum;
}

static double euclidean(const nf_space *space, const double *a, const double *b) {
  const double sum = sum_squares(space, a, b, 1);
  if (sum >= NF_LEAST_PLAIN_SQUARE && sum <= DBL_MAX)
    return sqrt(sum);
  const double factor = sum < 1 ? NF_RESCALING : 1 / NF_RESCALING;
  return sqrt(sum_squares(space, a, b, factor)) / factor;
}

double nf_space_distance(const nf_space *space, const double *a, const double *b) {
  if (space->metric == NF_EUCLIDEAN)
    return euclidean(space, a, b);
  double total = 0;
  for (size_t axis = 0; axis < space->dimension; axis++) {
    const double step = fabs(nf_space_step(space, axis, a[axis], b[axis]));
    total = space->metric == NF_MANHATTAN ? total + step : (step > total ? step : total);
  }
  return total;
}
