// Where the field is lowest near a point, by a quintic polyharmonic spline through its neighbours.
#include "base/memory.h"
#include "base/numbers.h"
#include "geometry/fit.h"

#include <float.h>
#include <lapacke.h>
#include <omp.h>
#include <string.h>

enum { MOST_STEPS = 300, LEFT_OUT = 4, WORK_VECTORS = 3 };

// Lengths are in units of the distance to the farthest neighbour.
static const double LONGEST_STEP = 0.05, SHORTEST_STEP = 1e-8, NUDGE = 1e-5;
static const double TRUSTED = 0.7, AGREEMENT = 0.15, SHORT_WAY = 0.2;
// A floor that bends along some direction by less than this share of the most is a valley's.
static const double VALLEY = 0.06;
// Keeps the equations solvable with repeated points or a constant axis.
static const double RIDGE = 1e-10;

typedef struct {
  nf_fit fit; // its rows are the neighbours, and its coefficients the quadratic part
  const double *weights;
  const double *low, *high; // the data's box
} spline;

static double square_between(const double *a, const double *b, size_t dimension) {
  double square = 0;
  for (size_t axis = 0; axis < dimension; axis++)
    square += (a[axis] - b[axis]) * (a[axis] - b[axis]);
  return square;
}

static const double *offset_of(const nf_fit *fit, size_t neighbor) {
  return fit->rows + neighbor * (fit->terms + 1) + 1;
}

// Writes the weights and the coefficients for all neighbours, and then without each of the nearest.
// `error` is the root mean square of how far those are then missed.
static bool solve(const nf_fit *fit, double *matrix, lapack_int *pivots, double *solutions,
                  double *error) {
  const size_t k = fit->k, size = k + fit->terms;
  memset(matrix, 0, size * size * sizeof *matrix);
  memset(solutions, 0, (1 + LEFT_OUT) * size * sizeof *solutions);
  for (size_t i = 0; i < k; i++) {
    const double *row = offset_of(fit, i) - 1;
    for (size_t j = 0; j < i; j++) {
      const double square = square_between(row + 1, offset_of(fit, j), fit->dimension);
      matrix[i * size + j] = matrix[j * size + i] = -square * square * sqrt(square);
    }
    for (size_t j = 0; j < fit->terms; j++)
      matrix[i * size + k + j] = matrix[(k + j) * size + i] = row[j];
    solutions[i] = row[fit->terms];
  }
  for (size_t i = 0; i < size; i++)
    matrix[i * size + i] = i < k ? RIDGE : -RIDGE;
  for (size_t out = 0; out < LEFT_OUT; out++)
    solutions[(1 + out) * size + out] = 1;
  const lapack_int n = (lapack_int)size;
  // On one thread, LAPACK gives the same digits for any thread count.
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const lapack_int failure =
      LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, 1 + LEFT_OUT, matrix, n, pivots, solutions, n);
  omp_set_num_threads(threads);
  if (failure)
    return false;
  for (size_t out = 0; out < LEFT_OUT; out++) {
    double *without = solutions + (1 + out) * size;
    const double share = solutions[out] / without[out];
    *error = hypot(*error, share / sqrt(LEFT_OUT));
    for (size_t i = 0; i < size; i++)
      without[i] = solutions[i] - share * without[i];
  }
  return true;
}

static void find_slope(const spline *s, const double *at, double *slope) {
  const size_t dimension = s->fit.dimension;
  nf_fit_slope(&s->fit, at, slope);
  for (size_t i = 0; i < s->fit.k; i++) {
    const double *offset = offset_of(&s->fit, i);
    const double square = square_between(at, offset, dimension);
    const double factor = -5 * s->weights[i] * square * sqrt(square);
    for (size_t axis = 0; axis < dimension; axis++)
      slope[axis] += factor * (at[axis] - offset[axis]);
  }
  for (size_t axis = 0; axis < dimension; axis++)
    if (slope[axis] > 0 ? at[axis] <= s->low[axis] : at[axis] >= s->high[axis])
      slope[axis] = 0;
}

