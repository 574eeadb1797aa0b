#include "gp/posterior.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"
#include "gp/strip.h"

#include <cblas.h>
#include <float.h>

enum { BLOCK_PAIRS = 1 << 15 };

typedef struct {
  const nf_task *task;
  const nf_process *process;
  const nf_posterior *posterior;
  const nf_solution *solution;
  const double *queries;
  const nf_prediction *result;
  nf_strip *strips;
  double *scratch;
  size_t block, width; // queries in a block, and numbers of scratch for each worker
} prediction_job;

// Turns rows of covariances c into v = U⁻ᵀc, and rows of basis functions f into t = R⁻ᵀf - Qᵀv.
// The covariance of two queries is then their prior one - v·v' + t·t'.
static nf_status reduce(nf_task *task, const nf_process *process, const nf_posterior *posterior,
                        size_t count, double *cross, double *trend) {
  const size_t n = process->sites.count, p = process->trend.count;
  NF_TRY(nf_dense_whiten(task, posterior->factor, n, cross, count));
  for (size_t q = 0; q < count; q++) {
    nf_posterior_divide(process, posterior, true, trend + q * p);
    for (size_t j = 0; j < p; j++)
      trend[q * p + j] -= nf_dense_dot(cross + q * n, posterior->basis + j * n, n);
  }
  return NF_OK;
}

static void write_means(const prediction_job *job, size_t count, const double *cross,
                        const double *trend, double *mean) {
  const nf_solution *solution = job->solution;
  const size_t n = job->process->sites.count, p = job->process->trend.count, k = solution->count;
  if (k > 1)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, (int)count, (int)k, (int)n, 1, cross,
                (int)n, solution->weights, (int)n, 0, mean, (int)k);
  for (size_t q = 0; q < count; q++) {
    if (k == 1)
      mean[q] = nf_dense_dot(cross + q * n, solution->weights, n);
    for (size_t s = 0; s < k; s++) {
      double sum = mean[q * k + s];
      for (size_t j = 0; j < p; j++)
        sum += trend[q * p + j] * solution->coefficients[s * p + j];
      mean[q * k + s] = sum + job->process->offset;
    }
  }
}

// Turns v and t into the weights and coefficients of a predictor whose gradient at the query is
// that of the variance.
static nf_status weigh_variance(nf_task *task, const prediction_job *job, size_t count,
                                double *cross, double *trend) {
  const size_t n = job->process->sites.count, p = job->process->trend.count;
  for (size_t q = 0; q < count; q++) {
    double *v = cross + q * n, *t = trend + q * p;
    for (size_t i = 0; i < n; i++)
      v[i] *= -2;
    for (size_t j = 0; j < p; j++) {
      t[j] *= 2;
      for (size_t i = 0; i < n; i++)
        v[i] -= t[j] * job->posterior->basis[j * n + i];
    }
    nf_posterior_divide(job->process, job->posterior, false, t);
  }
  return nf_dense_back(task, job->posterior->factor, n, cross, count);
}

static void write_gradients(const nf_process *process, const nf_solution *solution,
                            const double *query, const double *slopes, double *gradients) {
  const size_t n = process->sites.count, dimension = process->covariance->dimension;
  for (size_t s = 0; s < solution->count; s++) {
    double *gradient = gradients + s * dimension;
    for (size_t c = 0; c < dimension; c++)
      gradient[c] = nf_dense_dot(slopes + c * n, solution->weights + s * n, n);
    nf_trend_add_gradient(&process->trend, query, solution->coefficients + s * process->trend.count,
                          gradient);
  }
}

static nf_status predict_block(void *context, size_t begin, size_t end, int worker) {
  const prediction_job *job = context;
  const nf_process *process = job->process;
  const nf_prediction *result = job->result;
  const size_t n = process->sites.count, p = process->trend.count, count = end - begin;
  const size_t dimension = process->covariance->dimension, k = job->solution->count;
  const double *queries = job->queries + begin * dimension;
  nf_task serial = nf_task_serial(job->task);
  nf_strip *strip = &job->strips[worker];
  double *cross = job->scratch + (size_t)worker * job->width, *trend = cross + job->block * n;
  double *slopes = trend + job->block * p;
  for (size_t q = 0; q < count; q++) {
    nf_strip_from_point(strip, queries + q * dimension);
    NF_KERNEL_PICK(serial.level, nf_strip_row)(strip, &process->sites, 0, cross + q * n);
    nf_trend_basis(&process->trend, queries + q * dimension, trend + q * p, 1);
  }
  write_means(job, count, cross, trend, result->mean + begin * k);
  if (result->variance) {
    NF_TRY(reduce(&serial, process, job->posterior, count, cross, trend));
    const double sill = nf_covariance_sill(process->covariance, process->parameters);
    for (size_t q = 0; q < count; q++)
      result->variance[begin + q] = fmax(sill - nf_dense_dot(cross + q * n, cross + q * n, n) +
                                             nf_dense_dot(trend + q * p, trend + q * p, p),
                                         0);
  }
  if (result->variance_gradient)
    NF_TRY(weigh_variance(&serial, job, count, cross, trend));
  for (size_t q = 0; result->mean_gradient && q < count; q++) {
    const double *query = queries + q * dimension;
    NF_KERNEL_PICK(serial.level, nf_strip_gradient)(strip, &process->sites, query, slopes);
    write_gradients(process, job->solution, query, slopes,
                    result->mean_gradient + (begin + q) * k * dimension);
    if (result->variance_gradient)
      write_gradients(process, &(nf_solution){1, cross + q * n, trend + q * p}, query, slopes,
                      result->variance_gradient + (begin + q) * dimension);
  }
  return NF_OK;
}

