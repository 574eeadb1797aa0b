#include "geometry/fit.h"

#include "base/numbers.h"

#include <string.h>

enum { MOST_FOR_PRODUCTS = 8 };

// Settle the terms that the neighbours leave open, curvature first.
static const double SLOPE_RIDGE = 1e-13, CURVATURE_RIDGE = 1e-10;

nf_fit nf_fit_plan(size_t dimension, size_t count) {
  const size_t linear = 1 + dimension, full = linear + dimension * linear / 2;
  size_t terms = dimension <= MOST_FOR_PRODUCTS && count > full ? full : linear + dimension;
  terms = count > terms ? terms : linear;
  return (nf_fit){.dimension = dimension, .terms = terms, .k = nf_size_min(count, 2 * terms + 2)};
}

static inline void expand(size_t dimension, size_t terms, double *row) {
  const double *offset = row + 1;
  size_t term = 1 + dimension;
  for (size_t a = 0; a < dimension && term < terms; a++)
    row[term++] = offset[a] * offset[a];
  for (size_t a = 1; a < dimension && term < terms; a++)
    for (size_t b = 0; b < a; b++)
      row[term++] = offset[a] * offset[b];
}

// The last row holds the right side, and so comes out solved forward.
static inline void factorize(size_t dimension, size_t terms, double *matrix) {
  const size_t width = terms + 1;
  const double weight = matrix[0];
  for (size_t j = 0; j < terms; j++) {
    const double ridge = weight * (j <= dimension ? SLOPE_RIDGE : CURVATURE_RIDGE);
    double inverse = 0;
    for (size_t i = j; i < width; i++) {
      double sum = matrix[i * width + j];
      for (size_t k = 0; k < j; k++)
        sum -= matrix[i * width + k] * matrix[j * width + k];
      if (i == j)
        inverse = 1 / sqrt(sum = nf_number_max(sum, ridge));
      matrix[i * width + j] = sum * inverse;
    }
  }
}

static inline __attribute__((always_inline)) void solve(size_t dimension, size_t terms, nf_fit *fit,
                                                        const nf_scatter *scatter, size_t centre,
                                                        const uint32_t *neighbors,
                                                        const double *distances, bool tapered) {
  const size_t width = terms + 1;
  const nf_places *places = &scatter->places;
  double *restrict matrix = fit->factor;
  fit->radius = distances[fit->k - 1] > 0 ? distances[fit->k - 1] : 1;
  const double unit = 1 / fit->radius;
  memset(matrix, 0, width * width * sizeof *matrix);
  for (size_t n = 0; n < fit->k; n++) {
    double *restrict row = fit->rows + n * width;
    row[0] = 1;
    for (size_t axis = 0; axis < dimension; axis++)
      row[1 + axis] = unit * nf_space_step(&places->space, axis, nf_place(places, centre)[axis],
                                           nf_place(places, neighbors[n])[axis]);
    expand(dimension, terms, row);
    row[terms] = scatter->values[neighbors[n]] - scatter->values[centre];
    const double spread = 0.1 + distances[n] * unit * distances[n] * unit;
    const double weight = tapered ? 1 / (spread * spread) : 1;
    for (size_t i = 0; i < width; i++)
      for (size_t j = 0; j < nf_size_min(i + 1, terms); j++)
        matrix[i * width + j] += weight * row[i] * row[j];
  }
  factorize(dimension, terms, matrix);
  for (size_t j = terms; j-- > 0;) {
    double sum = matrix[terms * width + j];
    for (size_t i = j + 1; i < terms; i++)
      sum -= matrix[i * width + j] * fit->coefficients[i];
    fit->coefficients[j] = sum / matrix[j * width + j];
  }
}

void nf_fit_solve(nf_fit *fit, const nf_scatter *scatter, size_t centre, const uint32_t *neighbors,
                  const double *distances, bool tapered) {
  // Constant sizes let the compiler unroll the commonest case.
  if (fit->dimension == 2 && fit->terms == 6)
    solve(2, 6, fit, scatter, centre, neighbors, distances, tapered);
  else
    solve(fit->dimension, fit->terms, fit, scatter, centre, neighbors, distances, tapered);
}

void nf_fit_forward(const nf_fit *fit, double *x) {
  for (size_t i = 0; i < fit->terms; i++) {
    const double *row = fit->factor + i * (fit->terms + 1);
    for (size_t j = 0; j < i; j++)
      x[i] -= row[j] * x[j];
    x[i] /= row[i];
  }
}

void nf_fit_slope(const nf_fit *fit, const double *offset, double *slope) {
  size_t term = 1;
  for (size_t a = 0; a < fit->dimension; a++)
    slope[a] = fit->coefficients[term++];
  for (size_t a = 0; a < fit->dimension && term < fit->terms; a++)
    slope[a] += 2 * fit->coefficients[term++] * offset[a];
  for (size_t a = 1; a < fit->dimension && term < fit->terms; a++) {
    for (size_t b = 0; b < a; b++, term++) {
      slope[a] += fit->coefficients[term] * offset[b];
      slope[b] += fit->coefficients[term] * offset[a];
    }
  }
}