// Goes downhill from `at` with the step lengths of Barzilai and Borwein. False unless it comes to
// rest near the centre.
static bool walk(spline *s, double *solution, double *at, double *slope) {
  const size_t dimension = s->fit.dimension;
  s->weights = solution;
  s->fit.coefficients = solution + s->fit.k;
  double *before = slope + dimension, rate = INFINITY;
  find_slope(s, at, slope);
  for (int step = 0; step < MOST_STEPS; step++) {
    double norm = 0, square = 0, bend = 0;
    for (size_t axis = 0; axis < dimension; axis++)
      norm = hypot(norm, slope[axis]);
    if (norm == 0 || rate * norm < SHORTEST_STEP)
      return true;
    const double length = fmin(rate * norm, LONGEST_STEP);
    for (size_t axis = 0; axis < dimension; axis++) {
      before[axis] = slope[axis] / norm;
      at[axis] = fmax(s->low[axis], fmin(s->high[axis], at[axis] - length * before[axis]));
      square += at[axis] * at[axis];
    }
    if (!(square < TRUSTED * TRUSTED))
      return false;
    find_slope(s, at, slope);
    for (size_t axis = 0; axis < dimension; axis++)
      bend += before[axis] * slope[axis];
    rate = bend < norm ? length / (norm - bend) : INFINITY;
  }
  return false;
}

// Whether the spline rises from `at` by more than its error within a short way, in every direction
// that the box leaves open. Its ripples along the floor of a valley do not.
static bool is_steep(const spline *s, double *at, double error, double *bends, double *slope) {
  const size_t n = s->fit.dimension;
  double least = 2 * error / (SHORT_WAY * SHORT_WAY);
  find_slope(s, at, slope);
  for (size_t i = 0; i < n; i++) {
    const double kept = at[i];
    at[i] += NUDGE;
    find_slope(s, at, bends + i * n);
    at[i] = kept;
    const bool is_held = kept <= s->low[i] || kept + NUDGE >= s->high[i];
    for (size_t j = 0; j < n; j++) {
      const bool is_open = !is_held && at[j] > s->low[j] && at[j] + NUDGE < s->high[j];
      bends[i * n + j] = is_open ? (bends[i * n + j] - slope[j]) / NUDGE : 0;
    }
    least = fmax(least, VALLEY * bends[i * n + i]);
    bends[i * n + i] = is_held ? DBL_MAX : bends[i * n + i];
  }
  for (size_t i = 0; i < n; i++)
    bends[i * n + i] -= least;
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)n, bends, (lapack_int)n) == 0;
}

nf_fit nf_spline_plan(size_t dimension, size_t count) {
  nf_fit plan = nf_fit_plan(dimension, count);
  plan.k = nf_size_min(count, 6 * plan.terms + 24);
  return plan;
}

nf_status nf_spline_settle(const nf_fit *fit, const double *low, const double *high, double *at,
                           double *error) {
  *error = 0;
  const size_t dimension = fit->dimension, size = fit->k + fit->terms;
  double *matrix = nf_memory_new(size + 1 + LEFT_OUT + WORK_VECTORS, size * sizeof *matrix);
  lapack_int *pivots = nf_memory_new(size, sizeof *pivots);
  const bool is_ready = matrix && pivots;
  if (is_ready) {
    double *solutions = matrix + size * size, *again = solutions + (1 + LEFT_OUT) * size,
           *work = again + size;
    spline s = {.fit = *fit, .low = low, .high = high};
    memset(at, 0, dimension * sizeof *at);
    bool is_firm = fit->k > fit->terms + LEFT_OUT && solve(fit, matrix, pivots, solutions, error) &&
                   walk(&s, solutions, at, work) && is_steep(&s, at, *error, matrix, work);
    for (size_t out = 1; is_firm && out <= LEFT_OUT; out++) {
      memcpy(again, at, dimension * sizeof *at);
      is_firm = walk(&s, solutions + out * size, again, work) &&
                square_between(at, again, dimension) < AGREEMENT * AGREEMENT;
    }
    at[0] = is_firm ? at[0] : NAN;
  }
  free(matrix);
  free(pivots);
  return is_ready ? NF_OK : NF_NO_MEMORY;
}
