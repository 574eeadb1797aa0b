// The shape of a fit: how far it falls within a box, and whether it is a round bowl.
#include "geometry/fit.h"

#include <string.h>

enum { DESCENT_STEPS = 60 };

// Stopping short of the lowest point on each line keeps the walk from zigzagging in a valley.
static const double RELAXATION = 0.9;
// In a round bowl, the least curvature is above this share of the mean.
static const double ROUND = 0.35;

typedef struct {
  const nf_fit *fit;
  const double *way, *low, *high;
  double *at, *slope, *heading, *ahead, *free;
} descent;

static void choose_heading(const descent *d) {
  const size_t dimension = d->fit->dimension;
  for (size_t axis = 0; axis < dimension; axis++)
    d->free[axis] = 1;
  for (bool blocked = true; blocked;) {
    double along = 0, square = 0;
    for (size_t axis = 0; axis < dimension; axis++) {
      along += d->free[axis] * d->way[axis] * d->slope[axis];
      square += d->free[axis] * d->way[axis] * d->way[axis];
    }
    blocked = false;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double step = (square > 0 ? along / square * d->way[axis] : 0) - d->slope[axis];
      const bool at_wall = step < 0 ? d->at[axis] <= d->low[axis] : d->at[axis] >= d->high[axis];
      blocked |= at_wall && d->free[axis] > 0;
      d->free[axis] *= !at_wall;
      d->heading[axis] = d->free[axis] * step;
    }
  }
}

// Returns how far the fit fell.
static double step_down(const descent *d) {
  const size_t dimension = d->fit->dimension;
  nf_fit_slope(d->fit, d->at, d->slope);
  choose_heading(d);
  double size = 0, room = INFINITY, fall = 0, bend = 0;
  for (size_t axis = 0; axis < dimension; axis++)
    size = fmax(size, fabs(d->heading[axis]));
  if (!(size > 0))
    return 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double step = d->heading[axis] /= size;
    if (step != 0)
      room = fmin(room, ((step < 0 ? d->low[axis] : d->high[axis]) - d->at[axis]) / step);
    d->ahead[axis] = d->at[axis] + step;
  }
  nf_fit_slope(d->fit, d->ahead, d->free);
  for (size_t axis = 0; axis < dimension; axis++) {
    fall -= d->heading[axis] * d->slope[axis];
    bend += d->heading[axis] * (d->free[axis] - d->slope[axis]);
  }
  // What rounding leaves of a heading need not lead down, nor across the way.
  if (!(size > 1e-9 * fabs(fall)) || fall <= 0)
    return 0;
  const double length = fall < bend * room ? RELAXATION * fall / bend : room * (1 + 1e-12);
  for (size_t axis = 0; axis < dimension; axis++)
    d->at[axis] += length * d->heading[axis];
  return length * (fall - length * bend / 2);
}

double nf_fit_descend(const nf_fit *fit, const double *way, const double *low, const double *high,
                      double *work) {
  const size_t n = fit->dimension;
  const descent d = {fit, way, low, high, work, work + n, work + 2 * n, work + 3 * n, work + 4 * n};
  memset(d.at, 0, n * sizeof *d.at);
  double total = 0;
  for (int step = 0; step < DESCENT_STEPS; step++) {
    const double fall = step_down(&d);
    total += fall;
    if (fall <= 1e-4 * total)
      break;
  }
  return total;
}

double nf_fit_round_rise(const nf_fit *fit, double *work) {
  const size_t n = fit->dimension;
  double *bends = fit->factor, mean = 0;
  memset(work, 0, n * sizeof *work);
  for (size_t i = 0; i < n; i++) {
    work[i] = 1;
    nf_fit_slope(fit, work, bends + i * n);
    work[i] = 0;
    for (size_t j = 0; j < n; j++)
      bends[i * n + j] -= fit->coefficients[1 + j];
    mean += bends[i * n + i] / (double)n;
  }
  // The pivots of an elimination are all positive only if the eigenvalues are.
  for (size_t i = 0; i < n; i++) {
    const double pivot = bends[i * n + i] - ROUND * mean;
    if (!(pivot > 0 && mean > 0))
      return 0;
    for (size_t j = i + 1; j < n; j++)
      for (size_t k = i + 1; k < n; k++)
        bends[j * n + k] -= bends[j * n + i] / pivot * bends[i * n + k];
  }
  return mean / 2;
}

double nf_fit_error(const nf_fit *fit) {
  double norm = 0;
  for (size_t neighbor = 0; neighbor < fit->k; neighbor++) {
    const double *row = fit->rows + neighbor * (fit->terms + 1);
    double error = row[fit->terms];
    for (size_t j = 0; j < fit->terms; j++)
      error -= row[j] * fit->coefficients[j];
    norm = hypot(norm, error);
  }
  return fit->k > fit->terms ? norm / sqrt((double)(fit->k - fit->terms)) : 0;
}
