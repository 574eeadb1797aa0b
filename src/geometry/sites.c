#include "geometry/sites.h"

#include "base/memory.h"
#include "base/reduce.h"
#include "base/rows.h"

#include <float.h>
#include <string.h>

void nf_box_find(const double *points, size_t count, size_t dimension, double *box) {
  for (size_t axis = 0; axis < dimension; axis++) {
    box[axis] = INFINITY;
    box[dimension + axis] = -INFINITY;
  }
  // Blocks stay in the cache while each axis passes over them.
  enum { BLOCK = 1024 };
  for (size_t begin = 0; begin < count; begin += BLOCK) {
    const size_t end = begin + BLOCK < count ? begin + BLOCK : count;
    for (size_t axis = 0; axis < dimension; axis++) {
      double low = box[axis], high = box[dimension + axis];
      for (size_t i = begin; i < end; i++) {
        const double x = points[i * dimension + axis];
        low = x < low ? x : low;
        high = x > high ? x : high;
      }
      box[axis] = low;
      box[dimension + axis] = high;
    }
  }
}

// An origin that can be taken from each value of the range without rounding.
static double exact_origin(double low, double high) {
  return (low > 0 && high / 2 <= low) || (high < 0 && low / 2 >= high) ? low : 0;
}

static double period_of(const nf_places *places, size_t axis) {
  return places->space.periods ? places->space.periods[axis] : 0;
}

static void snap_axis(const nf_places *places, size_t count, size_t axis, double origin, int shift,
                      nf_sites *sites, size_t column) {
  const double period = period_of(places, axis);
  // Two factors, since one could overflow.
  const double first = ldexp(1, shift / 2), second = ldexp(1, shift - shift / 2);
  for (size_t i = 0; i < count; i++) {
    double x = nf_place(places, i)[axis];
    x = period > 0 ? nf_period_wrap(x, period) : x - origin;
    x = period > 0 && x == period / 2 ? -x : x;
    sites->points[i * sites->space.dimension + column] = rint(x * first * second) + 0.0;
  }
  sites->periods[column] = rint(period * first * second);
  if (sites->periods[column] > 0)
    sites->space.periods = sites->periods;
}

static nf_status snap_points(const nf_places *places, size_t count, int bits, const double *box,
                             nf_sites *sites) {
  const size_t dimension = places->space.dimension;
  double reach = 0, offset = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double low = box[axis], high = box[dimension + axis], origin = exact_origin(low, high);
    if (!(low < high))
      continue;
    sites->space.dimension++;
    const double period = period_of(places, axis);
    reach = fmax(reach, period > 0 ? 1.5 * period : fmax(fabs(low - origin), fabs(high - origin)));
    offset = fmax(offset, fmax(period, fabs(origin)));
  }
  sites->points = nf_memory_new(count, sites->space.dimension * sizeof(double));
  sites->periods = nf_memory_zeroed(dimension, sizeof(double));
  if (!sites->points || !sites->periods)
    return NF_NO_MEMORY;
  const int shift = reach > 0 ? bits - 1 - ilogb(fmin(reach, DBL_MAX)) : 0;
  sites->slack = NF_ROUNDINGS * ldexp(offset, shift);
  for (size_t axis = 0, column = 0; axis < dimension; axis++)
    if (box[axis] < box[dimension + axis])
      snap_axis(places, count, axis, exact_origin(box[axis], box[dimension + axis]), shift, sites,
                column++);
  return NF_OK;
}

static nf_status keep_distinct(nf_task *task, size_t count, nf_sites *sites) {
  const size_t dimension = sites->space.dimension;
  sites->labels = nf_memory_new(count, sizeof *sites->labels);
  sites->rows = nf_memory_new(count, sizeof *sites->rows);
  if (!sites->labels || !sites->rows)
    return NF_NO_MEMORY;
  const nf_array matrix = {NF_NUMBER, true, count, dimension, {sites->points}};
  size_t groups = 0;
  if (dimension > 0)
    NF_TRY(nf_rows_group(task, &matrix, sites->labels, &groups));
  for (size_t row = 0; row < count; row++) {
    if (dimension == 0)
      sites->labels[row] = 1;
    if ((size_t)sites->labels[row] <= sites->count)
      continue;
    if (sites->count < row)
      memcpy(sites->points + sites->count * dimension, sites->points + row * dimension,
             dimension * sizeof(double));
    sites->rows[sites->count++] = (uint32_t)row;
  }
  return NF_OK;
}

// A median, so that one stray point does not blur all the others.
static double typical_slack(const nf_sites *sites) {
  enum { SAMPLE = 63 };
  const size_t dimension = sites->space.dimension;
  double slacks[SAMPLE] = {0};
  for (size_t i = 0; sites->count > 0 && i < SAMPLE; i++)
    slacks[i] = nf_point_slack(sites->points + i * sites->count / SAMPLE * dimension, dimension, 0);
  return nf_quantile(slacks, SAMPLE, 0.5);
}

nf_status nf_sites_find(nf_task *task, const nf_places *places, size_t count, int bits,
                        nf_sites *sites) {
  double *box = nf_memory_new(2 * places->space.dimension, sizeof *box);
  if (!box)
    return NF_NO_MEMORY;
  nf_box_find(places->points, count, places->space.dimension, box);
  sites->space.metric = places->space.metric;
  const nf_status status = snap_points(places, count, bits, box, sites);
  free(box);
  NF_TRY(status);
  NF_TRY(keep_distinct(task, count, sites));
  sites->slack += typical_slack(sites);
  return NF_OK;
}

void nf_sites_free(nf_sites *sites) {
  free(sites->points);
  free(sites->periods);
  free(sites->rows);
  free(sites->labels);
  *sites = (nf_sites){0};
}