nf_status nf_posterior_predict(nf_task *task, const nf_process *process,
                               const nf_posterior *posterior, const nf_solution *solution,
                               const double *queries, size_t count, const nf_prediction *result) {
  const size_t n = process->sites.count;
  const size_t block = nf_size_min(count, nf_size_max(nf_dense_block(n), BLOCK_PAIRS / n / 8 * 8));
  const size_t workers = count > block ? (size_t)task->threads : 1;
  const size_t width = block * (n + process->trend.count) + process->covariance->dimension * n;
  prediction_job job = {task,
                        process,
                        posterior,
                        solution,
                        queries,
                        result,
                        nf_strips_new(process->covariance, process->parameters, workers),
                        nf_memory_new(workers * width, sizeof(double)),
                        block,
                        width};
  const nf_status status = job.strips && job.scratch
                               ? nf_blas_for(task, "predicting", count, block, predict_block, &job)
                               : NF_NO_MEMORY;
  free(job.strips);
  free(job.scratch);
  return status;
}

static nf_status fill_covariance(nf_task *task, const nf_process *process,
                                 const nf_posterior *posterior, const double *queries, size_t count,
                                 double *scratch, double *matrix) {
  const nf_covariance *covariance = process->covariance;
  const size_t n = process->sites.count, p = process->trend.count;
  double *cross = scratch, *trend = cross + count * n;
  const nf_sites places = nf_sites_embed(covariance, queries, count, trend + count * p);
  NF_TRY(nf_covariance_matrix(task, covariance, process->parameters, &places, matrix));
  NF_TRY(nf_covariance_cross(task, covariance, process->parameters, &process->sites, queries, count,
                             cross));
  for (size_t q = 0; q < count; q++)
    nf_trend_basis(&process->trend, queries + q * covariance->dimension, trend + q * p, 1);
  NF_TRY(reduce(task, process, posterior, count, cross, trend));
  NF_TRY(nf_dense_subtract(task, matrix, count, cross, n, 1));
  return nf_dense_subtract(task, matrix, count, trend, p, -1);
}

static nf_status upper_covariance(nf_task *task, const nf_process *process,
                                  const nf_posterior *posterior, const double *queries,
                                  size_t count, double *matrix) {
  const size_t width = process->sites.count + process->trend.count;
  double *scratch = nf_memory_new(
      count * width + process->covariance->axis_count * (count + NF_SITES_PADDING), sizeof(double));
  const nf_status status =
      scratch ? fill_covariance(task, process, posterior, queries, count, scratch, matrix)
              : NF_NO_MEMORY;
  free(scratch);
  return status;
}

nf_status nf_posterior_covariance(nf_task *task, const nf_process *process,
                                  const nf_posterior *posterior, const double *queries,
                                  size_t count, double *matrix) {
  NF_TRY(upper_covariance(task, process, posterior, queries, count, matrix));
  for (size_t i = 0; i < count; i++) {
    matrix[i * (count + 1)] = fmax(matrix[i * (count + 1)], 0);
    for (size_t j = 0; j < i; j++)
      matrix[i * count + j] = matrix[j * count + i];
  }
  return NF_OK;
}

static nf_status factor_covariance(nf_task *task, const nf_process *process,
                                   const nf_posterior *posterior, const double *queries,
                                   size_t count, double *matrix) {
  // The matrix is a difference of numbers the size of the sill, and carries their rounding.
  const double sill = nf_covariance_sill(process->covariance, process->parameters);
  double jitter = nf_posterior_least_jitter(count + process->sites.count, sill);
  for (int attempt = 0; attempt < 8; attempt++) {
    bool is_definite = false;
    NF_TRY(upper_covariance(task, process, posterior, queries, count, matrix));
    for (size_t i = 0; i < count; i++)
      matrix[i * (count + 1)] = matrix[i * (count + 1)] * (1 + count * DBL_EPSILON) + jitter;
    NF_TRY(nf_dense_factor(task, matrix, count, &is_definite));
    if (is_definite)
      return NF_OK;
    jitter *= 30;
  }
  return nf_task_fail(task, NF_FAILED, "the covariance of the queries is not positive definite");
}

nf_status nf_posterior_draw(nf_task *task, const nf_process *process, const nf_posterior *posterior,
                            const double *queries, size_t count, double *rows, size_t draws) {
  double *matrix = nf_memory_new(count * count, sizeof(double));
  nf_status status =
      matrix ? factor_covariance(task, process, posterior, queries, count, matrix) : NF_NO_MEMORY;
  if (status == NF_OK)
    status = nf_dense_color(task, matrix, count, rows, draws);
  free(matrix);
  return status;
}
