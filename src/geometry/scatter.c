// Gradients, residuals and dips, each read from the fit around a point.
#include "base/memory.h"
#include "geometry/fit.h"
#include "geometry/sites.h"

#include <float.h>

enum { WORK_VECTORS = 9, MOST_DIMENSIONS = 500 };

// Along each axis, in units of the spread of the fit's neighbours: across a way, and without one.
static const double REACH = 2.5, FREE_REACH = 1.5;
// With several directions across a way, some slope always leads out of reach. That is less sign of
// a valley than a floor is, unless it falls by many times the error of the fit.
static const double WITHOUT_FLOOR = 0.4, CERTAIN = 10;
// In units of the distance to the farthest of them.
static const double NEAR_CENTRE = 0.7;

typedef struct fitting fitting;
typedef nf_status (*reader)(const fitting *job, const nf_fit *fit, size_t query, double *work);

struct fitting {
  const nf_scatter *scatter;
  const int64_t *passes; // NULL fits around every point
  const double *box;
  bool tapered, is_spline;
  reader read;
  double *results;
  nf_fit plan;
};

static nf_status fit_block(void *context, const nf_knn_block *block, int worker) {
  (void)worker;
  const fitting *job = context;
  nf_fit fit = job->plan;
  const size_t width = fit.terms + 1;
  fit.rows = nf_memory_new(fit.k + width + 1 + WORK_VECTORS, width * sizeof(double));
  if (!fit.rows)
    return NF_NO_MEMORY;
  fit.factor = fit.rows + fit.k * width;
  fit.coefficients = fit.factor + width * width;
  nf_status status = NF_OK;
  for (size_t i = 0; status == NF_OK && i < block->count; i++) {
    const size_t query = block->query[i];
    nf_fit_solve(&fit, job->scatter, job->passes ? (size_t)job->passes[3 * query] - 1 : query,
                 block->index + i * fit.k, block->distance + i * fit.k, job->tapered);
    status = job->read(job, &fit, query, fit.coefficients + width);
  }
  free(fit.rows);
  return status;
}

static nf_status fit_around(nf_task *task, fitting *job, const double *centres, size_t count) {
  const nf_scatter *scatter = job->scatter;
  if (scatter->places.space.dimension > MOST_DIMENSIONS)
    return nf_task_fail(task, NF_INVALID, "local fits take at most %d dimensions", MOST_DIMENSIONS);
  job->plan = (job->is_spline ? nf_spline_plan : nf_fit_plan)(scatter->places.space.dimension,
                                                              nf_tree_count(scatter->tree));
  const nf_knn_request request = {.k = job->plan.k, .queries = centres, .query_count = count};
  return count ? nf_tree_knn_stream(task, scatter->tree, &request, fit_block, job) : NF_OK;
}

static nf_status read_gradient(const fitting *job, const nf_fit *fit, size_t query, double *work) {
  (void)work;
  for (size_t axis = 0; axis < fit->dimension; axis++)
    job->results[query * fit->dimension + axis] = fit->coefficients[1 + axis] / fit->radius;
  return NF_OK;
}

nf_status nf_scatter_gradients(nf_task *task, const nf_scatter *scatter, double *gradients) {
  fitting job = {.scatter = scatter, .tapered = true, .read = read_gradient, .results = gradients};
  return fit_around(task, &job, scatter->places.points, nf_tree_count(scatter->tree));
}

// Whether a neighbour's place and value are those of the first, which is at the centre.
static bool is_repeat(const nf_fit *fit, const double *row) {
  bool same = row[fit->terms] == fit->rows[fit->terms];
  for (size_t axis = 1; axis <= fit->dimension; axis++)
    same &= row[axis] == 0;
  return same;
}

// Noise is as large over the shortest step as over any, while the fit's own error shrinks with it.
static nf_status read_residual(const fitting *job, const nf_fit *fit, size_t query, double *step) {
  const size_t width = fit->terms + 1;
  const double *other = fit->rows, *last = fit->rows + (fit->k - 1) * width;
  while (other < last && is_repeat(fit, other))
    other += width;
  double error = other[fit->terms] - fit->rows[fit->terms], variance = 2;
  for (size_t j = 0; j < fit->terms; j++) {
    step[j] = other[j] - fit->rows[j];
    error -= step[j] * fit->coefficients[j];
  }
  nf_fit_forward(fit, step);
  for (size_t j = 0; j < fit->terms; j++)
    variance -= step[j] * step[j];
  job->results[query] = variance > 0.01 ? fabs(error) / sqrt(variance) : NAN;
  return NF_OK;
}

nf_status nf_scatter_residuals(nf_task *task, const nf_scatter *scatter, double *residuals) {
  fitting job = {.scatter = scatter, .read = read_residual, .results = residuals};
  return fit_around(task, &job, scatter->places.points, nf_tree_count(scatter->tree));
}

