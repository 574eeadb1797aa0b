#include "gp/process.h"

static double standardized(const nf_trend *trend, const double *point, int64_t column) {
  return column < 0 ? 1 : (point[column] - trend->centers[column]) / trend->scales[column];
}

void nf_trend_basis(const nf_trend *trend, const double *point, double *basis, size_t stride) {
  for (size_t j = 0; j < trend->count; j++)
    basis[j * stride] = standardized(trend, point, trend->columns[2 * j]) *
                        standardized(trend, point, trend->columns[2 * j + 1]);
}

void nf_trend_add_gradient(const nf_trend *trend, const double *point, const double *coefficients,
                           double *gradient) {
  for (size_t at = 0; at < 2 * trend->count; at++) {
    const int64_t column = trend->columns[at], other = trend->columns[at ^ 1];
    if (column >= 0)
      gradient[column] +=
          coefficients[at / 2] * standardized(trend, point, other) / trend->scales[column];
  }
}
