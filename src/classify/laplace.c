// The evidence. With B = I + D^½ K D^½ for each function, |I + KW| is Π |B|, times |Σ E| for the
// softmax.
#include "classify/laplace.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"

#include <string.h>

// Up to this many sites, threads take whole functions; beyond it, they share each one's tiles.
enum { FEW_SITES = 1000, MIRROR_TILE = 32 };

static const double SEARCH_TOLERANCE = 1e-4;

nf_status nf_laplace_open(nf_laplace *laplace) {
  const size_t n = laplace->data.sites.count, functions = laplace->data.functions;
  const size_t count = laplace->data.covariance->parameter_count, cells = n * functions;
  laplace->weights = nf_memory_zeroed(3 * cells + n + count * (count + 2), sizeof(double));
  laplace->prior = nf_memory_new((functions + (functions > 1 ? 2 : 1)) * n * n, sizeof(double));
  if (!laplace->weights || !laplace->prior)
    return NF_NO_MEMORY;
  laplace->latents = laplace->weights + cells;
  laplace->probabilities = laplace->latents + cells;
  laplace->sharpness = laplace->probabilities + cells;
  laplace->parameters = laplace->sharpness + n;
  laplace->gradient = laplace->parameters + count;
  laplace->information = laplace->gradient + count;
  laplace->precisions = laplace->prior + n * n;
  laplace->coupling = laplace->precisions + functions * n * n;
  return NF_OK;
}

void nf_laplace_close(nf_laplace *laplace) {
  free(laplace->weights);
  free(laplace->prior);
}

static void mirror(double *matrix, size_t n) {
  for (size_t first = 0; first < n; first += MIRROR_TILE)
    for (size_t j = first; j < n; j++)
      for (size_t i = first; i < nf_size_min(first + MIRROR_TILE, j); i++)
        matrix[j * n + i] = matrix[i * n + j];
}

static nf_status factor(nf_task *task, double *matrix, size_t n, double *log_determinant) {
  bool is_definite = false;
  NF_TRY(nf_dense_factor(task, matrix, n, &is_definite));
  *log_determinant = is_definite ? nf_dense_log_determinant(matrix, n) : INFINITY;
  return NF_OK;
}

typedef struct {
  nf_task *task;
  const nf_laplace *laplace;
  double *scratch;          // for each worker, a matrix and a vector
  double *log_determinants; // by function
} precision_job;

static nf_status fill_precision(nf_task *task, const precision_job *job, size_t function,
                                size_t worker) {
  const nf_laplace *laplace = job->laplace;
  const size_t n = laplace->data.sites.count;
  double *matrix = job->scratch + worker * n * (n + 1), *roots = matrix + n * n;
  double *precision = laplace->precisions + function * n * n;
  for (size_t i = 0; i < n; i++)
    roots[i] = sqrt(nf_laplace_curvature(laplace, function * n + i));
  for (size_t i = 0; i < n; i++) {
    for (size_t j = i; j < n; j++)
      matrix[i * n + j] = roots[i] * laplace->prior[i * n + j] * roots[j];
    matrix[i * (n + 1)] += 1;
  }
  NF_TRY(factor(task, matrix, n, &job->log_determinants[function]));
  NF_TRY(nf_dense_invert(task, matrix, n, precision));
  for (size_t i = 0; i < n; i++)
    for (size_t j = i; j < n; j++)
      precision[i * n + j] *= roots[i] * roots[j];
  mirror(precision, n);
  return NF_OK;
}

static nf_status fill_one_precision(void *context, size_t begin, size_t end, int worker) {
  (void)end;
  const precision_job *job = context;
  nf_task serial = nf_task_serial(job->task);
  return fill_precision(&serial, job, begin, (size_t)worker);
}

static nf_status fill_precisions(nf_task *task, nf_laplace *laplace) {
  const size_t n = laplace->data.sites.count, functions = laplace->data.functions;
  const bool is_shared = functions == 1 || n > FEW_SITES;
  const size_t room = (is_shared ? 1 : (size_t)task->threads) * n * (n + 1);
  double *scratch = nf_memory_zeroed(room + functions, sizeof(double));
  if (!scratch)
    return NF_NO_MEMORY;
  precision_job job = {task, laplace, scratch, scratch + room};
  nf_status status =
      is_shared ? NF_OK : nf_parallel_for(task, NULL, functions, 1, fill_one_precision, &job);
  for (size_t c = 0; c < functions && status == NF_OK; c++) {
    if (is_shared)
      status = fill_precision(task, &job, c, 0);
    laplace->value -= 0.5 * job.log_determinants[c];
  }
  free(scratch);
  return status;
}

static nf_status couple(nf_task *task, nf_laplace *laplace) {
  const size_t n = laplace->data.sites.count;
  memset(laplace->coupling, 0, n * n * sizeof(double));
  for (size_t c = 0; c < laplace->data.functions; c++)
    for (size_t i = 0; i < n; i++)
      for (size_t j = i; j < n; j++)
        laplace->coupling[i * n + j] += laplace->precisions[(c * n + i) * n + j];
  double log_determinant = 0;
  NF_TRY(factor(task, laplace->coupling, n, &log_determinant));
  laplace->value -= 0.5 * log_determinant;
  return NF_OK;
}

nf_status nf_laplace_settle(nf_task *task, nf_laplace *laplace, double tolerance) {
  NF_TRY(nf_laplace_find_mode(task, laplace, tolerance));
  NF_TRY(fill_precisions(task, laplace));
  if (nf_laplace_is_softmax(laplace))
    NF_TRY(couple(task, laplace));
  return isfinite(laplace->value)
             ? NF_OK
             : nf_task_fail(task, NF_FAILED, "the variance is too large for the arithmetic");
}

nf_status nf_laplace_evaluate(nf_task *task, nf_laplace *laplace, const double *parameters,
                              double tolerance) {
  const nf_labeled *data = &laplace->data;
  memcpy(laplace->parameters, parameters, data->covariance->parameter_count * sizeof(double));
  NF_TRY(nf_labeled_matrix(task, data, parameters, laplace->prior));
  mirror(laplace->prior, data->sites.count);
  for (size_t i = 0; i < data->sites.count; i++)
    laplace->sharpness[i] = 1;
  return nf_laplace_settle(task, laplace, tolerance);
}

static nf_status evaluate(nf_task *task, void *self, const double *parameters, double *value) {
  nf_laplace *laplace = self;
  NF_TRY(nf_laplace_evaluate(task, laplace, parameters, SEARCH_TOLERANCE));
  *value = laplace->value;
  return NF_OK;
}

static nf_status differentiate(nf_task *task, void *self) {
  return nf_laplace_differentiate(task, self);
}

nf_status nf_laplace_maximize(nf_task *task, nf_laplace *laplace, nf_search *search,
                              double *parameters) {
  const nf_objective objective = {laplace->data.covariance->parameter_count,
                                  laplace,
                                  evaluate,
                                  differentiate,
                                  laplace->gradient,
                                  laplace->information};
  return nf_search_maximize(task, &objective, search, parameters);
}