// The data's box around a fit's centre, in its units, but no farther than `reach`.
static void bound_axis(const fitting *job, const nf_fit *fit, const double *centre, size_t axis,
                       double reach, double *low, double *high) {
  const double *periods = job->scatter->places.space.periods, *box = job->box + axis;
  const bool is_open = periods && periods[axis] > 0;
  low[axis] = is_open ? -reach : fmax(-reach, (box[0] - centre[axis]) / fit->radius);
  high[axis] = is_open ? reach : fmin(reach, (box[fit->dimension] - centre[axis]) / fit->radius);
}

static nf_status read_survey(const fitting *job, const nf_fit *fit, size_t query, double *work) {
  const size_t n = fit->dimension;
  double *way = work, *low = work + n, *high = work + 2 * n, *reaches = work + 3 * n;
  double *at = work + 4 * n;
  const nf_places *places = &job->scatter->places;
  const int64_t *rows = job->passes + 3 * query;
  const double *centre = nf_place(places, (size_t)rows[0] - 1);
  nf_space_displacement(&places->space, nf_place(places, (size_t)rows[1] - 1),
                        nf_place(places, (size_t)rows[2] - 1), way);
  for (size_t axis = 0; axis < n; axis++) {
    double squares = 0;
    for (const double *row = fit->rows; row < fit->factor; row += fit->terms + 1)
      squares += row[1 + axis] * row[1 + axis];
    const double reach = (rows[1] == rows[2] ? FREE_REACH : REACH) * sqrt(squares / (double)fit->k);
    reaches[axis] = reach;
    bound_axis(job, fit, centre, axis, reach, low, high);
  }
  double *result = job->results + NF_SURVEY_COLUMNS * query;
  result[NF_DIP] = nf_fit_descend(fit, way, low, high, at);
  bool is_floor = true;
  for (size_t axis = 0; axis < n; axis++)
    is_floor &= fabs(at[axis]) < reaches[axis];
  const double error = fmax(nf_fit_error(fit), DBL_MIN);
  if (!is_floor && n > 2 && rows[1] != rows[2] && result[NF_DIP] < CERTAIN * error)
    result[NF_DIP] *= WITHOUT_FLOOR;
  double square = 0;
  for (size_t axis = 0; axis < n; axis++)
    square += at[axis] * at[axis];
  bool is_bottom = square < NEAR_CENTRE * NEAR_CENTRE;
  result[NF_RISE] = 0;
  for (const double *row = fit->rows; row < fit->factor; row += fit->terms + 1) {
    is_bottom &= row[fit->terms] >= 0;
    result[NF_RISE] = fmax(result[NF_RISE], row[fit->terms]);
  }
  result[NF_ROUNDNESS] = is_bottom ? nf_fit_round_rise(fit, work) / error : 0;
  return NF_OK;
}

static nf_status read_floor(const fitting *job, const nf_fit *fit, size_t query, double *work) {
  const size_t n = fit->dimension;
  const double *centre = nf_place(&job->scatter->places, (size_t)job->passes[3 * query] - 1);
  double *floor = job->results + query * (n + 2);
  for (size_t axis = 0; axis < n; axis++)
    bound_axis(job, fit, centre, axis, 1, work, work + n);
  NF_TRY(nf_spline_settle(fit, work, work + n, floor, floor + n + 1));
  const bool is_found = !isnan(floor[0]);
  for (size_t axis = 0; axis < n; axis++)
    floor[axis] = is_found ? centre[axis] + floor[axis] * fit->radius : NAN;
  floor[n] = is_found ? fit->radius : NAN;
  return NF_OK;
}

static nf_status fit_around_passes(nf_task *task, fitting *job, size_t count) {
  const nf_scatter *scatter = job->scatter;
  const size_t dimension = scatter->places.space.dimension;
  double *box = nf_memory_new(count + 2, dimension * sizeof *box);
  if (!box)
    return NF_NO_MEMORY;
  nf_box_find(scatter->places.points, nf_tree_count(scatter->tree), dimension, box);
  double *centres = box + 2 * dimension;
  for (size_t i = 0; i < count; i++)
    for (size_t axis = 0; axis < dimension; axis++)
      centres[i * dimension + axis] =
          nf_place(&scatter->places, (size_t)job->passes[3 * i] - 1)[axis];
  job->box = box;
  const nf_status status = fit_around(task, job, centres, count);
  free(box);
  return status;
}

nf_status nf_scatter_survey(nf_task *task, const nf_scatter *scatter, const int64_t *passes,
                            size_t count, double *survey) {
  fitting job = {scatter, passes, .tapered = true, .read = read_survey, .results = survey};
  return fit_around_passes(task, &job, count);
}

nf_status nf_scatter_settle(nf_task *task, const nf_scatter *scatter, const int64_t *passes,
                            size_t count, double *floors) {
  fitting job = {scatter, passes, .is_spline = true, .read = read_floor, .results = floors};
  return fit_around_passes(task, &job, count);
}
